"""A rational affine space, held so that any linear form on it reduces to its free coordinates."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress
from math import gcd

from flint import arb, arb_mat, fmpz_mat

from maxgent.exact.numbers.linear import Echelon, Form, column, integer_matrix, unit_form

_FEW = 4
"""A form with no more pivots is reduced row by row."""


def largest_first(values: Sequence[arb]) -> list[int]:
    """Order the coordinates by falling size."""
    return sorted(range(len(values)), key=lambda j: values[j].mid(), reverse=True)


class Hull:
    """The points at which every one of `forms` is 0, and coordinate j equals coordinate twins[j].

    Coordinates early in `order` are eliminated first. With the largest first, a reduced form
    holds only small ones, and its value suffers no cancellation that the forms could explain.
    """

    def __init__(
        self, forms: Sequence[Form], order: Sequence[int], twins: Sequence[int] = ()
    ) -> None:
        m = len(order)
        self.forms, self.order, self.twins = list(forms), order, twins or range(m)
        self._copies = [(j, k) for j, k in enumerate(twins) if j != k]
        forms = [self.fold(form) for form in forms]
        columns = [*order, m]
        echelon = Echelon(integer_matrix([[form[j] for j in columns] for form in forms], m + 1))
        place = sorted(range(m + 1), key=columns.__getitem__)
        self.denominator = echelon.denominator
        self.pivots = [columns[k] for k in echelon.pivots]
        self._lines = [[int(row[k]) for k in place] for row in echelon.rows]
        self.empty = m in self.pivots
        self.free = sorted(set(self.twins) - set(self.pivots))

    @cached_property
    def rows(self) -> fmpz_mat:
        """The forms in reduced echelon form: each has `denominator` at its pivot."""
        return integer_matrix(self._lines, len(self.order) + 1)

    def fold(self, form: Form) -> list[int]:
        """Move each coefficient to its coordinate's twin."""
        folded = list(form)
        for j, k in self._copies:
            folded[j], folded[k] = 0, folded[k] + folded[j]
        return folded

    def reduce(self, form: Form) -> list[int]:
        """Return the form in the free coordinates that is `denominator` times `form` here."""
        form = self.fold(form)
        weights = [form[j] for j in self.pivots]
        if sum(map(bool, weights)) > _FEW:
            taken = fmpz_mat(1, len(weights), weights) * self.rows
            return [
                a * self.denominator - int(b) for a, b in zip(form, taken.entries(), strict=True)
            ]
        rest = [a * self.denominator for a in form]
        for weight, line in compress(zip(weights, self._lines, strict=True), weights):
            rest = [a - weight * b for a, b in zip(rest, line, strict=True)]
        return rest

    def coordinates(self) -> list[list[int]]:
        """Reduce each coordinate."""
        m = len(self.order)
        return [self.reduce(unit_form(j, m)) for j in range(m)]

    @cached_property
    def proportions(self) -> list[tuple[int, Fraction]]:
        """Each coordinate, and then their sum, as (k, ρ): it is ρ·t_k, with ρ > 0 and t₀ = 1."""
        m = len(self.order)
        kinds = {tuple(unit_form(m, m)): 0}
        found = []
        for form in [*self.coordinates(), self.reduce([1] * m + [0])]:
            common = gcd(*form)
            kind = kinds.setdefault(tuple(a // common for a in form), len(kinds))
            found.append((kind, Fraction(common, self.denominator)))
        return found

    def has_positive_point(self, near: Sequence[arb]) -> bool:
        """Tell whether the point with the free coordinates of `near` is certainly positive."""
        free = set(self.free)
        point = [value.mid() if j in free else arb(0) for j, value in enumerate(near)]
        negated = (arb_mat(self.rows) * column([*point, arb(1)])).entries()
        return (
            not self.empty
            and all(point[j] > 0 for j in free)
            and all(value < 0 for value in negated)
        )
