"""Which tree to use, and what it will cost, by counting lattice points in Gaussian ellipsoids.

Nothing here can change a result. Given its state, the unknowns of a node move in a *fibre*, whose
dimension and log-volume are those of a Gaussian under the node's equations. Every other size is
the whole region less some fibres.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations
from operator import sub
from typing import NamedTuple, TypeAlias

import numpy as np

from maxgent.enumerate.methods.tree.equations import Equations
from maxgent.enumerate.methods.tree.layout import Floats
from maxgent.enumerate.methods.tree.tilt import Tilt
from maxgent.exact import deadline
from maxgent.exact.weight import SUM

Members: TypeAlias = tuple[int, ...]

# The time of one core for…
PAIR_SECONDS = 1.5e-9  # trying a pair of states
NEAR_PAIR_SECONDS = 3e-8  # starting on the lists of a pair
STATE_SECONDS = 3e-7  # making a state and its pairing
DENSE_SECONDS = 4e-10  # an entry that comes from a list on the grid
BINNED_SECONDS = 1.4e-9  # any other entry that goes to a bin
LOOKUP_SECONDS = 2.4e-9  # an entry that is looked up in bins
CHAINED_SECONDS = 2e-8  # an entry that goes to a chain
STORED_SECONDS = 8e-9  # keeping an entry
NODE_SECONDS = 8e-4  # a node of any size

MOST_STATES = 5 * 10**6
"""What a node is planned to stay under. The whole tree may have twice as many."""
MOST_ENTRIES = 54 * 10**6
"""The most entries that are stored at one time. Each takes 24 bytes, and a state as much as 5."""

_WORTH_SEARCHING = 0.05
_FEW = 30
"""With more unknowns, the search is greedy."""
_LONGEST_CHAIN = 120
"""With more, the halves are about equal, which keeps recursion shallow."""
_LARGEST_LOG = 200


class Shape(NamedTuple):
    """A node: its unknowns, its two parts if it has them, and the seconds of its subtree."""

    members: Members
    parts: "tuple[Shape, ...]" = ()
    seconds: float = 0
    long: bool = False
    """Whether its lists should be long enough for a grid."""

    @property
    def grids(self) -> int:
        """How often a point's keys should be rounded to the grid, if this is the root."""
        return 1 + sum(part._long_nodes() for half in self.parts for part in half.parts)

    def _long_nodes(self) -> int:
        return self.long + sum(part._long_nodes() for part in self.parts)


class Scale(NamedTuple):
    """What the sizes depend on besides the equations."""

    radius_squared: float
    """Of the ellipsoid of undecided points, in standard deviations; 0 without a statistic."""
    kept_squared: float
    """The same for the values that are kept."""
    bins: float
    """The length at which a list may as well be put on a grid."""
    kinds: Sequence[Hashable]
    """Equal for unknowns whose keys are the same."""


class _Volume(NamedTuple):
    dimension: int
    near: float
    """The log-volume of one standard deviation."""
    kept: float
    """The same, for a distribution that is about even on the values that are kept."""
    wide: float
    """As `near`, with a slack or a sum spread so that the ellipsoid holds its kept values."""


