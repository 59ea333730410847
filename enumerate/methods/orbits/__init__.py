"""Exact counts in which exchangeable variables and rows share their work. See docs/orbits.md."""

import math
from collections.abc import Iterator

from maxgent.enumerate.method import Method
from maxgent.enumerate.query import MOST_GROUPS, Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.weight import Multinomial, Unit, Weight

MOST_VARIABLES = 2000
MOST_ROWS = 100
LARGEST_SUM = 20_000
LARGEST_COEFFICIENT = 10**9
"""With the limits on m and n, this keeps every partial sum of a row below 2⁵⁶."""

_LEAST_SECONDS = 0.15
_SECONDS_A_VALUE = 5e-4
_SECONDS_A_SUM = 1e-6


class Orbits(Method):
    """Right on any region within its limits, and quick on those with much symmetry."""

    name = option = "orbits"

    def takes_weight(self, weight: Weight) -> bool:
        """Take the weights that it can build from integer factors."""
        return type(weight) in (Unit, Multinomial)

    def takes_statistic(self, query: Query) -> bool:
        """It needs only the terms and the exact test, which every statistic has."""
        return True

    def takes_grouping(self, query: Query) -> bool:
        """Take any, one value at a time."""
        return True

    def obstacle(self, query: Query) -> str | None:
        """Refuse what is too large for its tables, or for machine integers."""
        region = query.region
        m = len(region.variables)
        if m > MOST_VARIABLES or min(region.n2, sum(region.upper)) > LARGEST_SUM:
            return f"takes at most {MOST_VARIABLES:,} variables and n up to {LARGEST_SUM:,}"
        rows = [band.coefficients for band in region.bands if band.coefficients.count(0) < m - 1]
        if len(rows) > MOST_ROWS:
            return f"takes at most {MOST_ROWS} rows of two variables or more"
        if any(max(max(a), -min(a)) > LARGEST_COEFFICIENT for a in (*rows, query.grouping or [0])):
            return f"takes whole coefficients up to {LARGEST_COEFFICIENT:,}"
        if query.grouping and query.groups(region)[MOST_GROUPS:]:
            return f"takes at most {MOST_GROUPS:,} groups"
        return None

    def worth_estimating(self, query: Query) -> float:
        """It loads NumPy, and a class has a layer for each value, with an edge for each sum."""
        values = min(max(query.region.upper, default=0), query.region.n2)
        return _LEAST_SECONDS + _SECONDS_A_VALUE * values + _SECONDS_A_SUM * values**2

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        """Rehearse on a sample, unless nothing is exchangeable."""
        from maxgent.enumerate.methods.orbits.classes import worth_trying

        if to_beat <= self.worth_estimating(query) or not worth_trying(query):
            return math.inf
        from maxgent.enumerate.methods.orbits import cost

        return cost.seconds(query, control, to_beat)

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Count exactly."""
        from maxgent.enumerate.methods.orbits import driver

        yield driver.totals(query, control).counts(self.name)


METHOD = Orbits()
