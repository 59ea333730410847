"""The sums of a compiled walk, added up to exact totals that a snapshot can hold.

Shards are taken in blocks, and a block is closed when every batch of primes has walked it. Blocks
of one shard give exact totals early. One block of all shards builds each batch's tables only once.
"""

import math
from collections.abc import Iterator

import gmpy2
import numpy as np

from maxgent.enumerate.methods.walk.launch import TaskSums
from maxgent.enumerate.methods.walk.workload import Task, Workload
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Subset, Totals
from maxgent.enumerate.runtime.snapshot import Snapshot
from maxgent.exact.lattice import Vector


class Accumulator:
    """Takes the sums of each of `tasks()`, in that order. Snapshots need `shard_by_shard`."""

    def __init__(
        self, query: Query, workload: Workload, start: Snapshot, *, shard_by_shard: bool
    ) -> None:
        self._query, self._residues, self._sharding = query, workload.residues, workload.sharding
        self._subsets = [
            Subset(g, in_a) for g in workload.launcher.groups for in_a in (False, True)
        ]
        self._primes = np.array(workload.residues.primes, np.int64)
        self._block = 1 if shard_by_shard else workload.sharding.shards
        self._done, self._totals = start.done, Totals(query, start.totals)
        self._closed = np.zeros((len(self._subsets), len(self._primes)), np.int64)
        """The kernel's sums over closed blocks, not yet in the totals."""
        self._start = start
        self._reopen()
        # The first batch always runs: it alone reports the points, and lists the undecided ones.
        # Residues modulo primes that this release does not use are dropped.
        batches = range(1, workload.residues.batches)
        self._stored = {b for b in batches if start.residues.keys() >= set(self._primes_of(b))}
        self._known = {p: start.residues[p] for b in self._stored for p in self._primes_of(b)}
        self._tasks_done = start.done * workload.residues.batches + len(self._stored)
        self._tasks_at_start = self._tasks_done

    def _reopen(self) -> None:
        self._open = np.zeros(self._closed.shape, np.int64)
        """The kernel's sums over the open block."""
        self._exact = Totals(self._query)
        """Its points, and the realizations that its undecided points move from B to A."""
        self._waiting = self._block * self._residues.batches
        self._fresh: list[int] = []
        """Batches that have walked it, and are not yet in `_known`."""

    @property
    def fraction(self) -> float:
        """The part of all tasks that is done."""
        return self._tasks_done / (self._sharding.shards * self._residues.batches)

    @property
    def advanced(self) -> bool:
        """Whether a snapshot spares the next run some work. That run repeats the first batch."""
        return self._tasks_done > self._tasks_at_start + 1 or self._done > self._start.done

    def tasks(self) -> Iterator[Task]:
        """Return the tasks that remain."""
        start, stored = self._done, frozenset(self._stored)
        return (
            Task(shard, batch)
            for first in range(start, self._sharding.shards, self._block)
            for batch in range(self._residues.batches)
            if first > start or batch not in stored
            for shard in range(first, first + self._block)
        )

    def add(self, task: Task, sums: TaskSums, in_a: list[Vector]) -> None:
        """Enter the sums of a task, and move those of its undecided points that are `in_a`."""
        lanes = self._lanes(task.batch)
        self._open[:, lanes] = (self._open[:, lanes] + sums.residues) % self._primes[lanes]
        for subset, points in zip(self._subsets, sums.points, strict=True):
            if points:
                self._exact.add(*subset, points, 0)
        for point in in_a:
            weight = 0 if self._query.points_only else self._query.weight.of(point)
            self._exact.move_to_a(self._query.group_of(point), 1, weight)
        if self._block == 1:
            self._fresh.append(task.batch)
        self._tasks_done += 1
        self._waiting -= 1
        if self._waiting == len(self._stored):
            self._close()

    def _close(self) -> None:
        for batch in self._stored:
            self._recall(batch)
        self._closed = (self._closed + self._open) % self._primes
        self._totals.merge(self._exact.sizes())
        self._done += self._block
        self._stored, self._known = set(), {}
        self._reopen()

    def totals(self) -> Totals:
        """Return the exact totals of the closed blocks."""
        for row in np.flatnonzero(self._closed.any(axis=1)):
            self._totals.add(
                *self._subsets[row], 0, self._residues.total(self._closed[row].tolist())
            )
            self._closed[row] = 0
        return self._totals

    def snapshot(self) -> Snapshot:
        """Return all that is known."""
        while self._fresh:
            self._publish(self._fresh.pop())
        return Snapshot(
            self.totals().sizes(), self._sharding, self._done, dict(self._known), self._start.bands
        )

    def _publish(self, batch: int) -> None:
        """Turn the kernel's sums of one batch into residues of the true realizations."""
        for lane, p, ratio, moved in self._conversions(batch):
            totals = zip(self._subsets, self._open[:, lane].tolist(), strict=True)
            true = (
                (subset, (total * ratio + moved.get(subset, 0)) % p) for subset, total in totals
            )
            self._known[p] = {subset: residue for subset, residue in true if residue}

    def _recall(self, batch: int) -> None:
        """Undo `_publish`, under this run's constant and undecided points."""
        for lane, p, ratio, moved in self._conversions(batch):
            true, inverse = self._known[p], pow(ratio, -1, p)
            sums = [
                (true.get(subset, 0) - moved.get(subset, 0)) * inverse % p
                for subset in self._subsets
            ]
            self._open[:, lane] = sums

    def _conversions(self, batch: int) -> Iterator[tuple[int, int, int, dict[Subset, int]]]:
        """Yield (lane, p, ratio, moved), where realizations ≡ kernel's sum · ratio + moved."""
        primes = self._primes_of(batch)
        modulus = gmpy2.mpz(math.prod(primes))
        top, scale = self._residues.top % modulus, self._residues.scale % modulus
        bottom = self._residues.bottom % modulus * scale
        moved = {
            subset: gmpy2.divm(weight.numerator, weight.denominator, modulus)
            for subset, (_, weight) in self._exact.sizes().items()
            if weight
        }
        for lane, p in enumerate(primes, self._lanes(batch).start):
            ratio = int(top * pow(bottom, -1, p) % p)
            yield lane, p, ratio, {subset: int(weight % p) for subset, weight in moved.items()}

    def _lanes(self, batch: int) -> slice:
        return slice(batch * self._residues.width, (batch + 1) * self._residues.width)

    def _primes_of(self, batch: int) -> list[int]:
        return self._residues.primes[self._lanes(batch)]
