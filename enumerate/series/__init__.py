"""Exact points and realizations from generating functions, without visiting points."""

from math import inf, log2

from maxgent.enumerate.control import Control
from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.orthants import orthants, sampled_cost
from maxgent.enumerate.propagation import tightened
from maxgent.enumerate.region import Region
from maxgent.enumerate.series.job import MOST_BYTES, Job, size, within_memory
from maxgent.enumerate.series.routes import cheapest_route
from maxgent.enumerate.sides import Sums, assemble
from maxgent.enumerate.stopwatch import Stopwatch
from maxgent.exact.errors import InputError
from maxgent.exact.split import DistanceSplit, EntropySplit

_PLANNING_SECONDS = 2e-3


def seconds(request: Request) -> float:
    """Estimate the time of `count` on one core; infinite if it would refuse the request."""
    if isinstance(request.split, EntropySplit):
        return inf
    whole = _seconds(request, tightened(request.region))
    if request.split is None or whole == inf:
        return whole
    return whole + sampled_cost(request.region, request.split, lambda a: _seconds(request, a))


def count(request: Request, control: Control) -> Counts:
    """Count the region exactly, and under a distance split its sides too.

    Raises `InputError` for an entropy split, or where the tables would not fit in memory, and
    `Undecided` at the time limit.
    """
    if isinstance(request.split, EntropySplit):
        raise InputError(
            "method=series cannot split by eta, since that test is not linear: "
            "use method=walk or method=enclose, or split by theta"
        )
    stopwatch, whole, a = Stopwatch(control, "series"), Sums(), Sums()
    region = tightened(request.region)
    stopwatch.state = f" of about {_seconds(request, region):.2g} s"
    _add(whole, request, region, stopwatch)
    if isinstance(request.split, DistanceSplit) and whole.points.total():
        for orthant in orthants(request.region, request.split):
            stopwatch.state = f", {orthant.share:.0%} of the sign patterns"
            stopwatch.tick()
            _add(a, request, orthant.a, stopwatch)
    return assemble("series", request, whole, a)


def _jobs(request: Request, region: Region | None) -> list[Job]:
    kinds = (False,) if request.points_only else (True, False)
    return [Job(region, weighted, request.by_sum) for weighted in kinds] if region else []


def _seconds(request: Request, region: Region | None) -> float:
    total = 0.0
    for job in _jobs(request, region):
        route = cheapest_route(job)
        if route is None:
            return inf
        sums = size(job.region.n2 - job.region.n1 + 1) if job.by_sum else 1
        bits = job.weighted * size(job.region.n2) * log2(len(job.region.variables) + 1)
        total += within_memory(route.seconds + _PLANNING_SECONDS, sums * (500 + bits / 8))
    return total


def _add(sums: Sums, request: Request, region: Region | None, stopwatch: Stopwatch) -> None:
    if _seconds(request, region) == inf:
        others = "method=barvinok" if request.points_only else "method=enclose, or points_only"
        raise InputError(
            f"method=series would need more than {MOST_BYTES / 1e9:g} GB of memory here: "
            f"use method=walk or {others}"
        )
    for job in _jobs(request, region):
        route, column = cheapest_route(job), sums.realizations if job.weighted else sums.points
        assert route is not None
        for n, found in route.run(stopwatch):
            column[n if job.by_sum else 0] += found
