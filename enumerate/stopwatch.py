"""The time limit and the progress line of a job that does not know what part of it is done."""

from time import monotonic

from maxgent.enumerate.control import Control
from maxgent.enumerate.progress import duration
from maxgent.exact.errors import Undecided

_PAUSE = 0.1


class Stopwatch:
    """Started with the job, and asked between any two steps of it."""

    def __init__(self, control: Control, job: str) -> None:
        self.state = ""
        """What the progress line says after the time."""
        self._control, self._job = control, job
        self._start = self._due = monotonic()

    def tick(self) -> None:
        """Report progress now and then; raise `Undecided` once the time limit has passed."""
        if monotonic() < self._due:
            return
        elapsed, limit = monotonic() - self._start, self._control.time_limit
        if limit is not None and elapsed >= limit:
            raise Undecided(
                f"{self._job} did not finish within the time limit of {duration(limit)}; "
                "raise --time-limit"
            )
        self._control.progress(f"{self._job}: {duration(elapsed)}{self.state}")
        self._due = monotonic() + _PAUSE
