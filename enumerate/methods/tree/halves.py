"""The last step: for each pair of states at the root, one half's keys meet the other's."""

from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.tree import vectorised, weights
from maxgent.enumerate.methods.tree.census import census_of, meet_seconds, sample
from maxgent.enumerate.methods.tree.layout import BEYOND, NO_SCRATCH, Ints, ScratchFull, Weights
from maxgent.enumerate.methods.tree.lists import Lister
from maxgent.enumerate.methods.tree.nodes import Node, Tree
from maxgent.enumerate.methods.tree.workers import Workers
from maxgent.exact.numbers.balls import FIRST_BITS, precision


class Tails(NamedTuple):
    """For some pairs of states, the weights that are surely in B and those that may be."""

    sure: Weights
    possible: Weights
    roundings: int


class Cut:
    """The pairs of states of the root's two halves. Every point passes through one."""

    def __init__(self, tree: Tree, root: Node) -> None:
        assert root.pairing is not None
        self.tree, self.nodes = tree, root.parts
        _, a, b = vectorised.pairs(root.pairing, np.zeros(1, np.int64))
        left, right = (half.summary for half in root.parts)
        level = tree.leaves.level
        in_b = left.least[a] + right.least[b] >= level
        near = ~in_b & (left.most[a] + right.most[b] >= level - tree.leaves.doubt)
        self.states = [a[near], b[near]]
        """The pairs whose points are not all surely on one side."""
        with precision(FIRST_BITS):
            self.decided = weights.dot(left.total[a[in_b]], right.total[b[in_b]])
            """The weight through those whose points are all in B."""
            self.possible = self.decided + weights.dot(left.total[a[near]], right.total[b[near]])
        self.roundings = len(a) + 2
        self._capped: tuple[int, int] | None = None

    def batch(self, place: int, batches: int) -> list[Ints]:
        """Return one of so many shares of the pairs, and set the caps that this share needs."""
        states = self.states
        if batches > 1:
            count = len(states[0])
            chosen = np.sort(
                self._order()[count * place // batches : count * (place + 1) // batches]
            )
            states = [column[chosen] for column in states]
        if self._capped != (place, batches):
            self._capped = None
            for own in (0, 1):
                caps = np.full(len(self.nodes[own].summary.least), -BEYOND)
                others = self.nodes[1 - own].summary.least[states[1 - own]]
                caps[states[own]] = self.tree.leaves.level - others
                self.tree.set_caps(self.nodes[own], caps)
            self._capped = place, batches
        return states

    def _order(self) -> Ints:
        """Put those pairs together that need the same states, above all of the largest part."""
        sizes = {(k, j): len(self.nodes[k].parts[j].summary.least) for k in (0, 1) for j in (0, 1)}
        half, part = max(sizes, key=sizes.__getitem__)
        node, states = self.nodes[half], self.states[half]
        assert node.pairing is not None
        assert node.cohorts is not None
        needed = node.pairing.places if part else node.pairing.first
        return np.lexsort((needed[states], node.cohorts[states]))


class Halves:
    """Some pairs of a cut, with the lists of the parts of both halves."""

    def __init__(self, cut: Cut, states: list[Ints], lister: Lister, workers: Workers) -> None:
        self.nodes, self.states, self.lister, self._workers = cut.nodes, states, lister, workers
        self.joins = [lister.join(half) for half in cut.nodes]
        self.surely = cut.tree.leaves.level
        """A sum of keys that reaches this is in B…"""
        self.possibly = self.surely - cut.tree.leaves.doubt - lister.lowering
        """…and one that is below this is in A."""
        self._most_pairs = max(half.most_pairs for half in cut.nodes)
        sampled = sample(len(states[0]), self._most_pairs)
        self.censuses = [census_of(*half, sampled) for half in zip(self.joins, states, strict=True)]

    def seconds(self, step: int) -> float:
        """Estimate the time for all pairs."""
        alone = min(meet_seconds(self.censuses[::order], step) for order in (1, -1))
        return alone / self._workers.threads

    def tails(self, step: int, places: Ints | slice = slice(None)) -> Tails:
        """Weigh some of the pairs. One half is held, perhaps on a grid of 2^step."""
        order = min((1, -1), key=lambda order: meet_seconds(self.censuses[::order], step))
        held, streamed = self.joins[::order]
        a, b = (np.ascontiguousarray(states[places]) for states in self.states[::order])
        workers = self._workers
        if not workers.compiled(sum(census.size for census in self.censuses)):
            return Tails(*vectorised.meet(held, streamed, (a, b), self.surely, self.possibly))
        from maxgent.enumerate.methods.tree import kernels

        sure, possible = np.zeros((2, len(a)), workers.dtype)
        levels = self.surely, self.possibly, step

        def work(chunk: slice) -> int:
            scratch, out = workers.scratch(self._most_pairs), (sure[chunk], possible[chunk])
            roundings = kernels.meet(held, streamed, (a[chunk], b[chunk]), levels, scratch, out)
            if roundings == NO_SCRATCH:
                raise ScratchFull
            return roundings

        seconds = self.seconds(step) * workers.threads * len(a) / max(1, len(self.states[0]))
        counts = workers.each("summing the tail", work, len(a), seconds)
        return Tails(sure, possible, max(counts, default=0))
