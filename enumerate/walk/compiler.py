"""How the walk's kernels are compiled. Importing this loads numba, which takes half a second."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable

from maxgent.enumerate.walk import steps

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=tuple[Any, ...])

_SOURCES = ("compiler", "steps", "lanes", "weights", "line_kernel", "join_kernel")
_DIGEST = hashlib.sha256(
    b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _SOURCES)
).hexdigest()[:12]


def inlined(function: Function) -> Function:
    """Let kernels call a function, which is compiled into each caller."""
    register_jitable(forceinline=True, error_model="numpy")(function)  # type: ignore[no-untyped-call]
    return function


def kernel(function: Function) -> Function:
    """Compile a function on first use, to run without the GIL, and keep it on disk."""
    # numba's cache watches one source file. Its file name comes from here, so this covers all.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # no folder can be written; each process then compiles for itself
        pass
    return cast(Function, compiled)


def as_arrays(record: Record) -> Record:
    """Copy a named tuple, with its lists as int64 arrays."""
    fields = (np.array(field, np.int64) if isinstance(field, list) else field for field in record)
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

for _step in vars(steps).values():
    if getattr(_step, "__module__", "") == steps.__name__ and not isinstance(_step, type):
        inlined(_step)
