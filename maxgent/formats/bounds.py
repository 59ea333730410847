"""Bounds from a spreadsheet as people save it, or from plain Python data."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, chain, pairwise
from typing import Any, TypeAlias, TypeVar

from maxgent.exact.between.bounds import ONE, ZERO, Bounds, Marginal, Mpq
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import Number, excerpt, rational, readable
from maxgent.formats.bounds_sheet import Column, Sheet, read_sheet
from maxgent.formats.notation import Notation, amount, is_total

T = TypeVar("T")
BoundsLike: TypeAlias = Bounds | str | os.PathLike[str] | Mapping[Any, Any] | Iterable[Any]


def read_bounds(
    source: BoundsLike,
    *,
    cumulative: bool = False,
    crossing: bool = False,
    start: Number | None = None,
    equal_widths: bool = False,
    payoff: str | None = None,
    values: bool = False,
) -> Bounds:
    """Return the bounds of a file (`-` is standard input) or of Python data, read exactly.

    With `crossing`, the columns are distributions, and a row is bounded by their least and
    greatest. Under `cumulative`, outcomes that are all numbers in one unit are sorted and become
    the right ends of cells. The first cell begins at `start`, or else is as wide as the second.
    `payoff` names the column of payoffs. `values` keeps the numbers that the outcomes spell.
    """
    if isinstance(source, Bounds):
        if (
            crossing
            or equal_widths
            or payoff
            or start is not None
            or cumulative > source.cumulative
        ):
            raise InputError("these Bounds are already read, so options for reading cannot apply")
        return source
    if not cumulative and (equal_widths or start is not None):
        raise InputError("--start and --equal-widths need --cumulative")
    if equal_widths and start is not None:
        raise InputError("--start sets a width, so it cannot go with --equal-widths")
    sheet = read_sheet(source, crossing=crossing, cumulative=cumulative, payoff=payoff)
    amounts = list(map(amount, sheet.outcomes)) if cumulative or values else []
    numbers = (found[0] for found in amounts if found and cumulative)
    notation = Notation(chain(numbers, *(column.cells for column in sheet.columns)))
    payoffs = _payoffs(sheet, sheet.payoffs) if sheet.payoffs else []
    marginals = []
    for name, rows in _variables(sheet).items():
        _require_outcomes(sheet, rows)
        places, doubt = _places(sheet, rows, amounts, notation) if cumulative else ({}, "")
        edges = None
        if places:
            rows = sorted(rows, key=places.__getitem__)
            edges = _edges(sheet, rows, places, start)
        elif start is not None:
            raise InputError(doubt or f"start={start} needs outcomes that are all numbers")
        lower, upper = _limits(sheet, rows, notation, crossing)
        if doubt and not equal_widths and _widths_matter(lower, upper):
            raise InputError(
                f"{doubt}; correct it, or pass --equal-widths to take the outcomes as labels, "
                "in the order given"
            )
        outcomes = _picked(sheet.outcomes, rows)
        lines = _picked(sheet.lines, rows) if sheet.lines else ()
        if values and not cumulative:
            with suppress(InputError):  # then they are labels, and there is no mean
                places, _ = _places(sheet, rows, amounts, notation)
        marginals.append(
            Marginal(
                outcomes,
                lower,
                upper,
                name,
                None if equal_widths else edges,
                lines,
                tuple(places[row] for row in rows) if places else (),
                _picked(payoffs, rows) if payoffs else (),
            )
        )
    return Bounds(tuple(marginals), cumulative)


def _picked(column: Sequence[T], rows: Sequence[int]) -> tuple[T, ...]:
    return tuple(map(column.__getitem__, rows))


def _limits(
    sheet: Sheet, rows: Sequence[int], notation: Notation, crossing: bool
) -> tuple[tuple[Mpq, ...], tuple[Mpq, ...]]:
    if crossing:
        columns = [_probabilities(sheet, rows, column, notation, None) for column in sheet.columns]
        return tuple(map(min, *columns)), tuple(map(max, *columns))
    return (
        _probabilities(sheet, rows, sheet.columns[0], notation, ZERO),
        _probabilities(sheet, rows, sheet.columns[1], notation, ONE),
    )


def _probabilities(
    sheet: Sheet, rows: Sequence[int], column: Column, notation: Notation, missing: Mpq | None
) -> tuple[Mpq, ...]:
    values: list[Mpq] = []
    try:
        for cell in _picked(column.cells, rows):
            value = notation.probability(cell, column.name, percent=column.percent)
            if value is None and missing is None:
                raise InputError(f"{column.name} is missing, but --crossing needs every value")
            values.append(missing if value is None else value)
    except InputError as error:
        raise InputError(f"{sheet.place(rows[len(values)])}: {error}") from None
    return tuple(values)


def _payoffs(sheet: Sheet, column: Column) -> list[Mpq]:
    """Read amounts in one unit. A loss may stand in parentheses, as accountants write it."""
    texts = (f"-{c[1:-1]}" if c.startswith("(") and c.endswith(")") else c for c in column.cells)
    amounts = list(map(amount, texts))
    numbers = [found[0] for found in amounts if found]
    notation = Notation(chain(numbers, *(each.cells for each in sheet.columns)), sheet.delimiter)
    payoffs, unit = [], None
    for row, found in enumerate(amounts):
        try:
            if found is None:
                shown = f"={excerpt(column.cells[row])} is not a number"
                raise InputError(column.name + (shown if column.cells[row] else " is empty"))
            if found[0] != "0" and (unit := found[1] if unit is None else unit) != found[1]:
                raise InputError(f"{column.name}={excerpt(column.cells[row])} is in another unit")
            value = notation.number(found[0], column.name)
        except InputError as error:
            raise InputError(f"{sheet.place(row)}: {error}") from None
        payoffs.append(value / 100 if column.percent and "%" not in found[0] else value)
    return payoffs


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
    for row in (rows[-1], rows[0]) if sheet.lines else ():
        if is_total(sheet.outcomes[row]):
            raise InputError(
                f"{sheet.place(row)}: outcome={sheet.outcomes[row]} looks like a row of totals; "
                "delete it, or rename it if it is an outcome"
            )


def _repeated(sheet: Sheet, first: int, second: int) -> InputError:
    return InputError(
        f"{sheet.place(second)}: outcome={excerpt(sheet.outcomes[second])} repeats "
        f"{sheet.place(first)}; keep one row, or tell them apart in a column named variable"
    )


def _places(
    sheet: Sheet, rows: Sequence[int], amounts: Sequence[tuple[str, str] | None], notation: Notation
) -> tuple[dict[int, Mpq], str]:
    """Return each row's place on the axis. Labels have none, and a mixture has a doubt instead."""

    def named(row: int) -> str:
        return f"{sheet.place(row)}: outcome={excerpt(sheet.outcomes[row])}"

    found = {row: parts for row in rows if (parts := amounts[row])}
    if len(found) < len(rows):
        label = next(row for row in rows if row not in found)
        return {}, f"{named(label)} is not a number, though others are" if found else ""
    # 0 is the same in every unit.
    units = {row: unit for row, (number, unit) in found.items() if unit or number != "0"}
    if len(counts := Counter(units.values())) > 1:
        usual = counts.most_common(1)[0][0]
        odd = next(row for row, unit in units.items() if unit != usual)
        like = f"in {usual}" if usual else "plain numbers"
        return {}, f"{named(odd)} is not a number like the others, which are {like}"
    places: dict[int, Mpq] = {}
    for row, (number, _) in found.items():
        try:
            places[row] = notation.number(number, "outcome")
        except InputError as error:
            raise InputError(f"{sheet.place(row)}: {error}") from None
    return places, ""


def _widths_matter(lower: Sequence[Mpq], upper: Sequence[Mpq]) -> bool:
    """They cannot with two cells, which are equally wide, or if just one string fits the band."""
    least = accumulate(lower[:-1], max)
    most = reversed(list(accumulate(upper[-2::-1], min)))
    return len(lower) > 2 and any(a != b for a, b in zip(least, most, strict=True))


def _edges(
    sheet: Sheet, rows: Sequence[int], places: Mapping[int, Mpq], start: Number | None
) -> tuple[Mpq, ...]:
    ends = [places[row] for row in rows]
    for i, (before, end) in enumerate(pairwise(ends)):
        if before == end:
            raise _repeated(sheet, rows[i], rows[i + 1])
    if start is None:
        return (2 * ends[0] - ends[1] if len(ends) > 1 else ends[0] - 1, *ends)
    first = Mpq(rational(start, "start"))
    if first >= ends[0]:
        raise InputError(f"start={start} must be below the first outcome, {readable(ends[0])}")
    return (first, *ends)
