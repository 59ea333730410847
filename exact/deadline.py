"""The time that a job may take. Compiling kernels is left off the clock.

A method reads its `Deadline` from `Control`, and ends there with what it has proved. The steps
that have no partial answer, such as linear programs, call `check` and so obey `enforced`.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

from maxgent.exact.errors import Undecided

OVERTIME = 20
"""A run with a checkpoint may pass its time limit by this many seconds, to save something new."""

_UNITS = (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60))


def duration(seconds: float) -> str:
    """Write an estimate in a fitting unit.

    >>> duration(4.2), duration(9000), duration(1e20)
    ('4.2 seconds', '2.5 hours', '3.2e+12 years')
    """
    name, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("seconds", 1))
    amount = float(f"{seconds / size:.2g}")
    return "1 second" if amount == 1 else f"{amount:g} {name}"


class _Clock:
    """Seconds that stand still while any thread compiles."""

    def __init__(self) -> None:
        self._lock, self._pauses = threading.Lock(), 0
        self._state: tuple[float, float | None] = 0.0, None
        """The seconds left out so far, and the reading at which the clock stands."""

    def __call__(self) -> float:
        skipped, standing = self._state
        return monotonic() - skipped if standing is None else standing

    @property
    def paused(self) -> bool:
        """Whether a kernel is being compiled."""
        return self._pauses > 0

    def pause(self) -> None:
        """Stop the clock, until each pause has had its `resume`."""
        with self._lock:
            self._pauses, self._state = self._pauses + 1, (self._state[0], self())

    def resume(self) -> None:
        """End one pause."""
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._state = monotonic() - self(), None


clock = _Clock()


class OutOfTime(Undecided):
    """A deadline has passed."""


@dataclass(frozen=True)
class Deadline:
    """A reading of `clock`, by default one that never comes."""

    end: float = math.inf
    limit: float = math.inf
    """The seconds that were allowed, for messages."""

    def __reduce__(self) -> tuple[Callable[[float], "Deadline"], tuple[float]]:
        """Another process has another clock, so it gets the time that remains."""
        return Deadline.after, (self.remaining(),)

    @staticmethod
    def after(seconds: float) -> "Deadline":
        """Return the deadline that is `seconds` from now."""
        return Deadline(clock() + seconds, seconds)

    def remaining(self) -> float:
        """Return the seconds that are left: 0 once it has passed, and ∞ if it never will."""
        return max(0.0, self.end - clock())

    def within(self, seconds: float) -> "Deadline":
        """Return the earlier of this deadline and the one that is `seconds` from now."""
        return min(self, Deadline.after(seconds), key=lambda deadline: deadline.end)

    def missed(self, job: str, advice: str = "; raise --time-limit") -> OutOfTime:
        """Return the error that says so."""
        limit = duration(self.limit)
        return OutOfTime(f"{job} did not finish within the time limit of {limit}{advice}")


_enforced: ContextVar[Deadline] = ContextVar("deadline", default=Deadline())  # noqa: B039


@contextmanager
def enforced(deadline: Deadline) -> Iterator[None]:
    """Let `check` raise after `deadline`, in this thread. Do not yield from a generator inside."""
    token = _enforced.set(deadline)
    try:
        yield
    finally:
        _enforced.reset(token)


def current() -> Deadline:
    """Return the deadline that is being enforced."""
    return _enforced.get()


def check(job: str) -> None:
    """Raise `OutOfTime` if the enforced deadline has passed. Call it where state is consistent."""
    if not (deadline := _enforced.get()).remaining():
        raise deadline.missed(job)
