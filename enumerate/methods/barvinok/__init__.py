"""Points counted by the barvinok library, in a time that hardly grows with the scale."""

from collections.abc import Callable, Generator
from itertools import islice

from maxgent.enumerate.geometry.orthants import MOST_VARIABLES, cost_of_parts, parts
from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.method import Detached
from maxgent.enumerate.methods.barvinok.cost import set_seconds
from maxgent.enumerate.methods.barvinok.isl import set_text
from maxgent.enumerate.query import MOST_GROUPS, Query
from maxgent.enumerate.result import Counts, Totals
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.statistic import PiecewiseLinear
from maxgent.exact.weight import Unit, Weight

INSTALL = (
    "needs iscc on PATH (conda-forge's barvinok has it), or "
    "pip install '.[barvinok]' in maxgent's checkout"
)

_START_SECONDS = 0.1
_FIRST_SETS, _MOST_SETS = 128, 512
"""The sets for one process. The first starts early, since listing them takes time."""


class Barvinok(Detached):
    """Counts the points of polytopes: of each group, and of side A in each orthant."""

    name = option = "barvinok"

    def takes_weight(self, weight: Weight) -> bool:
        """Take points alone."""
        return weight == Unit()

    def takes_statistic(self, query: Query) -> bool:
        """Take one whose sides are unions of polytopes."""
        return isinstance(query.statistic, PiecewiseLinear)

    def takes_grouping(self, query: Query) -> bool:
        """Take any: a group is a polytope too."""
        return True

    def obstacle(self, query: Query) -> str | None:
        """Refuse too many polytopes, and say how to install the program where it is missing."""
        from maxgent.enumerate.methods.barvinok.program import installed

        if query.statistic and len(query.region.variables) > MOST_VARIABLES:
            return f"splits at most {MOST_VARIABLES} variables"
        if query.groups(query.region)[MOST_GROUPS:]:
            return f"counts at most {MOST_GROUPS} sums one by one"
        return None if installed() else INSTALL

    def hint(self, query: Query) -> str | None:
        """Say how to install the program, if that is all that is missing."""
        return f"--method barvinok {INSTALL}" if self.refusal(query) == INSTALL else None

    def worth_estimating(self, query: Query) -> float:
        """The process has to start, and sampling orthants takes a while."""
        return _START_SECONDS + 0.1 * bool(query.statistic)

    def estimate(self, query: Query, control: Control, to_beat: float) -> float:
        """Price each polytope."""

        def cost(region: Region) -> float:
            return set_seconds(region) * max(1, len(query.groups(region)))

        return _START_SECONDS + cost_of_parts(query.region, query.statistic, cost)

    def steps(
        self, query: Query, report: Callable[[str], None]
    ) -> Generator[Counts | None, None, None]:
        """Count exactly, or raise `Undecided` if the program fails."""
        from maxgent.enumerate.methods.barvinok.program import cardinalities, installed

        program, totals, size = installed(), Totals(query), _FIRST_SETS
        assert program is not None
        polytopes = (
            (group, in_a, set_text(query.group_region(region, group)))
            for region, in_a in parts(query.region, query.statistic, report)
            for group in query.groups(region)
        )
        while batch := list(islice(polytopes, size)):
            found = yield from cardinalities(program, [text for *_, text in batch])
            size = _MOST_SETS
            for (group, in_a, _), points in zip(batch, found, strict=True):
                totals.add_part(group, in_a, points, 0)
        yield totals.counts(self.name)


METHOD = Barvinok()
