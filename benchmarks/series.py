"""Time the whole `maxgent count` command with series, with barvinok and with --mode.

Usage: python benchmarks/series.py [CASE ...]
"""

import argparse
import json
import resource
import shlex
import subprocess
import sys
import time

SERIES = "--method series"
DICE = "a + b + c + d + e + f = 1000; a + 2b + 3c + 4d + 5e + 6f = 4500"
CHAIN = "; ".join(f"x{i} + x{i + 1} <= 10" for i in range(1, 50))
TABLE = "; ".join(
    f"{' + '.join(name.format(i, j) for j in range(4))} = 30"
    for name in ("t{0}{1}", "t{1}{0}")
    for i in range(4)
)
THIN = "100003a + 141421b + 173205c + 223607d + 264575e = 300000007"

# Each case has a problem, options, and the seconds that it must not pass, if there is a target.
CASES = {
    "cities": ("cities", SERIES, 30),
    "dice": ("die", f"--scale 50 {SERIES}", 2),
    "dice-10000": ("die", f"--scale 500 {SERIES}", None),
    "dice-bounded": (f"{DICE}; f <= 340", SERIES, None),
    "simplex": ("a + b + c + d + e + f <= 100000", f"--points-only {SERIES}", 1),
    "knapsack": ("knapsack", f"--scale 100 {SERIES}", None),
    "table": (TABLE, SERIES, None),
    "box": ("a, b, c, d, e, f <= 1000", SERIES, None),
    "chain": (CHAIN, SERIES, None),
    "network": ("network", f"--scale 15 --delta 0.01 {SERIES}", None),
    "network-theta": ("network", f"--scale 15 --delta 0.01 --theta 0.1 {SERIES}", None),
    "barvinok": ("cities", "--scale 838 --points-only --method barvinok", None),
    "mode-cities": ("cities", "--points-only --mode", None),
    "mode-network": ("network", "--scale 1000/29 --delta 0.01 --points-only --mode", None),
    "mode-thin": (THIN, "--points-only --mode", None),
}


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    names = parser.parse_args().cases or list(CASES)
    if unknown := set(names) - CASES.keys():
        parser.error(f"unknown case {', '.join(sorted(unknown))}")
    print("| Case | Points | Digits of the realizations | Wall, s | CPU, s | Target, s |")
    print("|---|---|---|---|---|---|")
    missed = False
    for name in names:
        problem, options, target = CASES[name]
        command = [sys.executable, "-m", "maxgent", "count", problem, *shlex.split(options)]
        start, used = time.perf_counter(), cpu_seconds()
        done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
        wall, cpu = time.perf_counter() - start, cpu_seconds() - used
        if done.returncode:
            print(f"| {name} | {done.stderr.strip().splitlines()[-1]} | | | | |")
            missed = True
            continue
        found, late = json.loads(done.stdout)["all"], target is not None and wall > target
        missed |= late
        print(
            f"| {name} | {float(found['points']):.1e} | {len(found.get('realizations', '')) or ''} "
            f"| {wall:.1f} | {cpu:.1f} | {target or ''}{' MISSED' * late} |",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
