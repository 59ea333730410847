"""One sum that the series method is asked for, and a route to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

from maxgent.enumerate.propagation import extent, terms_of
from maxgent.enumerate.region import Band, Region
from maxgent.enumerate.stopwatch import Stopwatch

MOST_BYTES = 2e9

_PIVOTS = 4


class Row(NamedTuple):
    """The condition low ≤ a·ν ≤ high."""

    coefficients: tuple[int, ...]
    low: int
    high: int


@dataclass(frozen=True)
class Job:
    """The points of a `tightened` region, or if `weighted` their realizations."""

    region: Region
    weighted: bool
    by_sum: bool

    @cached_property
    def sum_row(self) -> Row:
        """The condition n1 ≤ n ≤ n2."""
        return Row((1,) * len(self.region.variables), self.region.n1, self.region.n2)

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """The bands that the box does not imply."""
        return binding_rows(self.region)

    @cached_property
    def sum_implied(self) -> bool:
        """Whether n1 ≤ n ≤ n2 follows from the box and single rows, so that it may be ignored."""
        lower, upper = self.region.lower, self.region.upper
        least, most = sum(lower), sum(upper)
        for coefficients, low, high in self.rows:
            sizes = sorted(set(filter(None, coefficients)), key=abs)
            for pivot in {*sizes[:_PIVOTS], *sizes[-_PIVOTS:]}:
                # pivot·n = a·ν + Σ(pivot − aᵢ)νᵢ, and both terms have known ranges.
                rest = extent(terms_of([pivot - a for a in coefficients]), lower, upper)
                ends = (low + rest[0], high + rest[1])
                least = max(least, min(-(-end // pivot) for end in ends))
                most = min(most, max(end // pivot for end in ends))
        return self.region.n1 <= least and most <= self.region.n2


@dataclass(frozen=True)
class Route:
    """A way to do a job, with its estimated cost on one core."""

    name: str
    seconds: float
    run: Callable[[Stopwatch], Iterator[tuple[int, int]]]
    """Yields pairs (n, count) that add up to the answer. If `by_sum`, n is the sum, and comes once."""


def binding_rows(region: Region) -> tuple[Row, ...]:
    """List the bands that the box does not imply, with a bound on either side."""

    def closed(band: Band) -> Iterator[Row]:
        least, most = extent(terms_of(band.coefficients), region.lower, region.upper)
        low = least if band.lower is None else band.lower
        high = most if band.upper is None else band.upper
        if low > least or high < most:
            yield Row(band.coefficients, low, high)

    return tuple(row for band in region.bands for row in closed(band))


def size(count: int) -> float:
    """Convert a count for use in an estimate, capping it far above what is affordable."""
    return float(min(max(count, 1), 10**15))


def within_memory(seconds: float, memory: float) -> float:
    """Return `seconds`, or infinity if `memory` bytes are too many."""
    return seconds if memory <= MOST_BYTES else inf
