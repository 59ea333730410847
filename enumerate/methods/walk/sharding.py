"""Cutting a plan into shards, and recovering the plan of stored shards."""

import math
from dataclasses import replace
from functools import lru_cache

from maxgent.enumerate.methods.walk.cost import Prices
from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.plan import Plan, measured, optional_planning
from maxgent.enumerate.methods.walk.shape import Shape, shape_of
from maxgent.enumerate.methods.walk.steps import MOST_SHARDS
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.snapshot import Sharding
from maxgent.exact.lattice import dot

TASK_SECONDS = 0.25
"""The usual time of one task, and so about what an interruption loses on each core."""
OVERHEAD = 0.1
"""The share of a shard's time that may go to work which every shard repeats."""

_FEWEST_TASKS = 16
_SHORTEST_TASK = 0.004
_NODES_A_SHARD = 8
_COMPILED_STEP, _PLAIN_STEP = 15e-9, 5e-6
_RIGHT_POINTS = 10**5
"""About how many points of a right side a join takes at a time."""


def cut(plan: Plan, batches: int = 1, task_seconds: float = TASK_SECONDS) -> Sharding:
    """Cut a plan into tasks of `task_seconds`, at the outermost loop that allows the most."""
    order, nodes = plan.nest.order, plan.nodes
    tasks = max(plan.seconds / task_seconds, min(_FEWEST_TASKS, plan.seconds / _SHORTEST_TASK))
    wanted = math.ceil(min(MOST_SHARDS, tasks / batches))
    last = (order.right or plan.nest.depth) - 2
    spare_steps = (
        OVERHEAD * plan.seconds / batches / (_COMPILED_STEP if plan.compiled else _PLAIN_STEP)
    )

    def possible(loop: int) -> int:
        most = nodes[loop] / (1 if loop in (order.left - 1, last) else _NODES_A_SHARD)
        # Every shard steps through all the loops outside the sharded one…
        most = min(most, spare_steps / max(1, sum(nodes[1:loop])))
        if 0 < order.left <= loop:
            # …and past the shared loops of a join, it sorts every right side again.
            right_points = min(nodes[-1], _RIGHT_POINTS * nodes[order.left - 1])
            spare = spare_steps if plan.nest.links else OVERHEAD * nodes[order.right - 1]
            most = min(most, spare / max(1, right_points))
        return max(1, int(min(wanted, most)))

    loop = max(range(last + 1), key=possible)
    origin, join = plan.nest.shape.origin, (order.left, order.right)
    return Sharding(origin, order.vectors, loop, possible(loop), join)


@lru_cache(maxsize=1)
def plan_along(query: Query, sharding: Sharding) -> Plan | None:
    """Return a plan whose loops are those of `sharding`; `None` proves that there is no point."""
    shape = shape_of(query.region)
    if shape is None:
        return None
    shape = replace(shape, origin=sharding.origin)
    prices, lines = Prices.of(query, shape), Order(sharding.vectors)
    order = Order(sharding.vectors, *sharding.join)
    nest = _pruned(shape, order if _is_join(shape, order) else lines)
    plan = measured(query, prices, nest)
    if not plan.compiled and nest.order.right:
        return measured(query, prices, _pruned(shape, lines))
    return plan


def _pruned(shape: Shape, order: Order) -> Nest:
    with optional_planning(math.inf):
        return Nest(shape, order, thorough=True)
    return Nest(shape, order)


def _is_join(shape: Shape, order: Order) -> bool:
    """Tell whether the sides share no factor, which a stored file is not trusted for."""
    return not any(
        order.both_sides_move([dot(form.coefficients, vector) for vector in order.vectors])
        for form in shape.factors
    )
