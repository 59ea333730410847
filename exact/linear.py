"""Exact linear algebra on FLINT's matrices, from and to Python's numbers."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import TypeAlias

from flint import fmpq, fmpz, fmpz_mat

Vector: TypeAlias = Sequence[int | Fraction]


def cleared(vector: Vector) -> tuple[list[int], int]:
    """Return the integers `factor * vector`, and the least such positive factor."""
    factor = lcm(*(entry.denominator for entry in vector))
    return [entry.numerator * (factor // entry.denominator) for entry in vector], factor


def fraction(number: fmpq) -> Fraction:
    """Return FLINT's rational as Python's."""
    return Fraction(int(number.p), int(number.q))


def integer_matrix(rows: Sequence[Sequence[int | fmpz]], width: int) -> fmpz_mat:
    """Return the matrix of `rows`, which keeps its width when there are none."""
    return fmpz_mat(len(rows), width, [entry for row in rows for entry in row])
