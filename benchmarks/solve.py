"""Time `maxgent solve`, the whole command, on large and awkward problems.

python benchmarks/solve.py [NAME ...]
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

TARGET_SECONDS = 10


def line(coefficients: Sequence[float], relation: str, bound: float) -> str:
    terms = " + ".join(f"{a}*x{j}" for j, a in enumerate(coefficients) if a)
    return f"{terms} {relation} {bound}".replace("+ -", "- ")


def through_a_point(
    m: int, rows: int, relations: Sequence[str], draw: Callable[[random.Random], int]
) -> str:
    """Rows that one random point satisfies; the first is positive, which bounds the set."""
    source = random.Random(m + rows)
    point = [source.randint(1, 100) for _ in range(m)]
    lines = []
    for i in range(rows):
        a = [draw(source) if i else source.randint(1, 3) for _ in range(m)]
        bound = sum(k * x for k, x in zip(a, point, strict=True))
        lines.append(line(a, relations[i % len(relations)], bound))
    return "\n".join(lines)


def table(height: int, width: int) -> str:
    """A contingency table: one row is redundant, and x* is rational."""
    source = random.Random(1)
    cells = [source.randint(1, 99) for _ in range(height * width)]
    margins = [[j // width == i for j in range(len(cells))] for i in range(height)]
    margins += [[j % width == k for j in range(len(cells))] for k in range(width)]
    return "\n".join(
        line([*map(int, a)], "=", sum(x for x, used in zip(cells, a, strict=True) if used))
        for a in margins
    )


def between_bounds(m: int) -> str:
    source = random.Random(2)
    lows = [source.randint(1, 100) for _ in range(m)]
    boxes = [f"{low} <= x{j} <= {low + source.randint(1, 40)}" for j, low in enumerate(lows)]
    return "\n".join([line([1] * m, "=", sum(lows) + 10 * m), *boxes])


def dense(source: random.Random) -> int:
    return source.randint(0, 99)


def sparse(source: random.Random) -> int:
    return int(source.random() < 0.05)


def signed(source: random.Random) -> int:
    return source.randint(-9, 9)


def long(source: random.Random) -> int:
    return source.randint(0, 10**17)


def spread(source: random.Random) -> int:
    return source.randint(0, 1) * 10 ** source.randint(0, 12)


CASES = {
    "balls": ("balls", []),
    "cities": ("cities", []),
    "network-10000-digits": ("network", ["--digits", "10000"]),
    "dense-equalities": (through_a_point(200, 50, ["="], dense), []),
    "dense-inequalities": (through_a_point(200, 50, ["<="], dense), []),
    "sparse-equalities": (through_a_point(200, 50, ["="], sparse), []),
    "sparse-mixed": (through_a_point(200, 50, ["<=", ">=", "="], sparse), []),
    "signed-mixed": (through_a_point(200, 50, ["<=", ">=", "="], signed), []),
    "17-digit-mixed": (through_a_point(200, 50, ["<=", ">=", "="], long), []),
    "12-orders-mixed": (through_a_point(200, 50, ["<=", ">=", "="], spread), []),
    "table-10-by-20": (table(10, 20), []),
    "bounds-200-by-401": (between_bounds(200), []),
    "dense-1000-by-20": (through_a_point(1000, 20, ["<=", "="], dense), []),
}


def main(names: Sequence[str]) -> int:
    print("| Problem | Variables | Rows | Binding | Seconds |\n|---|---:|---:|---:|---:|")
    slowest = 0.0
    for name in names or CASES:
        problem, options = CASES[name]
        inline = "\n" in problem
        command = [sys.executable, "-m", "maxgent", "solve", "-" if inline else problem, "--json"]
        start = time.perf_counter()
        done = subprocess.run(
            command + options, input=problem, stdout=subprocess.PIPE, text=True, check=True
        )
        seconds = time.perf_counter() - start
        slowest = max(slowest, seconds)
        found = json.loads(done.stdout)
        m, rows = len(found["variables"]), found["multipliers"]
        binding = sum(row["binding"] for row in rows)
        print(f"| {name} | {m} | {len(rows)} | {binding} | {seconds:.2f} |", flush=True)
    print(f"\nTarget: at most {TARGET_SECONDS} s each.")
    return int(slowest > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
