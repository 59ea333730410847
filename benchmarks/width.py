"""Time every command and its API twin, on small and large inputs that no other benchmark uses.

Usage: python benchmarks/width.py [COMMAND ...]

A command is timed as a whole process, after its kernels have been compiled, and then again with
each number in braces ten times as large. Its twin is timed in a new process too, from the call to
the result, so without the start-up and the printing.
"""

import compileall
import os
import pkgutil
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import deque
from decimal import Decimal
from pathlib import Path

from peers import Timed, timed

from maxgent.cli import build_parser

MAXGENT = [sys.executable, "-m", "maxgent"]
ROOT = Path(__file__).resolve().parents[1]
LIMIT = 20
PROBLEMS = {
    "bakery": "4 rye + 3 bun + 6 tart <= 50; rye + 2 bun >= 7; tart <= 5",
    "fleet": "2a + 3b + c + 4d + 2e <= 37; a + b - d >= 2; b + c + 2e <= 21",
    "marks": "a + b + c + d + e = 17; a + 2b + 4c + 5d + 8e = 71",
    "crates": "sum(x[i] for i in 1..40) = 90; x[i] <= 4 for i in 1..40",
}
BOUND = "'ratio >= exp(eta*g_star) / (s2 + 2)^m'"
JOBS = f"""
solve bakery.txt --digits {{300}}
solve shifts-{{100}}.txt
solve trips-{{100}}.txt --mode
solve 'sum(i*x[i] for i in 1..{{100}}) <= 7000'
points fleet.txt --scale 2 --eta 0.07
points 'a + 2b + 5c = {{300}}' --theta 0.2 --json
count bakery.txt --scale {{1}} --eta 0.07
count fleet.txt --scale {{1.4}} --eta 0.07
count fleet.txt --scale {{500}} --theta 0.05 --width 1000000
count shifts-{{100}}.txt
count shifts-{{20}}.txt --scale 3 --eta 0.1 --time-limit 1
count marks.txt --scale {{120}} --mode
count fleet.txt --scale {{1}} --by-sum
count 'a + b + 2c <= {{3000}}' --by-sum
probability marks.txt --scale {{10}} --event 'a >= e'
probability crates.txt --scale {{10}} --event 'x[1] + x[2] <= 30'
probability marks.txt --scale {{5}} --statistic g --at-least 8
pvalue --observed {{9}},{{4}},{{6}},{{11}},{{7}} --prior 3,1,2,3,2
pvalue --observed draws-{{12}}.txt
pvalue observed-{{20}}.csv
marginals bakery.txt --scale {{10}}
marginals marks.txt --scale {{6}}
marginals crates.txt --scale {{1}}
marginals fleet.txt --scale {{1}} --of a --exact
marginals trips-{{100}}.txt
marginals shifts-{{10}}.txt
verify bakery.txt --scale {{1}} --eta 0.07
verify fleet.txt --scale {{900}} --delta 0.001 --theta 0.1 --epsilon 1e-9
verify bakery.txt --scale {{20}} --eta 0.07 --bound {BOUND}
verify 'a + b + c + d + e = {{150}}' --at-least 20 --bound guo-richardson
threshold shifts-{{100}}.txt --scale 50 --delta 0.1 --eta 0.1 --epsilon 0.1
threshold fleet.txt --delta 0.001 --theta 0.2 --epsilon 1e-{{6}}
threshold bakery.txt --delta 0.02 --eta 0.07 --epsilon 1e-{{3}} --true
tightness bakery.txt --scale {{2}} --eta 0.07
tightness marks.txt --scales 2:{{2}}:2 --eta 0.07
tightness bakery.txt --scales 1:{{2}} --eta 0.07 --bound {BOUND}
hunt theorem-4.1 --seed 77 --cases {{30}}
hunt --bound {BOUND} --seed 77 --cases {{50}}
hunt --bound agrawal --seed 77 --cases {{50}}
audit
between bounds-{{10000}}.csv --json
fixtures make bakery.txt --scale {{1}} --eta 0.07 --out one-{{1}}.json --force
fixtures make --seed 77 --count {{6}} --out many-{{6}}.json --force
fixtures check one-{{1}}.json
fixtures check many-{{6}}.json
export shifts-{{100}}.txt --to latte
export trips-{{250}}.txt --to isl
""".strip().splitlines()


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


def trips(cells: int) -> str:
    """A square table of about so many cells, with unequal margins."""
    side = round(cells**0.5)
    return (
        f"sum(v[i,j] for j in 1..{side}) = 70*i for i in 1..{side}\n"
        f"sum(v[i,j] for i in 1..{side}) = 70*j for j in 1..{side}"
    )


