"""Time the whole `maxgent count` command beside its peers, and check that the integers agree.

Usage: python benchmarks/counting.py [--limit SECONDS] [SHAPE ...]

Needs a C compiler with GMP's headers, `latticepts` from pip, and `normaliz` and `iscc` on PATH.
Exits 1 if a count differs or a target is missed.
"""

import argparse
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import peers
from peers import Timed
from shapes import SHAPES, Shape

import maxgent
from maxgent.api.options.query import query_for
from maxgent.enumerate.methods.walk.shape import shape_of
from maxgent.formats.problems import load

SLOW_BASELINE = 30
SPEEDUP, THETA_OVER_ETA, MEGABYTES = 50, 2, 500
TABLE_4_2 = [("1000/29", "0.05", 2), ("91.3", "0.02", 60)]
"""The scale and η of the first two rows of Oikonomou's Table 4.2, and the seconds allowed."""
MOST_LISTED = 2 * 10**7
"""latticepts holds every point in memory."""


def ours(shape: Shape, scale: str, *options: str) -> tuple[Timed, dict]:
    """Return the best of three runs, or the only one if it is long."""
    arguments = ("count", shape.problem, "--scale", scale, "--delta", shape.delta, *options)
    runs = [peers.maxgent(*arguments)]
    runs += [peers.maxgent(*arguments) for _ in range(2 if runs[0][0].seconds < 12 else 0)]
    return min(runs, key=lambda run: run[0].seconds)


def shown(run: Timed, limit: float) -> str:
    if run.output is None:
        return f"> {limit:g}" if run.seconds >= limit else "failed"
    return f"{run.seconds:.2f}"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare(shape: Shape, scale: str, baseline: str, folder: Path, limit: float) -> list[str]:
    """Print one row, and return what went wrong."""
    options = {"scale": scale, "delta": shape.delta}
    query = query_for(load(shape.problem, scale=scale), shape.delta, shape.eta, None, False)
    level = float(query.statistic.optimum.g) * float(1 - query.statistic.eta)
    text = peers.baseline_input(query.region, level, shape.order.split())
    (eta, data), (theta, other) = (
        ours(shape, scale, f"--{name}", getattr(shape, name)) for name in ("eta", "theta")
    )
    bare, counted = ours(shape, scale, "--points-only")
    points = data["all"]["points"]
    loop = peers.timed([baseline], text)
    listed = None
    if int(points) <= MOST_LISTED:
        listed = peers.timed([sys.executable, peers.__file__], text, 3 * limit)
    exports = {
        to: maxgent.export(shape.problem, to=to, **options).text for to in ("normaliz", "isl")
    }
    normaliz = peers.normaliz(exports["normaliz"], folder, limit)
    barvinok = peers.timed(["iscc"], f"card {exports['isl']};\n", limit)
    speedup = loop.seconds / eta.seconds
    row(
        shape.name,
        scale,
        f"{int(points):.2g}",
        *(shown(run, limit) for run in (eta, theta, loop)),
        f"{speedup:.{0 if speedup >= 10 else 1}f}×",
        shown(listed, 3 * limit) if listed else "–",
        *(shown(run, limit) for run in (bare, normaliz, barvinok)),
    )
    integers = [data[side][key] for side in "AB" for key in ("points", "realizations")]
    slow = loop.seconds >= SLOW_BASELINE
    faults = {
        "baseline.c differs": loop.output.split()[:4] != integers,
        "latticepts differs": listed and listed.output not in (None, " ".join(integers) + " "),
        "ϑ or --points-only differs": other["all"] != data["all"]
        or counted["all"]["points"] != points,
        "Normaliz differs": normaliz.output not in (None, points),
        "barvinok differs": barvinok.output not in (None, f"{{ {points} }}\n"),
        f"under {SPEEDUP}×": slow and speedup < SPEEDUP,
        f"over {MEGABYTES} MB": eta.megabytes > MEGABYTES,
        "ϑ costs over twice η": slow and theta.seconds > THETA_OVER_ETA * eta.seconds,
    }
    return [f"{shape.name} at scale {scale}: {name}" for name, found in faults.items() if found]


def growth(shape: Shape) -> None:
    """Print the η count at the largest scale, and at about ten times the points."""
    scale = shape.scales.split()[-1]
    region = query_for(load(shape.problem, scale=scale), shape.delta, None, None, False).region
    larger = float(Fraction(scale)) * 10 ** (1 / len(shape_of(region).basis))
    cells = []
    for size in (scale, str(round(larger)) if larger > 3.9 else f"{larger:.1f}"):
        run, data = ours(shape, size, "--eta", shape.eta)
        cells += [f"{int(data['all']['points']):.2g}", f"{run.seconds:.2f}", f"{run.megabytes:.0f}"]
    row(shape.name, *cells, data["method"])


def paper_row(scale: str, eta: str, most_seconds: float) -> list[str]:
    """Print an exact count for the paper's table, and return what went wrong."""
    run, data = ours(SHAPES[0], scale, "--eta", eta)
    sides = [f"{int(data[side]['points']):.2g}" for side in "AB"]
    row(scale, eta, *sides, f"{run.seconds:.2f}", f"{run.megabytes:.0f}")
    return [f"network at scale {scale}: over {most_seconds} s"] * (run.seconds > most_seconds)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SHAPE", help="the start of a shape's name")
    parser.add_argument("--limit", type=float, default=5, help="for Normaliz and barvinok")
    arguments = parser.parse_args()
    shapes = [shape for shape in SHAPES if shape.name.startswith(tuple(arguments.names or [""]))]
    for warm in (SHAPES[0], SHAPES[1], SHAPES[-3]):  # fills the cache of the three kernels
        ours(warm, warm.scales.split()[-1], "--eta", warm.eta)
    faults = []
    header(
        *("Shape", "Scale", "Points", "maxgent η", "maxgent ϑ", "baseline.c η", "Speed-up"),
        *("latticepts η", "maxgent points", "Normaliz points", "barvinok points"),
    )
    with tempfile.TemporaryDirectory() as name:
        baseline = peers.build_baseline(Path(name))
        for shape in shapes:
            for scale in shape.scales.split():
                faults += compare(shape, scale, baseline, Path(name), arguments.limit)
    header("Shape", "Points", "Seconds", "MB", "More points", "Seconds", "MB", "Method")
    for shape in shapes:
        growth(shape)
    if SHAPES[0] in shapes:
        header("Scale", "η", "Points of A", "Points of B", "Seconds", "MB")
        faults += [fault for case in TABLE_4_2 for fault in paper_row(*case)]
    print("", *faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
