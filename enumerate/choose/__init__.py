"""Which method counts: the cheapest that fits the time, or else every enclosure that applies."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from maxgent.enumerate.choose import advice
from maxgent.enumerate.choose.automatic import Automatic
from maxgent.enumerate.choose.enclosing import enclosures
from maxgent.enumerate.choose.limits import ENCLOSE_WIDTH, EXACT_SECONDS
from maxgent.enumerate.choose.ranking import cheapest
from maxgent.enumerate.methods import methods
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import one_of

__all__ = ["ENCLOSE_WIDTH", "EXACT_SECONDS", "cheapest", "count", "options", "refinements"]

_WORTH_WAITING = 15


def options() -> list[str]:
    """Return the values of `--method`."""
    return ["auto", *sorted({method.option for method in methods().values() if method.option})]


def count(query: Query, control: Control | None = None, method: str = "auto") -> Counts:
    """Return exact counts or, under `auto` where those are out of reach, proved enclosures."""
    control = control or Control()
    if control.remaining() == math.inf and control.width is None and query.digits is None:
        control = replace(control, width=ENCLOSE_WIDTH)
    return deque(_answers(query, control, method, math.inf), maxlen=1)[0]


def refinements(
    query: Query, control: Control | None = None, method: str = "auto"
) -> Iterator[Counts]:
    """Yield ever better counts, for a caller that stops when it knows enough.

    A quick exact count comes alone. A slow one comes last, after enclosures for at most as long.
    """
    return _answers(query, control or Control(), method, _WORTH_WAITING)


def _answers(query: Query, control: Control, option: str, patience: float) -> Iterator[Counts]:
    one_of(option, "method", dict.fromkeys([*options(), *methods()]))
    if option == "auto" and control.checkpoint is None:
        return Automatic(query, control, patience).answers()
    named = [m for m in methods().values() if option in ("auto", m.option, m.name)]
    if control.checkpoint is not None and not (named := [m for m in named if m.resumes]):
        raise InputError(f"a checkpoint serves the walk, not method={option}")
    able = [method for method in named if method.takes(query)]
    if not able:
        raise InputError(advice.refused(query, named[0]))
    return able[0].run(query, control) if able[0].exact else enclosures(query, control, able)
