"""The options of a long job, checked once for every verb."""

from fractions import Fraction

from maxgent import progress
from maxgent.enumerate.control import Control
from maxgent.exact.errors import InputError
from maxgent.exact.rational import Number, positive

_LARGEST = Fraction(10**300)


def control(
    *, time_limit: Number | None = None, width: Number | None = None, threads: int | None = None
) -> Control:
    """Return the limits as the counting methods take them."""
    if threads is not None and threads < 1:
        raise InputError(f"threads={threads} must be at least 1")
    factor = _size(width, "width")
    if factor is not None and factor <= 1:
        raise InputError(f"width={width} must exceed 1: it is the upper bound over the lower")
    return Control(
        time_limit=_size(time_limit, "time_limit"),
        width=factor,
        threads=threads,
        progress=progress.progress,
        note=progress.note,
    )


def _size(value: Number | None, name: str) -> float | None:
    return None if value is None else float(min(positive(value, name), _LARGEST))
