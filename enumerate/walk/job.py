"""A compiled walk as independent units: one shard of the nest for one batch of primes."""

import math
from dataclasses import dataclass

from maxgent.enumerate.counts import Request
from maxgent.enumerate.walk.launch import Launcher, Share
from maxgent.enumerate.walk.plan import Plan
from maxgent.enumerate.walk.residues import Residues, most_bits
from maxgent.enumerate.walk.steps import MOST_SHARDS

_UNIT_SECONDS = 0.25
_FEWEST_UNITS = 16
_NODES_A_SHARD = 8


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


class Job:
    """All that a worker needs to run any unit. It pickles, and threads may share it."""

    def __init__(self, request: Request, plan: Plan) -> None:
        self.residues = Residues(plan.nest, 0 if request.points_only else most_bits(request.region))
        self.sharding = Sharding.of(plan, self.residues.batches)
        self.launcher = Launcher(request, plan.nest, self.residues)

    @property
    def units(self) -> int:
        """The number of units. Unit u is shard u mod `shards` of batch u // `shards`."""
        return self.residues.batches * self.sharding.shards

    def run(self, unit: int) -> Share:
        """Run one unit."""
        batch, shard = divmod(unit, self.sharding.shards)
        return self.launcher.run(batch, self.sharding.level, shard, self.sharding.shards)
