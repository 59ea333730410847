"""Time every command and its API twin, on small and large inputs that no other benchmark uses.

Usage: python benchmarks/width.py [COMMAND ...]

A command is timed as a whole process, after its kernels have been compiled. Its twin is timed in a
new process too, from the call to the result, so without the start-up and the printing.
"""

import compileall
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

from peers import Timed, timed

MAXGENT = [sys.executable, "-m", "maxgent"]
ROOT = Path(__file__).resolve().parents[1]
LIMIT = 30
BAKERY = "4 rye + 3 bun + 6 tart <= 50; rye + 2 bun >= 7; tart <= 5"
FLEET = "2a + 3b + c + 4d + 2e <= 37; a + b - d >= 2; b + c + 2e <= 21"
MARKS = "a + b + c + d + e = 17; a + 2b + 4c + 5d + 8e = 71"


class Job(NamedTuple):
    verb: str
    subject: str | None
    """The positional argument: a file that `write_inputs` makes, or a claim."""
    options: dict[str, object]


JOBS = [
    Job("solve", "bakery.txt", {}),
    Job("solve", "shifts-1000.txt", {}),
    Job("points", "bakery.txt", {"eta": "0.07"}),
    Job("points", "fleet.txt", {"scale": "2.5", "eta": "0.07"}),
    Job("points", "fleet.txt", {"scale": 2, "theta": "0.2", "json": True}),
    Job("count", "bakery.txt", {"eta": "0.07"}),
    Job("count", "fleet.txt", {"scale": 14, "eta": "0.07"}),
    Job("count", "fleet.txt", {"scale": 5000, "theta": "0.05", "width": 10**6}),
    Job("count", "shifts-1000.txt", {}),
    Job("count", "shifts-200.txt", {"scale": 3, "eta": "0.1", "time_limit": 1}),
    Job("count", "bakery.txt", {"mode": True}),
    Job("count", "marks.txt", {"scale": 120, "mode": True}),
    Job("count", "bakery.txt", {"by_sum": True}),
    Job("count", "fleet.txt", {"scale": 10, "by_sum": True}),
    Job("verify", "bakery.txt", {"eta": "0.07"}),
    Job("verify", "fleet.txt", {"scale": 900, "delta": "0.001", "theta": "0.1", "epsilon": "1e-9"}),
    Job("threshold", "bakery.txt", {"delta": "0.02", "eta": "0.07", "epsilon": "1e-6"}),
    Job("threshold", "shifts-1000.txt", {"scale": 50, "delta": 0.1, "eta": 0.1, "epsilon": 0.1}),
    Job("tightness", "bakery.txt", {"scale": 2, "eta": "0.07"}),
    Job("tightness", "marks.txt", {"scales": "4:16:4", "eta": "0.07"}),
    Job("hunt", "lemma-2.1", {"seed": 77, "cases": 10}),
    Job("hunt", "theorem-4.1", {"seed": 77, "cases": 40}),
    Job("audit", None, {}),
    Job("between", "bounds-7.csv", {}),
    Job("between", "bounds-100000.csv", {"json": True}),
    Job("fixtures make", "bakery.txt", {"eta": "0.07", "out": "one.json", "force": True}),
    Job("fixtures make", None, {"seed": 77, "count": 40, "out": "many.json", "force": True}),
    Job("fixtures check", "one.json", {}),
    Job("fixtures check", "many.json", {}),
    Job("export", "bakery.txt", {"to": "latte"}),
    Job("export", "shifts-1000.txt", {"to": "latte"}),
]


def shifts(variables: int) -> str:
    """Weighted sums of the variables, five at a time, under one total."""
    draw = random.Random(variables)
    names = [f"w{j}" for j in range(variables)]
    rows = [
        " + ".join(f"{draw.randint(1, 4)} {name}" for name in names[j : j + 5])
        + f" <= {draw.randint(9, 19)}"
        for j in range(0, variables, 5)
    ]
    return "\n".join([*rows, f"{' + '.join(names)} <= {variables}"])


