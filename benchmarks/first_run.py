"""Time each family of kernels through the command line, with an empty cache and then a full one.

Usage: python benchmarks/first_run.py [FAMILY ...]
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FEW = "2a+3b+5c+7d<=2400; 5a+b+4c+2d<=2000"
DENSE = "3a+5b+2c+7d+4f+6g<=580; 6a+2b+7c+d+5f+3g<=590; 2a+7b+4c+3d+8f+g<=575"
NETWORK = "count network --delta 0.01 --eta 0.05"
FAMILIES = {
    # A command, the kernel that it must compile, and the most seconds that compiling may add.
    "lines": (f"count '{FEW}' --eta 0.05 --method walk", "count_lines", 2.5),
    "linked": (f"count '{DENSE}' --eta 0.05 --method walk", "count_linked", 2.5),
    "join": (f"{NETWORK} --scale 25 --method walk", "count_join", 2.5),
    "tree": ("pvalue --observed 30,41,22,35,50,28,33,19,44,38", "meet", 2.5),
    "boxes": (f"{NETWORK} --scale 30 --method enclose --width 3", "bound_boxes", 10),
}


def run(command, cache):
    """Return the wall and CPU seconds of a command, and whether it imported numba."""
    words = [sys.executable, "-X", "importtime", "-m", "maxgent", *shlex.split(command)]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    start, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return time.monotonic() - start, cpu, " numba.core" in done.stderr


def measure(family):
    command, kernel, target = FAMILIES[family]
    with tempfile.TemporaryDirectory() as cache:
        cold, cold_cpu, _ = run(command, cache)
        compiled = any(Path(cache).rglob(f"{kernel}-*"))
        warm, warm_cpu, numba = min(run(command, cache) for _ in range(3))
    checks = {
        "too slow": cold - warm > target,
        f"did not compile `{kernel}`": not compiled,
        "a warm run imported numba": numba,
    }
    missed = ", ".join(name for name, failed in checks.items() if failed)
    seconds = (f"{value:.2f}" for value in (cold, warm, cold - warm, cold_cpu - warm_cpu))
    print("|", " | ".join([family, *seconds, f"{target} s", missed or "met"]), "|", flush=True)
    return not missed


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(FAMILIES):
        sys.exit(f"no family {', '.join(unknown)}: choose from {', '.join(FAMILIES)}")
    print("| Kernels | First run, s | Later runs, s | Compiling, s | In CPU s | Target | Result |")
    print("|---|---|---|---|---|---|---|")
    met = [measure(family) for family in sys.argv[1:] or FAMILIES]
    sys.exit(not all(met))
