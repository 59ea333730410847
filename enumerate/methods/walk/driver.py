"""A whole walk: where it starts, whether long rows are cut off, and whether kernels run it."""

import math
from dataclasses import replace

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.methods.walk import plain
from maxgent.enumerate.methods.walk.census import MANY_LOOPS, rough_log_points
from maxgent.enumerate.methods.walk.long_rows import bulk_and_slabs
from maxgent.enumerate.methods.walk.plan import HOPELESS_LINES, Plan, loading_seconds, plan_for
from maxgent.enumerate.methods.walk.sharding import plan_along
from maxgent.enumerate.methods.walk.ties import tie_seconds
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Totals
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.snapshot import Snapshot
from maxgent.enumerate.runtime.tasks import workers
from maxgent.exact.deadline import OVERTIME, duration

_WORTH_CUTTING = 1.0
_WORTH_A_NOTE = 15
_OPTIMISM = 1.5
"""The plan is the least of several noisy estimates, and so runs about this much longer."""


def seconds(query: Query, control: Control, *, joins: bool = True) -> float:
    """Estimate the time that `totals` takes. Without `joins` the estimate is quicker and higher."""
    if len(query.region.variables) > MANY_LOOPS and (region := tightened(query.region)):
        # A perfect join, with the longest lines on both sides, takes this many steps.
        longest = max(high - low + 1 for low, high in zip(region.lower, region.upper, strict=True))
        log_steps = rough_log_points(region) / 2 - math.log(max(1, longest))
        if log_steps > math.log(HOPELESS_LINES):
            return 1e-9 * math.exp(min(log_steps, 600))
    parts = _parts(query, control, joins)
    walking = sum(_seconds(plan_for(part, joins=joins), control) for part in parts)
    return walking + tie_seconds(query)


def rough_seconds(query: Query) -> float:
    """Guess the time of a walk with no join from below, in a millisecond and with no plan."""
    if (region := tightened(query.region)) is None:
        return 0
    longest = max((b - a + 1 for a, b in zip(region.lower, region.upper, strict=True)), default=1)
    return 1e-9 * math.exp(min(rough_log_points(region, 0) - math.log(longest), 600))


def totals(query: Query, control: Control) -> Totals:
    """Walk all that the checkpoint, if there is one, lacks."""
    store = control.checkpoint
    start = store.found if store else None
    if start is None:
        bulk, *slabs = _parts(query, control, True)
        counted = Totals(query)
        # Slabs are saved only when all are done, so with a checkpoint they may run into overtime.
        unsaved = replace(control, checkpoint=None).sooner(-OVERTIME) if store else control
        for slab in slabs:
            counted.merge(_walk(slab, unsaved, Snapshot({})).sizes())
        start = Snapshot(counted.sizes(), bands=bulk.region.bands if slabs else None)
    elif start.sharding is None:
        return Totals(query, start.totals)
    else:
        control.note(f"resuming with {start.done:,} of {start.sharding.shards:,} shards done")
    if start.bands is not None:
        query = replace(query, region=replace(query.region, bands=start.bands))
    found = _walk(query, control, start)
    if store:
        store.save(Snapshot(found.sizes()))
    return found


def _parts(query: Query, control: Control, joins: bool) -> list[Query]:
    """Return the query itself, or its bulk and then its slabs if those are quicker to walk."""
    cut = [replace(query, region=region) for region in bulk_and_slabs(query.region)]
    if (
        cut == [query]
        or (whole := _seconds(plan_for(query, joins=joins), control)) < _WORTH_CUTTING
    ):
        return [query]
    bulk, *slabs = (_seconds(plan_for(part, joins=joins), control) for part in cut)
    in_time = control.checkpoint is None or sum(slabs) <= max(1, control.remaining() / 2)
    return cut if in_time and bulk + sum(slabs) < whole else [query]


def _seconds(plan: Plan | None, control: Control) -> float:
    if plan is None:
        return 0
    if plan.compiled:
        return _OPTIMISM * plan.seconds / workers(control) + loading_seconds()
    return plan.seconds / workers(control) if control.client else plan.seconds


def _walk(query: Query, control: Control, start: Snapshot) -> Totals:
    sharding = start.sharding
    plan = plan_along(query, sharding) if sharding else plan_for(query, joins=True)
    if plan is None:
        return Totals(query, start.totals)
    left = _seconds(plan, control) * (1 - start.done / sharding.shards if sharding else 1)
    if left > _WORTH_A_NOTE:
        control.note(f"the walk should take about {duration(left)}")
    if not plan.compiled:
        return plain.count(query, plan, control, start)
    from maxgent.enumerate.methods.walk import compiled

    return compiled.count(query, plan, control, start)
