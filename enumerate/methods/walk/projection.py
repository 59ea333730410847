"""Bounds for each loop of a nest, by Fourier–Motzkin elimination in integers.

Every derived row is implied by the given ones, so adding or dropping one changes only how many
dead ends the loops meet. That is why floats may pick which rows to keep.
"""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

from maxgent.enumerate.geometry.propagation import extent, terms_of
from maxgent.enumerate.geometry.region import Band
from maxgent.exact import deadline
from maxgent.exact.lattice import Vector

_MOST_ROWS = 96


class _Inequality(NamedTuple):
    """The inequality coefficients·t ≤ bound, from the given rows in the bit set `parents`."""

    coefficients: Vector
    bound: int
    parents: int


def last_loop(coefficients: Sequence[int]) -> int:
    """Return the innermost loop that a form depends on, or 0 for a constant."""
    loop = len(coefficients) - 1
    while loop and not coefficients[loop]:
        loop -= 1
    return loop


def implied_bands(
    forms: Sequence[Band],
    least: Sequence[int],
    most: Sequence[int],
    factors: int,
    *,
    thorough: bool,
) -> list[Band]:
    """Return conditions on the outer loops that the points of `forms` within a box satisfy.

    The first forms are the `factors`. `thorough` spends linear programs on dropping the rows that
    cut nothing.
    """
    rows: dict[Vector, _Inequality] = {}

    def add(coefficients: Vector, bound: int, parents: int) -> None:
        divisor = gcd(*coefficients)
        if divisor > 1:
            coefficients, bound = tuple(a // divisor for a in coefficients), bound // divisor
        known = rows.get(coefficients)
        if known is None or bound < known.bound:
            rows[coefficients] = _Inequality(coefficients, bound, parents)

    for number, form in enumerate(forms):
        add(form.coefficients, form.high, 1 << 2 * number)
        add(tuple(-a for a in form.coefficients), -form.low, 2 << 2 * number)
    given = set(rows.values())
    most_rows = 4 * _MOST_ROWS if thorough else min(_MOST_ROWS, 24 + len(least) ** 2 // 6)
    found: list[Band] = []
    for loop in reversed(range(len(least))):
        deadline.check("planning the walk")
        if thorough:
            rows = {row.coefficients: row for row in _facets(list(rows.values()), least, most)}
        here = [rows.pop(a) for a in list(rows) if a[loop] or not loop]
        found += [
            Band(row.coefficients, extent(terms_of(row.coefficients), least, most)[0], row.bound)
            for row in here
            if row not in given
        ]
        # Chernikov's rule: after k eliminations, a row of more than k + 1 parents is redundant.
        most_parents = len(least) - loop + 1
        pairs = [
            (upper, lower)
            for upper in here
            if upper.coefficients[loop] > 0
            for lower in here
            if lower.coefficients[loop] < 0
            and (upper.parents | lower.parents).bit_count() <= most_parents
        ]
        pairs.sort(key=lambda pair: _mixture(pair[0].parents | pair[1].parents, factors))
        for upper, lower in pairs[:most_rows]:
            p, q = -lower.coefficients[loop], upper.coefficients[loop]
            both = zip(upper.coefficients, lower.coefficients, strict=True)
            coefficients = tuple(p * a + q * b for a, b in both)
            bound = p * upper.bound + q * lower.bound
            if bound < extent(terms_of(coefficients), least, most)[1]:
                add(coefficients, bound, upper.parents | lower.parents)
    return found


def _mixture(parents: int, factors: int) -> tuple[int, int]:
    """Rank a derived row. Those from few of the problem's own rows tend to cut deepest."""
    return (parents >> 2 * factors).bit_count(), parents.bit_count()


def relaxed(band: Band, divisor: int, least: Sequence[int], most: Sequence[int]) -> Band:
    """Return an upper bound with coefficients `divisor` times smaller, which `band`'s implies."""
    rounded = tuple((2 * a + divisor) // (2 * divisor) for a in band.coefficients)
    errors = [divisor * r - a for r, a in zip(rounded, band.coefficients, strict=True)]
    high = (band.high + extent(terms_of(errors), least, most)[1]) // divisor
    return Band(rounded, extent(terms_of(rounded), least, most)[0], high)


def _facets(
    rows: list[_Inequality], least: Sequence[int], most: Sequence[int]
) -> list[_Inequality]:
    """Keep the rows that, in floats, cut the region of the others."""
    import highspy
    import numpy as np

    from maxgent.enumerate.methods.walk.metric import floats
    from maxgent.exact.lp import highs

    if len(rows) < 3:
        return rows
    table = floats([(*row.coefficients, row.bound) for row in rows])
    table /= np.maximum(1, np.abs(table[:, :-1]).max(axis=1))[:, None]
    depth, infinity = len(least), np.inf
    columns = np.arange(depth, dtype=np.int32)
    # The box is wider than the region, so that it makes no row of the region redundant.
    low, high = floats([least, most])
    solver = highs.solver(2 * low - high - 1, 2 * high - low + 1)
    highs.add_rows(solver, -infinity, table[:, :-1], table[:, -1])
    kept = []
    for number in sorted(range(len(rows)), key=lambda i: -rows[i].parents.bit_count()):
        deadline.check("planning the walk")
        normal, bound = table[number, :-1], table[number, -1]
        solver.changeRowBounds(number, -infinity, infinity)
        solver.changeColsCost(depth, columns, -normal)
        solver.run()
        solved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
        if not solved or -solver.getObjectiveValue() > bound + 1e-6:
            solver.changeRowBounds(number, -infinity, bound)
            kept.append(rows[number])
    return kept
