"""Bounds from a CSV file as people save it, or from plain Python data."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, TypeAlias

from maxgent.exact.bounds import ONE, ZERO, Bounds, Marginal, Mpq
from maxgent.exact.errors import InputError
from maxgent.exact.rational import Number, rational, readable
from maxgent.files import read_text
from maxgent.formats.bounds_numbers import Notation
from maxgent.formats.bounds_sheet import Column, Sheet, from_csv, from_data
from maxgent.progress import note

BoundsLike: TypeAlias = Bounds | str | os.PathLike[str] | Mapping[Any, Any] | Iterable[Any]

_TOTALS = frozenset({"total", "totals", "sum", "grand total"})


def read_bounds(
    source: BoundsLike,
    *,
    cumulative: bool = False,
    crossing: bool = False,
    start: Number | None = None,
    equal_widths: bool = False,
) -> Bounds:
    """Return the bounds of a file (`-` is standard input) or of Python data, read exactly.

    With `crossing`, the columns are distributions, and a row is bounded by their least and
    greatest. Under `cumulative`, outcomes that are all numbers are sorted and become the right
    ends of cells. The first cell begins at `start`, or else is as wide as the second.
    """
    if isinstance(source, Bounds):
        if crossing or equal_widths or start is not None or cumulative > source.cumulative:
            raise InputError("these Bounds are already read, so options for reading cannot apply")
        return source
    if not cumulative and (equal_widths or start is not None):
        raise InputError("--start and --equal-widths need --cumulative")
    if equal_widths and start is not None:
        raise InputError("--start sets a width, so it cannot go with --equal-widths")
    if isinstance(source, str | os.PathLike):
        sheet = from_csv(read_text(source), crossing=crossing)
    else:
        sheet = from_data(source, crossing=crossing)
    numeric = [column.cells for column in sheet.columns] + [sheet.outcomes] * cumulative
    notation = Notation(chain(*numeric))
    lower, upper = _limits(sheet, notation, crossing)
    marginals = []
    for name, rows in _variables(sheet).items():
        _require_outcomes(sheet, rows)
        edges = None
        if cumulative and (places := _places(sheet, rows, notation)):
            rows = sorted(rows, key=places.__getitem__)
            edges = _edges(sheet, rows, places, start)
        elif start is not None:
            raise InputError(f"start={start} needs outcomes that are all numbers")
        marginals.append(
            Marginal(
                tuple(sheet.outcomes[row] for row in rows),
                tuple(lower[row] for row in rows),
                tuple(upper[row] for row in rows),
                name,
                None if equal_widths else edges,
                tuple(sheet.lines[row] for row in rows) if sheet.lines else (),
            )
        )
    return Bounds(tuple(marginals), cumulative)


def _limits(sheet: Sheet, notation: Notation, crossing: bool) -> tuple[list[Mpq], list[Mpq]]:
    columns = [_probabilities(sheet, column, notation) for column in sheet.columns]
    if not crossing:
        lower, upper = columns
        return [ZERO if a is None else a for a in lower], [ONE if b is None else b for b in upper]
    for column, values in zip(sheet.columns, columns, strict=True):
        for row, value in enumerate(values):
            if value is None:
                raise InputError(
                    f"{sheet.place(row)}: {column.name} is missing; with --crossing each "
                    "distribution needs a value in every row"
                )
    return list(map(min, *columns)), list(map(max, *columns))


def _probabilities(sheet: Sheet, column: Column, notation: Notation) -> list[Mpq | None]:
    values = []
    try:
        for cell in column.cells:
            values.append(notation.probability(cell, column.name, percent=column.percent))
    except InputError as error:
        raise InputError(f"{sheet.place(len(values))}: {error}") from None
    return values


def _variables(sheet: Sheet) -> Mapping[str, Sequence[int]]:
    if not any(sheet.variables):
        return {"": range(len(sheet.outcomes))}
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(sheet.variables):
        rows.setdefault(name, []).append(row)
    if "" in rows:
        raise InputError(f"{sheet.place(rows[''][0])}: variable is empty; name it in every row")
    return rows


def _require_outcomes(sheet: Sheet, rows: Sequence[int]) -> None:
    seen: dict[str, int] = {}
    for row in rows:
        outcome = sheet.outcomes[row]
        if not outcome:
            raise InputError(f"{sheet.place(row)}: outcome is empty; name it, or delete the row")
        if seen.setdefault(outcome, row) != row:
            raise _repeated(sheet, seen[outcome], row)
    last = sheet.outcomes[rows[-1]]
    if sheet.lines and last.lower().rstrip(":") in _TOTALS:
        raise InputError(
            f"{sheet.place(rows[-1])}: outcome={last} looks like a row of totals; "
            "delete it, or rename it if it is an outcome"
        )


def _repeated(sheet: Sheet, first: int, second: int) -> InputError:
    return InputError(
        f"{sheet.place(second)}: outcome={sheet.outcomes[second][:40]} repeats "
        f"{sheet.place(first)}; keep one row, or tell them apart in a column named variable"
    )


def _places(sheet: Sheet, rows: Sequence[int], notation: Notation) -> dict[int, Mpq]:
    """Return each row's place on the axis, or nothing if an outcome is not a number."""
    places: dict[int, Mpq] = {}
    for row in rows:
        try:
            place = notation.position(sheet.outcomes[row])
        except InputError as error:
            raise InputError(f"{sheet.place(row)}: {error}") from None
        if place is None:
            if places or notation.position(sheet.outcomes[rows[-1]]) is not None:
                note(
                    f"{sheet.place(row)}: outcome={sheet.outcomes[row][:40]} is not a number, "
                    "so outcomes are taken as equally spaced, in the order given"
                )
            return {}
        places[row] = place
    return places


def _edges(
    sheet: Sheet, rows: Sequence[int], places: Mapping[int, Mpq], start: Number | None
) -> tuple[Mpq, ...]:
    for before, row in pairwise(rows):
        if places[before] == places[row]:
            raise _repeated(sheet, before, row)
    ends = [places[row] for row in rows]
    if start is None:
        return (2 * ends[0] - ends[1] if len(ends) > 1 else ends[0] - 1, *ends)
    first = Mpq(rational(start, "start"))
    if first >= ends[0]:
        raise InputError(f"start={start} must be below the first outcome, {readable(ends[0])}")
    return (first, *ends)