def draws(total: int) -> str:
    """The counts of 16 outcomes, which are not quite equally likely."""
    drawn = random.Random(total).choices(range(16), range(4, 20), k=total)
    return ",".join(str(drawn.count(outcome)) for outcome in range(16))


def observed(total: int) -> str:
    """A table of 3 by 4 counts."""
    drawn = random.Random(total).choices(range(12), range(8, 20), k=total)
    return "\n".join(",".join(str(drawn.count(i + j)) for j in range(4)) for i in (0, 4, 8))


def bounds(outcomes: int) -> str:
    draw = random.Random(outcomes)
    lows = [draw.randrange(1500) for _ in range(outcomes)]
    whole = 1000 * outcomes
    rows = (f"o{i},{k}/{whole},{k + draw.randrange(300, 900)}/{whole}" for i, k in enumerate(lows))
    return "\n".join(["outcome,lower,upper", *rows])


def prepared(job: str, factor: int) -> list[str]:
    """Return the arguments of a job at `factor` times its size, and write the files it reads."""
    job = re.sub(r"{(.*?)}", lambda size: str(Decimal(size[1]) * factor), job)
    for name, text in PROBLEMS.items():
        Path(f"{name}.txt").write_text(text)
    for write in shifts, trips, draws, observed, bounds:
        if named := re.search(rf"{write.__name__}-(\d+)\.\w+", job):
            Path(named[0]).write_text(write(int(named[1])))
    return shlex.split(job)


def call(words: list[str]) -> float:
    """Return the seconds that the API takes in this process."""
    options = vars(build_parser().parse_args(words))
    options.pop("json", None)
    verb = pkgutil.resolve_name(options.pop("verb"))
    start = time.perf_counter()
    result = verb(**options)
    if words[0] == "points":
        deque(result, maxlen=0)
    return time.perf_counter() - start


def command(words: list[str]) -> Timed:
    # Output stays out of this process, whose memory every later child would report as its own.
    return timed(["sh", "-c", 'exec "$@" > output', "sh", *MAXGENT, *words], "", LIMIT)


def seconds(run: Timed) -> str:
    if run.output is None:
        return f"over {LIMIT}" if run.seconds >= LIMIT else "failed"
    return f"{run.seconds:.2f}"


def show(job: str, *cells: str) -> None:
    print("|", " | ".join([f"`{job}`", *cells]), "|", flush=True)


def starts() -> bool:
    """Time the commands that have a target, each time with an empty cache of kernels."""
    met = True
    for job, target in ("--help", 0.3), ("verify balls --eta 0.1", 1):
        runs = [
            timed(["env", f"NUMBA_CACHE_DIR={tempfile.mkdtemp(dir='.')}", *MAXGENT, *job.split()])
            for _ in range(3)
        ]
        median = sorted(runs, key=lambda run: run.seconds)[1]
        show(
            job,
            seconds(median),
            "",
            "",
            f"{median.megabytes:.0f}",
            f"empty cache; target {target} s",
        )
        met &= median.output is not None and median.seconds <= target
    return met


def kernels() -> set[Path]:
    return set(Path(os.environ.get("NUMBA_CACHE_DIR", ROOT)).rglob("*.kernel"))


def warm(words: list[str]) -> Timed:
    """Time a command. If it had to compile, it runs again."""
    before = kernels()
    run = command(words)
    return run if kernels() == before else command(words)


def measure(job: str) -> bool:
    words = prepared(job, 1)
    runs = [warm(words)]
    twin = timed([sys.executable, __file__, "--call", *words], "", LIMIT)
    if "{" in job:
        runs.append(warm(prepared(job, 10)))
    note = ""
    if words[0] == "points":
        rows = int(subprocess.check_output(["wc", "-l", "output"]).split()[0])
        note = f"{rows:,} lines, {rows / runs[-1].seconds:,.0f} a second"
    show(
        job,
        seconds(runs[0]),
        f"{float(twin.output):.2f}" if twin.output else "failed",
        "".join(map(seconds, runs[1:])),
        f"{max(run.megabytes for run in runs):.0f}",
        note,
    )
    return all(run.output is not None for run in [*runs, twin])


def main(verbs: list[str]) -> int:
    print("| `maxgent …` | command, s | API, s | command at ten times, s | peak MB | |")
    print("|---|---:|---:|---:|---:|---|")
    # An installed package has its bytecode.
    for package in ("maxgent", "exact", "enumerate", "verify"):
        compileall.compile_dir(ROOT / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        met = [] if verbs else [starts()]
        met += [measure(job) for job in JOBS if not verbs or job.split()[0] in verbs]
    return int(not all(met))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--call"]:
        print(call(sys.argv[2:]))
    else:
        sys.exit(main(sys.argv[1:]))
