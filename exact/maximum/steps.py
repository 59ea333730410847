"""The direction and the length of one Newton step, in floating point. Nothing here is trusted."""

from collections.abc import Sequence

from flint import arb, arb_mat, ctx

from maxgent.exact.linear import column, dot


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

    def descent(t: arb) -> arb:
        return dot(pulls, [(-t * fall).mid().exp() for fall in falls]) - rate

    short = arb(2)
    if descent(short) > 0:
        for _ in range(ctx.prec):
            if short >= limit or not descent(2 * short) > 0:
                return short
            short *= 2
        raise Imprecise
    if dot(chi, [(-fall).expm1() + fall for fall in falls]) < 0.9 * dot(pulls, falls):
        return arb(1)
    # No entry changes by more than a quarter over the step 2^safe, so that one descends.
    mantissa, exponent = max(map(abs, falls)).man_exp()
    safe, unsafe = -int(exponent) - int(mantissa).bit_length() - 2, 0
    while unsafe - safe > 1:
        middle = (safe + unsafe) // 2
        safe, unsafe = (middle, unsafe) if descent(arb(2) ** middle) > 0 else (safe, middle)
    # A tiny entry stays unfelt until it rises like a wall: go right up to that wall.
    short, long, enough = arb(2) ** safe, arb(2) ** unsafe, descent(arb(0)) / 2
    for _ in range(ctx.prec // 2):
        t = ((short + long) / 2).mid()
        if not (left := descent(t)) > 0:
            long = t
        elif left < enough or t >= limit:
            return t
        else:
            short = t
    return short
