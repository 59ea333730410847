"""`solve`: the maximum generalized entropy vector and the quantities derived from it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from flint import arb

from maxgent.api.options import running
from maxgent.api.options.digits import significant
from maxgent.api.options.prior import replay_prior
from maxgent.api.sizes import SizedVector, WithMode
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.between.bounds import Bounds
from maxgent.exact.entropy import entropy, log_realizations, realizations
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.balls import precision
from maxgent.exact.numbers.display import json_number, show
from maxgent.exact.numbers.enclosure import DIGITS, Enclosure, real_json
from maxgent.exact.numbers.rational import Number, excerpt, one_of, spell
from maxgent.exact.optimum import Optimum, maximize
from maxgent.exact.optimum.digits import bits_for, vector_to_digits
from maxgent.exact.problem import Problem
from maxgent.exact.problem.layout import Layout
from maxgent.formats.additions import Also
from maxgent.formats.files import write_atomically
from maxgent.formats.problems import ProblemLike, find, load
from maxgent.formats.spreadsheet import as_text, csv_text
from maxgent.formats.vectors import VectorLike, read_prior
from maxgent.reports.matrix import SHOWN_DIGITS, Cell, Matrix, decimal
from maxgent.reports.result import Result, Table, forced_zeros
from maxgent.reports.targets import target

MOST_REALIZATION_DIGITS = 10_000_000
"""Past this many digits, #ν* is given by its logarithm alone."""

_SYMBOLS = {"x_star": "x*", "nu_star": "ν*", "mode": "mode"}


@dataclass(frozen=True)
class Multiplier:
    """A row's λ in (2.4). A row written with >= has been negated, so its λ is not negative."""

    row: str
    binding: bool
    value: Enclosure


