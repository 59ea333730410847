"""Running a compiled walk: its units go to threads or a cluster, and their shares are added."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from multiprocessing.pool import ThreadPool

import numpy as np

from maxgent.enumerate.control import Control
from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.progress import Clock
from maxgent.enumerate.tasks import workers
from maxgent.enumerate.walk.job import Job
from maxgent.enumerate.walk.launch import Share
from maxgent.enumerate.walk.plan import Plan
from maxgent.enumerate.walk.totals import Totals
from maxgent.exact.entropy import realizations


def count(request: Request, plan: Plan, control: Control) -> Counts:
    """Run every unit. Sums of integers and residues do not depend on their order."""
    job = Job(request, plan)
    totals, width = Totals(request), job.residues.width
    primes = np.array(job.residues.primes, np.int64)
    residues = np.zeros((2 * len(job.launcher.sums), len(primes)), np.int64)
    clock, done = Clock("walk", control), 0
    with closing(_threaded(job, range(job.units), workers(control))) as shares:
        for share in shares:
            if share is not None:
                batch = done // job.sharding.shards
                lanes = slice(batch * width, (batch + 1) * width)
                residues[:, lanes] = (residues[:, lanes] + share.residues) % primes[lanes]
                for cell, points in enumerate(share.points):
                    totals.add(job.launcher.sums[cell // 2], bool(cell % 2), points, 0)
                for point in share.doubts:
                    if request.split is not None and request.split.in_a(point):
                        weight = 0 if request.points_only else realizations(point)
                        totals.add(sum(point), True, 1, weight)
                        totals.add(sum(point), False, -1, -weight)
                done += 1
            clock.tick(done / job.units)
    for cell, row in enumerate(residues.tolist()):
        totals.add(job.launcher.sums[cell // 2], bool(cell % 2), 0, job.residues.integer(row))
    return totals.counts()


def _threaded(job: Job, units: range, threads: int) -> Generator[Share | None, None, None]:
    """Yield the shares in order, and `None` now and then while waiting."""
    with ThreadPool(threads) as pool:
        started = (pool.apply_async(job.run, (unit,)) for unit in units)
        window = deque(islice(started, 4 * threads))
        try:
            while window:
                window[0].wait(0.2)
                if window[0].ready():
                    window.extend(islice(started, 1))
                    yield window.popleft().get()
                else:
                    yield None
        finally:
            job.launcher.stop()
