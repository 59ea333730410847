"""A query as one graph for each group, counted exactly."""

from operator import add

import numpy as np

from maxgent.enumerate.methods.orbits.classes import symmetry_of
from maxgent.enumerate.methods.orbits.cost import Memory, OutOfMemory, Plan, planned
from maxgent.enumerate.methods.orbits.factors import Factors, Longs
from maxgent.enumerate.methods.orbits.graph import Ints
from maxgent.enumerate.methods.orbits.lists import Advance, Entries, Sizes, joined, meet
from maxgent.enumerate.methods.orbits.ties import Ties
from maxgent.enumerate.methods.series.job import MOST_BYTES
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Totals
from maxgent.enumerate.runtime.arrays import ranges
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.weight import quotient


def totals(query: Query, control: Control) -> Totals:
    """Count exactly, or raise `OutOfMemory`."""
    stopwatch, found = Stopwatch(control, "orbits"), Totals(query)
    for group in query.groups(query.region):
        stopwatch.report(", building the graph")
        symmetry = symmetry_of(query, group)
        if symmetry is not None and (plan := planned(query, symmetry, stopwatch)):
            _Count(query, plan, stopwatch).add_to(found, group)
    return found


class _Count:
    """The two lists of one graph with their sizes, and what is known of A and B."""

    def __init__(self, query: Query, plan: Plan, stopwatch: Stopwatch) -> None:
        self._statistic, self._plan, self._stopwatch = query.statistic, plan, stopwatch
        self._factors, self._memory = Factors(query, plan.graph), Memory(query, plan.graph)
        columns = 1 + self._factors.weighted
        self._sizes = [Sizes([np.ones(1, object)] * columns) for _ in range(2)]
        self._sides = {in_a: [0] * columns for in_a in (True, False)}
        self._doubtful: tuple[list[Ints], list[Ints]] = [], []
        """The places, in the last two lists, of each pair whose keys do not decide."""
        self._steps = 0

    def add_to(self, found: Totals, group: int) -> None:
        """Count, and add the result to one group."""
        lists = meet(self._plan.keys, self._take)
        if self._statistic is not None:
            self._stopwatch.report(", deciding ties")
            ties = Ties(*self._plan, self._factors, self._stopwatch)
            pairs = [*map(np.concatenate, self._doubtful)]
            for in_a, sizes in ties.decided(self._statistic, lists, pairs):
                self._add(in_a, sizes)
        for in_a, (points, *weight) in self._sides.items():
            found.add(group, in_a, points, quotient(sum(weight), self._factors.scale))

    def _add(self, in_a: bool, sizes: list[int]) -> None:
        self._sides[in_a] = [*map(add, self._sides[in_a], sizes)]

    def _take(self, side: int, advance: Advance, facing: Entries | None) -> Entries:
        """Make one step. The last list is often the longest, and its sizes are not kept."""
        self._steps += 1
        self._stopwatch.report(f", layer {self._steps} of {len(self._plan.keys.crossings[0])}")
        codes, kept, length = [], [], 0
        for some, columns in advance.chunks(self._sizes[side], self._factors):
            self._stopwatch.tick()
            if facing is None:
                kept.append(columns)
            else:
                self._join(side, Entries(advance.window, some), columns, facing, length)
            codes.append(some)
            length += len(some)
            if self._memory.needed(length, last=facing is not None) > MOST_BYTES:
                raise OutOfMemory
        self._memory.replace(side, length)
        self._sizes[side] = Sizes([*map(np.concatenate, zip(*kept, strict=True))])
        return Entries(advance.window, np.concatenate(codes))

    def _join(self, side: int, own: Entries, columns: list[Longs], other: Entries, at: int) -> None:
        """Meet the `other` list with a chunk of the last, which begins `at` some place of it."""
        start, open_start, open_end, end = joined(self._plan.keys, own, other)
        for in_a, first, last in (True, start, open_start), (False, open_end, end):
            some = np.flatnonzero(first < last)
            theirs = self._sizes[1 - side].between(first[some], last[some])
            self._add(in_a, [int(a[some] @ b) for a, b in zip(columns, theirs, strict=True)])
        places, partners = ranges(open_start, open_end - open_start)
        self._doubtful[side].append(at + places)
        self._doubtful[1 - side].append(partners)