@dataclass(frozen=True, repr=False)
class Solution(Result, WithMode):
    """The optimum in the variables that are not forced to 0. `None` is ∞ for γ* and ϑ∞."""

    variables: tuple[str, ...]
    removed: tuple[str, ...]
    x_star: Mapping[str, Enclosure]
    s_star: Enclosure
    g_star: Enclosure
    """The maximum: G(x*), plus Σ x*ᵢ ln qᵢ under a prior."""
    entropy: Enclosure | None
    """G(x*) alone, if there is a prior."""
    s1: Fraction
    s2: Fraction
    multipliers: tuple[Multiplier, ...]
    lambda_star: Enclosure
    beta_star: Enclosure
    gamma_star: Enclosure | None
    theta_inf: Fraction | None
    n_star: int
    nu_star: Mapping[str, int]
    nu_star_realizations: int | None
    """#ν*, or `None` if it has more than `MOST_REALIZATION_DIGITS` digits."""
    log10_nu_star_realizations: Enclosure
    digits: int
    violated: tuple[str, ...]
    """The rows that ν* breaks. It is x* rounded, so it need not meet the constraints."""
    _vectors: Mapping[str, SizedVector | None] = field(default_factory=dict)
    _table: Layout | None = None
    """The table that the problem was read from."""

    @property
    def nu_star_feasible(self) -> bool:
        """Whether ν* meets every constraint exactly."""
        return not self.violated

    def matrix(self, vector: str = "x_star") -> Matrix:
        """Return "x_star", "nu_star" or "mode" under the labels of the problem's table."""
        if not (layout := self._layout()):
            raise InputError("the variables are not the cells of a table, such as v[1,2]")
        one_of(vector, "vector", found := self._found())
        return Matrix.of(layout, found[vector], _SYMBOLS[vector])

    def to_csv(self) -> str:
        """Return what `--csv` writes: the mode or else x* as a matrix, or a line a variable."""
        if self._layout():
            return self.matrix("mode" if self.mode else "x_star").to_csv(self.digits)
        found = self._found()
        lines = (
            [as_text(name), *(decimal(v.get(name, 0), self.digits) for v in found.values())]
            for name in (*self.variables, *self.removed)
        )
        return csv_text([["variable", *found], *lines])

    def _layout(self) -> Layout | None:
        return self._table or Layout.of((*self.variables, *self.removed))

    def _found(self) -> dict[str, Mapping[str, Cell]]:
        found: dict[str, Mapping[str, Cell]] = {"x_star": self.x_star, "nu_star": self.nu_star}
        return found | ({"mode": self.mode} if self.mode else {})

    def to_json(self) -> dict[str, Any]:
        """Return every field. An infinite one is null, and #ν* is left out if it is too long."""
        count, mode = self.nu_star_realizations, self._vectors.get("mode")
        return {
            "variables": list(self.variables),
            "removed": list(self.removed),
            "x_star": {name: self._real(x) for name, x in self.x_star.items()},
            **{key: self._real(value) for key, _, value in self._numbers()},
            "multipliers": [
                {"row": each.row, "binding": each.binding, "value": self._real(each.value)}
                for each in self.multipliers
            ],
            "n_star": json_number(self.n_star),
            "nu_star": {name: json_number(k) for name, k in self.nu_star.items()},
            **({} if count is None else {"nu_star_realizations": spell(count)}),
            "log10_nu_star_realizations": self._real(self.log10_nu_star_realizations),
            "nu_star_feasible": self.nu_star_feasible,
            "nu_star_violates": list(self.violated),
            **(mode.to_json("mode") if mode else self._vectors),
            **({"table": self._table.to_json()} if self._table else {}),
        }

    def tables(self) -> Sequence[Table]:
        """Return the vectors, the numbers, and the rows that bind."""
        numbers = [(symbol, self._text(value)) for _, symbol, value in self._numbers()]
        numbers.append(("n*", spell(self.n_star)))
        count = self.nu_star_realizations
        if count is not None and count < 10 ** max(self.digits, 60):
            numbers.append(("#ν*", spell(count)))
        else:
            numbers.append(("log10 #ν*", self._text(self.log10_nu_star_realizations)))
        if mode := self._vectors.get("mode"):
            numbers.append(("log10 #mode", self._text(mode.size.log10_realizations)))
        rows = [(each.row, self._text(each.value)) for each in self.multipliers if each.binding]
        return [
            *self._vector_tables(),
            Table(numbers),
            *([Table(rows, ("binding row", "multiplier"))] if rows else []),
        ]

    def _vector_tables(self) -> list[Table]:
        if self._table:
            digits = SHOWN_DIGITS if self.digits == DIGITS else self.digits
            x, nu, *mode = (self.matrix(name).table(digits) for name in self._found())
            return [x, replace(nu, notes=self._notes()), *mode]
        integers = {"ν*": self.nu_star} | ({"mode": self.mode} if self.mode else {})
        vectors = [
            (excerpt(name, 80), x.show(self.digits), *(spell(v[name]) for v in integers.values()))
            for name, x in self.x_star.items()
        ]
        return [Table(vectors, ("variable", "x*", *integers), notes=self._notes())]

    def _notes(self) -> list[str]:
        notes = ["ν* meets the constraints."]
        if self.violated:
            share = f"{len(self.violated)} of {len(self.multipliers)}"
            notes = [f"ν* breaks {share} rows, first {self.violated[0]}."]
            if not self._vectors:
                notes.append("--mode gives the best integer vector that meets them all.")
        if self._vectors and self.mode is None:
            notes.append("No integer vector meets the constraints, so there is no mode.")
        return notes if self._table else notes + forced_zeros(self.removed)

    def _numbers(self) -> list[tuple[str, str, Enclosure | Fraction | None]]:
        return [
            ("s_star", "s*", self.s_star),
            ("g_star", "G*", self.g_star),
            *([("entropy", "G(x*)", self.entropy)] if self.entropy is not None else []),
            ("s1", "s1", self.s1),
            ("s2", "s2", self.s2),
            ("lambda_star", "Λ*", self.lambda_star),
            ("beta_star", "β*", self.beta_star),
            ("gamma_star", "γ*", self.gamma_star),
            ("theta_inf", "ϑ∞", self.theta_inf),
        ]

    def _real(self, value: Enclosure | Fraction | None) -> dict[str, str] | None:
        found = Enclosure.exactly(value) if isinstance(value, Fraction) else value
        return real_json(found, self.digits)

    def _text(self, value: Enclosure | Fraction | None) -> str:
        if isinstance(value, Enclosure) and 0 in value:
            return show(value, 2)
        return "∞" if value is None else show(value, self.digits)


