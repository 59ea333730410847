"""From sums of floats to proved bounds on the weights of the region and its sides."""

from dataclasses import dataclass

import numpy as np
from flint import arb

from maxgent.enumerate.methods.tree import weights
from maxgent.enumerate.methods.tree.nodes import Tree
from maxgent.enumerate.result import Counts, Tally
from maxgent.exact.numbers.balls import FIRST_BITS, endpoints, precision
from maxgent.exact.numbers.enclosure import Enclosure

NAME = "tree"
_UNDERFLOW_BITS = 1074 - 64
"""An operation that underflows is off by less than 2⁻¹⁰⁷⁴, and no job has 2⁶³ operations."""


@dataclass(frozen=True)
class Bounds:
    """A lower and an upper end for a tilted weight."""

    lower: arb
    upper: arb

    def width(self) -> float:
        """Return about ln(upper/lower): 0 for an empty set, and ∞ for one that may be empty."""
        if self.lower.is_zero():
            return 0 if self.upper.is_zero() else np.inf
        with precision(FIRST_BITS):
            return float((self.upper / self.lower).log())


class Accounts:
    """The errors that are common to all sums over one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree, leaves = tree, tree.leaves
        smallest = sum(int(weights.exponents(leaf.weights).min()) - 1 for leaf in leaves.leaves)
        safe = leaves.wide or (
            smallest > -1000 and all(leaf.weights.all() for leaf in leaves.leaves)
        )
        with precision(FIRST_BITS):
            self._underflow = arb(0) if safe else leaves.mass * arb(2) ** -_UNDERFLOW_BITS
            self.missing = (tree.dropped * leaves.mass + self._underflow).upper()
            """The most that the points which were left out can weigh."""
            total = weights.sum_of(tree.root.summary.total) if tree.root else arb(0)
        self.whole = self.proved(Bounds(total, total), 1)

    def proved(self, computed: Bounds, roundings: int) -> Bounds:
        """Widen sums that have had the tree's roundings and so many more."""
        with precision(FIRST_BITS):
            factor = weights.rounding_factor(self._tree.roundings + roundings)
            least = (computed.lower * factor.lower() - self._underflow).lower()
            return Bounds(
                least.max(arb(0)), (computed.upper * factor.upper() + self.missing).upper()
            )

    def counts(self, tail: Bounds | None, *, all_in_b: bool = False) -> Counts:
        """Return the answer, with sides if there is a `tail`. A is what B leaves."""
        whole = self.whole
        if tail is None:
            return Counts(NAME, self.tally(whole))
        with precision(FIRST_BITS):
            rest = self.missing if all_in_b else (whole.upper - tail.lower).upper()
            a = Bounds((whole.lower - tail.upper).lower().max(arb(0)), rest)
            b = Bounds(tail.lower, tail.upper.min(whole.upper))
        return Counts(NAME, self.tally(whole), self.tally(a), self.tally(b))

    def tally(self, bounds: Bounds) -> Tally:
        """Undo the tilt of proved bounds."""
        if bounds.upper.is_zero():
            return Tally(points=0, weight=0)
        unproved = not bounds.lower > 0
        with precision(FIRST_BITS):
            low, high = (
                endpoints(end.log() + self._tree.leaves.log_scale)
                for end in (bounds.upper if unproved else bounds.lower, bounds.upper)
            )
        return Tally(log_bounds=Enclosure(low[0], high[1]), maybe_empty=unproved)
