"""How to walk a query: the order of loops, and whether to compile."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

from maxgent.enumerate.geometry.propagation import terms_of
from maxgent.enumerate.methods.walk.census import MANY_LOOPS, sampled_widths
from maxgent.enumerate.methods.walk.cost import Prices, node_counts
from maxgent.enumerate.methods.walk.filter import filter_fits_machine
from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.shape import Shape, shape_of
from maxgent.enumerate.query import Query
from maxgent.exact import deadline
from maxgent.exact.lattice import Vector, reduced, separate
from maxgent.exact.weight import Multinomial, Unit

_TOO_QUICK_TO_PLAN = 4e-3
_WORTH_LINEAR_PROGRAMS = 0.3
_MOST_PLANNING_SECONDS = 10
_MOST_SAMPLED = 40_000
_MOST_TABLE_ROWS = 2**23
HOPELESS_LINES = 10**16


@dataclass(frozen=True)
class Plan:
    """A nest with its estimates. Any plan gives the same counts."""

    nest: Nest
    widths: list[float]
    """Each loop's mean number of steps."""
    compiled: bool
    seconds: float
    """On one core, without the time to load the kernels."""

    @property
    def points(self) -> float:
        """An estimate of the number of points."""
        return math.prod(self.widths)

    @property
    def nodes(self) -> list[float]:
        """An estimate of how often the body of each loop runs."""
        return node_counts(self.nest.order, self.widths)


def loading_seconds() -> float:
    """Return about how long it takes until a kernel can run, with a margin for a cold cache."""
    return 2e-3 if "maxgent.enumerate.runtime.compiler" in sys.modules else 0.18


@lru_cache(maxsize=8)
def plan_for(query: Query, *, joins: bool = True) -> Plan | None:
    """Choose how to walk; `None` proves that there is no point. Planning is kept proportionate."""
    shape = shape_of(query.region)
    if shape is None:
        return None
    prices, m = Prices.of(query, shape), len(shape.origin)
    lattice, outer = list(shape.basis), list[Vector]()
    if query.grouping:
        outer, kept = separate(lattice, [query.grouping])
        lattice = reduced(kept)
    lattice.sort(key=lambda vector: -_most_steps(shape, vector))
    nest = Nest(shape, Order.lines([*(lattice or [(0,) * m]), *outer], m))
    if nest.depth > MANY_LOOPS:
        rough = _priced(query, prices, nest, sampled_widths(nest, 4))
        if _hopeless(rough):
            return rough
    ranges = zip(nest.least, nest.most, strict=True)
    widths = [float(min(max(0, high - low + 1), 10**60)) for low, high in ranges]
    if prices.plain_seconds(nest.order, widths) > _TOO_QUICK_TO_PLAN:
        widths = sampled_widths(nest)
    best = _priced(query, prices, nest, widths)
    if lattice and best.seconds > _TOO_QUICK_TO_PLAN * 10:
        from maxgent.enumerate.methods.walk.orders import Orders

        with optional_planning(best.seconds):
            orders = Orders(shape, lattice, outer, best.seconds)
            cost = prices.kernel_seconds if fits_machine(query, nest) else prices.plain_seconds
            candidates = [orders.lines(cost)]
            if joins and best.compiled:
                to_beat = orders.price(candidates[0], cost)
                join = orders.join(cost, to_beat)
                candidates += [join] if join and orders.price(join, cost) < 2 * to_beat else []
            for order in candidates:
                if order != nest.order:
                    best = min(best, _measured(query, prices, Nest(shape, order)), key=_waiting)
    if best.seconds >= _WORTH_LINEAR_PROGRAMS:
        with optional_planning(best.seconds):
            pruned = _measured(query, prices, Nest(shape, best.nest.order, thorough=True))
            best = pruned if pruned.compiled or not best.compiled else best
    return best


@contextmanager
def optional_planning(job_seconds: float) -> Iterator[None]:
    """Leave a step that only improves a plan, once it has taken its share of the time."""
    seconds = min(1 + job_seconds / 5, _MOST_PLANNING_SECONDS, deadline.current().remaining() / 2)
    with suppress(deadline.OutOfTime), deadline.enforced(deadline.Deadline.after(seconds)):
        yield


def _hopeless(plan: Plan) -> bool:
    """Tell whether even a perfect join, with the longest lines on both sides, would never end."""
    longest = 1 + max(factor.high - factor.low for factor in plan.nest.shape.factors)
    return plan.points > (HOPELESS_LINES * longest) ** 2


def _measured(query: Query, prices: Prices, nest: Nest) -> Plan:
    plan = _priced(query, prices, nest, sampled_widths(nest))
    # A small sample misses the crowded corner of a long nest; a long job can afford a larger one.
    sample = int(min(400, _MOST_SAMPLED / nest.depth**2, plan.seconds * 400))
    return plan if sample < 100 else _priced(query, prices, nest, sampled_widths(nest, sample))


def _priced(query: Query, prices: Prices, nest: Nest, widths: list[float]) -> Plan:
    """Return the quicker of the plain and the compiled walk of a nest. Only a kernel can join."""
    seconds = math.inf if nest.order.right else prices.plain_seconds(nest.order, widths)
    plain = Plan(nest, widths, False, seconds)
    if seconds <= loading_seconds() or not fits_machine(query, nest):
        return plain
    return min(
        plain, Plan(nest, widths, True, prices.kernel_seconds(nest.order, widths)), key=_waiting
    )


def _waiting(plan: Plan) -> float:
    return plan.seconds + plan.compiled * loading_seconds()


def fits_machine(query: Query, nest: Nest) -> bool:
    """Tell whether a kernel can hold every number and table of a walk."""
    needs_tables = query.statistic is not None or not query.points_only
    return (
        nest.fits_machine
        and type(query.weight) in (Unit, Multinomial)
        and (nest.table_rows <= _MOST_TABLE_ROWS or not needs_tables)
        and not nest.groups(query.grouping)[1][_MOST_TABLE_ROWS:]
        and filter_fits_machine(nest, query.statistic)
    )


def _most_steps(shape: Shape, vector: Vector) -> int:
    terms = terms_of(vector)
    steps = [(f, abs(sum(f.coefficients[j] * a for j, a in terms))) for f in shape.forms]
    return min((form.high - form.low) // step for form, step in steps if step)
