"""The points that integer keys leave undecided, traced back to the leaves and tested exactly."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from flint import arb
from numpy.typing import NDArray

from maxgent.enumerate.methods.tree import vectorised
from maxgent.enumerate.methods.tree.census import census_of, sample
from maxgent.enumerate.methods.tree.equations import Equations
from maxgent.enumerate.methods.tree.halves import Halves
from maxgent.enumerate.methods.tree.layout import Ints, Sieve, TooLarge
from maxgent.enumerate.methods.tree.leaves import Leaves
from maxgent.enumerate.methods.tree.nodes import Node
from maxgent.enumerate.methods.tree.signatures import Classes, Signatures, combined
from maxgent.enumerate.methods.tree.workers import Workers
from maxgent.exact import deadline
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.statistic import Statistic

Labels = NDArray[np.complex128]
Chunk = TypeVar("Chunk")

_ENTRY_SECONDS = 3e-8
_MOST_WAYS = 6 * 10**6
_EVERYTHING = Sieve(np.ones(1, np.bool_), 0)


class Settled(NamedTuple):
    """The computed weight of the undecided points that are in B, and of those that may be."""

    lower: arb
    upper: arb
    roundings: int


class _Ways(NamedTuple):
    """Ways to reach a key of a node's state, each from a state and an entry of both its parts."""

    states: Ints
    keys: Ints
    a: Ints
    a_entries: Ints
    b: Ints
    b_entries: Ints

    def only(self, chosen: Ints | NDArray[np.bool_]) -> "_Ways":
        return _Ways(*(column[chosen] for column in self))


