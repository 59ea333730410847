"""The distributions of all counts from one tree. It knows the likely values to the digits asked."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from maxgent.enumerate import choose
from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.witness import witness
from maxgent.enumerate.methods import methods
from maxgent.enumerate.probability.distribution import Found, Tabulated
from maxgent.enumerate.probability.ensemble import no_point
from maxgent.enumerate.probability.share import Goal, ratio
from maxgent.enumerate.probability.slices import Slices
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.numbers.enclosure import Enclosure

if TYPE_CHECKING:
    from maxgent.enumerate.methods.tree.marginals import Marginals

_PASSES = 4
"""The marginals take about this many times as long as the whole weight alone."""
_FAR_BITS = 100
"""How far the probabilities may fall within one tree over far values."""


@dataclass
class AtOnce:
    """The tree's marginals of one query."""

    whole: Query
    goal: Goal
    found: "Marginals | None" = None
    _seconds: float | None = None

    @property
    def _query(self) -> Query:
        """A probability is a quotient of two weights, and a variance loses a digit or so."""
        return replace(self.whole, digits=self.goal.digits + 1)

    @property
    def able(self) -> bool:
        """Whether the tree takes the query."""
        return not self.goal.exact and methods()["tree"].refusal(self._query) is None

    def seconds(self, control: Control) -> float:
        """Estimate the time of `prepare`; ∞ once that has failed."""
        if self._seconds is None:
            among = [methods()["tree"]]
            once = choose.cheapest(self._query, control, among)[0] if self.able else math.inf
            self._seconds = _PASSES * once
        return self._seconds

    def prepare(self, control: Control, patience: float = math.inf) -> None:
        """Weigh the likely values of every count, or raise `Undecided`."""
        from maxgent.enumerate.methods.tree.marginals import marginals

        # What is left out could lie anywhere, and counts in a variance by its squared distance.
        spare_bits = 2 * max(self.whole.region.upper).bit_length()
        seconds, self._seconds = self.seconds(control), math.inf
        self.found = marginals(self._query, control, spare_bits, patience)
        self._seconds = seconds
        if self.found.whole.empty:
            raise no_point()

    def distribution(self, slices: Slices, control: Control, *, every: bool) -> Found:
        """Return one count's distribution, after `prepare`. `slices` weighs what trees leave."""
        assert self.found is not None
        whole, rough = self.found.whole, self.found.of(slices.index)
        weights, rest = self._precise(rough), ratio(self.found.missing, whole, 1).enclosure.upper
        ends = [self._extreme(slices, order, rough) for order in (1, -1)]
        values = range(ends[0], ends[1] + 1)
        method = "auto"
        if every and weights and (left := len(values) - len(weights)):
            seconds, method = slices.plan(control, every=True)
            if left * (each := seconds / len(slices.values)) > self.seconds(control):
                with suppress(Undecided):
                    self._outward(slices, values, weights, each, control)
        start = Tabulated(weights, whole, self.goal.digits, values, rest, rough)
        return replace(slices.completed(start, control, method, every=every), method="tree")

    def _precise(self, tallies: dict[int, Tally]) -> dict[int, Tally]:
        allowed = self._query.tolerance(None)
        return {
            count: tally
            for count, tally in tallies.items()
            if tally.log_bounds and not tally.maybe_empty and tally.log_bounds.width <= allowed
        }

    def _extreme(self, slices: Slices, order: int, rough: dict[int, Tally]) -> int:
        """Return the first value that may occur. If a point shows that it does, `rough` says so."""
        assert self.found is not None
        missing = self.found.missing.log_bounds
        for count in slices.values[::order]:
            known, region = rough.get(count), slices.between(count, count).region
            if known and not known.maybe_empty:
                return count
            if not (known or missing) or tightened(region) is None:
                continue
            if (point := witness(region)) and (bounds := known.log_bounds if known else missing):
                with precision(FIRST_BITS):
                    least = Enclosure.of(self.whole.weight.log_of(point)).lower
                rough[count] = Tally(log_bounds=Enclosure(least, bounds.upper))
            return count
        raise no_point()

    def _outward(
        self,
        slices: Slices,
        values: range,
        weights: dict[int, Tally],
        seconds_each: float,
        control: Control,
    ) -> None:
        """Add far values to `weights`, by one tree over all beyond those known, while that pays."""
        from maxgent.enumerate.methods.tree.marginals import marginals

        for above in (False, True):
            gained = len(values)
            while True:
                far = range(max(weights) + 1, values.stop)
                far = far if above else range(values.start, min(weights))
                if not far or min(gained, len(far)) * seconds_each <= self.seconds(control):
                    break
                query = replace(self._query, region=slices.between(far[0], far[-1]).region)
                found = self._precise(marginals(query, control, _FAR_BITS).of(slices.index))
                weights |= found
                gained = len(found)
