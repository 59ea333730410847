"""The clock of an exact count: progress, time left and the time limit."""

import time

from maxgent.enumerate.control import Control
from maxgent.exact.errors import Undecided

_UNITS = (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60))


def duration(seconds: float) -> str:
    """Write an estimate in a fitting unit.

    >>> duration(4.2), duration(9000), duration(1e20)
    ('4.2 seconds', '2.5 hours', '3.2e+12 years')
    """
    name, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"{float(f'{seconds / size:.2g}'):g} {name}"


class Clock:
    """Starts when it is made."""

    def __init__(self, name: str, control: Control, resumed: float = 0) -> None:
        self._name, self._control, self._resumed = name, control, resumed
        self._start = time.monotonic()
        self._due = 0.2

    def tick(self, done: float) -> None:
        """Report that a fraction of the work is done; raise `Undecided` past the time limit."""
        elapsed, limit = time.monotonic() - self._start, self._control.time_limit
        done = min(done, 0.999)
        if limit is not None and elapsed > limit:
            raise Undecided(
                f"the {self._name} was {done:.0%} done at the time limit of {duration(limit)}; "
                "raise --time-limit, or use --method enclose"
            )
        if elapsed >= self._due:
            self._due = elapsed + 0.2
            gained = done - self._resumed
            left = f", about {duration(elapsed * (1 - done) / gained)} left" if gained > 0 else ""
            self._control.progress(f"{self._name}: {done:.0%}{left}")
