"""The aligned arrays that the walk's kernels take."""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Record = TypeVar("Record", bound=tuple[Any, ...])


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
