"""A method that works in a process of its own, run beside another on a spare core.

Where two estimates are too close to tell which is right, both methods run and the first answers.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from maxgent.enumerate.choose.limits import longest_count
from maxgent.enumerate.method import Detached, Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.tasks import workers
from maxgent.exact.errors import Undecided

_CLOSE = 6
"""Estimates within this factor of each other may well be in the wrong order."""
_WORTH_A_RACE = 0.25


class Answered(Exception):
    """The other process has finished first."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts


def rivals(estimates: Mapping[Method, float], control: Control) -> tuple[Method, Detached] | None:
    """Return the method to run here and the one to run beside it, if a race is worth a core."""
    close = min(_CLOSE * min(estimates.values()), longest_count(control))
    near = sorted(
        (m for m in estimates if m.exact and estimates[m] <= close), key=estimates.__getitem__
    )
    here = [method for method in near if not isinstance(method, Detached)]
    there = [method for method in near if isinstance(method, Detached)]
    if not here or not there or estimates[here[0]] < _WORTH_A_RACE:
        return None
    return (here[0], there[0]) if control.client is None and workers(control) > 1 else None


@contextmanager
def beside(method: Detached, query: Query, control: Control) -> Iterator[Control]:
    """Start `method`, and give the control of a count that `Answered` ends once it has finished.

    If it fails, that count just goes on.
    """
    with closing(method.steps(query, lambda _: None)) as steps:

        def poll() -> None:
            with suppress(Undecided):
                if counts := next(steps, None):
                    raise Answered(counts)

        def watch(left: float | None) -> None:
            poll()
            control.watch(left)

        poll()
        yield replace(control, watch=watch)
