"""A matrix A of balls: in FLINT if it is dense, and term by term if it is sparse."""

from collections.abc import Mapping, Sequence
from operator import mul

from flint import arb, arb_mat

from maxgent.exact.numbers.linear import column

Columns = list[list[tuple[int, arb]]]
"""For each column, the rows in which it is not 0, with its entries there."""


def matrix_of(rows: Sequence[Mapping[int, arb]], width: int) -> "Dense | Sparse":
    """Take the first `width` columns of rows that are given without their zeros."""
    columns: Columns = [[] for _ in range(width + 1)]
    for i, row in enumerate(rows):
        for j, a in row.items():
            columns[j].append((i, a))
    del columns[width]
    sparse = sum(len(own) ** 2 for own in columns) < len(rows) * width
    return (Sparse if sparse else Dense)(columns, len(rows))


class Sparse:
    """Its products cost the sum of the squares of the lengths of the columns."""

    def __init__(self, columns: Columns, height: int) -> None:
        self._columns, self._height = columns, height

    def combination(self, weights: Sequence[arb]) -> list[arb]:
        """Return weights · A."""
        zero = arb(0)
        return [sum([a * weights[i] for i, a in own], zero) for own in self._columns]

    def times(self, vector: Sequence[arb]) -> list[arb]:
        """Return A · vector."""
        found = [arb(0)] * self._height
        for own, entry in zip(self._columns, vector, strict=True):
            for i, a in own:
                found[i] += a * entry
        return found

    def gram(self, diagonal: Sequence[arb]) -> arb_mat:
        """Return A diag(`diagonal`) Aᵀ."""
        found = arb_mat(self._height, self._height)
        for own, entry in zip(self._columns, diagonal, strict=True):
            for i, a in own:
                weighted = a * entry
                for k, b in own:
                    found[i, k] += weighted * b
        return found


class Dense:
    """Its products are FLINT's."""

    def __init__(self, columns: Columns, height: int) -> None:
        self._lines = [[arb(0)] * len(columns) for _ in range(height)]
        for j, own in enumerate(columns):
            for i, a in own:
                self._lines[i][j] = a
        self._matrix = arb_mat(height, len(columns), [a for line in self._lines for a in line])
        self._transpose = self._matrix.transpose()

    def combination(self, weights: Sequence[arb]) -> list[arb]:
        """Return weights · A."""
        return list((self._transpose * column(weights)).entries())

    def times(self, vector: Sequence[arb]) -> list[arb]:
        """Return A · vector."""
        return list((self._matrix * column(vector)).entries())

    def gram(self, diagonal: Sequence[arb]) -> arb_mat:
        """Return A diag(`diagonal`) Aᵀ."""
        weighted = [entry for line in self._lines for entry in map(mul, line, diagonal)]
        return arb_mat(len(self._lines), len(diagonal), weighted) * self._transpose
