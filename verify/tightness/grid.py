"""The values that a sweep runs through."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias

from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import Number, excerpt, positive

SweepValues: TypeAlias = Number | Iterable[Number]

MOST_ROWS = 10_000


def values(
    given: SweepValues, name: str, read: Callable[[object, str], Fraction]
) -> list[Fraction]:
    """Read numbers and ranges FIRST:LAST[:STEP], in order and without repeats.

    >>> [str(value) for value in values("1/2, 2:8:3, 5", "scales", positive)]
    ['1/2', '2', '5', '8']
    """
    if isinstance(given, str):
        given = given.split(",")
    found: dict[Fraction, None] = {}
    for part in given if isinstance(given, Iterable) else [given]:
        if isinstance(part, str) and re.fullmatch(r"[0-9.]+(?:-|\.\.)[0-9.]+", part.strip()):
            raise InputError(f"{name}={excerpt(part)}: a range is FIRST:LAST[:STEP], such as 1:5")
        is_range = isinstance(part, str) and ":" in part
        found |= dict.fromkeys(_range(str(part), name, read) if is_range else [read(part, name)])
        check_size(len(found))
    if not found:
        raise InputError(f"{name} must list at least one number")
    return list(found)


def check_size(rows: int) -> None:
    """Refuse a sweep past the limit."""
    if rows > MOST_ROWS:
        raise InputError(f"the sweep is past the limit of {MOST_ROWS} rows")


def _range(text: str, name: str, read: Callable[[object, str], Fraction]) -> list[Fraction]:
    start, stop, *rest = text.split(":")
    first, last = read(start, name), read(stop, name)
    if len(rest) > 1 or last < first:
        raise InputError(f"{name}={excerpt(text)} is not FIRST:LAST[:STEP] with FIRST ≤ LAST")
    step = positive(rest[0], f"the step of {name}") if rest else 1
    size = (last - first) // step + 1
    check_size(size)
    return [first + k * step for k in range(size)]