class Planner:
    """Searches the trees whose splits follow the supports of the equations."""

    def __init__(self, equations: Equations, tilt: Tilt, scale: Scale) -> None:
        self._matrix, self._scale = equations.matrix.astype(float), scale
        self._every = tuple(range(len(equations.unknowns)))
        # Each unknown has two variances: its own, unless its range cuts the ellipsoid short, and
        # that of an even spread over its kept values, which is about geometric near its floor.
        spans = np.array([len(unknown.values) for unknown in equations.unknowns], float)
        above = tilt.means - [unknown.values.start for unknown in equations.unknowns]
        widths = np.minimum(
            spans, 2 * np.sqrt(scale.kept_squared * tilt.variances) + scale.kept_squared / 6
        )
        even = np.minimum(widths**2 / 17, (above + 0.5) ** 2 * 0.43 + 0.1)
        near = np.minimum(tilt.variances + 0.02, 20 * even / max(scale.radius_squared, 10))
        wide = near.copy()
        # A slack falls off only geometrically, and n! even grows, so both keep far more values.
        for j, unknown in enumerate(equations.unknowns):
            if unknown.index in (None, SUM):
                kept = int((tilt.log_factors[j] > -scale.kept_squared / 2).sum())
                even[j], wide[j] = kept**2 / 12, max(near[j], kept**2 / scale.kept_squared / 4)
        self._variances = np.stack([near, even, wide])
        self._logs = np.log(self._variances) / 2
        self._twins = [(kind, *self._matrix[:, j]) for j, kind in enumerate(scale.kinds)]
        supports = {frozenset(np.flatnonzero(row).tolist()) for row in equations.matrix}
        self._supports = sorted((s for s in supports if 0 < len(s) < len(self._every)), key=sorted)
        self._families = _families(self._supports)
        self._fibre, self._best = cache(self._fibre_of), cache(self._best_of)
        self._node = cache(self._node_of)

    def shape(self) -> Shape:
        """Return the root. Each of its two parts has two parts, of which one may be empty."""
        splits = dict.fromkeys(self._splits(self._every, root=True))
        if len(self._every) > _LONGEST_CHAIN:
            splits = {s: None for s in splits if 3 * min(map(len, s)) >= len(self._every)} or splits
        ranked = sorted(splits, key=lambda split: sum(self._glance(half) for half in split))
        best = Shape((), (), math.inf)
        for tried, split in enumerate(ranked[: 12 if len(self._every) <= _FEW else 1], 1):
            halves = tuple(self._best(half, False) for half in split)
            seconds = sum(half.seconds for half in halves)
            if not best.parts or seconds < best.seconds:
                best = Shape(self._every, halves, seconds)
            if best.seconds < _WORTH_SEARCHING * tried**2:
                break
        return best

    def log_probability(self) -> float:
        """Estimate the logarithm of the chance that the tilted unknowns solve the equations."""
        whole = self._fibre(self._every)
        rank = len(self._every) - whole.dimension
        return min(0, whole.near - float(self._logs[0].sum()) - 0.92 * rank)

    def _glance(self, members: Members) -> float:
        """Price a half by its entries and states alone."""
        states, live, length = self._node(members)
        return states * STATE_SECONDS + live * min(length, self._scale.bins * 30) * BINNED_SECONDS

    def _best_of(self, members: Members, stored: bool) -> Shape:
        if len(members) == 1:
            return Shape(members, () if stored else (Shape(()), Shape(members)))
        deadline.check("planning the tree")
        costs = {split: self._join(members, *split, stored) for split in self._splits(members)}
        ranked = sorted(costs, key=lambda split: costs[split] + sum(map(self._storage, split)))
        best = Shape((), (), math.inf)
        for split in ranked[: 2 if len(self._every) <= _FEW else 1]:
            if best.parts and best.seconds < max(costs[split], _WORTH_SEARCHING):
                break
            parts = tuple(self._best(part, True) for part in split)
            seconds = costs[split] + sum(part.seconds for part in parts)
            seconds += self._storage(members) if stored else self._states(members)
            if not best.parts or seconds < best.seconds:
                best = Shape(
                    members, parts, seconds, bool(self._node(members)[2] > self._scale.bins)
                )
        return best

    def _states(self, members: Members) -> float:
        states = self._node(members)[0]
        return states * STATE_SECONDS * max(1, states / MOST_STATES) ** 3 + NODE_SECONDS

    def _storage(self, members: Members) -> float:
        _, live, length = self._node(members)
        entries = live * min(length, self._scale.bins)
        crowding = min(max(1, 2 * entries / MOST_ENTRIES), 1e10) ** 2
        return self._states(members) + entries * STORED_SECONDS * crowding

    def _join(self, members: Members, a: Members, b: Members, stored: bool) -> float:
        outside, bins = self._outside(members), self._scale.bins
        pairs = self._less(outside, a, b)
        seconds = self._kept(pairs) * PAIR_SECONDS
        if not self._scale.radius_squared:
            return seconds
        states, live, _ = self._node(members)
        seconds *= 1 + 2 * live / states
        entries, dense = self._near(self._less(outside)), False
        for part in (a, b):
            length = self._node(part)[2]
            entries *= min(length, bins) / self._length(part)
            dense |= length > bins
        seconds += self._near(pairs) * NEAR_PAIR_SECONDS * (3 if dense else 1)
        if dense:
            return seconds + entries * DENSE_SECONDS
        chained = entries * CHAINED_SECONDS * (1 if stored else 0.6)
        return seconds + min(chained, (entries + 2 * live * bins) * BINNED_SECONDS)

    def _node_of(self, members: Members) -> tuple[float, float, float]:
        """Return the number of states, of those that have a list, and the mean length of one."""
        states, length = self._less(self._outside(members), members), self._length(members)
        orders = sum(math.lgamma(k + 1) for k in Counter(self._twins[j] for j in members).values())
        return self._kept(states), self._near(states), max(length * math.exp(-orders), length**0.4)

    def _length(self, members: Members) -> float:
        outside = self._outside(members)
        return max(1, self._near(self._less(outside)) / self._near(self._less(outside, members)))

    def _near(self, volume: _Volume) -> float:
        """Count the points that are not surely in B."""
        return _points(volume, self._scale.radius_squared) if self._scale.radius_squared else 1

    def _kept(self, volume: _Volume) -> float:
        return _points(volume._replace(near=volume.wide), 1.3 * self._scale.kept_squared)

    def _outside(self, members: Members) -> Members:
        inside = set(members)
        return tuple(j for j in self._every if j not in inside)

    def _less(self, *sets: Members) -> _Volume:
        left = self._fibre(self._every)
        for fibre in map(self._fibre, sets):
            left = _Volume(*map(sub, left, fibre))
        return left

    def _fibre_of(self, members: Members) -> _Volume:
        if len(members) < 2:
            return _Volume(0, 0, 0, 0)
        chosen = list(members)
        rows = self._matrix[:, chosen]
        rows = rows[rows.any(axis=1)]
        gram: Floats = (rows * self._variances[:, None, chosen]) @ rows.T
        # With a slightly raised diagonal, a row that depends on earlier ones has a tiny pivot.
        diagonal = np.einsum("kii->ki", gram)
        diagonal *= 1 + 1e-11
        pivots = np.einsum("kii->ki", np.linalg.cholesky(gram))
        independent = pivots[1] ** 2 > 1e-7 * diagonal[1]
        logs = self._logs[:, chosen].sum(axis=1) - np.log(pivots[:, independent]).sum(axis=1)
        return _Volume(len(members) - int(independent.sum()), *logs.tolist())

    def _splits(self, members: Members, root: bool = False) -> Iterator[tuple[Members, Members]]:
        inside, seen = set(members), set()
        for part in self._parts(members, root):
            rest = tuple(sorted(inside.difference(part)))
            if part and rest and (split := min(tuple(sorted(part)), rest)) not in seen:
                seen.add(split)
                yield tuple(sorted(part)), rest

    def _parts(self, members: Members, root: bool) -> Iterator[list[int]]:
        """Propose sets to split off: unions of disjoint supports, or runs of unknowns."""
        inside, structured = set(members), False
        for family in self._families:
            blocks = [sorted(block & inside) for block in family if block & inside]
            blocks += [rest] if (rest := sorted(inside.difference(*family))) else []
            if len(blocks) > 1:
                structured = True
                blocks.sort(key=lambda block: float(self._logs[0, block].sum()))
                yield from _unions(blocks, root)
        if not structured or len(self._families) != 2:
            yield from _unions([[j] for j in members], root)
            yield from _unions([[j] for j in sorted(members, key=self._logs[0].item)], root)


