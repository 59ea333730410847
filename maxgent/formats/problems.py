"""Turn what a user gives as PROBLEM into a `Problem`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias

from maxgent.exact.between.bounds import Bounds
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import Number, one_of, positive
from maxgent.exact.problem import Problem, examples
from maxgent.formats import constraints
from maxgent.formats.additions import Also, with_also
from maxgent.formats.constraints import COMPARISON, FORMATS
from maxgent.formats.files import is_spreadsheet, name_of, split_sheet

ProblemLike: TypeAlias = (
    Problem | str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any] | Bounds
)


def load(
    problem: ProblemLike,
    *,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    shift: bool = False,
) -> Problem:
    """Return `problem` with `also` added and `beta` set, and then scaled, β along with b.

    A string is "-" for standard input, a bundled example, a file, or the constraints themselves.
    A mapping holds the arguments of `Problem.from_matrices`. An array or a data frame is a table
    with totals. With `shift`, another tool's polytope that reaches below zero is moved into x ≥ 0,
    which keeps the number of its points and no more.

    >>> load("balls", scale="5/2")
    Problem.from_text('variables: r, g, b; r + g = 10; g + b <= 15')
    """
    factor = positive(scale, "scale")
    found = find(problem, format, factor if shift and also is None else None)
    if isinstance(found, Bounds):
        found = with_also(found.to_problem(), also, found)
    else:
        found = with_also(found, also)
    if beta is not None:
        found = replace(found, beta=positive(beta, "beta"))
    return found.scaled(factor)


def find(
    problem: ProblemLike,
    format: str | None,
    shift_at: Fraction | None = None,
    *,
    cumulative: bool = False,
) -> Problem | Bounds:
    """Return the constraints that `problem` stands for, or its bounds on probabilities."""
    if format is not None:
        one_of(format, "format", FORMATS)
    if isinstance(problem, list | tuple) and problem and all(isinstance(r, str) for r in problem):
        problem = "\n".join(problem)
    is_data = isinstance(problem, Iterable) and not isinstance(problem, str | bytes | Mapping)
    if isinstance(problem, Problem) and not cumulative:
        return problem
    if format == "table" and not cumulative:
        return _table(problem)
    if format in (None, "bounds") and (format or cumulative or isinstance(problem, Bounds)):
        return _bounds(problem, cumulative)
    if cumulative:
        raise InputError("--cumulative applies to a spreadsheet of bounds only")
    if is_data:
        return _bounds(problem, False) if _names_bounds(problem) else _table(problem)
    if format is None and is_spreadsheet(problem):
        return _spreadsheet(problem)
    return constraints.read(problem, format, shift_at)


def _table(source: Any) -> Problem:
    from maxgent.formats import margins

    return margins.read(source)


def _bounds(source: Any, cumulative: bool) -> Bounds:
    from maxgent.formats.bounds import read_bounds

    if isinstance(source, Problem) or (isinstance(source, str) and source in examples.names()):
        raise InputError("--cumulative and --format bounds apply to a spreadsheet of bounds only")
    return read_bounds(source, cumulative=cumulative, values=True)


def _names_bounds(frame: object) -> bool:
    from maxgent.formats.bounds_sheet import names_bounds

    return names_bounds([str(name).strip() for name in getattr(frame, "columns", ())])


def _spreadsheet(path: Any) -> Problem | Bounds:
    """Under a spreadsheet's ending there may be constraints as text, or bounds."""
    from maxgent.formats.bounds_sheet import NoHeader

    try:
        return constraints.read(path, None)
    except InputError as error:
        if not os.path.exists(split_sheet(path)[0]):
            raise
        try:
            return _bounds(path, False)
        except NoHeader:
            # A syntax error quotes its line. Without a comparison, that was no constraint.
            quoted = str(error).split("\n")[1:2]
            cause = f"{error}\n" if any(map(COMPARISON.search, quoted)) else ""
            raise InputError(
                f"{cause}{name_of(path)} holds neither constraints nor a header "
                "outcome,lower,upper. If it is a table with totals, pass --format table"
            ) from None
