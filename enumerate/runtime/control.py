"""How a long job runs. Nothing here changes an exact result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from maxgent.enumerate.runtime.snapshot import Store
from maxgent.exact.deadline import Deadline


def _silent(_: object) -> None:
    """Drop a report."""


@dataclass(frozen=True)
class Control:
    """The limits on a job, and the way it reports."""

    deadline: Deadline = field(default_factory=Deadline)
    width: float | None = None
    """An enclosure may stop once its upper end is at most this factor above its lower end."""
    watch: Callable[[float | None], None] = _silent
    """Hears the seconds that an exact count has left, if its pace tells. It may raise to end it."""
    threads: int | None = None
    """`None` is every core that this process may use."""
    checkpoint: Store | None = None
    """Where the walk of one request saves its progress, and resumes from."""
    client: Any = None
    """A `distributed.Client` to run on, in place of threads."""
    progress: Callable[[str], None] = _silent
    """Takes a line that replaces the previous one, as often as the job likes."""
    note: Callable[[str], None] = _silent
    """Takes a line that stays, such as the reason for a change of method."""

    def remaining(self) -> float:
        """Return the seconds that are left: 0 once the time is up, and ∞ if there is no limit."""
        return self.deadline.remaining()

    def within(self, seconds: float) -> "Control":
        """Return the control of a part of the job, which must also end `seconds` from now."""
        return replace(self, deadline=self.deadline.within(seconds))

    def sooner(self, seconds: float) -> "Control":
        """Return the control of a part of the job that leaves `seconds` to what follows."""
        return replace(self, deadline=replace(self.deadline, end=self.deadline.end - seconds))
