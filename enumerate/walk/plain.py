"""The walk in Python and GMP, for small regions and for numbers that int64 cannot hold."""

import math
from collections.abc import Iterator
from operator import add

import gmpy2

from maxgent.enumerate.control import Control
from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.progress import Clock
from maxgent.enumerate.walk.forms import Vector
from maxgent.enumerate.walk.plan import Plan
from maxgent.enumerate.walk.runs import Run, plain_runs
from maxgent.enumerate.walk.totals import Totals
from maxgent.exact.entropy import binomial, realizations


def count(request: Request, plan: Plan, control: Control) -> Counts:
    """Count run by run."""
    order, totals = plan.nest.order, Totals(request)
    unit, direction = order.unit, order.vectors[-1]
    clock, done = Clock("walk", control), 0
    for runs in plain_runs(plan.nest, request.split):
        for run in runs:
            if request.points_only:
                weight = 0
            elif unit is None or run.length == 1:
                weight = sum(weight for _, weight in weighted(run, direction))
            else:
                weight = _unit_run(run, unit)
            totals.add(sum(run.start), run.in_a, run.length, weight)
            done += run.length
            clock.tick(min(done, 10**300) / max(plan.points, 1))
    return totals.counts()


def weighted(run: Run, direction: Vector) -> Iterator[tuple[Vector, int]]:
    """Yield each point of a run with its realizations, as a GMP integer."""
    point, weight = run.start, gmpy2.mpz(realizations(run.start))
    yield point, weight
    moves, rise = [(j, step) for j, step in enumerate(direction) if step], sum(direction)
    for _ in range(run.length - 1):
        n = sum(point)
        top, bottom = math.perm(n + rise, max(rise, 0)), math.perm(n, max(-rise, 0))
        for j, step in moves:
            if step > 0:
                bottom *= math.perm(point[j] + step, step)
            else:
                top *= math.perm(point[j], -step)
        point, weight = tuple(map(add, point, direction)), gmpy2.divexact(weight * top, bottom)
        yield point, weight


def _unit_run(run: Run, unit: int) -> int:
    """Sum a run along one variable: Σ C(k + t, t) over u ≤ t < v is C(k + t, k + 1) from u to v."""
    others = (*run.start[:unit], *run.start[unit + 1 :])
    k, u = sum(others), run.start[unit]
    binomials = binomial(k + u + run.length, k + 1) - binomial(k + u, k + 1)
    return realizations(others) * binomials
