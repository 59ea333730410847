"""The choice among the routes to one sum."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from math import inf

from maxgent.enumerate.methods.series.elimination import by_elimination
from maxgent.enumerate.methods.series.factors import by_factors
from maxgent.enumerate.methods.series.job import Job, Route
from maxgent.enumerate.methods.series.margins import by_margins
from maxgent.enumerate.methods.series.partial_fractions import by_partial_fractions
from maxgent.enumerate.methods.series.paths import by_paths
from maxgent.enumerate.methods.series.pins import by_pins
from maxgent.enumerate.methods.series.rational import by_rational_function
from maxgent.enumerate.methods.series.words import by_power, by_streams

_QUICK = 0.005
_SECONDS_A_COEFFICIENT = 3e-4
"""A route that is quicker than the planning of an elimination is taken at once."""


def routes(job: Job, enough: Callable[[Route], bool] = lambda _: False) -> Iterator[Route]:
    """Plan each route that suits the job, the quickest to plan first, until one is `enough`."""
    if not job.region.variables:
        yield Route("no variable", 0, lambda _: iter([(0, 1)]))
        return
    if pinned := by_pins(job, cheapest_route):
        yield pinned
        return
    factors = partial(by_factors, plan=cheapest_route)
    special = (
        by_rational_function,
        by_partial_fractions,
        by_power,
        by_paths,
        by_streams,
        by_margins,
        factors,
    )
    for plan in (*special, by_elimination):
        if (route := plan(job)) is not None and route.seconds < inf:
            yield route
            if enough(route):
                return


@lru_cache(maxsize=32)
def cheapest_route(job: Job) -> Route | None:
    """Return the route of least estimated time, or `None` if none fits in memory."""
    region = job.region
    planning = _QUICK + _SECONDS_A_COEFFICIENT * len(region.variables) * len(region.bands)
    found = routes(job, lambda route: route.seconds < planning)
    return min(found, key=lambda route: route.seconds, default=None)
