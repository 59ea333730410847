"""Linear constraints on a vector x ≥ 0: problem (1.1) of Oikonomou."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from maxgent.exact.rational import Number, positive


@dataclass(frozen=True)
class Row:
    """One constraint, a·x = b or a·x ≤ b, never rescaled: ϑ∞ and C(δ) depend on its size."""

    coefficients: tuple[Fraction, ...]
    bound: Fraction
    equality: bool = False
    source: str = field(default="", compare=False)
    """How messages name the row, such as "line 2: g + b <= 6"."""


@dataclass(frozen=True)
class Problem:
    """Named variables and the rows on them."""

    variables: tuple[str, ...]
    rows: tuple[Row, ...]
    beta: Fraction | None = None
    """The β of rows with b = 0, in place of the smallest non-zero |b|."""

    def scaled(self, scale: Number) -> "Problem":
        """Multiply every b, and so every β, by `scale`."""
        c = positive(scale, "scale")
        rows = tuple(replace(row, bound=row.bound * c) for row in self.rows)
        return Problem(self.variables, rows, None if self.beta is None else self.beta * c)

    @property
    def betas(self) -> tuple[Fraction, ...]:
        """The |β| of (3.1) for each row. Where every b is 0 there is no scale, and β is 0."""
        sizes = [abs(row.bound) for row in self.rows]
        fallback = self.beta or min(filter(None, sizes), default=Fraction(0))
        return tuple(size or fallback for size in sizes)