def _points(volume: _Volume, radius_squared: float) -> float:
    """Count the lattice points of an ellipsoid, or of the whole range if that has fewer."""
    d = volume.dimension
    ellipsoid = volume.near + d / 2 * math.log(math.pi * radius_squared) - math.lgamma(d / 2 + 1)
    return math.exp(min(max(min(ellipsoid, volume.kept + 1.75 * d), 0), _LARGEST_LOG))


def _unions(blocks: list[list[int]], root: bool) -> Iterator[list[int]]:
    count, half = len(blocks), len(blocks) // 2
    picks: list[Sequence[int]] = [range(half), range(0, count, 2), [0], [count - 1]]
    if count <= (5 if root else 4):
        picks += combinations(range(count), half)
    elif root:
        picks += [range(half + k) for k in (-2, -1, 1, 2)]
    for pick in picks:
        yield [j for place in pick for j in blocks[place]]


def _families(supports: list[frozenset[int]]) -> list[list[frozenset[int]]]:
    """Sort the supports into families of disjoint ones, such as the rows of a table."""
    families: list[list[frozenset[int]]] = []
    for support in supports:
        fitting = (f for f in families if all(support.isdisjoint(other) for other in f))
        if (family := next(fitting, None)) is None:
            families.append([support])
        else:
            family.append(support)
    return families
