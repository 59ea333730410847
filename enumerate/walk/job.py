"""A compiled walk as independent units: one shard of the nest for one batch of primes."""

import math
import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.counts import Request
from maxgent.enumerate.walk.compiler import as_arrays
from maxgent.enumerate.walk.cost import LANES
from maxgent.enumerate.walk.filter import Excess
from maxgent.enumerate.walk.forms import Vector
from maxgent.enumerate.walk.join_kernel import STRETCH, Side, count_join
from maxgent.enumerate.walk.line_kernel import count_lines
from maxgent.enumerate.walk.nest import Nest
from maxgent.enumerate.walk.plan import Plan
from maxgent.enumerate.walk.residues import Residues, aligned, most_bits
from maxgent.enumerate.walk.steps import MOST_SHARDS
from maxgent.enumerate.walk.weights import LIMB_BITS, Work

_UNIT_SECONDS = 0.25
_FEWEST_UNITS = 16
_NODES_A_SHARD = 8
_SIDE_BYTES = 48 * 2**20
_FIRST_DOUBTS = 1024


@dataclass(frozen=True)
class Sharding:
    """The nodes of loop `level` are dealt into `shards` by the hash in `steps.shard_key`."""

    level: int
    shards: int

    @classmethod
    def of(cls, plan: Plan, batches: int) -> "Sharding":
        """Cut a plan into units of a fraction of a second, at the outermost loop that allows it."""
        order, nodes = plan.nest.order, plan.nodes
        units = max(plan.seconds / _UNIT_SECONDS, min(_FEWEST_UNITS, plan.seconds / 0.004))
        shards = max(1, min(MOST_SHARDS, math.ceil(units / batches)))
        last = (order.right or plan.nest.depth) - 2
        for level in range(last + 1):
            # Past the shared loops of a join, each shard sorts every right side again.
            needed = 1 if level == order.left - 1 else _NODES_A_SHARD
            if nodes[level] >= needed * shards:
                return cls(level, shards)
        return cls(last, max(1, min(shards, int(nodes[last]))))


class Share(NamedTuple):
    """What one unit adds to each cell. Only the first batch reports points and doubts."""

    points: list[int]
    residues: NDArray[np.int64]
    doubts: list[Vector]
    """Points that were counted in B, but may be in A."""


class Job:
    """All that a worker needs to run any unit. It pickles, and threads may share it."""

    def __init__(self, request: Request, nest: Nest) -> None:
        self.nest, self._by_sum = nest, request.by_sum
        self.residues = Residues(nest, 0 if request.points_only else most_bits(request.region))
        self.sharding = Sharding(0, 1)
        sums = nest.shape.factors[-1]
        self.sums = range(sums.low, sums.high + 1) if request.by_sum else range(1)
        test = Excess(nest, request.split).tabulated()
        self._test = test._replace(table=np.array(test.table, np.int64))
        self.stop = np.zeros(1, np.int64)

    @property
    def units(self) -> int:
        """The number of units. Unit u is shard u mod `shards` of batch u // `shards`."""
        return self.residues.batches * self.sharding.shards

    def run(self, unit: int) -> Share:
        """Run one unit."""
        batch, shard = divmod(unit, self.sharding.shards)
        depth, width, cells = self.nest.depth, self.residues.width, 2 * len(self.sums)
        room = _FIRST_DOUBTS
        while True:
            products, sums = aligned((depth + 1) * width), aligned(cells * width)
            products[:] = 1
            limbs, doubts = np.zeros(2 * cells, np.int64), np.zeros(1 + room * depth, np.int64)
            offsets = np.zeros(2 * len(self.nest.shifts) + 4, np.int64)
            self._call(
                batch,
                shard,
                Work(int(self._by_sum), products, sums, limbs, offsets, doubts, room, self.stop),
            )
            if batch or doubts[0] <= room:
                break
            room = int(doubts[0])
        residues = sums.astype(np.int64).reshape(cells, width)
        if batch:
            return Share([0] * cells, residues, [])
        points = [low + (high << LIMB_BITS) for low, high in limbs.reshape(cells, 2).tolist()]
        cursors = doubts[1:].reshape(room, depth)[: doubts[0]].tolist()
        return Share(points, residues, [self.nest.point(t) for t in cursors])

    def _call(self, batch: int, shard: int, work: Work) -> None:
        if getattr(_kept, "job", None) is not self:
            _kept.job, _kept.batch = self, None
            _kept.side = self._side() if self.nest.order.right else None
        if _kept.batch != batch:
            _kept.tables = None
            _kept.tables, _kept.batch = self.residues.tables(batch), batch
        level, shards = self.sharding.level, self.sharding.shards
        loops = as_arrays(self.nest.loops()._replace(shard_level=level, shard=shard, shards=shards))
        test, unit = as_arrays(self._test), self.nest.order.unit
        if _kept.side is None:
            count_lines(loops, test, _kept.tables, work, -1 if unit is None else unit)
        else:
            count_join(loops, test, _kept.tables, work, _kept.side)

    def _side(self) -> Side:
        order, width, loops = self.nest.order, self.residues.width, self.nest.loops()
        levels = self.nest.depth - order.right
        size = _SIDE_BYTES // (8 * (2 * max(width, LANES) + levels + 6))

        def integers(count: int) -> NDArray[np.int64]:
            return np.zeros(count, np.int64)

        return Side(
            left=order.left,
            right=order.right,
            total_home=loops.home[loops.variables],
            capacity=size,
            found=integers(size),
            line=integers(size),
            lines=integers(size * levels),
            weights=aligned(size * width),
            order=integers(size),
            excess=integers(size),
            running=aligned((size + 1) * width),
            buckets=integers(2 * size + 2),
            ranks=integers(STRETCH),
        )


_kept = threading.local()
"""Each thread's tables and scratch space, for the job and batch that it ran last."""