def solve(
    problem: ProblemLike,
    *,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    cumulative: bool = False,
    prior: VectorLike | None = None,
    digits: Number = DIGITS,
    mode: bool = False,
    csv: str | os.PathLike[str] | None = None,
    time_limit: Number | None = None,
) -> Solution:
    """Maximise G over the constraints, to `digits` proved digits and exactly where rational.

    ν* is x* rounded, and may break a constraint. `mode` also finds the integer vector with the most
    realizations among those that break none, or raises `Undecided` after `time_limit` seconds.
    With a `prior` q, the objective is G(x) + Σ xᵢ ln qᵢ, and the mode has the most #ν·Π qᵢ^νᵢ.
    `cumulative` says that a spreadsheet bounds P(X ≤ outcome). `csv` is a file for the vectors.

    >>> found = solve("r + g = 4; g + b <= 6")
    >>> found.s_star, found.nu_star, found.nu_star_realizations
    (8.605551275…, {'r': 3, 'g': 1, 'b': 5}, 504)
    """
    wanted, control = significant(digits), running.control(time_limit=time_limit)
    file = None if csv is None or csv == "-" else target(csv, "csv", [".csv"], problem, prior, also)
    given = find(problem, format, cumulative=cumulative)
    scaled = load(given, scale=scale, beta=beta, also=also)
    q = None if prior is None else read_prior(prior, scaled)
    # As in `between`, cells of unequal width weigh by their widths.
    weights = given.widths() if isinstance(given, Bounds) and q is None else q
    optimum = maximize(scaled, weights)
    solution = replace(_describe(optimum, wanted, with_prior=bool(weights)), _table=scaled.layout)
    if mode:
        solution = replace(solution, _vectors={"mode": _mode(scaled, optimum.prior, control)})
    if file is not None:
        write_atomically(file, solution.to_csv().encode(), overwrite=True)
    if csv == "-":
        solution.export_with("to_csv")
    return replay_prior(solution, prior, q)


def _mode(
    problem: Problem, prior: Sequence[Fraction] | None, control: Control
) -> SizedVector | None:
    from maxgent.enumerate.geometry.tolerance import region_of
    from maxgent.enumerate.mode import most_realizations

    region = region_of(problem, Fraction(0))
    best = most_realizations(region, control, prior)
    return None if best is None else SizedVector.of(region.variables, best)


def _describe(optimum: Optimum, digits: int, *, with_prior: bool) -> Solution:
    def enclose(evaluate: Callable[[], arb], exact: Fraction | None = None) -> Enclosure:
        if exact is not None:
            return Enclosure.exactly(exact)
        return vector_to_digits(lambda: [evaluate()], digits, optimum.size)[0]

    def balanced(evaluate: Callable[[], arb], exact: Fraction | None) -> Enclosure:
        """Enclose β* or γ*, to fewer digits if the subset sum is out of reach."""
        with precision(bits_for(digits) + 64):
            if not optimum.beta_is_tight:
                return Enclosure.of(evaluate())
        return enclose(evaluate, exact)

    problem, nu = optimum.problem, optimum.nu_star
    x = zip(vector_to_digits(lambda: optimum.x, digits), optimum.x_exact, strict=True)
    entries = [found if exact is None else Enclosure.exactly(exact) for found, exact in x]
    values = vector_to_digits(lambda: optimum.multipliers, digits)
    binding = set(optimum.binding)
    names = [row.source or f"row {i + 1}" for i, row in enumerate(problem.rows)]
    one_way = max(nu, default=0) == optimum.n_star
    log10 = enclose(lambda: log_realizations(nu) / arb(10).log(), Fraction(0) if one_way else None)
    half = optimum.beta_exact if optimum.beta_exact == Fraction(1, 2) else None
    return Solution(
        variables=problem.variables,
        removed=optimum.removed,
        x_star=dict(zip(problem.variables, entries, strict=True)),
        s_star=enclose(lambda: optimum.s, optimum.value([1] * optimum.m)),
        g_star=enclose(lambda: optimum.g, None if optimum.g_sign else Fraction(0)),
        entropy=enclose(lambda: entropy(optimum.x)) if with_prior else None,
        s1=optimum.s1,
        s2=optimum.s2,
        multipliers=tuple(
            Multiplier(names[i], i in binding, value) for i, value in enumerate(values)
        ),
        lambda_star=enclose(lambda: optimum.big_lambda),
        beta_star=balanced(lambda: optimum.beta, optimum.beta_exact),
        gamma_star=balanced(lambda: optimum.gamma, half) if optimum.m > 1 else None,
        theta_inf=optimum.theta_inf,
        n_star=optimum.n_star,
        nu_star=dict(zip(problem.variables, nu, strict=True)),
        nu_star_realizations=realizations(nu) if log10.upper < MOST_REALIZATION_DIGITS else None,
        log10_nu_star_realizations=log10,
        digits=digits,
        violated=tuple(names[i] for i, row in enumerate(problem.rows) if not row.holds_at(nu)),
    )
