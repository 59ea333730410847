"""Time `auto` against the best named method, on seeded random jobs of 1 to 30 seconds.

The target: at most 1.5 times the best method in 95 jobs of 100, and never over 3 times.

A job is sized before `auto` sees it. Estimates propose a size, the named methods are timed there,
and the size is corrected until the best of them is in range. Each run has a new process, which
loads its own kernels. Python's start and any compiling are left off the clock.

Usage: python benchmarks/choice.py [--seed N] [--jobs N] [--verbose]
"""

import argparse
import math
import multiprocessing
import signal
import statistics
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from random import Random
from typing import NamedTuple

from random_jobs import Job

from maxgent.enumerate import choose
from maxgent.enumerate.methods import methods
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import clock
from maxgent.exact.errors import InputError, Undecided

SHORTEST, LONGEST = 1, 30
GOOD, WORST = 1.5, 3
LARGEST_N = 10**5
ATTEMPTS = 6
OUT_OF_SIGHT = 300
"""A method is not run if it has a finite estimate of this many times the best time."""


class Lost(BaseException):
    """The time is up. No handler in the package catches this."""


class Run(NamedTuple):
    seconds: float
    counts: Counts | None = None


def apart(function, *arguments):
    """Call `function` in a new process, so that no plan or kernel is left for the next call."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def within(seconds, function, *arguments):
    """Return the time and the value of a call, or ∞ and `None` if it fails or takes too long."""
    start = clock()

    def look(*_):
        if clock() - start > seconds:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise Lost

    signal.signal(signal.SIGALRM, look)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
        value = function(*arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except (Lost, InputError, Undecided):
        signal.setitimer(signal.ITIMER_REAL, 0)
        return math.inf, None
    return clock() - start, value


def timed(job, method, seconds):
    return Run(*within(seconds, lambda: choose.count(job.query(), Control(), method)))


def estimates(job, target, hopeless):
    """Return the estimate of each exact method that takes the job, or a guess if it is slow."""
    try:
        query = job.query()
    except InputError:
        return {"walk": 0}
    able = [m for m in methods().values() if m.exact and not m.refusal(query)]
    found = {
        m.name: hopeless.get(m.name) or within(target, m.estimate, query, Control(), math.inf)[1]
        for m in able
    }
    return {name: 10 * target if seconds is None else seconds for name, seconds in found.items()}


def proposed(job, target, errors):
    """Resize a job until its least estimate, times that method's known error, is near `target`."""
    below = above = None
    hopeless = {}
    for _ in range(12):
        raw = estimates(job, target, hopeless)
        found = {name: seconds * errors.get(name, 1) for name, seconds in raw.items()}
        least, last = max(1e-3, min(found.values(), default=math.inf)), (job, found)
        if 0.85 * target < least < 1.3 * target:
            break
        if least < target:
            # The job will only grow from here, so these need no further estimate.
            hopeless = {k: s for k, s in raw.items() if 10 * OUT_OF_SIGHT * target < s < math.inf}
        if least < target and job.n >= LARGEST_N:
            # Some methods hardly feel the scale.
            more = job.more_variables + (1 if least > target / 10 else 3)
            job, below, above = replace(job, more_variables=more), None, None
            continue
        below, above = ((job.n, least), above) if least < target else (below, (job.n, least))
        if below and above:
            share = math.log(target / below[1]) / math.log(above[1] / below[1])
            n = below[0] * (above[0] / below[0]) ** min(max(share, 0.2), 0.85)
        else:
            n = job.n * (min(max((target / least) ** 0.35, 1.3), 8) if below else 0.6)
        if (n := min(max(round(n), 2), LARGEST_N)) in (below and below[0], above and above[0]):
            break
        job = replace(job, n=n)
    return last


def race(job, expected, seconds):
    """Time each method in turn. One that passes the best time so far has lost, and is stopped."""
    runs = {}
    for name in sorted(expected, key=expected.get):
        if runs and OUT_OF_SIGHT * seconds < expected[name] < math.inf:
            continue
        # One that sees no way through gets just enough time to show the worst ratio exceeded.
        share = 1 / WORST if runs and expected[name] == math.inf else 1
        runs[name] = apart(timed, job, name, seconds * share)
        seconds = min(seconds, runs[name].seconds)
        if seconds < SHORTEST:
            break
    return runs


def sized(job):
    """Return the job at a size that is in range, with the runs of the named methods."""
    target = SHORTEST * 1.35 * (10 ** Random(str(job)).random() if job.number % 20 == 19 else 1)
    errors = {}
    for _ in range(ATTEMPTS):
        job, expected = apart(proposed, job, target, errors)
        runs = race(job, expected, 3 * target)
        best = min(runs, key=lambda name: runs[name].seconds)
        if SHORTEST <= runs[best].seconds <= LONGEST:
            return job, runs
        if runs[best].counts is None:
            errors = {
                name: errors.get(name, 1) * max(1, 5 * target / (expected[name] or target))
                for name in runs
            }
        elif 0 < expected[best] < math.inf:
            errors[best] = errors.get(best, 1) * runs[best].seconds / expected[best]
    return None


def agree(counts, other):
    """Compare the integers of all sets and groups. Series may leave the points out."""
    groups, others = ({"": c, **(c.groups or {})} for c in (counts, other))
    return groups.keys() == others.keys() and all(
        x.weight == y.weight and (x.points == y.points or None in (x.points, y.points))
        for key in groups
        for x, y in zip(groups[key].sets().values(), others[key].sets().values(), strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="print every job")
    options = parser.parse_args()
    ratios, times, winners, number, start = [], [], Counter(), -1, clock()
    while len(ratios) < options.jobs:
        number += 1
        if (found := sized(Job(options.seed, number))) is None:
            print(f"{Job(options.seed, number)}: no size in range was found", flush=True)
            continue
        job, runs = found
        name = min(runs, key=lambda name: runs[name].seconds)
        best = runs[name].seconds
        auto = apart(timed, job, "auto", 10 * best)
        finished = [run.counts for run in (*runs.values(), auto) if run.counts]
        if not all(agree(finished[0], counts) for counts in finished):
            sys.exit(f"{job}: THE METHODS DISAGREE on {job.text}")
        ratios.append(auto.seconds / best)
        times.append(best)
        winners[name] += 1
        if ratios[-1] > GOOD or options.verbose:
            took = f"{auto.seconds:.2f} s by {auto.counts.method}" if auto.counts else "no answer"
            print(f"{job}: {ratios[-1]:.2f}×, auto {took}, {name} {best:.2f} s")
            print(f"    {job.text}", flush=True)
    good = sum(ratio <= GOOD for ratio in ratios)
    print(
        f"{len(ratios)} jobs of {min(times):.1f} to {max(times):.1f} s, in {clock() - start:.0f} s"
    )
    print("Best method:", ", ".join(f"{name} {count}" for name, count in winners.most_common()))
    median, worst = statistics.median(ratios), max(ratios)
    print(f"auto is within {GOOD}× in {good}; median {median:.2f}×, worst {worst:.2f}×")
    sys.exit(good < 0.95 * len(ratios) or worst > WORST)


if __name__ == "__main__":
    main()
