"""The paths whose keys are too near the level: traced back to points, and tested exactly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from maxgent.enumerate.methods.orbits.factors import Factors, Longs, tabulated
from maxgent.enumerate.methods.orbits.graph import Graph, Ints, distinct
from maxgent.enumerate.methods.orbits.keys import Crossing, Keys
from maxgent.enumerate.methods.orbits.lists import Entries
from maxgent.enumerate.runtime.arrays import ranges
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.statistic import Statistic

_CHUNK = 2**12


@dataclass(frozen=True)
class _Traces:
    """Sets of paths from one end. Those of a set reach the same entry with the same shape."""

    places: Ints
    """Of the entries, in rising order."""
    shapes: Ints
    """Indices into `known`."""
    known: list[int]
    sizes: list[Longs]
    history: list[tuple[int, Ints, Ints]]
    """For each layer and one path of each set there: its choice, and the set that it came from."""

    def behind(self, places: Ints) -> tuple[Ints, Ints]:
        """List the pairs of an index into `places` and a set that reaches that place."""
        first, last = (np.searchsorted(self.places, places, side) for side in ("left", "right"))
        return ranges(first, last - first)

    def choices(self, trace: int) -> dict[int, int]:
        """Return the choice in each layer, for one path of a set."""
        chosen = {}
        for layer, choices, parents in reversed(self.history):
            chosen[layer], trace = int(choices[trace]), parents[trace]
        return chosen


class Ties:
    """A path's *shape* says how often each kind takes each value, so it fixes the excess.

    It is an integer with one digit for each kind and value, in a base that no digit reaches.
    """

    def __init__(self, graph: Graph, keys: Keys, factors: Factors, stopwatch: Stopwatch) -> None:
        self._graph, self._keys, self._factors, self._stopwatch = graph, keys, factors, stopwatch
        self._digits: dict[tuple[int, int], int] = {}

    def decided(
        self, statistic: Statistic, lists: Sequence[list[Entries]], pairs: Sequence[Ints]
    ) -> Iterator[tuple[bool, list[int]]]:
        """Yield the sides and sizes of the paths through `pairs` of places in the last lists."""
        if not len(pairs[0]):
            return
        near, far = map(self._traces, self._keys.crossings, lists, pairs)
        sides: dict[int, bool] = {}

        def side(one: int, other: int) -> bool:
            shape = near.known[near.shapes[one]] + far.known[far.shapes[other]]
            if shape not in sides:
                self._stopwatch.tick()
                sides[shape] = statistic.in_a(self._point(near.choices(one) | far.choices(other)))
            return sides[shape]

        for start in range(0, len(pairs[0]), _CHUNK):
            self._stopwatch.tick()
            pair, ones = near.behind(pairs[0][start : start + _CHUNK])
            which, others = far.behind(pairs[1][start + pair])
            ones = ones[which]
            samples, numbers = distinct([near.shapes[ones], far.shapes[others]])
            in_a = np.array([*map(side, ones[samples], others[samples])])[numbers]
            for wanted in (True, False):
                i, j = ones[in_a == wanted], others[in_a == wanted]
                yield wanted, [int(a[i] @ b[j]) for a, b in zip(near.sizes, far.sizes, strict=True)]

    def _traces(self, crossings: list[Crossing], lists: list[Entries], places: Ints) -> _Traces:
        """Return the paths behind some open entries of the last list."""
        links = []
        for k in reversed(range(len(lists) - 1)):
            self._stopwatch.tick()
            links.append(_links(crossings[k], lists[k], lists[k + 1], np.unique(places)))
            places = links[-1][0]
        zero, ones = np.zeros(1, np.int64), [np.ones(1, object)] * (1 + self._factors.weighted)
        traces = _Traces(zero, zero, [0], ones, [])
        for crossing, link in zip(crossings, reversed(links), strict=False):
            self._stopwatch.tick()
            traces = self._extended(traces, crossing, *link)
        return traces

    def _extended(
        self, traces: _Traces, crossing: Crossing, tails: Ints, edges: Ints, heads: Ints
    ) -> _Traces:
        link, parents = traces.behind(tails)
        layer, choices = crossing.layer, crossing.choice[edges[link]].astype(np.int64)
        known: dict[int, int] = {}

        def number(shape: int, choice: int) -> int:
            return known.setdefault(traces.known[shape] + self._shape(layer, choice), len(known))

        shapes = tabulated(number, traces.shapes[parents], choices).astype(np.int64)
        samples, numbers = distinct([heads[link], shapes])
        sizes = [np.zeros(len(samples), object) for _ in traces.sizes]
        for new, old, factor in zip(
            sizes, traces.sizes, self._factors.of(layer, edges), strict=True
        ):
            np.add.at(new, numbers, old[parents] if factor is None else old[parents] * factor[link])
        history = [*traces.history, (layer, choices[samples], parents[samples])]
        return _Traces(heads[link[samples]], shapes[samples], list(known), sizes, history)

    def _shape(self, layer: int, choice: int) -> int:
        if layer == len(self._graph.layers):
            return 0
        step, symmetry = self._graph.layers[layer].step, self._graph.symmetry
        value, times = (choice, 1) if step.value is None else (step.value, choice)
        if not times:
            return 0
        kind = symmetry.classes[step.place].traits.kind
        digit = self._digits.setdefault((kind, value), len(self._digits))
        return times << digit * symmetry.m.bit_length()

    def _point(self, chosen: dict[int, int]) -> list[int]:
        """Return a point of the region that a path stands for, by undoing each sort of the rows."""
        symmetry = self._graph.symmetry
        # For each row of the path, the row of the region that it stands for.
        actual, room = list(range(len(symmetry.rows))), [row.high for row in symmetry.rows]
        point, given = [0] * symmetry.m, Counter[int]()
        for k, layer in enumerate(self._graph.layers):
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
    which, heads = ranges(first, last - first)
    edges = edges[which]
    keys = keys[heads] - crossing.table[crossing.choice[edges]]
    cuts = before.cuts(crossing.tail[edges].astype(np.int64), keys - 1, keys + 1)
    found = cuts.open_start < cuts.open_end
    return cuts.open_start[found], edges[found], places[heads[found]]
