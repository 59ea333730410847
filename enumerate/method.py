"""What a counting method is, and the registry of those in `methods/`."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from time import sleep
from typing import ClassVar, final

from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.errors import InputError
from maxgent.exact.weight import Multinomial, Unit, Weight

MOST_SUM = 10**8
"""The largest n whose weights are formed exactly; they can have n·log₁₀ m digits."""


class Method(ABC):
    """A way to answer queries. It refuses each weight, statistic and grouping until it says not.

    A module of `methods/` offers one as `METHOD`. Every count imports that module, so it must
    leave NumPy, numba and its own heavy parts to the functions that need them.
    """

    name: ClassVar[str]
    """Names the method in its answers."""
    option: ClassVar[str | None]
    """The `--method` that asks for it, if any. Enclosures that share one are intersected."""
    exact: ClassVar[bool] = True
    """Whether it gives one exact answer, and not enclosures."""
    finishes: ClassVar[bool] = False
    """Whether its enclosures soon stop by themselves, so that it runs before those that go on."""
    needs_digits: ClassVar[bool] = False
    """Whether it answers only a query that names its digits."""
    resumes: ClassVar[bool] = False
    """Whether it keeps a checkpoint."""
    relies_on: ClassVar[tuple[str, ...]] = ()
    """The methods that it calls, which therefore cannot check it."""

    def takes_weight(self, weight: Weight) -> bool:
        """Tell whether it was written for `weight`. Test the exact type: a subclass may differ."""
        return False

    def takes_statistic(self, query: Query) -> bool:
        """Tell whether it was written for the query's statistic, which is not `None`."""
        return False

    def takes_grouping(self, query: Query) -> bool:
        """Tell whether it was written for the query's grouping, which is not `None`."""
        return False

    def obstacle(self, query: Query) -> str | None:
        """Name any other limit that `query` passes, as in "takes at most 20 variables"."""
        return None

    def hint(self, query: Query) -> str | None:
        """Say what the user could do for this method to answer, such as installing a program."""
        return None

    def last_resort(self, query: Query) -> bool:
        """Tell whether its enclosures will be too wide to add to any with two ends."""
        return False

    def worth_estimating(self, query: Query) -> float:
        """Return the seconds that every other method must need for `auto` to ask this one."""
        return 0

    def delay(self, query: Query) -> float:
        """Return the seconds for which the next enclosing method is tried before this one."""
        return 0

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        """Estimate the seconds to the exact answer or to the digits asked; ∞ if it cannot say.

        Any value above `to_beat` will do for a method that plainly needs longer.
        """
        return math.inf

    @abstractmethod
    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Yield ever better answers to a query that is not refused.

        An exact method raises `OutOfTime` at the deadline. Enclosures end there, or at
        `control.width`, or when they can gain no more.
        """

    @final
    def refusal(self, query: Query) -> str | None:
        """Say why the method cannot answer `query`, to follow its name; `None` if it can."""
        if not self.takes_weight(query.weight):
            if query.points_only:
                return "does not count points"
            weighs = self.takes_weight(Multinomial()) or not self.takes_weight(Unit())
            return "cannot sum this weight" if weighs else "counts points alone"
        if query.statistic is not None and not self.takes_statistic(query):
            return f"cannot split by {' and '.join(query.statistic.identity())} here"
        if query.grouping is not None and not self.takes_grouping(query):
            return "does not count sum by sum" if query.by_sum else "cannot group by this form"
        if self.needs_digits and query.digits is None:
            return "gives digits of probabilities, and no exact count"
        region = query.region
        if self.exact and not query.points_only and min(region.n2, sum(region.upper)) > MOST_SUM:
            return f"takes n up to {MOST_SUM:,}, the limit for exact realizations"
        return self.obstacle(query)

    @final
    def takes(self, query: Query) -> bool:
        """Tell whether there is no refusal."""
        return self.refusal(query) is None

    @final
    def seconds(self, query: Query, control: Control, to_beat: float = math.inf) -> float:
        """Return `estimate`, or ∞ for a query that is refused."""
        return math.inf if self.refusal(query) else self.estimate(query, control, to_beat)

    @final
    def answers(self, query: Query, control: Control) -> Iterator[Counts]:
        """Return `run`, or raise `InputError` for a query that is refused."""
        if refusal := self.refusal(query):
            raise InputError(f"method {self.name} {refusal}")
        return self.run(query, control)

    @final
    def count(self, query: Query, control: Control | None = None) -> Counts:
        """Return the last of the answers."""
        return deque(self.answers(query, control or Control()), maxlen=1)[0]


class Detached(Method):
    """An exact method that works in another process, so that `auto` can run a second beside it."""

    @abstractmethod
    def steps(
        self, query: Query, report: Callable[[str], None]
    ) -> Generator[Counts | None, None, None]:
        """Yield `None` instead of waiting, and at last the answer. `close` ends the process."""

    @final
    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Wait for the last step."""
        stopwatch = Stopwatch(control, self.name)
        with closing(self.steps(query, stopwatch.report)) as steps:
            while (counts := next(steps)) is None:
                stopwatch.tick()
                sleep(0.003)
        yield counts
