"""The one C signature of every kernel: `int entry(const void *arguments, void *results)`.

Each number takes a word of 8 bytes, and an array is the address of its NumPy object. The *kind* of
an argument says all that its machine code assumes, so code is never given what it cannot read.
"""

import ctypes
import pickle
import struct
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Kinds: TypeAlias = tuple[Any, ...]
"""A tuple's class, then the kind of each member.

That of a number is its letter in `struct`. That of an array is `np.ndarray`, its dtype, its number
of axes, and whether it is contiguous and writable.
"""
Caller: TypeAlias = Callable[[list[Any]], Any]

_LETTERS: dict[type, str] = {bool: "?", int: "q", float: "d"}
_LETTERS |= {np.bool_: "?", np.float64: "d", np.uint64: "Q"}
_LETTERS |= dict.fromkeys((np.int8, np.int16, np.int32, np.int64, np.intc, np.longlong), "q")
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)
_ERROR = struct.Struct("=Qq")


def flatten(values: tuple[Any, ...], words: list[Any]) -> Kinds:
    """Append the words of some arguments, which must outlive the call, and return their kinds."""
    kinds: list[Any] = [type(values)]
    for value in values:
        if type(value) is np.ndarray:
            flags = value.flags
            if not flags.aligned:
                raise TypeError("a kernel cannot take an array that is not aligned")
            kinds.append((np.ndarray, value.dtype, value.ndim, flags.c_contiguous, flags.writeable))
            words.append(id(value))
        elif letter := _LETTERS.get(type(value)):
            kinds.append(letter)
            words.append(value)
        elif isinstance(value, tuple):
            kinds.append(flatten(value, words))
        else:
            raise TypeError(f"a kernel cannot take a {type(value).__name__}")
    return tuple(kinds)


def caller(address: int, kinds: Kinds, result: str) -> Caller:
    """Wrap an entry. `result` has a letter for each number, and a final comma for a tuple."""
    entry, pack, results = _ENTRY(address), _words(_letters(kinds)).pack, _words(result.strip(","))
    space, several = ctypes.c_char * max(results.size, _ERROR.size), result.endswith(",")

    def call(words: list[Any]) -> Any:
        out = space()
        try:
            arguments = pack(*words)
        except struct.error:
            raise OverflowError("a kernel takes only integers of 64 bits") from None
        if entry(arguments, out):
            # numba keeps each exception in the code, as a pickle.
            error, message, _ = pickle.loads(ctypes.string_at(*_ERROR.unpack_from(out)))
            raise error(*message or ())
        values = results.unpack_from(out)
        return values if several else values[0] if values else None

    return call


def _letters(kind: Any) -> str:
    if isinstance(kind, str):
        return kind
    return "Q" if kind[0] is np.ndarray else "".join(map(_letters, kind[1:]))


def _words(letters: str) -> struct.Struct:
    return struct.Struct("=" + letters.replace("?", "?7x"))
