"""The paths whose keys are too near the level: traced back to points, and tested exactly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import add, mul
from typing import TypeAlias

import numpy as np

from maxgent.enumerate.methods.orbits.factors import Factors
from maxgent.enumerate.methods.orbits.graph import Graph, Ints, spread
from maxgent.enumerate.methods.orbits.keys import Crossing, Keys
from maxgent.enumerate.methods.orbits.lists import Entries
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.statistic import Statistic

Choices: TypeAlias = "tuple[int, int, Choices] | None"
"""A linked list of layers, each with its choice."""
Shapes: TypeAlias = dict[int, tuple[list[int], Choices]]
"""For each shape, the sizes of the paths that have it, and one of them."""


@dataclass(frozen=True)
class Ties:
    """A path's *shape* says how often each kind takes each value, so it fixes the excess.

    It is an integer with one digit for each kind and value, in a base that no digit reaches.
    """

    graph: Graph
    keys: Keys
    factors: Factors
    stopwatch: Stopwatch

    def decided(
        self, statistic: Statistic, lists: Sequence[list[Entries]], pairs: Sequence[Ints]
    ) -> Iterator[tuple[bool, list[int]]]:
        """Yield the side and the sizes of the paths through `pairs` of places in the last lists."""
        (near, far), digits = pairs, dict[tuple[int, int], int]()
        if not len(near):
            return
        starts, ends = (
            self._shapes(crossings, own, np.unique(places), digits)
            for crossings, own, places in zip(self.keys.crossings, lists, pairs, strict=True)
        )
        sides: dict[int, bool] = {}
        for i, j in zip(near.tolist(), far.tolist(), strict=True):
            for one, (sizes, choices) in starts[i].items():
                self.stopwatch.tick()
                for other, (more, rest) in ends[j].items():
                    if (in_a := sides.get(one + other)) is None:
                        in_a = sides[one + other] = statistic.in_a(self._point(choices, rest))
                    yield in_a, [*map(mul, sizes, more)]

    def _shapes(
        self,
        crossings: list[Crossing],
        lists: list[Entries],
        places: Ints,
        digits: dict[tuple[int, int], int],
    ) -> dict[int, Shapes]:
        """Return the shapes behind some open entries of the last list."""
        links = []
        for k in reversed(range(len(lists) - 1)):
            self.stopwatch.tick()
            links.append(_links(crossings[k], lists[k], lists[k + 1], places))
            places = np.unique(links[-1][0])
        found: dict[int, Shapes] = {0: {0: ([1] * (1 + self.factors.weighted), None)}}
        for crossing, (tails, edges, heads) in zip(crossings, reversed(links), strict=False):
            layer, before, found = crossing.layer, found, {}
            factors = [[1] * len(edges) if f is None else f for f in self.factors.of(layer, edges)]
            ends = tails.tolist(), heads.tolist(), crossing.choice[edges].tolist()
            for tail, head, choice, *factor in zip(*ends, *factors, strict=True):
                self.stopwatch.tick()
                change, shapes = self._shape(layer, choice, digits), found.setdefault(head, {})
                for shape, (sizes, choices) in before[tail].items():
                    grown = [*map(mul, sizes, factor)]
                    if known := shapes.get(shape + change):
                        known[0][:] = map(add, known[0], grown)
                    else:
                        shapes[shape + change] = grown, (layer, choice, choices)
        return found

    def _shape(self, layer: int, choice: int, digits: dict[tuple[int, int], int]) -> int:
        if layer == len(self.graph.layers):
            return 0
        step = self.graph.layers[layer].step
        value, times = (choice, 1) if step.value is None else (step.value, choice)
        kind = self.graph.symmetry.classes[step.place].traits.kind
        bits = self.graph.symmetry.m.bit_length()
        return times and times << bits * digits.setdefault((kind, value), len(digits))

    def _point(self, *halves: Choices) -> list[int]:
        """Return a point of the region that a path stands for, by undoing each sort of the rows."""
        chosen = {}
        for choices in halves:
            while choices:
                k, chosen[k], choices = choices
        symmetry = self.graph.symmetry
        # For each row of the path, the row of the region that it stands for.
        actual, room = list(range(len(symmetry.rows))), [row.high for row in symmetry.rows]
        point, given = [0] * symmetry.m, Counter[int]()
        for k, layer in enumerate(self.graph.layers):
            step, c = layer.step, symmetry.classes[layer.step.place]
            column = frozenset((actual[row], a) for row, a in c.column)
            place = symmetry.places[c.label, column]
            for value in [chosen[k]] if step.value is None else [step.value] * chosen[k]:
                point[symmetry.classes[place].members[given[place]]] = value
                given[place] += 1
                for row, a in column:
                    room[row] -= a * value
            for row, most, widest in step.settled:
                if most < room[actual[row]] <= widest:
                    room[actual[row]] = most
            for rows in step.exchangeable:
                falling = sorted((actual[row] for row in rows), key=room.__getitem__, reverse=True)
                for row, source in zip(rows, falling, strict=True):
                    actual[row] = source
        return point


def _links(
    crossing: Crossing, before: Entries, after: Entries, places: Ints
) -> tuple[Ints, Ints, Ints]:
    """List each entry of `before` and each edge that lead to one of `places`, with that place."""
    states, keys = after.window.parted(after.codes[places])
    edges = np.flatnonzero(np.isin(crossing.head, states))
    first, last = (
        np.searchsorted(states, crossing.head[edges], side=side) for side in ("left", "right")
    )
    which, offset = spread(last - first)
    edges, heads = edges[which], first[which] + offset
    keys = keys[heads] - crossing.table[crossing.choice[edges]]
    cuts = before.cuts(crossing.tail[edges].astype(np.int64), keys - 1, keys + 1)
    found = cuts.open_start < cuts.open_end
    return cuts.open_start[found], edges[found], places[heads[found]]
