"""Linear constraints on a vector x ≥ 0: problem (1.1) of Oikonomou."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from maxgent.exact import limits
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import Number, excerpt, positive, rational
from maxgent.exact.problem.layout import Layout
from maxgent.exact.problem.matrices import Numbers, items, system
from maxgent.exact.syntax import writer
from maxgent.exact.syntax.parser import Constraint, Parsed, invites_negatives, parse
from maxgent.exact.syntax.tokens import quote


@dataclass(frozen=True)
class Row:
    """One constraint, a·x = b or a·x ≤ b, never rescaled: ϑ∞ and C(δ) depend on its size."""

    coefficients: tuple[Fraction, ...]
    bound: Fraction
    equality: bool = False
    source: str = field(default="", compare=False)
    """How messages name the row, such as "line 2: g + b <= 6"."""

    def __post_init__(self) -> None:
        given = self.coefficients
        if type(given) is not tuple or not set(map(type, given)) <= {Fraction}:
            exact = tuple(rational(a, "coefficient") for a in items(given, "coefficients"))
            object.__setattr__(self, "coefficients", exact)
        if type(self.bound) is not Fraction:
            object.__setattr__(self, "bound", rational(self.bound, "bound"))

    def at(self, x: Iterable[int | Fraction]) -> Fraction:
        """Return a·x."""
        return sum((a * v for a, v in zip(self.coefficients, x, strict=True) if a), Fraction(0))

    def holds_at(self, x: Iterable[int | Fraction]) -> bool:
        """Tell whether `x` meets the row."""
        return self.at(x) == self.bound if self.equality else self.at(x) <= self.bound

    @property
    def is_built_in(self) -> bool:
        """Whether the row only says that one variable is not negative."""
        if self.equality or self.bound:
            return False
        terms = list(filter(None, self.coefficients))
        return len(terms) == 1 and terms[0] < 0

    @cached_property
    def support(self) -> Sequence[int]:
        """The columns whose coefficient is not 0."""
        return [j for j, a in enumerate(self.coefficients) if a]

    @property
    def invites_negatives(self) -> bool:
        """Whether the row bounds a variable, or a sum of them, from below by a negative number."""
        return invites_negatives(self.coefficients, self.bound, self.equality)


@dataclass(frozen=True, repr=False)
class Problem:
    """Named variables and the rows on them."""

    variables: tuple[str, ...]
    rows: tuple[Row, ...]
    beta: Fraction | None = None
    """The β of rows with b = 0, in place of the smallest non-zero |b|."""
    layout: Layout | None = field(default=None, compare=False)
    """The labels of the table that the problem was read from."""

    def __hash__(self) -> int:
        """Hash a few entries of each row: caches hash often, and a `Fraction` hashes slowly."""
        stride = 1 + len(self.variables) // 16
        return hash((self.variables, *((r.bound, r.coefficients[::stride]) for r in self.rows)))

    def __post_init__(self) -> None:
        object.__setattr__(self, "variables", tuple(items(self.variables, "variables")))
        object.__setattr__(self, "rows", tuple(items(self.rows, "rows")))
        if self.beta is not None:
            object.__setattr__(self, "beta", positive(self.beta, "beta"))
        m = len(self.variables)
        limits.check_shape(len(self.rows), m)
        for j, name in enumerate(self.variables):
            if not isinstance(name, str) or not name:
                raise InputError(f"variables[{j}] must be a name: text that is not empty")
            limits.check(len(name), limits.MAX_NAME, "characters in a name")
            if name != name.encode(errors="replace").decode():
                raise InputError(f"variables[{j}]={excerpt(name)} is not valid Unicode")
        for name, times in Counter(self.variables).items():
            if times > 1:
                raise InputError(f"the variable '{excerpt(name)}' is named {times} times")
        for i, row in enumerate(self.rows):
            if not isinstance(row, Row):
                raise InputError(f"rows[{i}] must be a Row, not {type(row).__name__}")
            if (width := len(row.coefficients)) != m:
                source = row.source or f"rows[{i}]"
                raise InputError(f"{source} has {width} coefficients for {m} variables")

    @classmethod
    def from_text(cls, text: str) -> "Problem":
        """Read constraints exactly, one a line or separated by ';'.

        >>> Problem.from_text("r + g = 4; 1.3 <= g <= 5/2")
        Problem.from_text('variables: r, g; r + g = 4; g >= 1.3; g <= 2.5')
        """
        if not isinstance(text, str):
            raise InputError(f"constraints are text, not {type(text).__name__}")
        parsed = parse(text)
        return cls.from_rows(parsed.variables, _rows(parsed), parsed.beta)

    def with_constraints(
        self,
        text: str,
        sets: Mapping[str, Sequence[str]] | None = None,
        resolve: Callable[[str], str] | None = None,
    ) -> "Problem":
        """Return the problem with more rows, on its own variables. Indices may run over `sets`.

        `resolve` turns any other name into one of the variables, or raises `InputError`.

        >>> trips = Problem.from_text("v[a,b] + v[b,a] = 9")
        >>> print(trips.with_constraints("v[i,a] <= 4 for i in to if i != a", {"to": ["a", "b"]}))
        variables: v[a,b], v[b,a]
        v[a,b] + v[b,a] = 9
        v[b,a] <= 4
        """
        names = self.variables
        earlier = (
            Constraint({names[j]: r.coefficients[j] for j in r.support}, r.bound, r.equality, "", 0)
            for r in self.rows
        )
        parsed = parse(text, names, sets or {}, earlier, resolve)
        if not parsed.constraints:
            raise InputError("there are no constraints to add")
        added = (row for row in _rows(parsed) if not row.is_built_in)
        return replace(self, rows=(*self.rows, *added), beta=parsed.beta or self.beta)

    @classmethod
    def from_matrices(
        cls,
        *,
        A_eq: Any = None,
        b_eq: Any = None,
        A_ub: Any = None,
        b_ub: Any = None,
        variables: Any = None,
    ) -> "Problem":
        """Read A_eq·x = b_eq and A_ub·x ≤ b_ub exactly, from lists, NumPy or sympy.

        A float means its shortest decimal. The variables are x1, x2, … unless they are named.

        >>> Problem.from_matrices(A_ub=[[0.1, "1/3"]], b_ub=[2])
        Problem.from_text('variables: x1, x2; 0.1 x1 + 1/3 x2 <= 2')
        """
        numbers = Numbers()
        rows = [
            Row(coefficients, bound, kind == "eq", f"A_{kind}[{i}]")
            for kind, a, b in [("eq", A_eq, b_eq), ("ub", A_ub, b_ub)]
            for i, (coefficients, bound) in enumerate(system(a, b, kind, numbers))
        ]
        if variables is None:
            return cls.from_rows(None, rows)
        # A sympy symbol is not text, but has a name.
        names = [getattr(name, "name", name) for name in items(variables, "variables")]
        return cls.from_rows([str(n) if isinstance(n, str) else n for n in names], rows)

    @classmethod
    def from_rows(
        cls, variables: Iterable[str] | None, rows: list[Row], beta: Fraction | None = None
    ) -> "Problem":
        """Return the problem less its rows xᵢ ≥ 0. `None` names the variables x1, x2, …."""
        if not rows:
            raise InputError("the problem is empty: it has no constraints")
        if variables is None:
            variables = (f"x{j + 1}" for j in range(len(rows[0].coefficients)))
        whole = cls(tuple(variables), tuple(rows), beta)
        if not whole.variables:
            raise InputError("the problem has no variables")
        return replace(whole, rows=tuple(row for row in rows if not row.is_built_in))

    def to_text(self, *, one_line: bool = False) -> str:
        """Write the problem so that `from_text` reads it back."""
        names = self.variables
        rows = ((row.coefficients, row.bound, row.equality) for row in self.rows)
        lines = writer.statements(names, self.beta, rows)
        # Beside a negative lower bound, say that counts are meant, so that the text can be edited.
        doubtful = {j for r in self.rows if r.invites_negatives for j in r.support}
        if said := [names[j] for j in sorted(doubtful)] or names[: not self.rows]:
            lines.append(f"{', '.join(map(quote, said))} >= 0")
        return ("; " if one_line else "\n").join(lines)

    def scaled(self, scale: Number) -> "Problem":
        """Multiply every b, and so every β, by `scale`."""
        c = positive(scale, "scale")
        if c == 1:
            return self
        budget = limits.DigitBudget()
        rows = []
        for row in self.rows:
            budget.spend(bound := row.bound * c, "b times scale")
            rows.append(replace(row, bound=bound))
        return replace(self, rows=tuple(rows), beta=None if self.beta is None else self.beta * c)

    @property
    def betas(self) -> tuple[Fraction, ...]:
        """The |β| of (3.1) for each row. Where every b is 0 there is no scale, and β is 0."""
        sizes = [abs(row.bound) for row in self.rows]
        fallback = self.beta or min(filter(None, sizes), default=Fraction(0))
        return tuple(size or fallback for size in sizes)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        if len(self.variables) * len(self.rows) > 1000:
            return f"<Problem with {len(self.variables)} variables and {len(self.rows)} rows>"
        return f"Problem.from_text({self.to_text(one_line=True)!r})"

    def _repr_html_(self) -> str:
        lines = self.to_text().split("\n")
        shown = [excerpt(line, 200) for line in lines[:40]]
        if lines[40:]:
            shown.append(f"... and {len(lines) - 40} more rows")
        import html

        return "<pre>" + html.escape("\n".join(shown)) + "</pre>"


def _rows(parsed: Parsed) -> list[Row]:
    limits.check_shape(len(parsed.constraints), len(parsed.variables))
    column = {name: j for j, name in enumerate(parsed.variables)}
    fraction = cache(Fraction)
    rows = []
    for terms, bound, equality, source, _ in parsed.constraints:
        coefficients = [fraction(0)] * len(column)
        for name, a in terms.items():
            coefficients[column[name]] = a if isinstance(a, Fraction) else fraction(a)
        rows.append(Row(tuple(coefficients), Fraction(bound), equality, source))
    return rows
