"""The rows and the prior q as the search and the proof take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from math import gcd

from flint import arb, ctx

from maxgent.exact.numbers.balls import ball, precision
from maxgent.exact.numbers.linear import Echelon, cleared, height, integer_matrix, primitive
from maxgent.exact.problem import Problem


@dataclass(frozen=True)
class Guess:
    """Independent rows thought to bind, their multipliers, and ln s*. Nothing is proved."""

    multipliers: dict[int, arb]
    log_sum: arb
    careful: bool
    """Whether the rows need `Pivoting`."""


class System:
    """Row i as the integer form a·y − b, where x = unit · y makes the b as small as they can be.

    In balls, each row is divided by its largest coefficient. Multipliers belong to those rows.
    """

    def __init__(self, problem: Problem, prior: Sequence[Fraction] | None = None) -> None:
        rows = problem.rows
        self.m = len(problem.variables)
        self.prior = list(prior or [Fraction(1)] * self.m)
        self.prior_height = height(part for q in prior or () for part in q.as_integer_ratio())
        self.equalities = [row.equality for row in rows]
        self.norms = [max(abs(row.coefficients[j]) for j in row.support) for row in rows]
        """What each given row is divided by."""
        left = [primitive(cleared(row.coefficients)[0]) for row in rows]
        triples = zip(rows, left, self.norms, strict=True)
        right, factor = cleared([row.bound * max(map(abs, a)) / norm for row, a, norm in triples])
        common = gcd(*right) or 1
        self.unit = Fraction(common, factor)
        self.forms = [[*a, -b // common] for a, b in zip(left, right, strict=True)]
        self.sizes = [max(map(abs, a)) for a in left]
        self.height = max([self.prior_height, *map(height, self.forms)])
        self._balls: dict[int, list[dict[int, arb]]] = {}

    def balls(self) -> list[dict[int, arb]]:
        """Return the divided forms at the working precision or above, without their zeros."""
        bits = 1 << ctx.prec.bit_length()
        if bits not in self._balls:
            with precision(bits):
                self._balls[bits] = [
                    {j: arb(form[j]) / size for j in compress(range(self.m + 1), form)}
                    for form, size in zip(self.forms, self.sizes, strict=True)
                ]
        return self._balls[bits]

    def times_prior(self, values: list[arb]) -> list[arb]:
        """Multiply each of m values by its q."""
        if not self.prior_height:
            return values
        return [ball(q) * value for q, value in zip(self.prior, values, strict=True)]

    def independent(self, rows: Sequence[int]) -> list[int]:
        """Leave out each of `rows` whose left side depends on those before it."""
        return [rows[k] for k in self._as_columns(rows).pivots]

    def _as_columns(self, rows: Sequence[int]) -> Echelon:
        return Echelon(integer_matrix([self.forms[i][:-1] for i in rows], self.m).transpose())

    def coordinates(self, basis: Sequence[int], rows: Sequence[int]) -> list[list[Fraction]]:
        """Write each of the divided `rows` as a combination of the independent rows `basis`."""
        echelon = self._as_columns([*basis, *rows])
        return [
            [
                Fraction(int(line[k]) * self.sizes[b], echelon.denominator * self.sizes[i])
                for b, line in zip(basis, echelon.rows, strict=True)
            ]
            for k, i in enumerate(rows, len(basis))
        ]
