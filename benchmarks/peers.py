"""The programs that counting is compared with, each run as a whole process.

Run as a script, this is the latticepts and gmpy2 peer: it reads baseline.c's input and writes its
output.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    output: str | None
    """`None` if the program failed or ran out of time."""


def timed(command: list[str], text: str = "", limit: float = math.inf, success=(0,)) -> Timed:
    """Run a command on `text`, and measure its wall time and peak memory."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as answer:
        given.write(text)
        given.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=given, stdout=answer, stderr=subprocess.DEVNULL)
        timer = threading.Timer(min(limit, 1e6), process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        answer.seek(0)
        ended = os.waitstatus_to_exitcode(status) in success
        return Timed(seconds, usage.ru_maxrss / 1024, answer.read() if ended else None)


def maxgent(*arguments: str, limit: float = math.inf) -> tuple[Timed, dict]:
    """Time a whole maxgent command, and parse its JSON."""
    run = timed([sys.executable, "-m", "maxgent", *arguments, "--json"], limit=limit)
    return run, json.loads(run.output or "{}")


def baseline_input(region, level: float, order: list[str]) -> str:
    """Write a region for baseline.c, with its loops in `order`."""
    places = [region.variables.index(name) for name in order]
    places = places or sorted(range(len(region.upper)), key=region.upper.__getitem__)
    rows = []
    for number, band in enumerate(region.conditions()):
        a = [band.coefficients[j] for j in places]
        least = sum(min(0, c * region.upper[j]) for c, j in zip(a, places, strict=True))
        if band.upper is not None and number >= len(places):
            rows.append([*a, band.upper])
        if band.lower is not None and band.lower > least:
            rows.append([*(-c for c in a), -band.lower])
    lines = [[len(places), len(rows), repr(level)], [region.upper[j] for j in places], *rows]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def build_baseline(folder: Path) -> str:
    program, source = folder / "baseline", Path(__file__).with_name("baseline.c")
    subprocess.run(
        ["cc", "-O3", "-march=native", "-o", program, source, "-lgmp", "-lm"], check=True
    )
    return str(program)


def normaliz(text: str, folder: Path, limit: float) -> Timed:
    (folder / "set.in").write_text(text)
    run = timed(["normaliz", "--NumberLatticePoints", str(folder / "set")], limit=limit)
    if run.output is None:
        return run
    report = (folder / "set.out").read_text()
    return run._replace(output=re.search(r"(\d+) lattice points", report)[1])


def _latticepts() -> None:
    import gmpy2
    import latticepts
    import numpy as np

    head, tops, *rows = (line.split() for line in sys.stdin)
    level, top, table = float(head[2]), np.array(tops, int), np.array(rows, int)
    centre, eye = top // 2, np.eye(len(top), dtype=int)
    normals = np.vstack([-table[:, :-1], eye, -eye])
    sides = np.concatenate([-table[:, -1], 0 * top, -top]) - normals @ centre
    given = (int(centre.max()) + 1, normals.astype(np.int32), sides.astype(np.int32))
    total = latticepts.box_enum(*given, 0, count_only=True)[0]
    points = latticepts.box_enum(*given, int(total))[0] + centre
    sums = points.sum(axis=1)
    x_log_x = np.arange(sums.max() + 1) * np.log(np.arange(sums.max() + 1).clip(1))
    in_b = x_log_x[sums] - x_log_x[points].sum(axis=1) < level
    for side in (points[~in_b], points[in_b]):
        weights = (math.prod(map(gmpy2.comb, accumulate(nu), nu)) for nu in side.tolist())
        print(len(side), sum(weights), end=" ")


if __name__ == "__main__":
    _latticepts()
