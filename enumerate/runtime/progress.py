"""The progress of an exact count, and its end at the deadline."""

from time import monotonic

from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import clock, duration

_PAUSE = 0.1


class Stopwatch:
    """Started with the job, and asked between any two steps of it."""

    def __init__(self, control: Control, job: str) -> None:
        self.state = ""
        """What the progress line says last."""
        self.may_stop = True
        """A job with a checkpoint clears this until it has something new to save."""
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
        if self.may_stop and not control.remaining():
            advice = "run it again to resume" if control.checkpoint else "raise --time-limit"
            raise control.deadline.missed(
                self._job, f"{percent and f' ({percent} done)'}; {advice}"
            )
        elapsed = clock() - self._start
        control.watch(left := None if done is None else self._left(elapsed, done))
        shown = percent or duration(elapsed)
        shown += "" if left is None else f", about {duration(left)} left"
        control.progress(f"{self._job}: {'compiling' if clock.paused else shown + self.state}")

    def _left(self, elapsed: float, done: float) -> float | None:
        """Estimate from the pace since the first gain, which leaves out any start-up."""
        if len(self._marks) < 2:
            if not self._marks or done > self._marks[0][1]:
                self._marks.append((elapsed, done))
            return None
        since, before = self._marks[1]
        return (elapsed - since) * (1 - done) / (done - before) if done > before else None
