"""The statistic on the graph: an integer key for each edge, and the keys that decide a path."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.methods.orbits.graph import Graph, Ints
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.statistic import SUM, Statistic

_PLACES = 64
_MOST_BITS = 60
"""Leaves room in int64 for the few such numbers that are added."""


@dataclass(frozen=True)
class Window:
    """For each state, a partial key up to `low` puts every path in A, and one from `high` in B.

    A state and a key from `low` to `high` are one *code*: the key plus the state's `shift`.
    Codes rise with the state, and then with the key.
    """

    low: Ints
    high: Ints

    @cached_property
    def shift(self) -> Ints:
        """What each state adds to its keys."""
        return np.asarray(np.cumsum(self.high - self.low + 1) - self.high)

    @cached_property
    def firsts(self) -> Ints:
        """The least code of each state."""
        return self.low + self.shift

    def parted(self, codes: Ints) -> tuple[Ints, Ints]:
        """Return the state and the key of each code."""
        states = np.searchsorted(self.firsts, codes, side="right") - 1
        return states, codes - self.shift[states]


@dataclass(frozen=True)
class Crossing:
    """The edges of a layer in one direction. An edge's key is `table[choice]`."""

    layer: int
    tail: NDArray[np.int32]
    head: NDArray[np.int32]
    choice: NDArray[np.int32]
    table: Ints

    def reverse(self) -> "Crossing":
        """Return the same edges in the other direction."""
        return Crossing(self.layer, self.head, self.tail, self.choice, self.table)


@dataclass(frozen=True, eq=False)
class Keys:
    """A path whose keys add up to at most `a_up_to` is in A, and from `b_from` on it is in B."""

    a_up_to: int
    b_from: int
    crossings: tuple[list[Crossing], list[Crossing]]
    """From the start, and from the end. A last layer adds the term of n."""
    windows: tuple[list[Window], list[Window]]
    """Likewise, for the states before the first crossing and after each."""


def keys_of(graph: Graph, statistic: Statistic | None, stopwatch: Stopwatch) -> Keys:
    """Round the terms as finely as codes in int64 allow."""
    scale, tables, exact = _terms(graph, statistic)
    terms = 1 + graph.symmetry.m
    ends = np.arange(len(graph.sums), dtype=np.int32)
    edges = [(layer.source, layer.target, layer.choice) for layer in graph.layers]
    edges.append((ends, np.zeros_like(ends), ends))
    times = [1 if layer.step.value is None else None for layer in graph.layers] + [1]
    # No path has more than `terms` terms, which bounds every partial key. The states give a guess
    # at the codes.
    states = max((len(layer.sums) for layer in graph.layers), default=1)
    largest = max(terms, states) * max(max(map(abs, table)) for table in tables)
    shift = max(0 if exact else 2, largest.bit_length() - _MOST_BITS)
    while True:
        forward = []
        for k, (table, edge) in enumerate(zip(tables, edges, strict=True)):
            rounded = np.array([(2 * entry + (1 << shift)) >> shift + 1 for entry in table])
            by_choice = rounded if times[k] else rounded * np.arange(edge[2].max() + 1)
            forward.append(Crossing(k, *edge, by_choice))
        backward = [crossing.reverse() for crossing in reversed(forward)]
        # Each term is off by less than 1, so a sum is off by less than `error`.
        error = terms if shift or not exact else 1
        a_up_to, b_from = -error, error
        if statistic is None:
            a_up_to = error - 1
        elif (exact and not shift) or statistic.zero_within(2 * error * 2**shift / scale):
            # Only ties lie between the two.
            a_up_to, b_from = (error - 1, error) if statistic.ties_in_a else (-error, 1 - error)
        end = Window(np.array([a_up_to]), np.array([b_from]))
        windows = _windows(backward, end, stopwatch), _windows(forward, end, stopwatch)
        codes = max(np.sum(w.high - w.low + 1, dtype=float) for side in windows for w in side)
        if (excess := int(codes).bit_length() - _MOST_BITS) <= 0:
            return Keys(a_up_to, b_from, (forward, backward), windows)
        shift += excess + 1


def _terms(graph: Graph, statistic: Statistic | None) -> tuple[Fraction, list[list[int]], bool]:
    """Return a scale, each layer's terms times that to within 1, and whether they are exact."""
    denominator = statistic.denominator if statistic else 1
    if denominator and denominator.bit_length() > _PLACES - 2:
        denominator = None
    fixed = cache(lambda index: statistic.fixed(index, _PLACES) if statistic else lambda _: 0)

    @cache
    def term(index: int, count: int) -> int:
        entry: int = fixed(index)(count)
        # The product is within 1/4 of the integer that is `denominator` times the term.
        return (entry * denominator + 2 ** (_PLACES - 1)) >> _PLACES if denominator else entry

    tables = []
    for layer in graph.layers:
        kind, value = graph.symmetry.classes[layer.step.place].traits.kind, layer.step.value
        counts = range(layer.choice.max() + 1) if value is None else [value]
        tables.append([term(kind, count) for count in counts])
    tables.append([term(SUM, n) for n in graph.sums.tolist()])
    return Fraction(denominator or 2**_PLACES), tables, bool(denominator)


def _windows(crossings: Sequence[Crossing], end: Window, stopwatch: Stopwatch) -> list[Window]:
    """Return the windows for those who travel against `crossings`."""
    windows = [end]
    for crossing in crossings:
        stopwatch.tick()
        states, keys = crossing.head.max() + 1, crossing.table[crossing.choice]
        low, high = np.full(states, 2**62), np.full(states, -(2**62))
        np.minimum.at(low, crossing.head, windows[-1].low[crossing.tail] - keys)
        np.maximum.at(high, crossing.head, windows[-1].high[crossing.tail] - keys)
        windows.append(Window(low, high))
    return windows[::-1]
