"""Walks with chosen loops and shards, and a store that stays in memory."""

import itertools
from fractions import Fraction

from small_regions import query_on

from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods.walk.census import sampled_widths
from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.orders import Orders
from maxgent.enumerate.methods.walk.plan import Plan
from maxgent.enumerate.methods.walk.shape import shape_of
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.snapshot import Sharding, Snapshot
from maxgent.exact.lattice import reduced, separate
from maxgent.exact.optimum import maximize
from maxgent.exact.problem import Problem

HUGE = f"{2**64 + 1}x + {2**64 + 3}y + {2**64 + 5}z + {2**64 + 7}w <= {2**64 * 60}"
"""No kernel holds these coefficients. The points are those with x + y + z + w ≤ 59."""


def query_of(text, kind=None, level=None, **options):
    problem = Problem.from_text(text)
    split = kind and kind(maximize(problem), Fraction(level))
    return query_on(region_of(problem, 0), split, **options)


def by_axes(query, level, shards, join=(0, 0)):
    """Shard a region of full dimension along its variables, from the origin."""
    m = len(query.region.variables)
    assert len(shape_of(query.region).basis) == m
    axes = [tuple(int(i == j) for j in range(m)) for i in range(-1, m)]
    return Sharding((0,) * m, tuple(axes), level, shards, join)


def walked(module, query, plan, control=None, start=None):
    """Run `plain` or `compiled` on a given plan."""
    return module.count(query, plan, control or Control(), start or Snapshot({})).counts("walk")


def every_plan(query, seconds=0.02):
    """Yield orders of each kind, whatever they cost; `seconds` sets the number of shards."""
    shape = shape_of(query.region)
    if shape is None:
        return
    m = len(shape.origin)
    outer, lattice = separate(shape.basis, [query.grouping] if query.grouping else [])
    lattice = reduced(lattice)
    found = [Order.lines([*(lattice or [(0,) * m]), *outer], m)]
    if lattice:
        orders = Orders(shape, lattice, outer)
        found.append(orders.lines(lambda order, widths: 9 + sum(widths[:-1]) - widths[-1] / 99))
        subsets = [frozenset(s) for k in range(1, m) for s in itertools.combinations(range(m), k)]
        for linked in (False, True):
            joins = [order for s in subsets for order in orders.joins(s, linked=linked)]
            found += joins[:: max(1, len(joins) // 4)]
    for number, order in enumerate(dict.fromkeys(found)):
        nest = Nest(shape, order, thorough=bool(number % 2))
        yield Plan(nest, sampled_widths(nest), True, seconds)


class Memory:
    """A store that remembers every snapshot."""

    def __init__(self, found=None):
        self.found, self.saved = found, []

    def save(self, snapshot):
        self.saved.append(snapshot)
