"""The direction and the length of one Newton step, in floating point. Nothing here is trusted."""

from collections.abc import Sequence

from flint import arb, arb_mat, ctx

from maxgent.exact.numbers.balls import magnitude
from maxgent.exact.numbers.linear import column, dot


class Imprecise(Exception):
    """The working precision is too low for this problem."""


def solve_roughly(matrix: arb_mat, right: Sequence[arb]) -> list[arb]:
    """Solve a linear system, or raise `Imprecise`."""
    solution = matrix.solve(column(right), nonstop=True, algorithm="approx").mid().entries()
    if not all(entry.is_finite() for entry in solution):
        raise Imprecise
    return list(solution)


def step_length(chi: Sequence[arb], falls: Sequence[arb], rate: arb, limit: arb) -> arb:
    """Choose t near the minimum of rate·t + Σ χ exp(−t·fall), or past `limit` if that is nearer.

    Newton's own step is t = 1. Far from the solution it is too short for an entry that must fall
    and far too long for one that must rise, both by many orders of magnitude.
    """
    pulls = [entry * fall for entry, fall in zip(chi, falls, strict=True)]

    def descends(t: arb) -> bool:
        return bool(dot(pulls, [(-t * fall).mid().exp() for fall in falls]) > rate)

    if descends(arb(2)):
        safe, unsafe = 1, 2
        while descends(arb(2) ** unsafe):
            if arb(2) ** unsafe >= limit:
                return limit
            if unsafe > ctx.prec:
                raise Imprecise
            safe, unsafe = unsafe, 2 * unsafe
    elif dot(chi, [(-fall).expm1() + fall for fall in falls]) < 0.9 * dot(pulls, falls):
        return arb(1)
    else:
        # No entry changes by more than a quarter over the step 2^safe, so that one descends.
        safe, unsafe = -magnitude(max(map(abs, falls))) - 2, 0
        if safe.bit_length() > ctx.prec:
            raise Imprecise
    while unsafe - safe > 1:
        middle = (safe + unsafe) // 2
        safe, unsafe = (middle, unsafe) if descends(arb(2) ** middle) else (safe, middle)
    # A tiny entry stays unfelt until it rises like a wall: go right up to the nearest one.
    share = (sum(pulls, arb(0)) - rate) / (2 * len(chi))
    pairs = zip(pulls, falls, strict=True)
    walls = [((share / -pull).log1p() / -fall).mid() for pull, fall in pairs if fall < 0]
    short = arb(2) ** safe
    wall = min(walls, default=short)
    return wall if wall > short and descends(wall) else short
