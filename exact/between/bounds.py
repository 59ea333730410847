"""Lower and upper bounds on probabilities: problems (17), (39) and (48) of Abbas.

Numbers here are GMP rationals, ten times as fast as `Fraction`, with which they compare and hash.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from numbers import Rational
from operator import add, sub
from typing import Literal, TypeAlias

import gmpy2

from maxgent.exact import limits
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import Number, rational, readable
from maxgent.exact.problem import Problem, Row

Mpq: TypeAlias = gmpy2.mpq
ActiveBound: TypeAlias = Literal["lower", "upper", "both", "neither"]
"""The bound that holds an outcome's probability, or its cumulative probability, in place."""

ZERO, ONE = Mpq(0), Mpq(1)


@dataclass(frozen=True)
class Marginal:
    """Bounds in [0, 1] for each outcome of one variable. They need not be feasible."""

    outcomes: tuple[str, ...]
    lower: tuple[Mpq, ...]
    upper: tuple[Mpq, ...]
    name: str = ""
    edges: tuple[Mpq, ...] | None = None
    """θ0 < θ1 < … < θn: outcome i takes up the cell (θi−1, θi]. `None` is cells of width 1."""
    lines: tuple[int, ...] = field(default=(), compare=False)
    """The line of each outcome, if they come from a file."""
    values: tuple[Mpq, ...] = field(default=(), compare=False)
    """The number that each outcome spells, where all do and a mean may be asked for."""
    payoffs: tuple[Mpq, ...] = field(default=(), compare=False)
    """What each outcome pays, if that is given."""

    @classmethod
    def of(
        cls, lower: Sequence[Number | None], upper: Sequence[Number | None], name: str = ""
    ) -> "Marginal":
        """Bound the outcomes 1, 2, …, where `None` is no bound."""
        return cls(
            tuple(str(i + 1) for i in range(len(lower))),
            tuple(ZERO if a is None else Mpq(rational(a, "lower")) for a in lower),
            tuple(ONE if b is None else Mpq(rational(b, "upper")) for b in upper),
            name,
        )

    def __post_init__(self) -> None:
        if not 0 < len(self.outcomes) == len(self.lower) == len(self.upper):
            raise InputError("bounds need an outcome, and a lower and an upper entry for each")
        for side, values in (("lower", self.lower), ("upper", self.upper)):
            if min(values) < 0 or max(values) > 1:
                i = next(i for i, value in enumerate(values) if not 0 <= value <= 1)
                raise InputError(f"{self.row(i)}: {side}={readable(values[i])} is not in [0, 1]")

    def __len__(self) -> int:
        return len(self.outcomes)

    def row(self, i: int) -> str:
        """Name the row of the outcome with index `i`, for a message."""
        outcome = f"outcome {self.outcomes[i][:40]!r}" + (f" of {self.name!r}" if self.name else "")
        return f"line {self.lines[i]} ({outcome})" if self.lines else outcome

    def rows(self, indices: Sequence[int]) -> str:
        """Name several rows, and count those past the first ten."""
        more = f" and {len(indices) - 10} more" if len(indices) > 10 else ""
        return ", ".join(map(self.row, indices[:10])) + more

    @cached_property
    def widths(self) -> tuple[Mpq, ...]:
        """The width Δ of each outcome's cell."""
        return tuple(map(sub, self.edges[1:], self.edges)) if self.edges else (ONE,) * len(self)

    @property
    def equally_spaced(self) -> bool:
        """Whether all cells have one width, so that the plain entropy is maximised."""
        return self.widths.count(self.widths[0]) == len(self)


@dataclass(frozen=True)
class Bounds:
    """Bounds on the marginals of one or more variables."""

    marginals: tuple[Marginal, ...]
    cumulative: bool = False
    """Whether row i bounds p1 + … + pi, and not pi."""

    def __post_init__(self) -> None:
        given: object = self.marginals
        if not isinstance(given, tuple | list) or not all(isinstance(m, Marginal) for m in given):
            raise InputError("marginals must be a tuple with one Marginal for each variable")

    @property
    def cells(self) -> int:
        """The number of outcomes of the joint distribution."""
        return prod(map(len, self.marginals))

    def widths(self) -> tuple[Fraction, ...] | None:
        """Return the volume of the cell of each variable of `to_problem`, unless all are equal."""
        if all(marginal.equally_spaced for marginal in self.marginals):
            return None
        return tuple(plain(prod(cell)) for cell in product(*(m.widths for m in self.marginals)))

    def to_problem(self) -> Problem:
        """Return the same constraints on the joint distribution, for the general solver.

        Variables are p1, p2, …, or p1_1, p1_2, … for several marginals. The first row makes
        them add up to 1. Bounds that say nothing give no row, and widths play no part.

        >>> problem = Bounds((Marginal.of([None, "1/2"], ["1/4", None]),)).to_problem()
        >>> problem.variables, len(problem.rows)
        (('p1', 'p2'), 3)
        """
        limits.check_shape(1 + 2 * sum(map(len, self.marginals)), self.cells)
        cells = list(product(*(range(len(marginal)) for marginal in self.marginals)))
        zero, one = Fraction(0), Fraction(1)
        rows = [Row((one,) * len(cells), one, True, "the probabilities add up to 1")]
        for axis, marginal in enumerate(self.marginals):
            for i in range(len(marginal)):
                terms = range(0 if self.cumulative else i, i + 1)
                inside = [cell[axis] in terms for cell in cells]
                lower, upper = plain(marginal.lower[i]), plain(marginal.upper[i])
                if all(inside) and upper == 1:
                    continue
                if upper < 1 or lower == 1:
                    plus = tuple(one if term else zero for term in inside)
                    rows.append(Row(plus, upper, lower == upper, f"upper of {marginal.row(i)}"))
                if 0 < lower != upper:
                    minus = tuple(Fraction(-1) if term else zero for term in inside)
                    rows.append(Row(minus, -lower, False, f"lower of {marginal.row(i)}"))
        names = tuple("p" + "_".join(str(i + 1) for i in cell) for cell in cells)
        return Problem(names, tuple(rows))


@dataclass(frozen=True)
class Distribution:
    """The optimum for one variable, and with `sides` and `level` the proof that it is."""

    p: tuple[Mpq, ...]
    sides: tuple[ActiveBound, ...]
    level: Mpq | None = None
    """The δ of (38). Cumulative bounds have none."""


def total(values: Iterable[Mpq]) -> Mpq:
    """Add in a balanced tree: a running sum is quadratic when the denominators differ."""
    terms = list(values)
    while len(terms) > 1:
        pairs = len(terms) // 2
        terms[: 2 * pairs] = map(add, terms[0::2], terms[1::2])
    return terms[0] if terms else ZERO


@Rational.register
class _LowestTerms:
    """Hands `Fraction` a reduced pair, which spares it Python's quadratic gcd."""

    def __init__(self, number: Mpq) -> None:
        self.numerator, self.denominator = int(number.numerator), int(number.denominator)


def plain(number: Mpq) -> Fraction:
    """Return a GMP rational as a `Fraction` of plain integers, in linear time."""
    return Fraction(_LowestTerms(number))  # type: ignore[call-overload,no-any-return]
