"""The files that a verb is asked to write, checked before the work starts."""

import os
from collections.abc import Sequence
from pathlib import Path

from maxgent.exact.errors import InputError

FIGURE_ENDINGS = (".png", ".svg", ".pdf")


def target(path: str | os.PathLike[str], name: str, endings: Sequence[str], source: object) -> Path:
    """Return `path` if it has one of `endings`, its folder exists, and it is not the file `source`.

    `name` is the option, for the message. `source` is the verb's input, of any type.
    """
    file = Path(path)
    if file.suffix.lower() not in endings:
        raise InputError(f"{name}={file} must end in {' or '.join(endings)}")
    if not os.path.isdir(file.parent):
        raise InputError(f"{name}={file}: there is no folder {file.parent}")
    if os.path.isdir(file):
        raise InputError(f"{name}={file} is a folder")
    read = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    if os.path.isfile(read) and os.path.isfile(file) and file.samefile(read):
        raise InputError(f"{name}={file} is the input, and would be overwritten")
    return file
