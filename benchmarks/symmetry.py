"""Time the whole `maxgent count` command on problems with exchangeable variables or rows.

Usage: python benchmarks/symmetry.py [WORD ...]

Variables are renamed, and rows shuffled and scaled, so that only the constraints show the symmetry.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path
from random import Random


def classes(*sizes_and_weights, relation, bound):
    """One row, in which each class of variables has one weight."""
    terms = {(c, i): a for c, (size, a) in enumerate(sizes_and_weights) for i in range(size)}
    return [(terms, relation, bound)]


def groups(*sizes_and_caps, total):
    rows = [
        ({(c, i): 1 for i in range(size)}, "<=", cap)
        for c, (size, cap) in enumerate(sizes_and_caps)
    ]
    return [*rows, ({name: 1 for terms, *_ in rows for name in terms}, "<=", total)]


def capped(rows, cap):
    names = sorted({name for terms, *_ in rows for name in terms})
    return rows + [({name: 1}, "<=", cap) for name in names if cap]


def table(rows, columns, cap=None, relation="=", diagonal=True):
    cells = [(i, j) for i in range(len(rows)) for j in range(len(columns)) if diagonal or i != j]
    lines = [
        ({cell: 1 for cell in cells if cell[axis] == k}, relation, margin)
        for axis, margins in enumerate((rows, columns))
        for k, margin in enumerate(margins)
    ]
    return capped(lines, cap)


def random_table(rows, columns, cap, seed):
    random = Random(seed)
    cells = [[random.randint(0, cap) for _ in range(columns)] for _ in range(rows)]
    return table([*map(sum, cells)], [*map(sum, zip(*cells, strict=True))], cap)


def graphs(degrees):
    edges = list(combinations(range(len(degrees)), 2))
    return capped([({e: 1 for e in edges if v in e}, "=", d) for v, d in enumerate(degrees)], 1)


def disguised(rows):
    random = Random(0)
    names = sorted({name for terms, *_ in rows for name in terms})
    number = dict(zip(names, random.sample(range(len(names)), len(names)), strict=True))
    lines = []
    for terms, relation, bound in random.sample(rows, len(rows)):
        scale = random.randint(1, 3)
        left = " + ".join(f"{scale * terms[k]} v{number[k]}" for k in sorted(terms, key=number.get))
        lines.append(f"{left} {relation} {scale * bound}")
    return "\n".join(lines)


# Each case has its rows, options, and the CPU seconds that it must not pass, if there is a target.
CASES = {
    "10×10 of 0 and 1, margins 3": (table([3] * 10, [3] * 10, 1), "", 1),
    **{
        f"13×17 of 0 and 1, seed {seed}": (random_table(13, 17, 1, seed), "", 2)
        for seed in (1, 2, 3)
    },
    "17×13 of 0 and 1": (random_table(17, 13, 1, 4), "--eta 0.1", None),
    "8×9 of 0 to 2": (random_table(8, 9, 2, 1), "", None),
    "8×8 of 0 and 1, margins up to 3": (table([3] * 8, [3] * 8, 1, "<="), "--all-sums", None),
    "10×10 of 0 and 1, no diagonal": (table([3] * 10, [3] * 10, 1, diagonal=False), "", None),
    "5-regular graphs on 20 vertices": (graphs([5] * 20), "", None),
    "5×5, margins 10": (table([10] * 5, [10] * 5), "--eta 0.05", None),
    "8×8, margins 5": (table([5] * 8, [5] * 8), "--eta 0.2", None),
    "6×6, margins 8": (table([8] * 6, [8] * 6), "--theta 0.5", None),
    "20 variables, sum 60": (classes((20, 1), relation="=", bound=60), "--eta 0.05", None),
    "30 variables, sum up to 100": (classes((30, 1), relation="<=", bound=100), "--eta 0.1", None),
    "30 variables, sum 100": (classes((30, 1), relation="=", bound=100), "--theta 0.4", None),
    "50 variables, sum 200": (classes((50, 1), relation="=", bound=200), "--eta 0.05", None),
    "knapsack, 6 each of weights 1, 2, 3": (
        classes((6, 1), (6, 2), (6, 3), relation="<=", bound=80),
        "--eta 0.1",
        None,
    ),
    "three groups with caps": (groups((8, 20), (8, 30), (6, 25), total=65), "--eta 0.05", None),
}


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", metavar="WORD", help="run the cases that have it")
    words = parser.parse_args().words or [""]
    print("| Case | Options | Method | Points | CPU, s | Target, s |\n|---|---|---|---|---|---|")
    missed = False
    for name, (rows, options, target) in CASES.items():
        if not any(word in name for word in words):
            continue
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "problem.txt")).write_text(disguised(rows))
            command = [sys.executable, "-m", "maxgent", "count", path, *options.split()]
            before = cpu_seconds()
            done = subprocess.run(
                [*command, "--json", "--time-limit", "30"], capture_output=True, check=True
            )
        cpu, found = cpu_seconds() - before, json.loads(done.stdout)
        points = found["all"].get("points")
        late = points is None or (target is not None and cpu > target)
        missed |= late
        print(
            f"| {name} | {options and f'`{options}`'} | {found['method']} "
            f"| {float(points or 'nan'):.1e} | {cpu:.2f} | {target or ''}{' MISSED' * late} |",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
