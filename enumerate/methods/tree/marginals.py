"""The weight of every value of every variable, from one pass up the tree and one pass down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import arb

from maxgent.enumerate.methods.tree import planned, vectorised, weights
from maxgent.enumerate.methods.tree.bounds import Accounts, Bounds
from maxgent.enumerate.methods.tree.layout import Part, TooLarge, Weights
from maxgent.enumerate.methods.tree.nodes import Node
from maxgent.enumerate.methods.tree.plan import Plan, tolerance
from maxgent.enumerate.methods.tree.refine import cutoff_for, grown
from maxgent.enumerate.methods.tree.shape import PAIR_SECONDS
from maxgent.enumerate.methods.tree.workers import Workers
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact import deadline
from maxgent.exact.numbers.balls import FIRST_BITS, precision


@dataclass(frozen=True)
class Marginals:
    """Enclosures of the weight of a region, and of its parts in which a variable has one value."""

    whole: Tally
    missing: Tally
    """For any variable, bounds the total weight of the values that `of` leaves out."""
    _plan: Plan
    _accounts: Accounts
    _leaves: dict[int, tuple[range, Weights, Weights, int]]
    """For each unknown: its values, their own weights, their outer weights, and the roundings."""

    def of(self, index: int) -> dict[int, Tally]:
        """Enclose the weight of each value of a variable through which a point was found."""
        equations, found = self._plan.equations, {}
        if index in equations.known:
            return {equations.known[index]: self.whole}
        place = [unknown.index for unknown in equations.unknowns].index(index)
        if place not in self._leaves:
            return {}
        values, own, outer, roundings = self._leaves[place]
        with precision(FIRST_BITS):
            for k in np.flatnonzero(outer.real).tolist():
                weight = weights.to_ball(own[k]) * weights.to_ball(outer[k])
                bounds = self._accounts.proved(Bounds(weight, weight), roundings)
                found[values[k]] = self._accounts.tally(bounds)
        return found


def marginals(
    query: Query, control: Control, spare_bits: int, patience: float = math.inf
) -> Marginals:
    """Leave out 2^`spare_bits` times less than the digits of the whole weight would allow.

    Raises `Undecided` after `patience` seconds, at a limit, or if the equations leave no choice.
    """
    with deadline.enforced(control.deadline):
        plan = planned(query, control)
        if not isinstance(plan, Plan) or plan.seconds == math.inf:
            raise TooLarge("method tree cannot weigh the values of these counts")
    control = control.within(patience)
    with deadline.enforced(control.deadline):
        cutoff: int | None = plan.cutoff + spare_bits
        while cutoff is not None:
            tree, workers = grown(query, plan, cutoff, control)
            accounts = Accounts(tree)
            allowed = tolerance(query, control) * 2.0**-spare_bits
            cutoff = cutoff_for(accounts.whole, accounts.missing, cutoff, allowed)
        found = {}
        start = np.ones(1, workers.dtype)
        for j, outer, roundings in _down(tree.root, start, 0, workers) if tree.root else ():
            leaf = tree.leaves.leaves[j]
            found[j] = leaf.values, leaf.weights, outer, roundings
    whole, missing = map(accounts.tally, (accounts.whole, Bounds(arb(0), accounts.missing)))
    return Marginals(whole, missing, plan, accounts, found)


def _down(
    node: Node, outer: Weights, roundings: int, workers: Workers
) -> Iterator[tuple[int, Weights, int]]:
    """Yield each unknown below `node`, the outer weights of its values, and their roundings.

    The outer weight of a state is the total weight of the ways in which the unknowns outside the
    node complete it.
    """
    if (pairs := node.pairing) is None:
        yield from ((j, outer, roundings) for j in node.members)
        return
    a, b = (Part(part.summary.total, np.zeros_like(part.summary.total)) for part in node.parts)
    size = int((pairs.last - pairs.first).sum())
    spread = vectorised.spread
    if workers.compiled(size):
        from maxgent.enumerate.methods.tree.kernels import spread

    def work(chunk: slice) -> None:
        spread(pairs, outer, a, b, chunk.start, chunk.stop)

    list(workers.each("weighing values", work, len(outer), size * PAIR_SECONDS, serial=True))
    for part, own, other in zip(node.parts, (a, b), (b, a), strict=True):
        # A state of one part meets each state of the node, and of the other part, at most once.
        added = min(len(outer), len(other.outer)) + 2
        yield from _down(part, own.outer, roundings + added, workers)
