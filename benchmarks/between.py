"""Time the whole `maxgent between` command on 100,000 outcomes, and on ten times as many.

Usage: python benchmarks/between.py [--quick] [SHAPE ...]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OUTCOMES = 100_000
SECONDS = 2
# n log n allows 12 times the time for 10 times the outcomes; the rest is for cache misses.
GROWTH = 18


def decimals(n, rng):
    for i in range(n):
        yield f"o{i}", f"{rng.uniform(0, 1.2) / n:.12f}", f"{rng.uniform(1.2, 3) / n:.12f}"


def fractions(n, rng, denominators=300):
    choices = [rng.randrange(10 * n, 20 * n) for _ in range(denominators)]
    for i in range(n):
        lower, upper = rng.randrange(1, 18), rng.randrange(35, 60)
        yield f"o{i}", f"{lower}/{rng.choice(choices)}", f"{upper}/{rng.choice(choices)}"


def distinct_fractions(n, rng):
    return fractions(n, rng, n)


def percentages(n, rng):
    for i in range(n):
        bounds = rng.uniform(0, 120) / n, rng.uniform(120, 300) / n
        yield f"o{i}", *(f'"{bound:.9f} %"'.replace(".", ",") for bound in bounds)


def noisy_band(n, rng):
    for i in range(1, n + 1):
        lower, upper = (i / n) ** 2 - rng.random() / n, (i / n) ** 2 + rng.random() / n
        yield i, f"{max(lower, 0):.12f}", f"{min(upper, 1):.12f}"


def fraction_band(n, rng):
    place = 0
    for i in range(1, n + 1):
        place += rng.randrange(1, 1000)
        a, b = rng.randrange(n, 50 * n), rng.randrange(n, 50 * n)
        yield f"{place / 100}", f"{i * i * a // n**2}/{a}", f"{-(-i * i * b // n**2)}/{b}"


def convex_ceiling(n, rng):
    """Every pin is a bend, settled only at the end: quadratic for a method that rescans."""
    return ((i, "", f"{i * i}/{n * n}") for i in range(1, n + 1))


def concave_floor(n, rng):
    return ((i, f"{n * n - (n - i) ** 2}/{n * n}", "") for i in range(1, n + 1))


def zigzag(n, rng):
    return ((i, f"{i - i % 2}/{n}", f"{i - i % 2}/{n}") for i in range(1, n + 1))


def shuffled(n, rng):
    return rng.sample(list(noisy_band(n, rng)), n)


SHAPES = {
    "decimals": (decimals, []),
    "percentages": (percentages, []),
    "fractions": (fractions, []),
    "distinct-fractions": (distinct_fractions, ["--compact"]),
    "noisy-band": (noisy_band, ["--cumulative"]),
    "fraction-band": (fraction_band, ["--cumulative"]),
    "convex-ceiling": (convex_ceiling, ["--cumulative"]),
    "concave-floor": (concave_floor, ["--cumulative"]),
    "zigzag": (zigzag, ["--cumulative"]),
    "shuffled": (shuffled, ["--cumulative"]),
}


def measure(path, options):
    """Return the wall and CPU seconds of one run."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [sys.executable, "-m", "maxgent", "between", path, *options]
    wall, used = time.perf_counter(), cpu()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - wall, cpu() - used


def write(path, shape, n):
    rows = (",".join(map(str, row)) for row in shape(n, random.Random(0)))
    path.write_text("outcome,lower,upper\n" + "\n".join(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--quick", action="store_true", help="skip the million outcomes")
    parser.add_argument("--cpu", action="store_true", help="use CPU time, on a busy machine")
    arguments = parser.parse_args()
    print("| Shape | Options | Table, s | JSON, s | Table at 10× the outcomes |")
    print("|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bounds.csv")
        for name in arguments.shapes or SHAPES:
            shape, options = SHAPES[name]
            write(path, shape, OUTCOMES)
            table, as_json = (measure(path, options + o)[arguments.cpu] for o in ([], ["--json"]))
            growth = 0
            if not arguments.quick:
                write(path, shape, 10 * OUTCOMES)
                growth = measure(path, options)[arguments.cpu] / table
            missed |= max(table, as_json) > SECONDS or growth > GROWTH
            shown = f"{growth:.1f}×" if growth else ""
            print(f"| {name} | {' '.join(options)} | {table:.2f} | {as_json:.2f} | {shown} |")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
