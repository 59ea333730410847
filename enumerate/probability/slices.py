"""The distribution of a count from one sum for each of its values, outward from the expected one.

Far values change no digit of the mean or the variance, so they are weighed together, and one by one
only if somebody asks for them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count as counting

from maxgent.enumerate import choose
from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.probability.distribution import Found, Tabulated
from maxgent.enumerate.probability.ensemble import no_point
from maxgent.enumerate.probability.share import Goal, ratio, weighings
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.linear import unit

_CHECK_EVERY = 8
_QUICK_SECONDS = 0.05
_EXACT_FAVOUR = 30


@dataclass(frozen=True)
class Slices:
    """The parts of a query in which one variable has each value."""

    whole: Query
    index: int
    centre: int
    goal: Goal

    @property
    def values(self) -> range:
        """The values that the box allows."""
        return range(self.whole.region.lower[self.index], self.whole.region.upper[self.index] + 1)

    def between(self, least: int, most: int) -> Query:
        """Ask for the weight of the values from `least` to `most`."""
        form = unit(len(self.whole.region.variables), self.index)
        return replace(self.whole, region=self.whole.region.cut([Band(form, least, most)]))

    @cached_property
    def _finer(self) -> Goal:
        """A variance loses a digit or so to the errors of the probabilities."""
        return replace(self.goal, digits=self.goal.digits + 1)

    def plan(self, control: Control, *, every: bool) -> tuple[float, str]:
        """Estimate the seconds for the values that matter, or `every` one, and name the method."""
        middle = self.between(self.centre, self.centre)
        seconds, method = choose.cheapest(middle, control)
        if not self.goal.exact and seconds > _QUICK_SECONDS:
            # Exact slices leave the far values to a subtraction, and keep to their estimates.
            rough = choose.cheapest(replace(middle, digits=self._finer.digits), control)
            seconds, method = rough if rough[0] * _EXACT_FAVOUR < seconds else (seconds, method)
        count = self.values.stop - self.values.start
        if not every:
            count = min(count, 12 * math.isqrt(self.centre) + 20)
        return seconds * min(count, 10**15), method.name if method else "auto"

    def weigh(self, least: int, most: int, control: Control, method: str) -> Tally:
        """Return the weight of the values from `least` to `most`."""
        if not control.remaining():
            raise control.deadline.missed("the distribution of every count")
        if tightened((query := self.between(least, most)).region) is None:
            return Tally(0, 0)
        *_, counts = weighings(query, self._finer if least == most else Goal(1), control, method)
        return counts.all

    def distribution(self, control: Control, method: str, *, every: bool) -> Found:
        """Weigh enough values for the goal, or `every` one. An early end keeps what is proved."""
        *_, counts = weighings(self.whole, self._finer, control, "auto")
        if counts.all.empty:
            raise no_point()
        start = Tabulated({}, counts.all, self.goal.digits, self.values)
        return self.completed(start, control, method, every=every)

    def completed(self, start: Tabulated, control: Control, method: str, *, every: bool) -> Found:
        """Do the same, given the whole weight and perhaps those of some values."""
        weights, whole, digits = dict(start.weights), start.whole, self.goal.digits
        assert whole is not None
        found = replace(start, weights=weights)
        try:
            values = self._occurring(found, weights, control, method)
            found = replace(found, open=values)
            if all(count in weights for count in values):
                return Found(replace(found, open=range(0), rough={}), method)
            if start.weights and not every:
                lazy = _Windowed(
                    weights, whole, digits, values, start.rest, start.rough, self, method
                )
                if lazy.meets(self.goal):
                    return Found(lazy, method)
            centre = min(max(self.centre, values[0]), values[-1])
            for reach in counting():
                window = range(
                    max(centre - reach, values.start), min(centre + reach + 1, values.stop)
                )
                for count in {window[0], window[-1]} - weights.keys():
                    weights[count] = self.weigh(count, count, control, method)
                control.progress(f"weighed {len(weights):,} values of a count")
                if window == values:
                    break
                if not every and not reach % _CHECK_EVERY and self._fades(found, window):
                    rest = self._rest({k: weights[k] for k in window}, values, whole, control)
                    lazy = _Windowed(
                        weights, whole, digits, values, rest, start.rough, self, method
                    )
                    if lazy.meets(self.goal):
                        return Found(lazy, method)
        except Undecided as error:
            return Found(found, method, str(error))
        return Found(replace(found, open=range(0), rough={}), method)

    def _occurring(
        self, found: Tabulated, weights: dict[int, Tally], control: Control, method: str
    ) -> range:
        """Narrow the open values from each end, until one is not proved empty."""
        ends = []
        for order in (found.open, found.open[::-1]):
            for count in order:
                known = weights.get(count) or found.rough.get(count)
                if known is None or known.maybe_empty:
                    known = weights[count] = self.weigh(count, count, control, method)
                if not known.empty:
                    ends.append(count)
                    break
        if len(ends) < 2:
            raise no_point()
        return range(ends[0], ends[1] + 1)

    def _fades(self, found: Tabulated, window: range) -> bool:
        """Guess from the last terms whether the values outside `window` are negligible."""
        small = self.goal.tolerance * len(window) / (found.open.stop - found.open.start) ** 2
        edges = {*window[:2], *window[-2:]} - {*found.open[:2], *found.open[-2:]}
        return all(found.chance(count).enclosure.upper < small for count in edges)

    def _rest(
        self, near: dict[int, Tally], values: range, whole: Tally, control: Control
    ) -> Fraction:
        """Bound the probability of the values outside `near`."""
        known = [tally.weight for tally in near.values() if tally.weight is not None]
        if whole.weight is not None and len(known) == len(near):
            sides = [Tally(weight=whole.weight - sum(known))]
        else:
            spans = (values[0], min(near) - 1), (max(near) + 1, values[-1])
            sides = [self.weigh(*span, control, "auto") for span in spans]
        return sum((ratio(side, whole, 1).enclosure.upper for side in sides), Fraction(0))


@dataclass(frozen=True, eq=False)
class _Windowed(Tabulated):
    """A value that is missing from `weights` is weighed when it is asked for."""

    slices: Slices | None = None
    method: str = "auto"

    @cached_property
    def _far(self) -> dict[int, Tally]:
        return {}

    def _tally(self, count: int) -> Tally:
        assert self.slices is not None
        if (tally := self.weights.get(count) or self._far.get(count)) is None:
            tally = self._far[count] = self.slices.weigh(count, count, Control(), self.method)
        return tally

    @cached_property
    def values(self) -> Sequence[int]:
        found = {count for count, tally in self.rough.items() if not tally.maybe_empty}
        return [count for count in self.open if count in found or not self._tally(count).empty]
