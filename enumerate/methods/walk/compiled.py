"""Running a compiled walk: its tasks go to threads or a cluster, and their sums are added."""

from contextlib import closing

from maxgent.enumerate.methods.walk.accumulator import Accumulator
from maxgent.enumerate.methods.walk.plan import Plan
from maxgent.enumerate.methods.walk.saving import Saver
from maxgent.enumerate.methods.walk.workload import Workload
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Totals
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.enumerate.runtime.snapshot import Snapshot
from maxgent.enumerate.runtime.tasks import threaded
from maxgent.exact.deadline import clock
from maxgent.exact.lattice import Vector


def count(query: Query, plan: Plan, control: Control, start: Snapshot) -> Totals:
    """Run every task that `start` lacks. The sums do not depend on who runs which."""
    stopwatch, store = Stopwatch(control, "walk"), control.checkpoint
    workload = Workload(query, plan, start.sharding)
    if store:
        stopwatch.unsaved = plan.seconds / workload.sharding.shards / workload.residues.batches
    accumulator = Accumulator(query, workload, start, shard_by_shard=bool(store or start.sharding))
    noted = False

    def report() -> None:
        nonlocal noted
        saver.tick()
        if clock.paused and not noted:
            control.note("compiling the walk; later runs load it from the cache")
            noted = True
        stopwatch.tick(accumulator.fraction)

    def tested(point: Vector) -> bool:
        """Tell whether a point is in A. One task can leave millions of ties."""
        stopwatch.tick(accumulator.fraction)
        return query.statistic is not None and query.statistic.in_a(point)

    with (
        Saver(store, accumulator.snapshot) as saver,
        closing(threaded(workload.run, accumulator.tasks(), control, report)) as results,
    ):
        try:
            for task, sums in results:
                in_a = list(filter(tested, sums.undecided))
                with saver.change():
                    accumulator.add(task, sums, in_a)
                if accumulator.advanced:
                    stopwatch.unsaved = None
                stopwatch.tick(accumulator.fraction)
        finally:
            workload.launcher.stop()
    return accumulator.totals()
