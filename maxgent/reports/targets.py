"""The files that a verb is asked to write, checked before the work starts."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from maxgent.exact.errors import InputError
from maxgent.formats.files import path_of

FIGURE_ENDINGS = (".png", ".svg", ".pdf")


def target(
    path: str | os.PathLike[str], name: str, endings: Sequence[str], *sources: object
) -> Path:
    """Return `path` if it has one of `endings`, its folder exists, and it is none of `sources`.

    `name` is the option, for the message. `sources` are the verb's inputs, of any type.
    """
    file = Path(path_of(path, name))
    if file.suffix.lower() not in endings:
        raise InputError(f"{name}={file} must end in {' or '.join(endings)}")
    if not os.path.isdir(file.parent):
        raise InputError(f"{name}={file}: there is no folder {file.parent}")
    if os.path.isdir(file):
        raise InputError(f"{name}={file} is a folder")
    if any(_is_same(file, source) for source in sources):
        raise InputError(f"{name}={file} is the input, and would be overwritten")
    return file


def _is_same(file: Path, source: object) -> bool:
    if isinstance(source, list | tuple):  # an option that repeats
        return any(_is_same(file, each) for each in source if isinstance(each, str | os.PathLike))
    if not isinstance(source, str | os.PathLike):
        return False
    try:
        read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        return os.path.samestat(read, file.stat())
    except (OSError, ValueError, AttributeError):  # either is no file, or stdin is closed
        return False
