"""The progress of an exact count, and its end at the deadline."""

from time import monotonic

from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import OVERTIME, clock, duration

_PAUSE = 0.1


class Stopwatch:
    """Started with the job, and asked between any two steps of it."""

    def __init__(self, control: Control, job: str) -> None:
        self.state = ""
        """What the progress line says last."""
        self.unsaved: float | None = None
        """While a job with a checkpoint has nothing new to save, the seconds which that takes."""
        self._control, self._job = control, job
        self._start, self._due = clock(), monotonic()
        self._marks: list[tuple[float, float]] = []
        """The time and the fraction done at the first report, and at the first gain."""

    def report(self, state: str) -> None:
        """Tick, with a new `state`."""
        self.state = state
        self.tick()

    def tick(self, done: float | None = None) -> None:
        """Report progress now and then; raise `OutOfTime` once the deadline has passed.

        `done` is the finished fraction of the work, if the job knows it.
        """
        if (now := monotonic()) < self._due or done == 1:
            return
        self._due, control = now + _PAUSE, self._control
        percent = "" if done is None else f"{int(100 * done)}%"
        if not control.remaining() and (advice := self._reason_to_stop()):
            raise control.deadline.missed(
                self._job, f"{percent and f' ({percent} done)'}; {advice}"
            )
        elapsed = clock() - self._start
        control.watch(left := None if done is None else self._left(elapsed, done))
        shown = percent or duration(elapsed)
        shown += "" if left is None else f", about {duration(left)} left"
        control.progress(f"{self._job}: {'compiling' if clock.paused else shown + self.state}")

    def _reason_to_stop(self) -> str | None:
        """Give the advice of a job that is past its deadline, or `None` if it has overtime."""
        if self.unsaved is None:
            return "run it again to resume" if self._control.checkpoint else "raise --time-limit"
        if self.unsaved < OVERTIME and self._control.sooner(-OVERTIME).remaining():
            return None
        return "that is too short to save anything new, so raise --time-limit"

    def _left(self, elapsed: float, done: float) -> float | None:
        """Estimate from the pace since the first gain, which leaves out any start-up."""
        if len(self._marks) < 2:
            if not self._marks or done > self._marks[0][1]:
                self._marks.append((elapsed, done))
            return None
        since, before = self._marks[1]
        return (elapsed - since) * (1 - done) / (done - before) if done > before else None
