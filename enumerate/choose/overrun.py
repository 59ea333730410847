"""When a running count has proved its estimate so wrong that it should stop."""

import math
from collections.abc import Callable
from functools import cache

from maxgent.enumerate.choose.limits import longest_count
from maxgent.enumerate.method import Method
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import OutOfTime, clock, duration

_OVERRUN = 2
"""A count is left alone while it seems to need at most this many times its estimate…"""
_GRACE_SECONDS = 1
"""…and for this long in any case."""
_ADVANTAGE = 1.5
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

    `runner_up` estimates the best other method. It is asked once, and only after an overrun.
    """

    def __init__(
        self, method: Method, seconds: float, control: Control, runner_up: Callable[[], float]
    ) -> None:
        self._method, self._seconds, self._control = method, seconds, control
        self._runner_up, self._start = cache(runner_up), clock()
        self._hopeless = _HOPELESS * longest_count(control)
        self._paced_since = math.inf

    def __call__(self, left: float | None) -> None:
        """Raise `Overtaken`, or `OutOfTime`, given the seconds that the count's pace says are left.

        A count that knows no pace, and is past its estimate, is taken to be less than half done.
        """
        elapsed = clock() - self._start
        if left is None:
            late, rest = elapsed > _OVERRUN * self._seconds, _ADVANTAGE * elapsed
        else:
            late, rest = elapsed + left > _OVERRUN * self._seconds, left
            self._paced_since = min(self._paced_since, elapsed)
        if late and elapsed > _GRACE_SECONDS:
            other = self._runner_up()
            if _ADVANTAGE * other < rest and other <= longest_count(self._control):
                raise Overtaken(elapsed + rest)
        if left and left > self._hopeless and elapsed - self._paced_since >= _SURE_OF_PACE:
            raise OutOfTime(f"{self._method.name} would need about {duration(left)} more")
