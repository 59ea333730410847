"""The time and memory of a count, from its graph and from a rehearsal on a sample of its keys."""

import math
from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.orbits.classes import Symmetry, symmetry_of
from maxgent.enumerate.methods.orbits.graph import Graph, graph_of
from maxgent.enumerate.methods.orbits.keys import Keys, keys_of
from maxgent.enumerate.methods.orbits.lists import Advance, Entries, meet
from maxgent.enumerate.methods.series.job import MOST_BYTES, within_memory
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact import deadline
from maxgent.exact.statistic import PiecewiseLinear
from maxgent.exact.weight import Multinomial

_LAYER_SECONDS = 6e-4
_BUILDING_SECONDS = 2e-7
_EDGE_SECONDS = 3e-7
_PAIR_SECONDS = 1.5e-7
_ENTRY_SECONDS = 1.5e-7
_DOUBLING_BITS = 500
"""Weights of this length take twice the time of short ones."""

_EDGE_BYTES = 12
_STATE_BYTES = 90
_BUILDING_BYTES = 150
_MOST_GRAPH_SECONDS = {True: 60, False: 4}
"""An estimate builds no graph that costs more to cross. It is less where lists can be long."""
_SAMPLE = 8000
_INDEPENDENCE = 0.75
"""Sampled pairs share ancestors, so they merge more often than random ones. This is fitted."""


class OutOfMemory(deadline.OutOfTime):
    """The arrays would be too large. As at a deadline, `auto` goes on to enclosures."""

    def __init__(self) -> None:
        super().__init__(f"method orbits would need over {MOST_BYTES / 1e9:g} GB of memory here")


class Plan(NamedTuple):
    """A graph that has a path, and its keys."""

    graph: Graph
    keys: Keys


class Memory:
    """The bytes that the graph and the lists take."""

    def __init__(self, query: Query, graph: Graph) -> None:
        self._kept: float = _graph_bytes(graph)
        # An integer has a pointer and a header.
        self._entry = 60 + (0 if query.points_only else 60 + _bits(query, graph) / 8)
        self._lengths = [1.0, 1.0]

    def needed(self, length: float, *, last: bool) -> float:
        """Return the bytes while a new list has `length` entries. The last has only codes."""
        running = sum(self._lengths) if last else max(self._lengths)
        sized = sum(self._lengths) + running + (0 if last else length)
        return self._kept + self._entry * sized + 16 * length

    def replace(self, side: int, length: float) -> None:
        """Let a new list follow the last of one side, which keeps only its codes."""
        self._lengths[side] = length
        self._kept += 8 * length


def _graph_bytes(graph: Graph) -> int:
    """The bytes of a graph, with the windows of its states."""
    return sum(_EDGE_BYTES * len(x.source) + _STATE_BYTES * len(x.sums) for x in graph.layers)


def _bits(query: Query, graph: Graph) -> float:
    """Estimate the length of a weight where the lists meet."""
    if not isinstance(query.weight, Multinomial):
        return 0
    letters = sum(c.traits.rate * len(c.members) for c in graph.symmetry.classes)
    return 0.6 * int(graph.sums.max()) * math.log2(letters + 1)


_estimated: dict[Symmetry, Plan] = {}
"""The plan of the last estimate that may win, for the count that follows."""


def planned(
    query: Query, symmetry: Symmetry, stopwatch: Stopwatch, most_seconds: float = math.inf
) -> Plan | None:
    """Return `None` for an empty region. Raises `OutOfMemory` if the graph is too large.

    With `most_seconds`, that is as soon as it looks as if its edges alone would take longer.
    """
    if plan := _estimated.pop(symmetry, None):
        return plan
    edges = layers = 0

    def announce(more: int, done: float) -> None:
        nonlocal edges, layers
        stopwatch.tick()
        edges, layers = edges + more, layers + 1
        # The layers narrow toward the end, so this is seldom too many.
        ahead = layers * (1 - done) / done
        expected = edges + (more * ahead / 3 if most_seconds < math.inf else 0)
        needed = 3 * expected * _EDGE_BYTES + more * (_BUILDING_BYTES + 24 * len(symmetry.rows))
        least = (
            expected * (_BUILDING_SECONDS + _EDGE_SECONDS) + (layers + ahead / 3) * _LAYER_SECONDS
        )
        if needed > MOST_BYTES or least > most_seconds:
            raise OutOfMemory

    graph = graph_of(symmetry, announce)
    if _graph_bytes(graph) > MOST_BYTES:
        raise OutOfMemory
    return Plan(graph, keys_of(graph, query.statistic, stopwatch)) if len(graph.sums) else None


def seconds(query: Query, control: Control, to_beat: float) -> float:
    """Estimate from the middle group. The graph that this builds is not charged."""
    groups = query.groups(query.region)
    symmetry = symmetry_of(query, groups[len(groups) // 2])
    assert symmetry is not None
    stopwatch = Stopwatch(control.within(deadline.current().remaining()), "planning orbits")
    allowed = min(to_beat, control.remaining()) / len(groups)
    short_lists = query.statistic is None or isinstance(query.statistic, PiecewiseLinear)
    trial = min(allowed, _MOST_GRAPH_SECONDS[short_lists])
    try:
        plan = planned(query, symmetry, stopwatch, trial)
    except OutOfMemory:
        return math.inf
    _estimated.clear()
    if plan is None:
        return 0 if len(groups) == 1 else math.inf
    edges = sum(len(layer.source) for layer in plan.graph.layers)
    one = _rehearsed(query, plan, stopwatch) + len(plan.graph.layers) * _LAYER_SECONDS
    if one < allowed:
        _estimated[symmetry] = plan
    return one * len(groups) + edges * _BUILDING_SECONDS * (len(groups) - 1)


def _rehearsed(query: Query, plan: Plan, stopwatch: Stopwatch) -> float:
    """Advance a sample of each list's open entries, without their sizes, and time the whole."""
    edges = sum(len(layer.source) for layer in plan.graph.layers)
    memory, random = Memory(query, plan.graph), np.random.default_rng(0)
    pairs = entries = needed = 0.0

    def take(side: int, advance: Advance, facing: Entries | None) -> Entries:
        nonlocal pairs, entries, needed
        stopwatch.tick()
        codes, stands_for = advance.sample(_SAMPLE, random)
        codes, counts = np.unique(codes, return_counts=True)
        if len(codes) and stands_for > 1:
            # A random pair would meet its equals `stands_for` times as often in the whole list.
            equals = stands_for**_INDEPENDENCE * float(counts @ (counts - 1)) / counts.sum()
            distinct = advance.pairs * (math.log1p(equals) / equals if equals else 1)
            stands_for = max(1, distinct / len(codes))
        length = stands_for * len(codes) + len(advance.window.low)
        pairs, entries = pairs + advance.pairs, entries + length
        needed = max(needed, memory.needed(length, last=facing is not None))
        memory.replace(side, length)
        return Entries(advance.window, codes, stands_for)

    if query.statistic is not None:
        meet(plan.keys, take)
    short = edges * _EDGE_SECONDS + pairs * _PAIR_SECONDS + entries * _ENTRY_SECONDS
    factor = 0.7 if query.points_only else 1 + _bits(query, plan.graph) / _DOUBLING_BITS
    return within_memory(short * factor, needed)
