"""When a running count has proved its estimate so wrong that it should stop."""

import math
from collections.abc import Callable
from time import process_time, thread_time

from maxgent.enumerate.choose.limits import longest_count
from maxgent.enumerate.method import Detached, Method
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.tasks import workers
from maxgent.exact.deadline import OutOfTime, clock, duration

_OVERRUN = 2
"""A count is left alone while it seems to need at most this many times its estimate…"""
_GRACE_SECONDS = 1
"""…and for this long in any case."""
_ADVANTAGE = 3
"""By estimate, the runner-up must be this many times as quick as the rest of the count."""
_HOPELESS = 3
"""With no runner-up, a count stops if it needs this many times the limit…"""
_SURE_OF_PACE = 10
"""…by the pace of at least so many seconds."""


class Overtaken(Exception):
    """Another method should now be quicker than the rest of this count."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        """A new estimate of the whole count. It is at least twice the old, so changes die out."""


class Watch:
    """The `Control.watch` of one count by `method`, which should take `seconds`.

    `runner_up` estimates the best other method, in the seconds that it is given to do so.
    """

    def __init__(
        self, method: Method, seconds: float, control: Control, runner_up: Callable[[float], float]
    ) -> None:
        self._method, self._seconds, self._control = method, seconds, control
        self._runner_up, self._other, self._ask_again = runner_up, math.inf, 0.0
        self._hopeless, self._paced_since = _HOPELESS * longest_count(control), math.inf
        elsewhere = control.client is not None or isinstance(method, Detached)
        self._work = clock if elsewhere else _work_clock(workers(control))
        self._last = clock(), self._work()
        self._elapsed = self._worked = 0.0

    def __call__(self, left: float | None) -> None:
        """Raise `Overtaken`, or `OutOfTime`, given the seconds that the pace says are left."""
        (then, before), self._last = self._last, (clock(), self._work())
        self._elapsed += (passed := self._last[0] - then)
        self._worked += min(passed, self._last[1] - before)
        if self._worked > _GRACE_SECONDS:
            self._compare(left and left * self._worked / self._elapsed)
        if left is not None:
            self._paced_since = min(self._paced_since, self._elapsed)
            if left > self._hopeless and self._elapsed - self._paced_since >= _SURE_OF_PACE:
                raise OutOfTime(f"{self._method.name} would need about {duration(left)} more")

    def _compare(self, left: float | None) -> None:
        """Work in seconds of an idle machine, as estimates do: load slows every method alike.

        A count that knows no pace, and is past its estimate, is taken to be a third done.
        """
        worked = self._worked
        if worked + (left or 0) <= _OVERRUN * self._seconds:
            return
        if self._other == math.inf and worked >= self._ask_again:
            self._other, self._ask_again = self._runner_up(self._elapsed), 4 * worked
            self._last = clock(), self._work()
        rest = 2 * worked if left is None else left
        if _ADVANTAGE * self._other < rest and self._other <= longest_count(self._control):
            raise Overtaken(worked + rest)


def _work_clock(threads: int) -> Callable[[], float]:
    """Return a clock of this thread's CPU time, and an equal share of that of the others."""
    return lambda: thread_time() * (1 - 1 / threads) + process_time() / threads
