"""Walk only the surroundings of A, take the whole from series, and get B by subtraction."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from maxgent.enumerate.geometry.region import Band, Region
from maxgent.enumerate.geometry.tangents import UNIT, between, rough_entropy, tangent
from maxgent.enumerate.geometry.tolerance import program_of
from maxgent.enumerate.method import Method
from maxgent.enumerate.methods import series, walk
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts, Totals
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.numbers.balls import FIRST_BITS, endpoints, precision
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.exact.weight import Weight

_LEAST_GAIN = 0.2
_ROUNDS = 4
_MOST_VARIABLES = 24
_LARGEST = 10**15


class Subtraction(Method):
    """Takes what series takes, under the statistics whose side A it can put in a box."""

    name, option, relies_on = "walk+series", None, ("walk", "series")

    def takes_weight(self, weight: Weight) -> bool:
        """Take what series does."""
        return series.METHOD.takes_weight(weight)

    def takes_statistic(self, query: Query) -> bool:
        """Take the two splits around x*."""
        return type(query.statistic) in (EntropySplit, DistanceSplit)

    def takes_grouping(self, query: Query) -> bool:
        """Take what series does."""
        return series.METHOD.takes_grouping(query)

    def obstacle(self, query: Query) -> str | None:
        """Refuse a query with no side to walk, or too large to put that side in a box."""
        region = query.region
        if query.statistic and len(region.variables) <= _MOST_VARIABLES and region.n2 <= _LARGEST:
            return None
        return f"needs a split, at most {_MOST_VARIABLES} variables and n up to 10^15"

    def worth_estimating(self, query: Query) -> float:
        """Series must be loaded, and plan the whole."""
        return 0.25

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        """Add up both parts, if there is a way to spare the walk much of B."""
        both = walk.METHOD.seconds(query, control)
        side = walk.METHOD.seconds(replace(query, only_a=True), control)
        boxed = _worth_a_box(query, control)
        spared = to_beat - (_box_seconds(query) if boxed else side)
        if spared < _LEAST_GAIN or (side == both and not boxed):
            return math.inf
        whole = series.METHOD.seconds(replace(query, statistic=None), control, spared)
        if whole > spared:
            return math.inf
        return whole + walk.METHOD.seconds(_side_a(query, control), control)

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Count exactly."""
        near, totals = walk.METHOD.count(_side_a(query, control), control), Totals(query)
        whole = series.METHOD.count(replace(query, statistic=None), control)
        for counts, in_a in ((whole, False), (near, True)):
            for group, part in ({0: counts} if counts.groups is None else counts.groups).items():
                tally = part.a or part.all
                points = 0 if whole.all.points is None else tally.points or 0
                totals.add_part(group, in_a, points, tally.weight or 0)
        yield totals.counts(self.name, points=whole.all.points is not None)


METHOD = Subtraction()


def _box_seconds(query: Query) -> float:
    return 0.05 + 5e-4 * len(query.region.variables) ** 3


def _worth_a_box(query: Query, control: Control) -> bool:
    return walk.METHOD.seconds(replace(query, only_a=True), control) > 2.5 * _box_seconds(query)


def _side_a(query: Query, control: Control) -> Query:
    return replace(around_a(query) if _worth_a_box(query, control) else query, only_a=True)


@lru_cache(maxsize=2)
def around_a(query: Query) -> Query:
    """Narrow the region's ranges without losing a point of A. The rows keep their directions."""
    region, split = query.region, query.statistic
    if isinstance(split, DistanceSplit):
        return replace(query, region=_near(region, split))
    assert isinstance(split, EntropySplit)
    return replace(query, region=_above(region, split))


def _near(region: Region, split: DistanceSplit) -> Region:
    """In A, min(P, N) ≤ ϑs*/2 and P − N = n − s*. That bounds how far any one entry strays."""
    optimum, m, half = split.optimum, len(region.variables), split.theta / 2
    lower, upper = [], []
    for i in range(m):
        # The larger of the bounds for min(P, N) = P and for min(P, N) = N, on each side.
        rise = [int(i == j) + half for j in range(m)]
        fall = [half - int(i == j) for j in range(m)]
        high = max(optimum.floor(rise), optimum.floor([a - 1 for a in rise], region.n2))
        low = -max(optimum.floor(fall), optimum.floor([a + 1 for a in fall], -region.n1))
        lower.append(max(low, region.lower[i]))
        upper.append(min(high, region.upper[i]))
    return replace(region, lower=tuple(lower), upper=tuple(upper))


def _above(region: Region, split: EntropySplit) -> Region:
    """Range every condition over the region as cut by tangent planes of G, in a few rounds."""
    with precision(FIRST_BITS):
        level = (1 - split.eta) * endpoints(split.optimum.g)[0]
        centre = [float(x) for x in split.optimum.x]
    m, bands = len(region.variables), region.conditions()
    cuts: set[Band] = set()
    outside = [centre]
    for _ in range(_ROUNDS if level > 0 else 0):
        cuts |= {Band(tangent(x), math.floor(level * UNIT), None) for x in outside}
        program = program_of([*bands, *sorted(cuts, key=lambda cut: cut.coefficients)], m)
        if not program.feasible:
            return replace(region, n1=1, n2=0)
        ends = [(program.minimize(b.coefficients), program.maximize(b.coefficients)) for b in bands]
        bands = [
            Band(band.coefficients, math.ceil(least.value), math.floor(most.value))
            for band, (least, most) in zip(bands, ends, strict=True)
        ]
        corners = [[*map(float, point)] for point in {end.point for pair in ends for end in pair}]
        outside = [_crossing(centre, corner, float(level)) for corner in corners]
    lower, upper = ([getattr(band, end) for band in bands] for end in ("lower", "upper"))
    box = tuple(lower[:m]), tuple(upper[:m])
    return Region(region.variables, tuple(bands[m + 1 :]), *box, lower[m], upper[m])


def _crossing(inside: list[float], outside: list[float], level: float) -> list[float]:
    for _ in range(12):
        middle = between(inside, outside, 0.5)
        inside, outside = (middle, outside) if rough_entropy(middle) >= level else (inside, middle)
    return outside