class Tracer:
    """Settles the undecided points of halves whose lists are on no grid."""

    def __init__(
        self,
        statistic: Statistic,
        equations: Equations,
        leaves: Leaves,
        halves: Halves,
        workers: Workers,
    ) -> None:
        self._statistic, self._known = statistic, equations.known
        self._halves, self._workers = halves, workers
        self._signatures = Signatures(statistic, equations, leaves)

    def settle(self, places: Ints) -> Settled:
        """Weigh the undecided points through some of the halves' pairs of states."""
        classes, in_b, possible = self._undecided(places), [], []
        for place, weight in enumerate(classes.weights.tolist()):
            deadline.check("settling ties")
            point = {**self._known, **dict(classes.point(place))}
            try:
                if self._statistic.in_a([point[i] for i in range(len(point) - 1)]):
                    continue
                in_b.append(weight)
            except deadline.OutOfTime:
                raise
            except Undecided:
                pass
            possible.append(weight)
        with precision(FIRST_BITS):
            return Settled(sum(in_b, arb(0)), sum(possible, arb(0)), classes.roundings)

    def _undecided(self, places: Ints) -> Classes:
        """Return the classes of the undecided points, of which there must be some."""
        halves = self._halves
        size = sum(census.size for census in halves.censuses) * len(places) / len(halves.states[0])

        def work(chunk: slice) -> list[tuple[Labels, _Ways]]:
            return self._matches(places[chunk], size)

        chunks = self._workers.each("finding ties", work, len(places), size * _ENTRY_SECONDS)
        found = _few(chunks, lambda halves: max(max(len(own), len(w.keys)) for own, w in halves))
        sides = []
        for k, node in enumerate(halves.nodes):
            wanted, targets = np.unique(
                np.concatenate([f[k][0] for f in found]), return_inverse=True
            )
            sides.append((self._gathered(node, wanted, [f[k][1] for f in found]), targets))
        return combined(1, np.zeros_like(targets), *sides[0], *sides[1])

    def _matches(self, places: Ints, size: float) -> list[tuple[Labels, _Ways]]:
        """Return for both halves their part of each undecided sum, and the ways to such parts."""
        halves, band = self._halves, self._halves.surely - self._halves.possibly
        order = 1 if halves.censuses[0].size <= halves.censuses[1].size else -1
        nodes, states = halves.nodes[::order], [column[places] for column in halves.states[::order]]
        left = self._ways(nodes[0], states[0], _EVERYTHING, size)
        sieve = _sieve(left.states, halves.possibly - left.keys, band)
        right = self._ways(nodes[1], states[1], sieve, size)
        sieve = _sieve(right.states, halves.possibly - right.keys, band)
        left = left.only(vectorised.passes(sieve, left.states, left.keys))
        have, others = (np.unique(vectorised.labels(w.states, w.keys)) for w in (left, right))
        least = others.conj() + 1j * halves.possibly
        low, high = have.searchsorted(least), have.searchsorted(least + 1j * band)
        j, i = vectorised.ranges(low, high - low)
        found = []
        for own, matched, ways in zip(states, (have[i], others[j]), (left, right), strict=True):
            owners, keys = matched.real.astype(np.int64), matched.imag.astype(np.int64)
            ways = ways.only(vectorised.passes(_sieve(owners, keys, 0), ways.states, ways.keys))
            found.append(
                (vectorised.labels(own[owners], keys), ways._replace(states=own[ways.states]))
            )
        return found[::order]

    def _ways(self, node: Node, states: Ints, sieve: Sieve, size: float) -> _Ways:
        """List the keys below the cap that pass. A state is given by its place in `states`."""
        join = self._halves.lister.joins[node]
        if not self._workers.compiled(size):
            return _Ways(*vectorised.sift(join, states, sieve))
        from maxgent.enumerate.methods.tree import kernels

        out = self._workers.sifted()
        if (count := kernels.sift(join, states, sieve, out)) <= out.shape[1]:
            return _Ways(*out[:, :count].copy())
        if count > _MOST_WAYS:
            raise TooLarge("one state has too many entries")
        kernels.sift(join, states, sieve, out := np.empty((6, count), np.int64))
        return _Ways(*out)

    def _classes(self, node: Node, states: Ints, keys: Ints) -> Classes:
        """Return the partial points of a node that have each state and key. Those are in order."""
        if not node.parts:
            return self._signatures.of_leaf(node.members, states)
        distinct, starts, owners = np.unique(states, return_index=True, return_inverse=True)
        join, starts = self._halves.lister.joins[node], np.append(starts, len(states))
        size = census_of(join, distinct, sample(len(distinct), node.most_pairs)).size

        def work(chunk: slice) -> _Ways:
            own = slice(starts[chunk.start], starts[chunk.stop])
            ways = self._ways(
                node, distinct[chunk], _sieve(owners[own] - chunk.start, keys[own], 0), size
            )
            return ways._replace(states=distinct[chunk][ways.states]).only(
                np.arange(len(ways.keys))
            )

        found = self._workers.each("tracing ties", work, len(distinct), size * _ENTRY_SECONDS / 4)
        return self._gathered(
            node, vectorised.labels(states, keys), _few(found, lambda w: len(w.keys))
        )

    def _gathered(self, node: Node, wanted: Labels, found: Sequence[_Ways]) -> Classes:
        """Return the partial points of each wanted state and key, given all ways to reach one."""
        ways = _Ways(*map(np.concatenate, zip(*found, strict=True)))
        labels = vectorised.labels(ways.states, ways.keys)
        targets = np.minimum(wanted.searchsorted(labels), len(wanted) - 1)
        ways = ways.only(equal := wanted[targets] == labels)
        join, sides = self._halves.lister.joins[node], []
        columns = (ways.a, ways.b), (ways.a_entries, ways.b_entries)
        for part, lists, states, entries in zip(
            node.parts, (join.a, join.b), *columns, strict=True
        ):
            deadline.check("settling ties")
            # The entries of one state are in the order of their keys.
            codes, places = np.unique(states * len(lists.keys) + entries, return_inverse=True)
            own, own_entries = divmod(codes, len(lists.keys))
            sides.append((self._classes(part, own, lists.keys[own_entries]), places))
        return combined(len(wanted), targets[equal], *sides[0], *sides[1])


def _few(chunks: Iterable[Chunk], size: Callable[[Chunk], int]) -> list[Chunk]:
    """List the chunks, unless they would fill the memory."""
    found, total = [], 0
    for chunk in chunks:
        found.append(chunk)
        if (total := total + size(chunk)) > _MOST_WAYS:
            raise TooLarge("there are too many ties")
    return found


def _sieve(owners: Ints, least: Ints, band: int) -> Sieve:
    """Pass every key that is from 0 to `band` above one of `least` of its owner, and a few more."""
    sieve = Sieve(
        np.zeros(1 << min((16 * len(least)).bit_length(), 23), np.bool_), band.bit_length()
    )
    for end in {0, band}:
        sieve.marks[vectorised.slots(sieve, owners, least + end)] = True
    return sieve
