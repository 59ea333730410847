"""The method of least estimated time, found in a small part of that time."""

import math
from collections.abc import Iterable, Mapping

from maxgent.enumerate.choose.limits import EXACT_SECONDS
from maxgent.enumerate.method import Method
from maxgent.enumerate.methods import methods
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.exact import deadline

_PLANNING_SHARE = 0.2
"""The most of a job's time that one estimate may take."""
_LEAST_PLANNING_SECONDS = 1.0


def cheapest(
    query: Query, control: Control | None = None, among: Iterable[Method] | None = None
) -> tuple[float, Method | None]:
    """Return the least estimate and its method, of those that are exact or reach the digits."""
    return least(estimates(query, control or Control(), {}, among))


def least(found: Mapping[Method, float]) -> tuple[float, Method | None]:
    """Return the least of some estimates with its method, or `None` if all are infinite."""
    pairs = ((seconds, method) for method, seconds in found.items())
    return min([(math.inf, None), *pairs], key=lambda pair: pair[0])


def estimates(
    query: Query,
    control: Control,
    known: Mapping[Method, float],
    among: Iterable[Method] | None = None,
    planning: float = math.inf,
) -> dict[Method, float]:
    """Add to `known` the estimate of each other method that could be the cheapest.

    A method is passed over once another is quick enough, or when its estimate takes too long.
    All together may take `planning` seconds.
    """
    found, allowed = dict(known), deadline.current().within(planning)
    able = [
        method
        for method in among or methods().values()
        if (method.exact or query.digits) and method not in known and method.takes(query)
    ]
    for method in sorted(able, key=lambda method: method.worth_estimating(query)):
        if (to_beat := least(found)[0]) <= method.worth_estimating(query):
            break
        found[method] = _estimate(method, query, control, to_beat, allowed)
    return found


def _estimate(
    method: Method, query: Query, control: Control, to_beat: float, allowed: deadline.Deadline
) -> float:
    job = min(to_beat, control.remaining(), EXACT_SECONDS)
    planning = control.within(max(_PLANNING_SHARE * job, _LEAST_PLANNING_SECONDS))
    control.progress(f"estimating the time of {method.name}")
    try:
        with deadline.enforced(allowed.within(planning.remaining())):
            return method.estimate(query, control, to_beat)
    except deadline.OutOfTime:
        deadline.check("choosing a method")
        return math.inf
