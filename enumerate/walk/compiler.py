"""How the walk's kernels are compiled. Importing this loads numba, which takes half a second."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=tuple[Any, ...])

_SOURCES = (
    "compiler",
    "steps",
    "vector_steps",
    "lanes",
    "weights",
    "frontier",
    "line_kernel",
    "join_kernel",
)
_DIGEST = hashlib.sha256(
    b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _SOURCES)
).hexdigest()[:12]

INLINE = {"forceinline": True, "error_model": "numpy", "_nrt": False}


def inlined(function: Function) -> Function:
    """Let kernels call a function, which is compiled into each caller."""
    register_jitable(**INLINE)(function)
    return function


class _QuickCache(FunctionCache):
    """numba's disk cache, without first importing all that it can compile, as it usually does.

    That import is half of the start-up, and a kernel that allocates nothing needs none of it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep it on disk. It holds no GIL and cannot allocate."""
    # numba's cache watches one source file. Its file name comes from here, so this covers all.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    with suppress(RuntimeError):  # raised if no folder can be written; each process then compiles
        compiled._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def aligned(size: int, kind: type = float) -> NDArray[Any]:
    """Return 64-bit zeros that start on a cache line, so that no vector straddles two."""
    spare: NDArray[Any] = np.zeros(size + 8, kind)
    start = -spare.ctypes.data // 8 % 8
    return spare[start : start + size]


def as_arrays(record: Record) -> Record:
    """Copy a named tuple, with its lists of integers or of floats as arrays."""

    def array(values: list[Any]) -> NDArray[Any]:
        copy = aligned(len(values), float if isinstance(values[0], float) else np.int64)
        copy[:] = values
        return copy

    fields = (array(field) if isinstance(field, list) else field for field in record)
    return cast(Record, cast(Any, record)._make(fields))


@intrinsic
def _pointers(_: Any, record: Any) -> Any:
    members = [
        types.CPointer(member.dtype) if isinstance(member, types.Array) else member  # type: ignore[no-untyped-call]
        for member in record
    ]
    result = types.BaseTuple.from_types(members, record.instance_class)  # type: ignore[no-untyped-call]

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[0])  # type: ignore[no-untyped-call]
        fields = [
            context.make_array(member)(context, builder, value).data
            if isinstance(member, types.Array)
            else value
            for member, value in zip(record, values, strict=True)
        ]
        return context.make_tuple(builder, result, fields)

    return result(record), generate


pointers = cast(Callable[[Record], Record], _pointers)
"""In a kernel, view a named tuple's arrays as pointers: no reference counts, no index wrapping."""
