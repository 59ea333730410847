"""Time whole commands on the paper's tables: the verdict, and #B enclosed to the target width.

Usage: python benchmarks/enclosures.py [--every N] [--width FACTOR] [--seconds S] [GROUP ...]
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import time
from fractions import Fraction

from maxgent.verify.papers.printed import read

THETA_INF = Fraction(29, 10)
TARGETS = {"4.2": 10, "5.1": 1000, "5.2": 1000, "5.3": None, "other": None}
"""The factor to which #B must be enclosed. The verdict must come in time on all but "other"."""
TABLE = "; ".join(
    [f"{' + '.join(f't{i}{j}' for j in range(5))} = {13 + 3 * i}" for i in range(4)]
    + [f"{' + '.join(f't{i}{j}' for i in range(4))} = {10 + 2 * j}" for j in range(5)]
)
EXAMPLE = {"problem": "cities", "scale": 838, "delta": "2.02e-5", "theta": "0.04"}
OTHERS = [
    {"problem": "network", "scale": 70, "delta": "0.01", "eta": "0.01"},
    {"problem": "die", "scale": 1000, "eta": "0.02"},
    {"problem": "die", "scale": 100000, "theta": "0.01"},
    {"problem": "knapsack", "scale": 100, "eta": "0.02"},
    {"problem": "knapsack", "scale": 1000, "theta": "0.1"},
    {"problem": "table", "scale": 100, "theta": "0.1"},
    {"problem": "cities", "scale": 10, "delta": "0.01", "eta": "0.02"},
    {"problem": TABLE, "scale": 1000, "theta": "0.05"},
]


def cases(group):
    if group in ("5.3", "other"):
        return [given | {"epsilon": "1e-15"} for given in ([EXAMPLE] if group == "5.3" else OTHERS)]
    (table,) = (p for p in read("oikonomou")["passage"] if p["where"] == f"Table {group}")
    rows = [table["given"] | row["given"] | {"scale": row["printed"]["ĉ"]} for row in table["rows"]]
    # Table 5.2 takes the δ₀ of Theorem 5.3.
    return [{"delta": 1 / (Fraction(row["scale"]) * THETA_INF)} | row for row in rows]


def run(verb, problem, options):
    """Return the command's JSON, its wall time and its CPU time."""
    flags = [f"--{name}={value}" for name, value in options.items()]
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "maxgent", verb, problem, *flags, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if not done.stdout:
        sys.exit(done.stderr)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return json.loads(done.stdout), time.perf_counter() - start, cpu


def decades(tally):
    """Return the width of a set's enclosure in powers of ten."""
    bounds = tally["log10_realizations"]
    if bounds is None:
        return 0
    return float(bounds["upper"]) - float(bounds["lower"])


def measure(group, given, width, seconds):
    """Print one row, and tell whether it met its targets."""
    options = {name: value for name, value in given.items() if name not in ("problem", "epsilon")}
    options |= {"method": "enclose", "time-limit": seconds - 3}
    kind, claim = ("eta", "statement-4.6") if "eta" in given else ("theta", "statement-5.3")
    asked = options | {"claim": claim, "epsilon": given["epsilon"]}
    checked, verify_wall, verify_cpu = run("verify", given["problem"], asked)
    verdict, target = checked["checks"][0]["verdict"], TARGETS[group]
    counts, wall, cpu = run("count", given["problem"], options | {"width": width or target or 2})
    met = group == "other" or (verdict in ("holds", "fails") and verify_wall <= seconds)
    met &= target is None or (decades(counts["B"]) <= math.log10(target) and wall <= seconds)
    factors = [decades(counts[name]) for name in ("B", "all")]
    cells = [
        group,
        "4×5 table" if given["problem"] == TABLE else given["problem"],
        given["scale"],
        f"{float(given.get('delta', 0)):.3g}",
        f"{kind} {given[kind]}",
        given["epsilon"],
        verdict,
        f"{verify_wall:.1f} ({verify_cpu:.1f})",
        *(f"{10**factor:.3g}" if factor < 300 else f"10^{factor:.0f}" for factor in factors),
        f"{wall:.1f} ({cpu:.1f}){'' if met else ' MISSED'}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(TARGETS))
    parser.add_argument("--every", type=int, default=1, help="take every Nth row of a group")
    parser.add_argument("--width", type=float, help="stop at this factor, not at the target")
    parser.add_argument("--seconds", type=int, default=60, help="the time allowed for a command")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - TARGETS.keys():
        parser.error(f"unknown group {', '.join(sorted(unknown))}")
    run("count", "balls", {"method": "enclose", "theta": "0.1"})  # compiles the kernels
    print(
        "| Group | Problem | Scale | δ | Split | ε | Verdict | verify, s (CPU) "
        "| Width of #B | Width of all | count, s (CPU) |"
    )
    print("|---" * 11 + "|")
    met = [
        measure(group, given, arguments.width, arguments.seconds)
        for group in arguments.groups or TARGETS
        for given in cases(group)[:: arguments.every]
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
