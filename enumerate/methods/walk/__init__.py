"""Exact counts by walking the lattice of a region. docs/walk.md explains the method."""

import math
from collections.abc import Iterator

from maxgent.enumerate.method import Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.weight import Weight

_SMALL_BOX = 3000
_MANY_VARIABLES = 18
_WORTH_A_JOIN = 0.5
_WORTH_ANY_PLAN = 3
_MOST_GAIN = 1e6
"""On a walk that should end within seconds, a join seldom gains more."""


class Walk(Method):
    """Takes any weight and grouping, and any statistic that is convex along lines."""

    name = option = "walk"
    resumes = True

    def takes_weight(self, weight: Weight) -> bool:
        """Take any: kernels sum the multinomial, and Python every other."""
        return True

    def takes_statistic(self, query: Query) -> bool:
        """Convexity lets a search find where a line crosses between A and B."""
        fixed_sum = query.region.n1 == query.region.n2
        return query.statistic is not None and query.statistic.convex(fixed_sum=fixed_sum)

    def takes_grouping(self, query: Query) -> bool:
        """Take any: the outermost loop runs through the groups."""
        return True

    def worth_estimating(self, query: Query) -> float:
        """It is usually best under a statistic. Else planning, at about 4·m³ µs, must pay."""
        region = query.region
        box = math.prod(b - a + 1 for a, b in zip(region.lower, region.upper, strict=True))
        many = len(region.variables) > _MANY_VARIABLES and box > _SMALL_BOX
        if query.digits is None and query.statistic is not None and many:
            # The search for a join is then slower than that for a symmetry.
            return min(2.5e-5 * len(region.variables) ** 3, 1)
        if query.digits is None and (query.statistic is not None or box <= _SMALL_BOX):
            return 0
        if query.digits is not None and query.statistic is not None:
            return 0.2 + 3e-4 * len(region.variables) ** 3
        return 0.011 + 4e-6 * len(region.variables) ** 3

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        """Plan the walk."""
        from maxgent.enumerate.methods.walk import driver

        quick_rival = query.statistic is None and to_beat < _WORTH_ANY_PLAN
        if quick_rival and (rough := driver.rough_seconds(query)) > _MOST_GAIN * to_beat:
            return rough
        joins = to_beat > _WORTH_A_JOIN or query.statistic is not None
        return driver.seconds(query, control, joins=joins)

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Count exactly. The integers do not depend on the plan, nor on who runs its parts."""
        from maxgent.enumerate.methods.walk import driver

        yield driver.totals(query, control).counts(self.name)


METHOD = Walk()
