"""The partial keys of the paths, listed from both ends of the graph until the two lists meet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.orbits.factors import Factors, Longs
from maxgent.enumerate.methods.orbits.graph import Ints
from maxgent.enumerate.methods.orbits.keys import Crossing, Keys, Window
from maxgent.enumerate.runtime.arrays import ranges

_CHUNK = 2**16


class Cuts(NamedTuple):
    """Places in a list. From `start` to `end` is one state: in A, then open, then in B."""

    start: Ints
    open_start: Ints
    open_end: Ints
    end: Ints


@dataclass(frozen=True)
class Entries:
    """The distinct codes of the paths from one end to a layer, in rising order.

    Keys that decide the side are moved to the ends of their window, so that they merge.
    """

    window: Window
    codes: Ints
    stands_for: float = 1
    """In a rehearsal, the entries of the whole list for each one here."""

    @cached_property
    def starts(self) -> Ints:
        """Where each state begins, and then where the last one ends."""
        firsts = np.searchsorted(self.codes, self.window.firsts)
        return np.append(firsts, len(self.codes))

    def cuts(self, states: Ints, a_up_to: Ints, b_from: Ints) -> Cuts:
        """Part the entries of each of `states` by two keys. What is decided stays so."""
        low, high, shift = (
            x[states] for x in (self.window.low, self.window.high, self.window.shift)
        )
        open_start = np.searchsorted(self.codes, np.clip(a_up_to + 1, low + 1, high) + shift)
        open_end = np.searchsorted(self.codes, np.clip(b_from, low + 1, high) + shift)
        return Cuts(self.starts[states], open_start, open_end, self.starts[states + 1])


class Sizes:
    """The points, and perhaps the weight, of each entry."""

    def __init__(self, columns: list[Longs]) -> None:
        self.columns = columns

    @cached_property
    def _running(self) -> list[Longs]:
        return [np.concatenate([np.zeros(1, object), np.cumsum(c)]) for c in self.columns]

    def between(self, first: Ints, last: Ints) -> list[Longs]:
        """Add up the entries from each of `first` to before each of `last`, which is greater."""
        found = [column[first] for column in self.columns]
        if len(long := np.flatnonzero(last - first > 1)):
            for part, running in zip(found, self._running, strict=True):
                part[long] = running[last[long]] - running[first[long]]
        return found


class Advance:
    """The next step of one list, planned."""

    def __init__(self, entries: Entries, crossing: Crossing, window: Window) -> None:
        self.crossing, self.window, self._entries = crossing, window, entries
        self._edges = np.argsort(crossing.head, kind="stable")
        self._heads = crossing.head[self._edges]
        keys = crossing.table[crossing.choice[self._edges]]
        self._ends = window.low[self._heads] - keys, window.high[self._heads] - keys
        self._shifts = keys + window.shift[self._heads]
        tails = crossing.tail[self._edges].astype(np.int64)
        self._moves = self._shifts - entries.window.shift[tails]
        """What each edge adds to a code."""
        self._cuts = entries.cuts(tails, *self._ends)
        self._open = self._cuts.open_end - self._cuts.open_start
        self.pairs = entries.stands_for * int(self._open.sum())
        """The pairs of an entry and an edge that stay undecided."""

    def sample(self, size: int, random: np.random.Generator) -> tuple[Ints, float]:
        """Return the codes of at most `size` of the `pairs`, and how many each stands for."""
        ends = np.cumsum(self._open)
        total = int(ends[-1])
        chosen = np.arange(total) if total <= size else random.choice(total, size, replace=False)
        edge = np.searchsorted(ends, np.sort(chosen), side="right")
        place = self._cuts.open_end[edge] - ends[edge] + np.sort(chosen)
        return self._entries.codes[place] + self._moves[edge], self.pairs / max(1, len(edge))

    def chunks(self, sizes: Sizes, factors: Factors) -> Iterator[tuple[Ints, list[Longs]]]:
        """Yield the new codes with their sizes, a few states at a time."""
        work = np.cumsum(self._open + 1)
        marks = np.searchsorted(work, np.arange(0, work[-1], _CHUNK), side="right")
        firsts = np.unique(np.searchsorted(self._heads, self._heads[marks]))
        for part in (slice(*ends) for ends in pairwise([*firsts, len(work)])):
            start, open_start, open_end, end = (cut[part] for cut in self._cuts)
            to_a, to_b = np.flatnonzero(start < open_start), np.flatnonzero(open_end < end)
            edge, place = ranges(open_start, self._open[part])
            codes = self._entries.codes[place] + self._moves[part][edge]
            low, high = (key[part] + self._shifts[part] for key in self._ends)
            codes = np.concatenate([low[to_a], codes, high[to_b]])
            order = np.argsort(codes, kind="stable")
            edge = np.concatenate([to_a, edge, to_b])[order]
            first = np.concatenate([start[to_a], place, open_end[to_b]])[order]
            last = np.concatenate([open_start[to_a], place + 1, end[to_b]])[order]
            codes = codes[order]
            new = np.flatnonzero(np.diff(codes, prepend=-1))
            terms, edges = sizes.between(first, last), self._edges[part]
            for term, factor in zip(terms, factors.of(self.crossing.layer, edges), strict=True):
                if factor is not None:
                    moving = np.flatnonzero((factor != 1)[edge])
                    term[moving] *= factor[edge[moving]]
            yield codes[new], [np.add.reduceat(term, new) for term in terms]


def meet(
    keys: Keys, take: Callable[[int, Advance, Entries | None], Entries]
) -> tuple[list[Entries], list[Entries]]:
    """Advance the list that is cheaper to advance, until both are at one layer.

    `take` makes the step of the list from the start (0) or from the end (1). For the last step it
    also gets the other list. Returns all lists.
    """
    first, second = (
        [Entries(w[0], np.clip(0, w[0].low, w[0].high) + w[0].shift)] for w in keys.windows
    )
    lists, plans = (first, second), dict[int, Advance]()
    for to_come in reversed(range(len(keys.crossings[0]))):
        for side in {0, 1} - plans.keys():
            k = len(lists[side])
            plans[side] = Advance(
                lists[side][-1], keys.crossings[side][k - 1], keys.windows[side][k]
            )
        side = min(plans, key=lambda side: (plans[side].pairs, side))
        lists[side].append(take(side, plans.pop(side), None if to_come else lists[1 - side][-1]))
    return lists


def joined(keys: Keys, near: Entries, far: Entries) -> Cuts:
    """Part the entries of `far` for each of `near`, which is at the same layer."""
    states, own = near.window.parted(near.codes)
    start, open_start, open_end, end = far.cuts(states, keys.a_up_to - own, keys.b_from - own)
    for decided, place in (
        (own == near.window.low[states], end),
        (own == near.window.high[states], start),
    ):
        open_start[decided] = open_end[decided] = place[decided]
    return Cuts(start, open_start, open_end, end)
