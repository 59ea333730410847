"""The distribution of one count, and its form as a table of weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import gmpy2
from flint import arb

from maxgent.enumerate.probability.number import Chance
from maxgent.enumerate.probability.share import Goal, ratio, size_of
from maxgent.enumerate.result import Tally
from maxgent.exact.numbers.balls import ball, precision
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.optimum.digits import bits_for
from maxgent.exact.weight import quotient


class Distribution(ABC):
    """What is proved about one count."""

    @property
    @abstractmethod
    def values(self) -> Sequence[int]:
        """The counts that have a probability, in rising order, and any not proved to have none."""

    @property
    def extremes(self) -> tuple[int, int]:
        """The first and the last of `values`."""
        return self.values[0], self.values[-1]

    def meets(self, goal: Goal) -> bool:
        """Tell whether the extremes are proved to occur, and the moments are narrow enough."""
        return True

    @abstractmethod
    def chance(self, count: int) -> Chance:
        """Enclose the probability of a count between the extremes."""

    @abstractmethod
    def moments(self) -> tuple[Enclosure, Enclosure]:
        """Enclose the mean and the variance."""

    @abstractmethod
    def central(self, tail: Fraction) -> tuple[int, int]:
        """Return the closest counts that are proved to leave at most `tail` < 1/2 on each side."""


@dataclass(frozen=True)
class Found:
    """A distribution, the method that gave it, and why it was left unfinished."""

    distribution: Distribution
    method: str | None
    shortfall: str | None = None


@dataclass(frozen=True, eq=False)
class Tabulated(Distribution):
    """The weight of each count, and of all together. Counts that are `open` were not weighed."""

    weights: Mapping[int, Tally]
    whole: Tally | None
    digits: int
    open: range = field(default=range(0))
    """Includes every count that has a point and is missing from `weights`."""
    rest: Fraction = Fraction(1)
    """A bound on the probability of those counts, but for any in `rough`."""
    rough: Mapping[int, Tally] = field(default_factory=dict)
    """Weights that serve the moments, though they may lack the digits. `weights` overrides them."""

    @cached_property
    def values(self) -> Sequence[int]:
        """The counts that are not proved to have no point."""
        return self.open or sorted(k for k, tally in self.weights.items() if not tally.empty)

    @property
    def extremes(self) -> tuple[int, int]:
        """The first and the last of `values`."""
        return (self.open[0], self.open[-1]) if self.open else super().extremes

    def meets(self, goal: Goal) -> bool:
        """Tell whether a point was found at both ends, and every number is narrow enough."""
        ends = (self.weights.get(end) or self.rough.get(end) for end in self.extremes)
        found = all(tally and not tally.empty and not tally.maybe_empty for tally in ends)
        if not found or not all(goal.met_by(Chance(moment)) for moment in self.moments()):
            return False
        return self._exact is not None or all(goal.met_by(self.chance(k)) for k in self.weights)

    def _tally(self, count: int) -> Tally | None:
        known = self.weights.get(count) or self.rough.get(count)
        return known or (None if self.open else Tally(0, 0))

    def chance(self, count: int) -> Chance:
        """Enclose the probability of one count."""
        if self.whole is None or (tally := self._tally(count)) is None:
            return Chance(Enclosure(Fraction(0), Fraction(1)))
        if count not in self._chances:
            self._chances[count] = ratio(tally, self.whole, self.digits)
        return self._chances[count]

    @cached_property
    def _chances(self) -> dict[int, Chance]:
        return {}

    def _known(self) -> dict[int, Chance]:
        if (whole := self.whole) is None:
            return {}
        others = self.rough.keys() - self.weights.keys()
        rough = {k: ratio(self.rough[k], whole, self.digits) for k in sorted(others)}
        return rough | {k: self.chance(k) for k in self.weights}

    @cached_property
    def _exact(self) -> dict[int, gmpy2.mpq] | None:
        if self.open or any(self.weights[k].weight is None for k in self.values):
            return None
        return {k: gmpy2.mpq(self.weights[k].weight) for k in self.values}

    def _bits(self) -> int:
        size = size_of(self.whole) if self.whole else 0
        return bits_for(self.digits) + size + 2 * self.extremes[1].bit_length()

    def _balls(self) -> tuple[dict[int, arb], arb]:
        """Enclose the probability of each count that was weighed, and of all the others."""
        known = {k: arb.union(*chance.ends()) for k, chance in self._known().items()}
        rest = min((1 - sum(known.values(), arb(0))).upper(), ball(self.rest).upper())
        return known, rest if self.open else arb(0)

    def moments(self) -> tuple[Enclosure, Enclosure]:
        """Sum exactly, or else in balls around the heaviest count, where least cancels."""
        if (weights := self._exact) is not None:
            total, first, second = (sum(k**p * w for k, w in weights.items()) for p in range(3))
            exact = first / total, second / total - (first / total) ** 2
            return Enclosure.exactly(quotient(exact[0])), Enclosure.exactly(quotient(exact[1]))  # type: ignore[arg-type]
        least, most = self.extremes
        if least == most:
            return Enclosure.exactly(least), Enclosure.exactly(0)
        with precision(self._bits()):
            known, rest = self._balls()
            centre = max(known, key=lambda k: known[k].mid(), default=least)
            shift = (rest * (least - centre)).union(rest * (most - centre))
            shift += sum((p * (k - centre) for k, p in known.items()), arb(0))
            square = (rest * max(centre - least, most - centre) ** 2).union(arb(0))
            square += sum((p * (k - centre) ** 2 for k, p in known.items()), arb(0))
            mean, variance = centre + shift, square - shift * shift
        return _within(mean, least, most), _within(variance, 0, Fraction((most - least) ** 2, 4))

    def central(self, tail: Fraction) -> tuple[int, int]:
        """Add up each tail from its end."""
        if (weights := self._exact) is not None:
            limit = sum(weights.values()) * gmpy2.mpq(tail)
            return passing(weights.items(), limit), passing(reversed(weights.items()), limit)
        with precision(self._bits()):
            known, rest = self._balls()
            if not rest < ball(tail):
                return self.extremes
            pairs, most = sorted(known.items()), ball(tail) - rest
            return passing(pairs, most), passing(reversed(pairs), most)


def passing(weights: Iterable[tuple[int, Any]], limit: Any) -> int:
    """Return the first count at which the running sum is not certainly within `limit`."""
    total = 0
    for count, weight in weights:
        if not (total := total + weight) <= limit:
            return count
    raise AssertionError("the weights add up to more than the limit")


def _within(value: arb, least: int, most: int | Fraction) -> Enclosure:
    found = Enclosure.of(value)
    return Enclosure(max(found.lower, Fraction(least)), min(found.upper, Fraction(most)))
