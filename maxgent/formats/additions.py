"""`--also`: more constraints on a problem, which may name cells and outcomes by their labels."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import TypeAlias

from maxgent.exact.between.bounds import Bounds, plain
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import excerpt
from maxgent.exact.problem import Problem, Row
from maxgent.exact.problem.layout import Layout, loose
from maxgent.formats.files import read_text

Also: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

_INTEGER = re.compile(r"[0-9]+")
_FILE_NAME = re.compile(r"[^=<>≤≥\n]*\.[A-Za-z]{2,}")


def with_also(
    problem: Problem, also: Also, bounds: Bounds | None = None, option: str = "--also"
) -> Problem:
    """Add the constraints of each text or file. `bounds` are those that `problem` came from.

    >>> trips = Problem.from_text("v[a,b] + v[b,a] = 9")
    >>> print(with_also(trips, "v[1,2] <= 4").to_text(one_line=True))
    variables: v[a,b], v[b,a]; v[a,b] + v[b,a] = 9; v[a,b] <= 4
    """
    if not isinstance(also, Iterable) or isinstance(also, str):
        also = [] if also is None else [also]
    for source in also:
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"also must be text or a path, not {type(source).__name__}")
        is_text = isinstance(source, str) and not (
            source == "-" or os.path.exists(source) or _FILE_NAME.fullmatch(source)
        )
        try:
            text = str(source) if is_text else read_text(source)
            wider = _on_bounds(problem, text, bounds) if bounds else _on_cells(problem, text)
        except InputError as error:
            raise InputError(f"{option}: {error}") from None
        added = wider.rows[len(problem.rows) :]
        rows = (*problem.rows, *(replace(row, source=f"{option}, {row.source}") for row in added))
        problem = replace(problem, rows=rows, beta=wider.beta)
    return problem


def _on_cells(problem: Problem, text: str) -> Problem:
    if not (layout := problem.layout or Layout.of(problem.variables)):
        return problem.with_constraints(text)
    sets = {"rows": layout.rows, "columns": layout.columns}
    return problem.with_constraints(text, sets, cache(partial(cell_named, problem, layout)))


def cell_named(problem: Problem, layout: Layout, name: str) -> str:
    """Return the variable of a cell that is named by its labels in any case, or by its position."""
    rows, columns = _spellings(layout.rows), _spellings(layout.columns)
    stem, _, inside = name.removesuffix("]").partition("[")
    # A label may have commas of its own.
    for comma in re.finditer(",", inside) if stem == layout.stem else ():
        row, column = loose(inside[: comma.start()]), loose(inside[comma.end() :])
        if row in rows and column in columns:
            if (found := layout.name(rows[row], columns[column])) in problem.variables:
                return found
            raise InputError(f"'{excerpt(name)}' is not a variable of the problem")
    raise InputError(
        f"'{excerpt(name)}' is not a cell {layout.stem}[ROW,COLUMN]; the rows are "
        f"{_listed(layout.rows)}, and the columns {_listed(layout.columns)}"
    )


def _on_bounds(problem: Problem, text: str, bounds: Bounds) -> Problem:
    """Each expected value is one more variable while the text is read, and is then written out."""
    if len(bounds.marginals) > 1:
        return problem.with_constraints(text)
    (marginal,) = bounds.marginals
    variable = dict(zip(marginal.outcomes, problem.variables, strict=True))
    outcomes = _spellings(marginal.outcomes)
    for name in set(re.findall(r"(?<![\w\[])p[0-9]+\b", text)) & set(problem.variables):
        if variable.get(name, name) != name:
            raise InputError(
                f"{name} is both an outcome and the variable of another; write p[{name}] for the "
                "outcome of that name"
            )
    moments = {
        name: list(map(plain, values))
        for name, values in (("mean", marginal.values), ("payoff", marginal.payoffs))
        if values
    }

    def probability(name: str) -> str:
        if name.startswith("p[") and (label := outcomes.get(loose(name[2:-1]))):
            return variable[label]
        if name in variable:
            return variable[name]
        others = "".join(f", {moment}" for moment in moments)
        raise InputError(
            f"'{excerpt(name)}' is none of p1 to p{len(marginal)}{others} and p[OUTCOME]; "
            f"the outcomes are {_listed(marginal.outcomes)}"
        )

    padding = (Fraction(0),) * len(moments)
    padded = tuple(replace(row, coefficients=row.coefficients + padding) for row in problem.rows)
    wider = replace(problem, variables=(*problem.variables, *moments), rows=padded)
    wider = wider.with_constraints(text, {"outcomes": marginal.outcomes}, probability)
    added = [_written_out(row, list(moments.values())) for row in wider.rows[len(padded) :]]
    return replace(problem, rows=(*problem.rows, *added), beta=wider.beta)


def _written_out(row: Row, moments: Sequence[Sequence[Fraction]]) -> Row:
    m = len(row.coefficients) - len(moments)
    coefficients = row.coefficients[:m]
    for weight, values in zip(row.coefficients[m:], moments, strict=True):
        coefficients = tuple(a + weight * v for a, v in zip(coefficients, values, strict=True))
    return replace(row, coefficients=coefficients)


@lru_cache(maxsize=4)
def _spellings(labels: tuple[str, ...]) -> Mapping[str, str]:
    """A label answers to itself in any case, and to its position unless some label is a number."""
    found = {loose(label): label for label in labels}
    if len(found) < len(labels):
        found = {}
    if any(map(_INTEGER.fullmatch, labels)):
        return found
    return found | {str(k): label for k, label in enumerate(labels, 1)}


def _listed(labels: Sequence[str]) -> str:
    return excerpt(", ".join(labels), 150)
