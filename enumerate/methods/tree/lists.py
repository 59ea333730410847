"""The lists of keys and weights of the nodes below the two halves, on one grid or on none."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np

from maxgent.enumerate.methods.tree import vectorised
from maxgent.enumerate.methods.tree.census import Census, census_of, sample, spread
from maxgent.enumerate.methods.tree.layout import (
    BEYOND,
    NO_SCRATCH,
    Ints,
    Join,
    Lists,
    ScratchFull,
    TooLarge,
)
from maxgent.enumerate.methods.tree.nodes import Node
from maxgent.enumerate.methods.tree.shape import MOST_ENTRIES
from maxgent.enumerate.methods.tree.workers import Workers
from maxgent.exact.deadline import clock

_SLAB = 2**16
"""A thread takes room for at least this many entries at a time."""
_TRIAL_STATES = 100


class TooSlow(Exception):
    """A step should take longer than is allowed for it."""


class Crowded(TooLarge):
    """Lists on no grid do not fit in memory, but those of fewer states might."""


class Lister:
    """Forms lists from the leaves up. Those longer than `short` go on a grid of 2^`step`."""

    def __init__(
        self, workers: Workers, step: int, short: int, seconds: float, states: int
    ) -> None:
        self.step, self._short, self._workers = step, short, workers
        self._end, self._room = clock() + seconds, MOST_ENTRIES - 5 * states
        self.lowering = 0
        """The most by which the grid has lowered any point's sum of keys."""
        self.coarsened = False
        """Whether a node has taken a coarser grid, for lack of memory."""
        self.roundings = 0
        """A bound on how often any term of a weight has been rounded here."""
        self.joins: dict[Node, Join] = {}
        """Every join so far, as long as nothing is on the grid. Ties are traced through them."""
        self._sizes: dict[Node, int] = {}

    def join(self, node: Node) -> Join:
        """Return the lists of a node's parts, with its pairing and caps."""
        assert node.pairing is not None
        a, b = map(self._lists, node.parts)
        join = Join(node.pairing, a, b, node.caps)
        if self.lowering:
            self.joins.clear()
        else:
            self.joins[node] = join
        return join

    def _lists(self, node: Node) -> Lists:
        if not node.parts:
            return _leaf_lists(node)
        join, states = self.join(node), node.undecided
        census = census_of(join, states, sample(len(states), node.most_pairs))
        if self._workers.compiled(census.size):
            lists, size = self._compiled(node, join, census)
        else:
            lists = self._blank(node, int(4 * census.size) + len(states) + MOST_ENTRIES // 4)
            size, roundings = vectorised.store(join, states, lists, 0)
            self.roundings += roundings + 8
        for column in (lists.keys, lists.weights, lists.tails):
            column.resize(size, refcheck=False)
        if self.lowering:
            self._sizes = {n: s for n, s in self._sizes.items() if n.members[0] not in node.members}
        self._sizes[node] = size
        return lists

    def _blank(self, node: Node, room: int) -> Lists:
        """Return lists in which every state is wholly beyond its cap. Unused room costs nothing."""
        count, dtype = len(node.caps), self._workers.dtype
        return Lists(
            np.zeros(count, np.int64),
            np.zeros(count, np.int64),
            np.full(count, -1, np.int8),
            np.full(count, BEYOND),
            node.summary.total.copy(),
            np.empty(room, np.int64),
            np.empty(room, dtype),
            np.empty(room, dtype),
        )

    def _compiled(self, node: Node, join: Join, census: Census) -> tuple[Lists, int]:
        from maxgent.enumerate.methods.tree import kernels

        entries = census.entries.sum()
        worthwhile = entries > max(
            2 * census.bins(self.step).sum(), self._short * len(census.entries)
        )
        step, workers = self.step if worthwhile else 0, self._workers
        room = self._room * 8 // workers.dtype.itemsize - sum(self._sizes.values())
        if step:
            # A large node takes a coarser grid, so that its parent will have as much room.
            own = sum(self._sizes.get(part, 0) for part in node.parts)
            share = min(room, (room + own) / 2) * 0.85
            while step < self.step + 3 and census.stored(step) > share:
                step, self.coarsened = step + 1, True
        if (seconds := census.store_seconds(step)) / workers.threads > self._end - clock():
            raise TooSlow
        full = partial(TooLarge if step or self.lowering else Crowded, "the lists fill the memory")
        if room <= 0 or (step and census.stored(step) > 2 * room):
            raise full()
        lists, lock, local, taken = self._blank(node, room), threading.Lock(), threading.local(), 0

        # An error raised in a thread would keep these lists alive, through its traceback.
        failures: list[Callable[[], TooLarge]] = []

        def work(chunk: slice | Ints) -> int:
            nonlocal taken
            states, scratch = node.undecided[chunk], workers.scratch(node.most_pairs)
            cursor = vars(local).setdefault("cursor", np.zeros(3, np.int64))
            while not failures:
                done, needed = kernels.store(join, states, step, scratch, lists, cursor)
                if not len(states := states[done:]):
                    return int(cursor[2])
                with lock:
                    start = int(cursor[0]) if cursor[1] == taken else taken
                    if needed == NO_SCRATCH or start + needed > room:
                        failures.append(ScratchFull if needed == NO_SCRATCH else full)
                    else:
                        taken = min(start + max(12 * needed, _SLAB), room)
                        cursor[:2] = start, taken
            return 0

        if census.size > room and (count := len(node.undecided)) > 20 * _TRIAL_STATES:
            work(spread(count, _TRIAL_STATES))
            if local.cursor[0] * count / _TRIAL_STATES > 1.1 * room:
                raise full()
        counts = workers.each("listing the statistic", work, len(node.undecided), seconds)
        self.roundings += max(counts, default=0) + 8
        if failures:
            raise failures[0]()
        self.lowering += 2**step - 1
        return lists, taken


def _leaf_lists(node: Node) -> Lists:
    least, _, total = node.summary
    keys, weights = np.full(2 * len(least), BEYOND), np.zeros(2 * len(least), total.dtype)
    keys[::2], weights[::2] = least, total
    start = np.arange(0, len(keys), 2)
    return Lists(
        start, start + 1, np.full(len(least), -1, np.int8), least, total, keys, weights, weights
    )
