"""Weights and tails to the digits asked, in floats with a counted error. See docs/tree.md."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from maxgent.enumerate.method import Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts, Totals
from maxgent.enumerate.runtime import tasks
from maxgent.enumerate.runtime.control import Control
from maxgent.exact import deadline
from maxgent.exact.weight import Multinomial, Weight

if TYPE_CHECKING:
    from maxgent.enumerate.methods.tree.plan import Plan

MOST_DIGITS = 9
MOST_VARIABLES = 250
LARGEST_SUM = 10**7

_SMALL_SECONDS = 0.004
_VALUE_SECONDS = 1e-5
_LEAST_SECONDS, _MOST_SECONDS = 2, 600


class _Tree(Method):
    name = option = "tree"
    exact = False
    needs_digits = True

    def takes_weight(self, weight: Weight) -> bool:
        return type(weight) is Multinomial

    def takes_statistic(self, query: Query) -> bool:
        """It needs only the terms and the exact test, which every statistic has."""
        return True

    def obstacle(self, query: Query) -> str | None:
        region = query.region
        if query.digits is None:
            return None
        if query.digits > MOST_DIGITS:
            return f"gives at most {MOST_DIGITS} digits"
        if len(region.variables) > MOST_VARIABLES:
            return f"takes at most {MOST_VARIABLES} variables"
        if min(region.n2, sum(region.upper)) > LARGEST_SUM:
            return f"takes n up to {LARGEST_SUM:,}"
        return None

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        if to_beat < _SMALL_SECONDS:
            return _SMALL_SECONDS
        from maxgent.enumerate.methods.tree.layout import TooLarge

        try:
            plan = planned(query, control)
        except TooLarge:
            return math.inf
        if isinstance(plan, Counts):
            return 0
        values = sum(int((logs > -0.7 * plan.cutoff).sum()) for logs in plan.tilt.log_factors)
        return _SMALL_SECONDS + values * _VALUE_SECONDS + plan.seconds / _threads(control)

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        from maxgent.enumerate.methods.tree.layout import TooLarge
        from maxgent.enumerate.methods.tree.refine import refinements

        known = None
        try:
            with deadline.enforced(control.deadline):
                plan = planned(query, control)
            if isinstance(plan, Counts):
                yield plan
            elif plan.seconds < math.inf:
                for counts in refinements(query, plan, control):
                    yield (known := known & counts if known else counts)
        except deadline.OutOfTime:
            if known is None:
                raise
        except TooLarge as limit:
            control.note(f"method tree can go no further: {limit}")


def _threads(control: Control) -> int:
    return tasks.workers(replace(control, client=None))


def planned(query: Query, control: Control) -> "Plan | Counts":
    """Return the plan, or the answer if the equations leave at most one point."""
    from maxgent.enumerate.methods.tree.plan import tolerance

    # The time is rounded, so that the estimate and the run share one plan.
    seconds = min(max(control.remaining(), _LEAST_SECONDS), _MOST_SECONDS) * _threads(control)
    return _prepared(query, tolerance(query, control), 4.0 ** round(math.log(seconds, 4)))


@lru_cache(maxsize=2)
def _prepared(query: Query, allowed: float, seconds: float) -> "Plan | Counts":
    from maxgent.enumerate.methods.tree.equations import equations_of
    from maxgent.enumerate.methods.tree.plan import plan_of

    equations, totals = equations_of(query.region), Totals(query)
    if equations is not None and equations.unknowns:
        return plan_of(query, equations, allowed, seconds)
    if equations is not None:
        point = [equations.known[i] for i in range(len(query.region.variables))]
        in_a = query.statistic is None or query.statistic.in_a(point)
        totals.add(0, in_a, 1, query.weight.of(point))
    return totals.counts("tree")


METHOD = _Tree()
