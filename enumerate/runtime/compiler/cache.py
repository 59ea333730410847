"""Machine code on disk. A file that is damaged, stale or not private is a miss."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
"""Their functions are known by name and version."""
_COMPILER = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


class Entry:
    """The file of one kernel. Its name is a hash of all that the machine code depends on."""

    def __init__(self, function: Callable[..., Any], settings: object) -> None:
        self.functions: dict[FunctionType, int] = {}
        """The kernel and every function that it can reach, each with its place."""
        description = "\0".join(self._describe((function, settings), ()))
        self._key = hashlib.sha256(_toolchain() + description.encode()).digest()
        folder = _folder(Path(function.__code__.co_filename).parent)
        name = f"{function.__name__.strip('<>')}-{self._key.hex()[:20]}.kernel"
        self._path = folder / name if folder else None

    def read(self) -> bytes | None:
        """Return what was written, if it is whole: damaged code could compute something else."""
        if self._path:
            with suppress(OSError), self._path.open("rb") as file:
                checksum, content = file.read(32), file.read()
                if _is_private(os.fstat(file.fileno())) and checksum == self._checksum(content):
                    return content
        return None

    def write(self, content: bytes) -> None:
        """Replace the file in one step, or leave it if the disk refuses."""
        if not self._path:
            return
        draft = self._path.with_suffix(f".{os.urandom(8).hex()}")
        with suppress(OSError):
            try:
                draft.touch(0o644, exist_ok=False)
                draft.write_bytes(self._checksum(content) + content)
                draft.replace(self._path)
            finally:
                draft.unlink(missing_ok=True)

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(self._key + content).digest()

    def _describe(self, value: Any, names: tuple[str, ...]) -> Iterator[str]:
        """Spell out a value as this process holds it, since its source may have changed since.

        `names` are those that the code which reads the value may look up in it.
        """
        parts: Any = ()
        if isinstance(value, FunctionType) and not _in_library(value.__module__):
            known = value in self.functions
            yield f"function {self.functions.setdefault(value, len(self.functions))}"
            if not known:
                parts, names = _parts(value), _names(value.__code__)
        elif isinstance(value, CodeType):
            yield repr((value.co_code, value.co_names, value.co_varnames, value.co_argcount))
            parts = value.co_consts
        elif isinstance(value, ModuleType):
            yield value.__name__
            for name in () if _in_library(value.__name__) else names:
                if name in vars(value):
                    others = tuple(other for other in names if other != name)
                    yield from self._describe(vars(value)[name], others)
        elif isinstance(value, np.ndarray):
            yield repr((value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()))
        elif isinstance(value, tuple | list):
            yield repr((len(value), getattr(value, "_fields", None)))
            parts = value
        elif callable(value) and hasattr(value, "__qualname__"):
            fields = getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
            yield repr((getattr(value, "__module__", None), value.__qualname__, fields))
        else:
            yield repr(value)
        for part in parts:
            yield from self._describe(part, names)


def _parts(function: FunctionType) -> list[Any]:
    """Return a function's code and marks, and the values that it reads from outside itself."""
    if hasattr(function, "__wrapped__"):
        return [function.__wrapped__]
    scope, code = function.__globals__, function.__code__
    outside = [(name, scope[name]) for name in _names(code) if name in scope]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, sorted(vars(function).items()), outside, cells]


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (_names(value) for value in code.co_consts if isinstance(value, CodeType))
    return sum(inner, code.co_names)


def _in_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


@cache
def _toolchain() -> bytes:
    """Identify Python, NumPy, numba with its settings, and this compiler, without loading numba."""
    spec = find_spec("numba")
    version = (
        Path(spec.origin).with_name("_version.py").read_bytes() if spec and spec.origin else b""
    )
    settings = {item for item in os.environ.items() if item[0].startswith("NUMBA_")}
    named = sorted(item for item in settings if item[0] != "NUMBA_CACHE_DIR")
    return repr((sys.version, np.__version__, named)).encode() + version + _COMPILER


def _folder(source: Path) -> Path | None:
    """Return the first folder that this user can write, and no other user can."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    own = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    folders = [Path(chosen, "maxgent")] if chosen else []
    folders += [source / "__pycache__"] if source.is_absolute() else []
    folders.append(Path(own or os.path.expanduser("~/.cache"), "maxgent"))
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            if _is_private(folder.stat()) and os.access(folder, os.W_OK):
                return folder
    return None


def _is_private(status: os.stat_result) -> bool:
    """Windows has no such bits: there a file has the rights of the folder that it is in."""
    return not hasattr(os, "geteuid") or (
        status.st_uid == os.geteuid() and not status.st_mode & 0o22
    )
