"""Exact signs of rational combinations of logarithms of rationals."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd
from typing import TypeAlias

import gmpy2
from flint import arb

from maxgent.exact.numbers.balls import FIRST_BITS, ball, precision, refine
from maxgent.exact.numbers.linear import Vector, height

LogTerm: TypeAlias = tuple[int | Fraction, int | Fraction]
"""The pair (q, r) stands for q ln r, with r > 0."""


def log_sign(terms: Iterable[LogTerm]) -> int:
    """Return the sign of Σ q ln r as −1, 0 or 1, exactly. Terms with q = 0 are left out.

    The logarithms of pairwise coprime integers above 1 are independent over the rationals. So
    the sum is 0 exactly when it is 0 term by term in such a base; if not, precision settles it.

    >>> log_sign([(2, 6), (-1, 4), (-2, 3)]), log_sign([(19, 2), (-12, 3)])
    (0, -1)
    """
    kept = [(q, r) for q, r in terms if q]

    def attempt() -> int | None:
        return certain_sign(sum((ball(q) * ball(r).log() for q, r in kept), arb(0)))

    with precision(FIRST_BITS):
        if (sign := attempt()) is not None:
            return sign
    powers = exponents([r for _, r in kept])
    if not any(sum(q * e for (q, _), e in zip(kept, row, strict=True) if e) for row in powers):
        return 0
    size = height(part for term in kept for x in term for part in (x.numerator, x.denominator))
    return refine(attempt, "the sign of a sum of logarithms", FIRST_BITS + 2 * size)


def entropy_terms(x: Vector) -> list[LogTerm]:
    """Write G(x) as terms for `log_sign`."""
    total = sum(x)
    return [(total, total), *((-entry, entry) for entry in x)]


def certain_sign(value: arb) -> int | None:
    """Return the sign that every point of the ball has, or `None`."""
    return 1 if value > 0 else -1 if value < 0 else 0 if value.is_zero() else None


def exponents(numbers: Vector) -> list[list[int]]:
    """Factor positive rationals over pairwise coprime integers: one row of exponents for each."""
    parts = [(number.numerator, number.denominator) for number in numbers]
    return [
        [gmpy2.remove(top, base)[1] - gmpy2.remove(bottom, base)[1] for top, bottom in parts]
        for base in _coprime_base([part for pair in parts for part in pair])
    ]


def _coprime_base(integers: Sequence[int]) -> list[int]:
    base: list[int] = []
    waiting = list(set(integers))
    while waiting:
        if (number := waiting.pop()) == 1:
            continue
        for i, other in enumerate(base):
            if (common := gcd(number, other)) > 1:
                del base[i]
                waiting += [common, *(int(gmpy2.remove(n, common)[0]) for n in (number, other))]
                break
        else:
            base.append(number)
    return base
