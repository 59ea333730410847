"""The equations Ay = b on some rows, with χ = q·exp(−λA) as in (2.4), in balls."""

from collections.abc import Sequence

from flint import arb, arb_mat, fmpq, fmpq_mat

from maxgent.exact.numbers.linear import column
from maxgent.exact.optimum.hull import Hull, largest_first
from maxgent.exact.optimum.matrices import matrix_of
from maxgent.exact.optimum.system import System


class Pivoting:
    """Independent rows, recombined exactly so that each is led by the largest entry it can be.

    Where tiny entries of χ alone tell two rows apart, the rows as given need as many bits as
    those entries have leading zeros. These need none, but exact elimination is slow.
    """

    def __init__(self, system: System, rows: Sequence[int], chi: Sequence[arb]) -> None:
        self.hull = Hull([system.forms[i] for i in rows], largest_first(chi))
        leading = [
            fmpq(system.forms[i][j], system.sizes[i]) for j in self.hull.pivots for i in rows
        ]
        self.from_given = fmpq_mat(len(rows), len(rows), leading)
        self.to_given = self.from_given.inv()


class Equations:
    """The rows as given, or as `pivoting` recombines them. λ belongs to the rows used."""

    def __init__(
        self, system: System, rows: Sequence[int], pivoting: Pivoting | None = None
    ) -> None:
        self.rows, self.pivoting, self._system = list(rows), pivoting, system
        if pivoting is None:
            forms = [*map(system.balls().__getitem__, rows)]
        else:
            lines = (arb_mat(pivoting.hull.rows) / pivoting.hull.denominator).tolist()
            forms = [{j: a for j, a in enumerate(line) if not a.is_zero()} for line in lines]
        self.bounds = [-form.get(system.m, arb(0)) for form in forms]
        self._matrix = matrix_of(forms, system.m)

    def to_given(self, multipliers: Sequence[arb]) -> list[arb]:
        """Return the multipliers of the given rows that have the same λA."""
        if self.pivoting is None:
            return list(multipliers)
        return list((arb_mat(self.pivoting.to_given) * column(multipliers)).entries())

    def from_given(self, multipliers: Sequence[arb]) -> list[arb]:
        """Undo `to_given`."""
        if self.pivoting is None:
            return list(multipliers)
        return list((arb_mat(self.pivoting.from_given) * column(multipliers)).entries())

    def combination(self, weights: Sequence[arb]) -> list[arb]:
        """Return weights · A."""
        return self._matrix.combination(weights)

    def chi(self, multipliers: Sequence[arb]) -> list[arb]:
        """Return q·exp(−λA)."""
        return self._system.times_prior([(-power).exp() for power in self.combination(multipliers)])

    def times(self, vector: Sequence[arb]) -> list[arb]:
        """Return A · vector."""
        return self._matrix.times(vector)

    def curvature(self, chi: Sequence[arb]) -> arb_mat:
        """Return A diag(χ) Aᵀ, which is minus the derivative of Aχ by λ."""
        return self._matrix.gram(chi)