def bounds(outcomes: int) -> str:
    draw = random.Random(outcomes)
    lows = [draw.randrange(1500) for _ in range(outcomes)]
    whole = 1000 * outcomes
    rows = (f"o{i},{k}/{whole},{k + draw.randrange(300, 900)}/{whole}" for i, k in enumerate(lows))
    return "\n".join(["outcome,lower,upper", *rows])


def write_inputs() -> None:
    files = {"bakery.txt": BAKERY, "fleet.txt": FLEET, "marks.txt": MARKS}
    files |= {f"shifts-{size}.txt": shifts(size) for size in (200, 1000)}
    files |= {f"bounds-{size}.csv": bounds(size) for size in (7, 100_000)}
    for name, text in files.items():
        Path(name).write_text(text)


def arguments(job: Job) -> list[str]:
    words = [*job.verb.split(), *filter(None, [job.subject])]
    for name, value in job.options.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


def call(job: Job) -> float:
    """Return the seconds that the API takes in this process."""
    import maxgent

    verb = maxgent
    for name in job.verb.split():
        verb = getattr(verb, name)
    options = {name: value for name, value in job.options.items() if name != "json"}
    start = time.perf_counter()
    result = verb(*filter(None, [job.subject]), **options)
    if job.verb == "points":
        deque(result, maxlen=0)
    return time.perf_counter() - start


def show(words: list[str], run: Timed, twin: str = "", note: str = "") -> None:
    seconds = "failed" if run.output is None else f"{run.seconds:.2f}"
    cells = [f"`{' '.join(words)}`", seconds, twin, f"{run.megabytes:.0f}", note]
    print("|", " | ".join(cells), "|", flush=True)


def starts() -> bool:
    """Time the two commands that have a target, each time with an empty cache of kernels."""
    met = True
    for words, target in (["--help"], 0.3), (["verify", "balls", "--eta", "0.1"], 1):
        runs = [
            timed(["env", f"NUMBA_CACHE_DIR={tempfile.mkdtemp(dir='.')}", *MAXGENT, *words])
            for _ in range(3)
        ]
        median = sorted(runs, key=lambda run: run.seconds)[1]
        show(words, median, note=f"empty cache; target {target} s")
        met &= median.output is not None and median.seconds <= target
    return met


def kernels() -> set[Path]:
    return set(Path(os.environ.get("NUMBA_CACHE_DIR", ROOT)).rglob("*.kernel"))


def measure(job: Job) -> bool:
    # The twin goes first. If it had to compile, it runs again.
    for _ in range(2):
        before = kernels()
        twin = timed([sys.executable, __file__, "--call"], json.dumps(job), LIMIT)
        if kernels() == before:
            break
    # Output stays out of this process, whose memory every later child would report as its own.
    with Path("output").open("w") as output:
        run = timed(["sh", "-c", 'exec "$@" > output', "sh", *MAXGENT, *arguments(job)], "", LIMIT)
    note = ""
    if job.verb == "points":
        rows = int(subprocess.check_output(["wc", "-l", output.name]).split()[0])
        note = f"{rows:,} lines, {rows / run.seconds:,.0f} a second"
    show(arguments(job), run, f"{float(twin.output):.2f}" if twin.output else "failed", note)
    return None not in (run.output, twin.output)


def main(verbs: list[str]) -> int:
    print("| `maxgent …` | command, s | API, s | peak MB | |\n|---|---:|---:|---:|---|")
    # An installed package has its bytecode.
    for package in ("maxgent", "exact", "enumerate", "verify"):
        compileall.compile_dir(ROOT / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs()
        met = [] if verbs else [starts()]
        met += [measure(job) for job in JOBS if not verbs or job.verb.split()[0] in verbs]
    return int(not all(met))


if __name__ == "__main__":
    if sys.argv[1:] == ["--call"]:
        print(call(Job(*json.load(sys.stdin))))
    else:
        sys.exit(main(sys.argv[1:]))
