"""Decide whether rows imply x ≥ 0, for the files of tools that do not assume it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from maxgent.exact.lp import LinearProgram
from maxgent.exact.problem import Row


def below_zero(
    rows: Sequence[Row], m: int, nonnegative: Iterable[int] = ()
) -> dict[int, Fraction | None]:
    """Return how far below zero each variable reaches on `rows`, for exactly those that do.

    `None` is without limit. Those in `nonnegative` are held at 0 or above; the others are free.
    """
    free = sorted(set(range(m)).difference(nonnegative, map(_kept_from_below, rows)))
    if not free:
        return {}
    # A free variable is a difference of two that are not negative; the second ones come last.
    split = [
        Row((*row.coefficients, *(-row.coefficients[j] for j in free)), row.bound, row.equality)
        for row in rows
    ]
    program = LinearProgram(split, m + len(free))
    if not program.feasible:
        return {}

    def reaches(j: int, twin: int) -> Fraction | None:
        fall = [(k == twin) - (k == j) for k in range(m + len(free))]
        return None if program.ray(fall) is not None else program.maximize(fall).value

    falls = {j: reaches(j, twin) for twin, j in enumerate(free, m)}
    return {j: fall for j, fall in falls.items() if fall is None or fall > 0}


def _kept_from_below(row: Row) -> int | None:
    """Return the variable that this row alone keeps from being negative, if there is one."""
    terms = [(j, a) for j, a in enumerate(row.coefficients) if a]
    if len(terms) != 1:
        return None
    j, a = terms[0]
    return j if (row.equality or a < 0) and row.bound / a >= 0 else None
