"""Distributions from enclosures, for problems at which no exact sum arrives in time."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.methods import methods
from maxgent.enumerate.probability.distribution import Distribution, Found
from maxgent.enumerate.probability.ensemble import Ensemble, no_point
from maxgent.enumerate.probability.number import Chance
from maxgent.enumerate.probability.share import Goal, ratio
from maxgent.enumerate.runtime.control import Control
from maxgent.exact import deadline
from maxgent.exact.numbers.enclosure import Enclosure

if TYPE_CHECKING:
    from maxgent.enumerate.methods.gaussian.marginal import Marginal
    from maxgent.enumerate.methods.gaussian.weighing import Weighing


@dataclass(frozen=True)
class Enclosed:
    """The Gaussian method's distributions of the counts of one ensemble."""

    ensemble: Ensemble
    goal: Goal

    @property
    def able(self) -> bool:
        """Whether the method takes the ensemble."""
        return methods()["gaussian"].refusal(self.ensemble.whole()) is None

    @property
    def used(self) -> bool:
        """Whether some count needed it, in which case the others will too."""
        return "_weighing" in vars(self)

    @cached_property
    def _weighing(self) -> "Weighing":
        # This loads NumPy and LLVM.
        from maxgent.enumerate.methods.gaussian.weighing import Weighing

        region = tightened(self.ensemble.region)
        if region is None or (found := Weighing(region, self.ensemble.weight)).whole.upper < 0:
            raise no_point()
        return found

    def distribution(self, i: int, control: Control) -> Found:
        """Enclose the distribution of the region's variable i, or raise `OutOfTime`."""
        with deadline.enforced(control.deadline):
            bounded = _Bounded(self._weighing.of(i), self._weighing, self.goal.digits)
        return Found(bounded, "enclose", "no exact method fits the time, so these are enclosures")


@dataclass(frozen=True)
class _Bounded(Distribution):
    marginal: "Marginal"
    weighing: "Weighing"
    digits: int

    @property
    def values(self) -> Sequence[int]:
        return range(int(self.marginal.low), int(self.marginal.high) + 1)

    def meets(self, goal: Goal) -> bool:
        """No point was looked for at the extremes."""
        return False

    def chance(self, count: int) -> Chance:
        part, whole = map(
            self.weighing.scaled.tally, (self.marginal.weight(count), self.weighing.whole)
        )
        return ratio(part, whole, self.digits)

    def moments(self) -> tuple[Enclosure, Enclosure]:
        mean, variance = (Enclosure(*map(Fraction, ends)) for ends in self.marginal.moments())
        return mean, variance

    def central(self, tail: Fraction) -> tuple[int, int]:
        return self.marginal.central(float(tail))
