"""Files, read within a limit and written whole or not at all."""

import os
import re
import shutil
import sys
from contextvars import ContextVar
from pathlib import Path

from maxgent.exact import limits
from maxgent.exact.errors import InputError
from maxgent.formats import foreign

PIPED = ContextVar("PIPED", default="")
"""The text last read from standard input, which a command that replays the run must hold."""


def path_of(value: object, name: str) -> str | os.PathLike[str]:
    """Return the value of the option `name`, refusing any that is no path."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name}={value!r} must name a file")
    return value


def name_of(path: str | os.PathLike[str]) -> str:
    """Name an input in a message."""
    return "standard input" if path == "-" else os.fspath(path)


def split_sheet(source: str | os.PathLike[str]) -> tuple[str | os.PathLike[str], str | None]:
    """Split `book.xlsx#Sheet` into the file and the sheet. Any other path has no sheet."""
    named = re.fullmatch(r"(.*\.xls[xm])#(.+)", os.fspath(source), re.I)
    return (named[1], named[2]) if named and not os.path.exists(source) else (source, None)


def is_spreadsheet(source: object) -> bool:
    """Tell whether `source` is a path with a spreadsheet's ending."""
    if not isinstance(source, str | os.PathLike):
        return False
    return os.fspath(split_sheet(source)[0]).lower().endswith((".csv", ".tsv", ".xlsx", ".xlsm"))


def read_bytes(path: str | os.PathLike[str], *, limit: int) -> bytes:
    """Return a file of at most `limit` bytes. "-" is standard input."""
    name = name_of(path_of(path, "path"))
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        if path == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    limits.check(len(data), limit, f"bytes in {name}")
    return data


def decode(data: bytes, path: str | os.PathLike[str]) -> str:
    """Return the text of the file `path`: by its byte-order mark, else UTF-8, else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if kind := foreign.binary_format(data):
        raise InputError(f"{name_of(path)} is {kind}")
    decoded = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or decoded.contains_replacement_characters:
        raise InputError(f"{name_of(path)} is not text in a known encoding; save it as UTF-8")
    if path == "-":
        PIPED.set(text)
    return text


def read_text(path: str | os.PathLike[str], *, limit: int = limits.MAX_BYTES) -> str:
    """Return the text of a file of at most `limit` bytes. "-" is standard input."""
    return decode(read_bytes(path, limit=limit), path)


def write_atomically(path: str | os.PathLike[str], data: bytes, *, overwrite: bool) -> None:
    """Write `data` to `path` so that a crash or a full disk leaves what was there before."""
    target = Path(os.path.realpath(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"cannot write {os.fspath(path)}: it is not a regular file")
    draft = target.parent / f".maxgent-{os.urandom(8).hex()}"
    try:
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            # Unlike a rename, a link fails if the target exists, with no gap after the check.
            (os.replace if overwrite else os.link)(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except FileExistsError:
        raise InputError(f"{os.fspath(path)} already exists, and was left as it is") from None
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
