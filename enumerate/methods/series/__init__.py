"""Exact points and weights from generating functions, without visiting points."""

from collections.abc import Iterator

from maxgent.enumerate.geometry.binary import sum_decides
from maxgent.enumerate.method import Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.statistic import PiecewiseLinear
from maxgent.exact.weight import Multinomial, Unit, Weight


class Series(Method):
    """Sums over polytopes: the region, and side A in each orthant."""

    name = option = "series"

    def takes_weight(self, weight: Weight) -> bool:
        """Take the weights whose generating functions it knows."""
        return type(weight) in (Unit, Multinomial)

    def takes_statistic(self, query: Query) -> bool:
        """Take one whose sides are unions of polytopes."""
        statistic = query.statistic
        return isinstance(statistic, PiecewiseLinear) or sum_decides(query.region, statistic)

    def takes_grouping(self, query: Query) -> bool:
        """Take any: the sum n at once, and another form one value at a time."""
        return True

    def worth_estimating(self, query: Query) -> float:
        """Sampling orthants takes a while, and each of them needs a plan."""
        if query.statistic is None or sum_decides(query.region, query.statistic):
            return 0.01
        orthants: int = 2 ** min(len(query.region.variables), 9)
        return 0.25 + 0.003 * orthants

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        """Plan each route."""
        from maxgent.enumerate.methods.series import driver

        return sum(driver.costs(query, to_beat).values())

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Count exactly."""
        from maxgent.enumerate.methods.series import driver

        yield driver.count(query, control)


METHOD = Series()
