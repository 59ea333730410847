"""The course of `auto`: the cheapest method, the next if it falls short, and enclosures last."""

import math
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from maxgent.enumerate.choose import advice
from maxgent.enumerate.choose.enclosing import enclosures, share_width
from maxgent.enumerate.choose.limits import ENCLOSE_SECONDS, ENCLOSE_WIDTH, longest_count
from maxgent.enumerate.choose.overrun import Overtaken, Watch
from maxgent.enumerate.choose.ranking import estimates, least
from maxgent.enumerate.choose.second_process import Answered, beside, rivals
from maxgent.enumerate.method import Detached, Method
from maxgent.enumerate.methods import methods
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import OutOfTime
from maxgent.exact.errors import InputError, Undecided

_RESERVE = 0.1
"""The share of the time that an exact count which may overrun leaves to enclosures."""

_Attempt = Generator[Counts, None, bool]
"""Yields answers, and returns whether the job is over."""


class Automatic:
    """One job. Enclosures come before an exact count of more than `patience` seconds."""

    def __init__(self, query: Query, control: Control, patience: float) -> None:
        self._query, self._control, self._patience = query, control, patience
        self._known: Counts | None = None
        self._revised: dict[Method, float] = {}

    def answers(self) -> Iterator[Counts]:
        """Yield ever better counts, or raise `Undecided` with the cause and the ways out."""
        over = False
        while not over:
            found = estimates(self._query, self._control, self._revised)
            seconds, method = least(found)
            if method is not None and not method.exact:
                over = yield from self._to_digits(method)
            elif method is not None and seconds <= longest_count(self._control):
                over = yield from self._exactly(method, found)
            else:
                over = yield from self._out_of_reach(method, seconds)

    @cached_property
    def _enclosing(self) -> list[Method]:
        """The enclosing methods that may still add something."""
        return [m for m in methods().values() if not m.exact and m.takes(self._query)]

    def _enclosures(self, control: Control, able: list[Method]) -> Iterator[Counts]:
        for counts in enclosures(self._query, control, able, self._known):
            self._known = counts
            yield counts

    def _to_digits(self, method: Method) -> _Attempt:
        """Run a method that should reach the digits. If it ends short, exact ones are next."""
        control = self._control
        with suppress(Undecided):
            yield from self._enclosures(control, [method])
        if self._known and share_width(self._known) <= self._query.tolerance(control.width):
            return True
        if not self._known and not control.remaining():
            raise control.deadline.missed(f"the sum by {method.name}")
        self._revised |= dict.fromkeys(self._enclosing, math.inf)
        self._enclosing.remove(method)
        return not control.remaining()

    def _exactly(self, cheapest: Method, found: Mapping[Method, float]) -> _Attempt:
        control, seconds = self._control, found[cheapest]
        if seconds > self._patience and self._enclosing:
            control.note(f"{advice.cost(self._query, cheapest, seconds)}; trying enclosures first")
            spare = control.within(min(seconds, ENCLOSE_SECONDS, control.remaining() - seconds))
            self._patience = math.inf
            yield from self._enclosures(spare, self._enclosing)
        method, second = rivals(found, control) or (cheapest, None)
        try:
            counts = self._count(method, found[method], second)
        except Overtaken as overtaken:
            control.note(f"{method.name} is far slower than its estimate; changing method")
            self._revised[method] = overtaken.seconds
            return False
        except (InputError, Undecided) as error:
            self._revised[method] = math.inf
            if control.remaining() and (
                second or least(self._revised)[0] <= longest_count(control)
            ):
                # It ran in the place of a method that may still succeed.
                return False
            if not isinstance(error, OutOfTime) or not self._enclosing:
                raise
            control.note(f"{str(error).partition(';')[0]}; giving proved enclosures instead")
            yield from self._enclosures(control, self._enclosing)
        else:
            yield counts
        return True

    def _count(self, method: Method, seconds: float, second: Detached | None) -> Counts:
        control = self._watched(method, seconds, [method, second] if second else [method])
        if second is None:
            return method.count(self._query, control)
        try:
            with beside(second, self._query, control) as racing:
                return method.count(self._query, racing)
        except Answered as answered:
            return answered.counts

    def _watched(self, method: Method, seconds: float, running: list[Method]) -> Control:
        """Return the control of an exact count, whose estimate can be far too low."""
        control, known = self._control, self._revised | dict.fromkeys(running, math.inf)

        def runner_up(planning: float) -> float:
            return least(estimates(self._query, control, known, planning=planning))[0]

        watched = replace(control, watch=Watch(method, seconds, control, runner_up))
        if control.remaining() < 4 * seconds and self._enclosing:
            return watched.sooner(min(_RESERVE * control.remaining(), ENCLOSE_SECONDS))
        return watched

    def _out_of_reach(self, slow: Method | None, seconds: float) -> _Attempt:
        query, known = self._query, self._known
        if known and (not self._enclosing or share_width(known) < math.log(ENCLOSE_WIDTH)):
            return True
        if not self._enclosing:
            raise Undecided(advice.out_of_reach(query, slow, seconds))
        if query.digits is None:
            cause = advice.cost(query, slow, seconds)
            self._control.note(f"{cause}; giving proved enclosures instead")
        yield from self._enclosures(self._control, self._enclosing)
        return True
