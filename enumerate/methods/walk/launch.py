"""One call of a kernel: its arrays going in, and plain integers coming out."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.methods.walk.bundles import bundles_for
from maxgent.enumerate.methods.walk.chunks import chunks_for
from maxgent.enumerate.methods.walk.cost import RIGHT_BYTES
from maxgent.enumerate.methods.walk.filter import tabulated_filter
from maxgent.enumerate.methods.walk.join_kernel import count_join
from maxgent.enumerate.methods.walk.line_kernel import count_lines
from maxgent.enumerate.methods.walk.linked_kernel import count_linked
from maxgent.enumerate.methods.walk.links import links_of, stored_for
from maxgent.enumerate.methods.walk.native import aligned, as_arrays
from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.products import LIMB_BITS, Work
from maxgent.enumerate.methods.walk.residues import Residues
from maxgent.enumerate.methods.walk.right_side import right_part
from maxgent.enumerate.query import Query
from maxgent.exact.lattice import Vector

_FIRST_UNDECIDED = 1024

_kept = threading.local()
"""Each thread's tables and scratch space, for the launcher and batch that it ran last."""


class TaskSums(NamedTuple):
    """What one call adds to each subset: 2·slot for B and 2·slot + 1 for A.

    Only the first batch of primes reports points, and lists the undecided ones.
    """

    points: list[int]
    residues: NDArray[np.int64]
    undecided: list[Vector]
    """Points that were counted in B, but may be in A."""


class Launcher:
    """Calls the kernel of one nest. It pickles, and threads may share it."""

    def __init__(self, query: Query, nest: Nest, residues: Residues) -> None:
        self._nest, self._residues = nest, residues
        self._first_group, self.groups = nest.groups(query.grouping)
        """The group of each slot."""
        self._test = tabulated_filter(nest, query.statistic)
        self._links = links_of(nest, query, self._test.places) if nest.links else None
        self._stop = np.zeros(1, np.int64)

    def stop(self) -> None:
        """End the calls that are running in this process. Their sums are then worthless."""
        self._stop[0] = 1

    def run(self, batch: int, loop: int, shard: int, shards: int) -> TaskSums:
        """Walk one shard of a loop, for one batch of primes."""
        nest, width, subsets = self._nest, self._residues.width, 2 * len(self.groups)
        if getattr(_kept, "owner", None) is not self:
            _kept.owner, _kept.batch, _kept.tables = self, None, None
            _kept.scratch = self._scratch()
        if _kept.batch != batch:
            _kept.tables, _kept.batch = self._residues.tables(batch, _kept.tables), batch
        flat = nest.loops(padded=bool(nest.order.right))._replace(
            shard_loop=loop, shard=shard, shards=shards
        )
        depth, unit, capacity = nest.depth, self._residues.unit, _FIRST_UNDECIDED
        while True:
            products, sums = aligned((depth + 1) * width), aligned(subsets * width)
            products[:] = 1
            limbs, undecided = _integers(2 * subsets), _integers(1 + capacity * depth)
            offsets = _integers(2 * len(nest.shifts) + 4)
            slots = int(len(self.groups) > 1), self._first_group
            work = Work(*slots, products, sums, limbs, offsets, undecided, capacity, self._stop)
            given = as_arrays(flat), as_arrays(self._test), _kept.tables, work, _kept.scratch
            if self._links:
                count_linked(*given, as_arrays(self._links))
            elif nest.order.right:
                count_join(*given, bundles_for(nest, _kept.tables))
            else:
                count_lines(*given, -1 if unit is None else unit)
            if batch or undecided[0] <= capacity:
                break
            capacity = int(undecided[0])
        residues = sums.astype(np.int64).reshape(subsets, width)
        if batch:
            return TaskSums([0] * subsets, residues, [])
        points = [low + (high << LIMB_BITS) for low, high in limbs.reshape(subsets, 2).tolist()]
        coordinates = undecided[1:].reshape(capacity, depth)[: undecided[0]].tolist()
        return TaskSums(points, residues, [nest.point(t) for t in coordinates])

    def _scratch(self) -> object:
        nest, width = self._nest, self._residues.width
        if self._links:
            return stored_for(nest, self._residues, RIGHT_BYTES)
        if nest.order.right:
            return right_part(nest.order, width, RIGHT_BYTES)
        return chunks_for(nest.loops(), width)


def _integers(count: int) -> NDArray[np.int64]:
    return np.zeros(count, np.int64)
