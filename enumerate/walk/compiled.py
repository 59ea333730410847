"""Running a compiled walk: its units go to threads or a cluster, and their shares are added."""

from contextlib import closing

from numba.core import event

from maxgent.enumerate.control import Control
from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.progress import Clock
from maxgent.enumerate.snapshot import Snapshot
from maxgent.enumerate.tasks import threaded
from maxgent.enumerate.walk.job import Job
from maxgent.enumerate.walk.ledger import Ledger
from maxgent.enumerate.walk.plan import Plan
from maxgent.enumerate.walk.saving import Saver


def count(request: Request, plan: Plan, control: Control, start: Snapshot | None = None) -> Counts:
    """Run every unit that `start` lacks. The sums do not depend on who runs which."""
    clock, store = Clock("walk", control), control.checkpoint
    job = Job(request, plan, start.sharding if start else None)
    ledger = Ledger(request, job, start or Snapshot({}), shard_by_shard=bool(store or start))
    compiling = False

    def waiting() -> None:
        nonlocal compiling
        if compiler.buffer and not compiling:
            compiling = True
            control.note("compiling the walk's kernel; later runs load it from the cache")
        saver.tick()
        clock.tick(ledger.fraction)

    with (
        Saver(store, ledger.snapshot) as saver,
        event.install_recorder("numba:compile") as compiler,
        closing(threaded(job.run, ledger.units(), control, waiting)) as shares,
    ):
        try:
            for unit, share in shares:
                with saver.change():
                    ledger.add(unit, share)
                clock.tick(ledger.fraction)
        finally:
            job.launcher.stop()
    return ledger.totals().finish(store)
