"""Turn what a user gives as `--bound` into bounds: text, a bundled name, a file or a function."""

import os
import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import TypeAlias

from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import excerpt
from maxgent.formats.files import name_of, read_text
from maxgent.verify.bounds.bound import FileBound, Function, FunctionBound, TextBound, UserBound

OneBound: TypeAlias = str | os.PathLike[str] | Function
BoundLike: TypeAlias = OneBound | Iterable[OneBound] | None

_FOLDER = files("maxgent.data") / "bounds"
_PYTHON_FILE = re.compile(r"(?P<path>[^\n]+\.(?i:py))(?::(?P<name>\w+))?")
_FORMULA = re.compile(r"[=<>≤≥⩽⩾≦≧]|\\[lg][et]|\A\s*\Z")


def bundled() -> list[str]:
    """List the bundled bounds."""
    return sorted(f.name.removesuffix(".txt") for f in _FOLDER.iterdir() if f.name.endswith(".txt"))


def load_bounds(given: BoundLike) -> dict[str, UserBound]:
    """Return each bound under its ID: bound-1, bound-2 and so on."""
    if given is None:
        return {}
    several = isinstance(given, Iterable) and not isinstance(given, str)
    each: Iterable[object] = given if several else [given]  # type: ignore[assignment]
    found = {}
    for number, entry in enumerate(each, 1):
        try:
            found[f"bound-{number}"] = _load(entry)
        except InputError as error:
            raise InputError(f"bound-{number}: {error}") from error.__cause__
    return found


def _load(given: object) -> UserBound:
    if callable(given):
        return FunctionBound(given)
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a bound is text, a path or a function, not {type(given).__name__}")
    text = os.fspath(given)
    if python := _PYTHON_FILE.fullmatch(text):
        return FileBound(python["path"], read_text(python["path"]), python["name"])
    if isinstance(given, os.PathLike) or os.path.isfile(text):
        content = read_text(text)
        try:
            return TextBound(content, stem=Path(text).stem)
        except InputError as error:
            raise InputError(f"{name_of(text)}: {error}") from None
    if text in bundled():
        return TextBound((_FOLDER / f"{text}.txt").read_text(encoding="utf-8"), text)
    if _FORMULA.search(text):
        return TextBound(text)
    raise InputError(
        f"no such file or bundled bound: {excerpt(text, 200)} (the bundled ones are "
        f"{', '.join(bundled())}; a formula reads as in 'ratio >= exp(eta*g_star)/s_star^d')"
    )
