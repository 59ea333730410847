"""How to walk a query: the order of loops, and whether to compile."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from operator import itemgetter

from maxgent.enumerate.geometry.propagation import terms_of
from maxgent.enumerate.methods.walk.census import MANY_LOOPS, sampled_widths
from maxgent.enumerate.methods.walk.cost import Prices, node_counts, wide_links
from maxgent.enumerate.methods.walk.filter import filter_fits_machine
from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.shape import Shape, shape_of
from maxgent.enumerate.query import Query
from maxgent.exact import deadline
from maxgent.exact.lattice import Vector, reduced, separate
from maxgent.exact.weight import Multinomial, Unit

_TOO_QUICK_TO_PLAN = 4e-3
_KERNELS = "maxgent.enumerate.runtime.compiler"
_NEVER_COMPILED = 0.35
"""A walk this short stays in Python, since the cache of kernels may be empty."""
_WORTH_A_SEARCH = 0.04
_DOUBT_A_LOOP = 1.6
_WORTH_LINEAR_PROGRAMS = 0.01
"""The seconds of a walk, for each of its forms, that pay for pruning them."""
_MOST_PLANNING_SECONDS = 10
_LINES_NEAR_A = 0.1
_SURVEYED = 1000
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
    b_seconds: float = 0
    """The part of those that `Query.only_a` saves."""

    @property
    def points(self) -> float:
        """An estimate of the number of points."""
        return math.prod(self.widths)

    @property
    def nodes(self) -> list[float]:
        """An estimate of how often the body of each loop runs."""
        return node_counts(self.nest.order, self.widths)


def loading_seconds() -> float:
    """Return about how long it takes until a kernel can run from the cache."""
    if _KERNELS in sys.modules:
        return 2e-3
    return 0.06 if "numpy" in sys.modules else 0.18


@lru_cache(maxsize=8)
def plan_for(query: Query, *, joins: bool = True) -> Plan | None:
    """Choose how to walk; `None` proves that there is no point. Planning is kept proportionate."""
    if query.only_a:
        both = plan_for(replace(query, only_a=False), joins=joins)
        return both and replace(both, seconds=both.seconds - both.b_seconds, b_seconds=0)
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
        widths = sampled_widths(nest, 24)
    best = _priced(query, prices, nest, widths)
    # So small a sample misses more of the points with each loop.
    doubt = _DOUBT_A_LOOP ** min(max(0, nest.depth - 4), MANY_LOOPS)
    if lattice and nest.fits_machine and best.seconds * doubt > _WORTH_A_SEARCH:
        with optional_planning(best.seconds):
            best = measured(query, prices, nest)
    if lattice and best.seconds > _WORTH_A_SEARCH:
        with optional_planning(best.seconds):
            for order in _candidates(query, prices, best, lattice, outer, joins=joins):
                best = min(best, measured(query, prices, Nest(shape, order)), key=_waiting)
    if best.seconds >= _WORTH_LINEAR_PROGRAMS * len(best.nest.forms):
        with optional_planning(best.seconds):
            pruned = measured(query, prices, Nest(shape, best.nest.order, thorough=True))
            best = pruned if pruned.compiled or not best.compiled else best
    return best


def _candidates(
    query: Query,
    prices: Prices,
    first: Plan,
    lattice: list[Vector],
    outer: list[Vector],
    *,
    joins: bool,
) -> Iterator[Order]:
    """Yield the orders that the metric does not put far behind the best, which comes first."""
    from maxgent.enumerate.methods.walk.orders import Orders

    orders = Orders(first.nest.shape, lattice, outer, first.seconds)
    cost = prices.kernel_seconds if fits_machine(query, first.nest) else prices.plain_seconds
    # The metric makes loops too short, which `linked` has allowed for.
    lines = orders.lines(cost)
    found = [(2 * orders.price(lines, cost), lines)]
    if joins and first.compiled:
        linked = orders.linked(prices)
        found += [linked] if linked else []
        if join := orders.join(cost, min(price for price, _ in found) / 2):
            found.append((2 * orders.price(join, cost), join))
    found.sort(key=itemgetter(0))
    # The metric errs, so a job that is long beside its planning has every order measured.
    close = 1.5 + found[0][0]
    near = (order for price, order in found if price <= close * found[0][0])
    yield from (order for order in near if order != first.nest.order)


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


def measured(query: Query, prices: Prices, nest: Nest) -> Plan:
    """Price a nest from as large a sample of its nodes as is cheap."""
    if not nest.fits_machine:
        return _priced(query, prices, nest, sampled_widths(nest))
    from maxgent.enumerate.methods.walk.survey import surveyed_widths

    order = nest.order
    widths = surveyed_widths(nest.forms, order.left, order.right, _SURVEYED)
    if not nest.links or not fits_machine(query, nest):
        return _priced(query, prices, nest, widths)
    lines = math.prod(surveyed_widths(nest.forms_by_lines, 0, 0, _SURVEYED)[:-1])
    links = 2 * len(nest.links) + 3 if wide_links(nest) else len(nest.links)
    price = partial(prices.linked_seconds, order, node_counts(order, widths), links)
    return Plan(nest, widths, True, price(lines), price(lines) - price(_LINES_NEAR_A * lines))


def _priced(query: Query, prices: Prices, nest: Nest, widths: list[float]) -> Plan:
    """Return the quicker of the plain and the compiled walk of a nest. Only a kernel can join."""
    seconds = math.inf if nest.order.right else prices.plain_seconds(nest.order, widths)
    plain = Plan(nest, widths, False, seconds)
    if seconds <= _start_seconds() or not fits_machine(query, nest):
        return plain
    return min(
        plain, Plan(nest, widths, True, prices.kernel_seconds(nest.order, widths)), key=_waiting
    )


def _waiting(plan: Plan) -> float:
    """A kernel that is not yet loaded must gain enough to risk compiling it."""
    return plan.seconds + plan.compiled * _start_seconds()


def _start_seconds() -> float:
    return loading_seconds() if _KERNELS in sys.modules else _NEVER_COMPILED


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
