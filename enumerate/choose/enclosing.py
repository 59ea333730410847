"""Several enclosing methods in turn, with the intersection of their answers."""

import math
from collections.abc import Iterator
from contextlib import suppress

from maxgent.enumerate.choose.limits import ENCLOSE_SECONDS, EXACT_SECONDS
from maxgent.enumerate.method import Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts, Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import OutOfTime
from maxgent.exact.errors import Undecided

_TRIAL_SECONDS = 3
"""After this long, an enclosure that is far wider than an earlier one is given up."""


def enclosures(
    query: Query, control: Control, able: list[Method], known: Counts | None = None
) -> Iterator[Counts]:
    """Run each method in turn, the quickest first, and yield all that they prove with `known`."""
    if control.remaining() == math.inf:
        control = control.within(ENCLOSE_SECONDS if query.digits is None else EXACT_SECONDS)
    yield from _Turns(query, control, able, known).answers()


def share_width(counts: Counts) -> float:
    """Return ln(upper/lower) for the wider of the whole and side B, which make a share."""
    return max(map(_log_width, (counts.all, counts.b or counts.all)))


class _Turns:
    def __init__(
        self, query: Query, control: Control, able: list[Method], known: Counts | None
    ) -> None:
        self._query, self._control, self._known = query, control, known
        self._costs = {method: method.estimate(query, control, math.inf) for method in able}
        self._order = sorted(able, key=lambda method: (self._costs[method], not method.finishes))
        self._begun: dict[Method, Iterator[Counts]] = {}

    def answers(self) -> Iterator[Counts]:
        yield from self._head_start()
        for place, method in enumerate(self._order):
            if (place or self._begun) and self._over():
                return
            if self._needless(method):
                continue
            try:
                yield from self._turn(method, len(self._order) - place)
            except OutOfTime:
                if self._known is None and method is self._order[-1]:
                    raise
        if self._known is None:
            raise Undecided("no method encloses this")

    def _head_start(self) -> Iterator[Counts]:
        """Run the second method while the first is delayed. Later it goes on from there."""
        if len(self._order) < 2 or not (delay := self._order[0].delay(self._query)):
            return
        second, head_start = self._order[1], self._control.within(delay)
        self._begun[second] = second.run(self._query, self._control)
        with suppress(OutOfTime):
            for counts in self._begun[second]:
                yield self._with(counts)
                if not head_start.remaining():
                    return

    def _turn(self, method: Method, waiting: int) -> Iterator[Counts]:
        """Run one method. If it cannot say when it ends, it shares the time with all `waiting`."""
        control, before, endless = self._control, self._known, self._costs[method] == math.inf
        sharing = waiting + 2 * len(self._begun) if endless else 1
        trial, own = control.within(_TRIAL_SECONDS), control.within(control.remaining() / sharing)
        for counts in self._begun.pop(method, None) or method.run(self._query, own):
            yield (known := self._with(counts))
            if before is None:
                continue
            on_trial = endless and not method.finishes and not trial.remaining()
            if _tight(known, control.width) or (on_trial and _outclassed(counts, before)):
                return

    def _with(self, counts: Counts) -> Counts:
        self._known = self._known & counts if self._known else counts
        return self._known

    def _over(self) -> bool:
        known, control = self._known, self._control
        return known is not None and (_tight(known, control.width) or not control.remaining())

    def _needless(self, method: Method) -> bool:
        known = self._known
        return (
            known is not None and method.last_resort(self._query) and share_width(known) < math.inf
        )


def _outclassed(own: Counts, before: Counts) -> bool:
    """Tell whether a method is so far behind on every set that it cannot gain."""
    return all(
        _log_width(mine) > 4 * _log_width(theirs) + 1
        for mine, theirs in zip(own.sets().values(), before.sets().values(), strict=True)
    )


def _log_width(tally: Tally) -> float:
    return (
        math.inf if tally.maybe_empty else float(tally.log_bounds.width) if tally.log_bounds else 0
    )


def _tight(counts: Counts, width: float | None) -> bool:
    return max(map(_log_width, counts.sets().values())) <= math.log(width or 1)
