"""What is decided about a query before any weight is summed."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from maxgent.enumerate.methods.tree.equations import Equations
from maxgent.enumerate.methods.tree.layout import TooLarge
from maxgent.enumerate.methods.tree.leaves import DEEPEST_DOUBLE
from maxgent.enumerate.methods.tree.shape import Planner, Scale, Shape
from maxgent.enumerate.methods.tree.sums import Sums, trough
from maxgent.enumerate.methods.tree.tilt import Tilt, boundary, tilt_of
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.statistic import Statistic
from maxgent.exact.weight import SUM

SPARE_BITS = 18
"""How far below the error allowed a value or state must weigh to be left out, as there are many."""
TAIL_SHARE = 2.2
"""The whole is known far better than a tail, so a tail this much wider often gives the digits."""
_MOST_UNKNOWNS = 300
_DEEPEST_TROUGH, _USUAL_CUTOFF = 20, 80
_ROUGHER_WIDTHS = (0.01, 0.5, 20)
_OVERRUN = 10
"""An estimate may be this many times too long."""


@dataclass(frozen=True)
class Plan:
    """The equations of a query, and guesses at the best way to sum over them."""

    equations: Equations
    tilt: Tilt
    shape: Shape
    cutoff: int
    """Values and states that weigh less than 2^−cutoff should not matter."""
    decay: float
    """The tail should shrink by a factor of 1 + `decay`·ε as its level rises by ε of A's span."""
    width: float
    """The ln(upper/lower) that the shape is chosen for: the one asked, unless that is too slow."""
    seconds: float
    """The time of one core to the width asked; ∞ if not even a rough answer is in reach."""
    sums: Sums | None = None
    """If given, it makes the leaves: the range of n then depends on the cutoff."""


def tolerance(query: Query, control: Control) -> float:
    """Return the ln(upper/lower) to reach, with room for the rounding of logarithms."""
    return 0.99 * query.tolerance(control.width)


def plan_of(query: Query, equations: Equations, allowed: float, seconds: float) -> Plan:
    """Plan for equations that have unknowns, given about so many seconds of one core."""
    if len(equations.unknowns) > _MOST_UNKNOWNS:
        raise TooLarge(f"there are more than {_MOST_UNKNOWNS} variables and inequalities")
    tilt, sums = tilt_of(query, equations), None
    if query.statistic is None and trough(equations, tilt) > _DEEPEST_TROUGH:
        sums = Sums(query, equations)
        equations, tilt = sums.narrowed(_USUAL_CUTOFF)
    model = _Model.of(query.statistic, equations, tilt)
    asked = plan = model.plan(equations, tilt, allowed)
    for width in _ROUGHER_WIDTHS:
        if plan.seconds > seconds and width > 2 * allowed and query.statistic is not None:
            plan = model.plan(equations, tilt, width)
    if plan.seconds > _OVERRUN * seconds:
        return replace(plan, seconds=math.inf)
    return replace(plan, seconds=max(asked.seconds, plan.seconds), sums=sums)


@dataclass(frozen=True)
class _Model:
    """The statistic as a chi-square variable."""

    radius_squared: float
    values: float
    """How many values it can take below its level."""
    kinds: Sequence[Hashable]

    @staticmethod
    def of(statistic: Statistic | None, equations: Equations, tilt: Tilt) -> "_Model":
        if statistic is None:
            return _Model(0, 1, range(len(equations.unknowns)))
        with precision(FIRST_BITS):
            squared, curvature = boundary(statistic, equations, tilt)
        values = min(statistic.denominator or 2**60, 2**60) * curvature * squared
        kinds = [
            (j,) if unknown.index is None or unknown.index == SUM else statistic.kind(unknown.index)
            for j, unknown in enumerate(equations.unknowns)
        ]
        return _Model(squared, max(values, 1), kinds)

    def plan(self, equations: Equations, tilt: Tilt, width: float) -> Plan:
        squared, unknowns = self.radius_squared, len(equations.unknowns)
        dimension = equations.directions.shape[1]
        decay = max(squared - dimension + math.sqrt(dimension), 1) / 2
        # A long chain of single unknowns is rounded at most of its nodes, and a table at a few.
        grids = max(unknowns - 6, 1) if dimension + 3 > unknowns else 3
        bins = min(self.values, decay * grids / width / TAIL_SHARE)
        # This is −ln of the Chernoff bound on the tail.
        ratio = max(squared / dimension, 1)
        rarity = dimension * (ratio - 1 - math.log(ratio)) / 2
        nats = 1.1 * rarity + 4 - math.log(min(width, 1)) + SPARE_BITS * math.log(2)
        nats += 0.7 * min(unknowns - dimension, 8)  # more equations give more light states
        nats += trough(equations, tilt)
        planner = Planner(equations, tilt, Scale(squared, 2 * nats + 30, bins, self.kinds))
        cutoff = min(int((nats - planner.log_probability()) / math.log(2)), DEEPEST_DOUBLE)
        shape = planner.shape()
        return Plan(equations, tilt, shape, cutoff, decay, width, shape.seconds)
