"""The tree: each state's total weight and extreme keys, from below, and its cap, from above."""

from dataclasses import dataclass, field

import numpy as np
from flint import arb

from maxgent.enumerate.methods.tree import vectorised, weights
from maxgent.enumerate.methods.tree.equations import Equations
from maxgent.enumerate.methods.tree.layout import BEYOND, Ints, Pairing, Summary, TooLarge
from maxgent.enumerate.methods.tree.leaves import Leaves
from maxgent.enumerate.methods.tree.shape import MOST_STATES, PAIR_SECONDS, Members, Shape
from maxgent.enumerate.methods.tree.states import Geometry, States, pairing
from maxgent.enumerate.methods.tree.workers import Workers


@dataclass(eq=False)
class Node:
    """A set of unknowns, with the states that some kept values of them reach."""

    members: Members
    summary: Summary
    parts: tuple["Node", ...] = ()
    pairing: Pairing | None = None
    most_pairs: int = 0
    """A bound on the pairs of one state."""
    cohorts: Ints | None = None
    """For each state, the sum of the rows that only the first part touches. In a table, states
    that differ in this share no state of either part."""
    caps: Ints = field(init=False)
    undecided: Ints = field(init=False)
    """The states whose least key is below their cap. Every point through another is in B."""


class NoPoint(Exception):
    """No kept values solve the equations."""


class Tree:
    """The nodes over some leaves. `root` is `None` if they give no point."""

    def __init__(
        self, equations: Equations, leaves: Leaves, shape: Shape, cutoff: int, workers: Workers
    ) -> None:
        self.leaves, self._cutoff, self._workers = leaves, cutoff, workers
        self.roundings = weights.CONVERSION_ROUNDINGS * len(leaves.leaves)
        """No term of a total has been rounded more often."""
        self.dropped = leaves.dropped
        """At least the total weight of the values and the states that were left out."""
        self.states = 0
        self.root: Node | None = None
        self._halves = shape.parts
        self._geometry = Geometry(equations, [leaf.values for leaf in leaves.leaves])
        try:
            self.root = self._grown(shape)[0]
        except NoPoint:
            return

    def _grown(self, shape: Shape) -> tuple[Node, States]:
        if not shape.parts:
            if shape.members:
                leaf = self.leaves.leaves[shape.members[0]]
                summary = Summary(leaf.keys, leaf.keys, leaf.weights)
            else:
                summary = Summary(
                    zero := np.zeros(1, np.int64), zero, np.ones(1, self._workers.dtype)
                )
            return Node(shape.members, summary), self._geometry.of_leaf(shape.members)
        parts = sorted(map(self._grown, shape.parts), key=lambda part: part[1].count)
        (a, a_states), (b, b_states) = parts
        states = self._geometry.of_node(shape.members, a_states, b_states)
        if not states.count:
            raise NoPoint
        pairs = pairing(states, a_states, b_states)
        most_pairs = int((pairs.last - pairs.first).max())
        self.roundings += most_pairs + 1
        least, most, total = self._summary(pairs, a.summary, b.summary)
        sizes, reached = weights.exponents(total), total.real > 0
        if (light := reached & (sizes <= -self._cutoff)).any():
            # Each power of 2 bounds one state's weight, and the factor 2 covers every rounding.
            powers = np.ldexp(1.0, np.maximum(sizes[light] + self._cutoff, -100))
            self.dropped += 2 * arb(float(powers.sum())) * arb(2) ** -self._cutoff
        if not len(kept := np.flatnonzero(reached & ~light)):
            raise NoPoint
        pairs = pairs._replace(
            first=pairs.first[kept], last=pairs.last[kept], places=pairs.places[kept]
        )
        summary = Summary(least[kept], most[kept], total[kept])
        if (held := self.states + len(kept)) > 2 * MOST_STATES:
            raise TooLarge(f"the tree has more than {2 * MOST_STATES:,} states")
        self.states = held
        node, states = Node(shape.members, summary, (a, b), pairs, most_pairs), states.only(kept)
        if any(shape is half for half in self._halves):
            own = states.vectors.keys() - b_states.vectors.keys()
            node.cohorts = sum((states.vectors[row] for row in own), np.zeros(len(kept), np.int64))
        return node, states

    def _summary(self, pairs: Pairing, a: Summary, b: Summary) -> Summary:
        count, size = len(pairs.first), int((pairs.last - pairs.first).sum())
        if not self._workers.compiled(size):
            return vectorised.summarise(pairs, a, b)
        from maxgent.enumerate.methods.tree import kernels

        least, most = np.empty((2, count), np.int64)
        out = Summary(least, most, np.zeros(count, self._workers.dtype))

        def work(chunk: slice) -> None:
            kernels.summarise(pairs, a, b, out, chunk.start, chunk.stop)

        list(self._workers.each("weighing states", work, count, size * PAIR_SECONDS))
        return out

    def set_caps(self, node: Node, caps: Ints) -> None:
        """Give `node` its caps, and every node below it the least caps that those allow."""
        node.caps, node.undecided = caps, np.flatnonzero(node.summary.least < caps)
        if (pairs := node.pairing) is None or not any(part.parts for part in node.parts):
            return
        a, b = (part.summary.least for part in node.parts)
        below = np.full(len(a), -BEYOND), np.full(len(b), -BEYOND)
        size = int((pairs.last - pairs.first)[node.undecided].sum())
        raise_caps = vectorised.raise_caps
        if self._workers.compiled(size):
            from maxgent.enumerate.methods.tree.kernels import raise_caps

        def work(chunk: slice) -> None:
            raise_caps(pairs, a, b, caps, *below, node.undecided[chunk])

        count, seconds = len(node.undecided), size * PAIR_SECONDS
        list(self._workers.each("bounding states", work, count, seconds, serial=True))
        for part, own in zip(node.parts, below, strict=True):
            self.set_caps(part, own)
