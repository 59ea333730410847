"""How to walk a request: the order of loops, and whether to compile."""

import math
import sys
from dataclasses import dataclass
from functools import lru_cache

from maxgent.enumerate.counts import Request
from maxgent.enumerate.walk.census import sampled_widths
from maxgent.enumerate.walk.cost import Prices, node_counts
from maxgent.enumerate.walk.filter import Excess
from maxgent.enumerate.walk.forms import Shape, Vector, dot, reduced, separate, shape_of
from maxgent.enumerate.walk.nest import Nest, Order

_TOO_QUICK_TO_PLAN = 4e-3
_WORTH_LINEAR_PROGRAMS = 0.3
_MOST_SAMPLED = 40_000
_MOST_TABLE_ROWS = 2**23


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
    """Return about how long it takes until a kernel can run."""
    return 2e-3 if "maxgent.enumerate.walk.compiler" in sys.modules else 0.35


@lru_cache(maxsize=8)
def plan_for(request: Request, *, joins: bool = True) -> Plan | None:
    """Choose how to walk; `None` proves that there is no point. Planning is kept proportionate."""
    shape = shape_of(request.region)
    if shape is None:
        return None
    prices, m = Prices.of(request, shape), len(shape.origin)
    lattice, outer = list(shape.basis), list[Vector]()
    if request.by_sum:
        outer, kept = separate(lattice, [(1,) * m])
        lattice = reduced(kept)
    lattice.sort(key=lambda vector: -_most_steps(shape, vector))
    order = Order.lines([*(lattice or [(0,) * m]), *outer], m)
    nest = Nest(shape, order)
    ranges = zip(nest.least, nest.most, strict=True)
    widths = [float(min(max(0, high - low + 1), 10**60)) for low, high in ranges]
    if prices.plain_seconds(order, widths) > _TOO_QUICK_TO_PLAN:
        widths = sampled_widths(nest)
    plain = Plan(nest, widths, False, prices.plain_seconds(order, widths))
    if plain.seconds <= 2 * _TOO_QUICK_TO_PLAN:
        return plain
    candidates = [order]
    if lattice:
        from maxgent.enumerate.walk.orders import Orders

        orders = Orders(shape, lattice, outer)
        if plain.seconds < 100 * loading_seconds() or not _fits_machine(request, nest):
            tuned = _measured(shape, orders.lines(prices.plain_seconds), prices, compiled=False)
            plain = min(plain, tuned, key=lambda plan: plan.seconds)
        if plain.seconds <= loading_seconds():
            return plain
        candidates = [orders.lines(prices.kernel_seconds)]
        to_beat = orders.price(candidates[0], prices.kernel_seconds)
        join = orders.join(prices.kernel_seconds, to_beat) if joins else None
        if join and orders.price(join, prices.kernel_seconds) < 2 * to_beat:
            candidates.append(join)
    plans = [_measured(shape, order, prices, compiled=True) for order in candidates]
    if prices.kernel_seconds(plain.nest.order, plain.widths) < min(p.seconds for p in plans) / 2:
        plans.append(_measured(shape, plain.nest.order, prices, compiled=True))
    usable = [plan for plan in plans if _fits_machine(request, plan.nest)]
    best = min([plain, *usable], key=lambda plan: plan.seconds + plan.compiled * loading_seconds())
    if best.seconds < _WORTH_LINEAR_PROGRAMS:
        return best
    return _measured(shape, best.nest.order, prices, compiled=best.compiled, thorough=True)


def _measured(
    shape: Shape, order: Order, prices: Prices, *, compiled: bool, thorough: bool = False
) -> Plan:
    nest = Nest(shape, order, thorough=thorough)
    cost = prices.kernel_seconds if compiled else prices.plain_seconds
    widths = sampled_widths(nest)
    # A small sample misses the crowded corner of a long nest; a long job can afford a larger one.
    if (sample := int(min(400, _MOST_SAMPLED / nest.depth**2, cost(order, widths) * 400))) > 100:
        widths = sampled_widths(nest, sample)
    return Plan(nest, widths, compiled, cost(order, widths))


def _fits_machine(request: Request, nest: Nest) -> bool:
    needs_tables = request.split is not None or request.by_sum or not request.points_only
    return (
        nest.fits_machine
        and Excess(nest, request.split).fits_machine
        and (nest.table_rows <= _MOST_TABLE_ROWS or not needs_tables)
    )


def _most_steps(shape: Shape, vector: Vector) -> int:
    steps = [(form, abs(dot(form.coefficients, vector))) for form in shape.forms]
    return min((form.high - form.low) // step for form, step in steps if step)
