"""Time a count on one and on two Dask workers, and measure what stopping it costs.

Usage: python benchmarks/cluster.py [--seconds 60] [PART ...]
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

from maxgent.api.options.query import query_for
from maxgent.enumerate.methods.walk.plan import plan_for
from maxgent.formats.problems import load

DELTA, ETA = "0.01", "0.05"


def job_of(seconds):
    """Return the command for `network` at a scale that takes about `seconds` on one core."""

    def estimate(scale):
        return plan_for(query_for(load("network", scale=scale), DELTA, ETA, None, False)).seconds

    def command(scale):
        options = ["--scale", str(scale), "--delta", DELTA, "--eta", ETA, "--method", "walk"]
        return [sys.executable, "-m", "maxgent", "count", "network", *options, "--json"]

    scale = 36
    timed(command(scale))  # fills the compiler's cache
    start_up = timed(command(20), "--threads", "1")[0]
    while estimate(scale) < seconds / 10:
        scale += 2
    pace = max(timed(command(scale), "--threads", "1")[0] - start_up, 0.1) / estimate(scale)
    while pace * estimate(scale) < seconds:
        scale += 1
    return command(scale)


def timed(job, *options):
    start = time.monotonic()
    done = subprocess.run([*job, *options], capture_output=True, text=True, check=True)
    # `run` repeats the options, which differ from one call to the next.
    return time.monotonic() - start, json.loads(done.stdout) | {"run": None}


def workers(job, expected):
    times = []
    for count in (1, 2):
        with LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster:
            wall, answer = timed(job, "--scheduler", cluster.scheduler_address)
        times.append(wall)
        yield f"{count} × one-core worker, s", wall, "same integers", answer == expected
    yield "Two workers against one", times[0] / times[1], "≥ 1.7", times[0] >= 1.7 * times[1]


def stops(job, expected):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "walk.json")
        options = ["--threads", "1", "--checkpoint", str(file)]
        whole, answer = timed(job, *options)
        yield "One thread with a checkpoint, s", whole, "same integers", answer == expected
        yield "A finished checkpoint, s", timed(job, *options)[0], "", True
        for name, stop in (("kill -9", signal.SIGKILL), ("Ctrl-C", signal.SIGINT)):
            file.unlink()
            ended = stopped([*job, *options], stop, whole / 2)
            age = time.time() - ended - file.stat().st_mtime
            rest, answer = timed(job, *options)
            yield f"{name}: time to exit, s", ended, "≤ 1", ended <= 1
            yield f"{name}: age of the checkpoint, s", max(0, age), "≤ 2", age <= 2
            lost = rest - whole / 2
            yield f"{name}: lost in all, with the restart, s", lost, "≤ 6", lost <= 6
            yield f"{name}: the resumed run, s", rest, "same integers", answer == expected


def compiling(job, expected):
    def once(after):
        with tempfile.TemporaryDirectory() as empty:
            return stopped(job, signal.SIGINT, after, env=os.environ | {"NUMBA_CACHE_DIR": empty})

    worst = max(map(once, (1, 2, 3, 4, 5)))
    yield "Ctrl-C with an empty compiler cache: worst time to exit, s", worst, "≤ 1", worst <= 1


def stopped(command, stop, after, **settings):
    """Return how long the command takes to end on the signal."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **settings) as process:
        time.sleep(after)
        start = time.monotonic()
        process.send_signal(stop)
    if process.returncode not in (130, -stop):
        raise SystemExit(f"status {process.returncode} after {stop.name}")
    return time.monotonic() - start


PARTS = {"workers": workers, "stops": stops, "compiling": compiling}


def main():
    # A background job inherits an ignored SIGINT, and would pass that on to the commands it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=60, help="the job's time on one core")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"unknown part {', '.join(sorted(unknown))}")
    job = job_of(arguments.seconds)
    seconds, expected = timed(job, "--threads", "1")
    print(f"`{' '.join(job[2:])}`\n\n| Measure | Value | Target | Met |\n|---|---|---|---|")
    print(f"| One thread, s | {seconds:.2f} | | |", flush=True)
    missed = False
    for part in arguments.parts or PARTS:
        for name, value, target, met in PARTS[part](job, expected):
            verdict = target and ("yes" if met else "NO")
            print(f"| {name} | {value:.2f} | {target} | {verdict} |", flush=True)
            missed |= not met
    return missed


if __name__ == "__main__":
    sys.exit(main())
