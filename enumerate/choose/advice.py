"""What to tell a user whose query a method refuses, or no method reaches."""

import math
from dataclasses import replace

from maxgent.enumerate.method import Method
from maxgent.enumerate.methods import methods
from maxgent.enumerate.query import Query
from maxgent.exact.deadline import duration
from maxgent.exact.weight import Unit

_LONGEST_ADVISED = 30 * 86_400


def refused(query: Query, method: Method) -> str:
    """Give the refusal, and name the methods that do not refuse or what else could be asked."""
    able = sorted({m.option for m in methods().values() if m.option and m.takes(query)})
    ways = [*(f"--method {option}" for option in able), *_less(query)]
    return f"method {method.name} {method.refusal(query)}{_trying(ways)}"


def cost(query: Query, method: Method | None, seconds: float) -> str:
    """Say how long the cheapest exact method would take, or why there is none."""
    if method is not None:
        return f"an exact count by {method.name} would take about {duration(seconds)}"
    if _taken(query, exact=True):
        return "no exact method is in reach"
    return f"the walk {methods()['walk'].refusal(query)}"


def out_of_reach(query: Query, slow: Method | None, seconds: float) -> str:
    """Say why `auto` gives up, and what could work. That is no method which it has ruled out."""
    cause = cost(query, slow, seconds)
    # An enclosure that only its limit on size keeps from the query is part of the cause.
    for other in methods().values():
        wanted = not other.exact if query.digits else other.option == "enclose"
        if wanted and (why := other.obstacle(query)) and why == other.refusal(query):
            cause += f", and {other.name} {why}"
    ways = ["a smaller problem", *_less(query)]
    if slow is not None and seconds < _LONGEST_ADVISED:
        ways.insert(0, f"--time-limit {math.ceil(2 * seconds)}")
    hints = filter(None, (method.hint(query) for method in methods().values()))
    return ". ".join([cause + _trying(ways), *hints])


def _less(query: Query) -> list[str]:
    """Name the options that would bring a query within some method's limits."""
    ways = []
    if query.by_sum and _taken(replace(query, grouping=None), exact=False):
        ways.append("enclosures, without --by-sum")
    if not _taken(query, exact=True) and _taken(replace(query, weight=Unit()), exact=True):
        ways += ["--points-only"] * query.points
    return ways


def _taken(query: Query, *, exact: bool) -> bool:
    return any(method.exact == exact and method.takes(query) for method in methods().values())


def _trying(ways: list[str]) -> str:
    return f". Try {', or '.join(ways)}" if ways else ""
