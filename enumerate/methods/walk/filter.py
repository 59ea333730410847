"""The filter: a statistic's terms in fixed point, as one table over the ranges of ν₁ … νₘ and n.

Each term is scaled by 2^places and rounded to an integer, with an error below 1. The sums are
exact, so an excess is off by less than m + 1.
"""

from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.steps import Filter, Ints
from maxgent.exact.statistic import SUM, Statistic

_MOST_EXCESS = 2**60
"""Leaves room in int64 for the few such numbers that a kernel adds."""
_FEWEST_PLACES = 12
_MOST_REMEMBERED = 2**18

Ranges = tuple[tuple[int, range], ...]
"""The index and the counts of each factor."""


class _OnDemand(dict[int, int]):
    def __init__(self, entry: Callable[[int], int]) -> None:
        self._entry = entry

    def __missing__(self, row: int) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[row] = value = self._entry(row)
        return value


def filter_on_demand(nest: Nest, statistic: Statistic | None) -> Filter:
    """Return a filter for Python, which works out each entry when it is first read."""
    if statistic is None:
        return _filter(nest, None, [0], 0)
    ranges = _ranges(nest)
    # The error bound grows with the length of a line, and a level with a long denominator
    # can pass that near to every point of one.
    places = 72 + sum(counts[-1] for _, counts in ranges).bit_length() + statistic.level_bits
    terms = [statistic.fixed(index, places) for index, _ in ranges]
    starts = [counts[0] + shift for (_, counts), shift in zip(ranges, nest.shifts, strict=True)]

    def entry(row: int) -> int:
        factor = bisect_right(starts, row) - 1
        return terms[factor](row - nest.shifts[factor])

    return _filter(nest, statistic, _OnDemand(entry), places)


def tabulated_filter(nest: Nest, statistic: Statistic | None) -> Filter:
    """Return a filter for a kernel, with every entry in an array."""
    import numpy as np

    if statistic is None:
        return _filter(nest, None, np.zeros(1, np.int64), 0)
    ranges = _ranges(nest)
    places = _places(statistic, ranges)
    while True:
        tables = [statistic.table(index, places, counts) for index, counts in ranges]
        # `_places` saw only a few counts, so the size is proved here.
        size = sum(int(np.abs(np.asarray(table)).max()) for table in tables)
        if size <= _MOST_EXCESS:
            break
        places -= (size // _MOST_EXCESS).bit_length()
    table = np.concatenate([np.asarray(table, np.int64) for table in tables])
    only_ties = statistic.zero_within(Fraction(2 * len(ranges) + 1, 1 << places))
    return _filter(nest, statistic, table, places, only_ties=only_ties)


def filter_fits_machine(nest: Nest, statistic: Statistic | None) -> bool:
    """Tell whether int64 leaves the terms enough places to decide most points."""
    return statistic is None or _places(statistic, _ranges(nest)) >= _FEWEST_PLACES


def _ranges(nest: Nest) -> Ranges:
    factors = nest.shape.factors
    indices = [*range(len(factors) - 1), SUM]
    return tuple((i, range(f.low, f.high + 1)) for i, f in zip(indices, factors, strict=True))


@lru_cache(maxsize=8)
def _places(statistic: Statistic, ranges: Ranges) -> int:
    """Propose the most places at which every excess stays within `_MOST_EXCESS`."""
    size = 0
    for index, counts in ranges:
        samples = counts[0], (counts[0] + counts[-1]) // 2, counts[-1]
        size += 1 + max(map(abs, map(statistic.fixed(index, 0), samples)))
    return (_MOST_EXCESS // (2 * size)).bit_length() - 1


def _filter(
    nest: Nest, statistic: Statistic | None, table: Ints, places: int, *, only_ties: bool = False
) -> Filter:
    """With `only_ties`, an excess within the error bound of 0 is 0, and needs no exact test."""
    error, unit = len(nest.shifts), nest.order.unit
    kink = valley = None
    a_up_to, b_above = -error, error
    if statistic is not None:
        kink, valley = statistic.kink, None if unit is None else statistic.valley(unit)
        if only_ties:
            a_up_to = b_above = error if statistic.ties_in_a else -error
    if unit is not None and valley is not None:
        valley = max(-1, min(valley + nest.shifts[unit], nest.table_rows))
    return Filter(
        active=int(statistic is not None),
        table=table,
        places=places,
        a_up_to=a_up_to,
        b_above=b_above,
        error_bound=error,
        kink=-1 if kink is None else max(-1, min(kink + nest.shifts[-1], nest.table_rows)),
        has_valley=int(valley is not None),
        valley=int(valley or 0),
        last_found=[0, 0, 0],
    )
