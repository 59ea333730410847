"""The inner loop of a separable sum. It runs as it stands, or compiled, to the same bits."""

from collections.abc import Callable
from functools import cache

import numpy as np

from maxgent.verify.tightness.sums.wide import Floats, Integers

MOST_FACTORS = 400
"""A product of this many mantissas is at least 2^-400."""

DEEPEST = 600
"""A term is shifted down by at most this, so it stays a normal float and the shift is exact."""

HALVINGS = np.array([1 / 2**shift for shift in range(DEEPEST + 1)])


def add_runs(
    mantissas: Floats,
    exponents: Integers,
    firsts: Integers,
    steps: Integers,
    lengths: Integers,
    halvings: Floats,
) -> tuple[float, int]:
    """Return Σ over runs r and t < lengths[r] of Π_i table[firsts[r, i] + t·steps[i]].

    The answer is a float and a power of two. Factors past `len(steps)` are constant along a run.
    A term meets at most one rounding for each factor, each point of its run and each run. Of two
    summands the one with the higher exponent is at least 2^-400 and the other is below 2^63, so
    cutting a shift at 600 errs by under 2^-137 of their sum: the addition still stays within UNIT.
    """
    moving = len(steps)
    total, top = 0.0, -(2**62)
    for run in range(len(lengths)):
        part, level = 0.0, -(2**62)
        for t in range(lengths[run]):
            mantissa, exponent = 1.0, 0
            for i in range(moving):
                entry = firsts[run, i] + t * steps[i]
                mantissa *= mantissas[entry]
                exponent += exponents[entry]
            if exponent > level:
                part = part * halvings[min(exponent - level, DEEPEST)] + mantissa
                level = exponent
            else:
                part += mantissa * halvings[min(level - exponent, DEEPEST)]
        for i in range(moving, firsts.shape[1]):
            part *= mantissas[firsts[run, i]]
            level += exponents[firsts[run, i]]
        if level > top:
            total = total * halvings[min(level - top, DEEPEST)] + part
            top = level
        else:
            total += part * halvings[min(top - level, DEEPEST)]
    return total, top


@cache
def compiled() -> Callable[..., tuple[float, int]]:
    """Return `add_runs` through numba."""
    from maxgent.enumerate.runtime.compiler import kernel

    return kernel(add_runs)
