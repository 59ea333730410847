"""Exact counts by walking the lattice of a region. docs/walk.md explains the method."""

from maxgent.enumerate.control import Control
from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.tasks import workers
from maxgent.enumerate.walk import plain
from maxgent.enumerate.walk.plan import loading_seconds, plan_for
from maxgent.enumerate.walk.totals import Totals


def seconds(request: Request, control: Control, *, joins: bool = True) -> float:
    """Estimate the time that `count` takes. Without `joins` the estimate is quicker and higher."""
    plan = plan_for(request, joins=joins)
    if plan is None:
        return 0
    return plan.seconds / workers(control) + loading_seconds() if plan.compiled else plan.seconds


def count(request: Request, control: Control) -> Counts:
    """Count exactly. The integers do not depend on the plan, nor on who runs its parts."""
    plan = plan_for(request, joins=True)
    if plan is None:
        return Totals(request).counts()
    if not plan.compiled:
        return plain.count(request, plan, control)
    from maxgent.enumerate.walk import compiled

    return compiled.count(request, plan, control)
