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

    def __init__(self, name: str, control: Control) -> None:
        self._name, self._control = name, control
        self._start = time.monotonic()
        self._due = 0.2
        self._marks: list[tuple[float, float]] = []
        """When the first two different fractions were reported, and what they were."""

    def tick(self, done: float) -> None:
        """Report that a fraction of the work is done; raise `Undecided` past the time limit."""
        elapsed, limit = time.monotonic() - self._start, self._control.time_limit
        if limit is not None and elapsed > limit and done < 1:
            kept = self._control.checkpoint is not None
            advice = (
                "run it again to resume" if kept else "raise --time-limit, or use --method enclose"
            )
            raise Undecided(
                f"the {self._name} was {_percent(done)} done at the time limit of "
                f"{duration(limit)}; {advice}"
            )
        if elapsed < self._due:
            return
        self._due = elapsed + 0.2
        line = f"{self._name}: {_percent(done)}"
        # The pace counts from the first gain, so it leaves out compiling and resumed work.
        if len(self._marks) < 2:
            if not self._marks or done > self._marks[0][1]:
                self._marks.append((elapsed, done))
        elif self._marks[1][1] < done < 1:
            since, before = self._marks[1]
            line += f", about {duration((elapsed - since) * (1 - done) / (done - before))} left"
        self._control.progress(line)


def _percent(done: float) -> str:
    return f"{min(int(100 * done), 99)}%"
