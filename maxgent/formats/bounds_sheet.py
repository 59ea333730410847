"""The columns of a table of bounds, found by their headings and still as text."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import excerpt
from maxgent.formats.grid import HEAD_ROWS, Cells, Grid, is_frame, read_grid, text_of
from maxgent.formats.notation import is_total

_QUALIFIER = r"[\s_.-]*(?:bounds?|limits?|prob(?:ability)?|p|cdf|cumulative|percent|pct)"
_NAMES = {
    "outcome": "outcomes?",
    "variable": "variables?",
    "lower": "lowers?",
    "upper": "uppers?",
}
_OTHER_NAMES = {
    "lower": r"low|lo|lowest|lwr|lb|min|minimum|least|at[\s_]least",
    "upper": r"high|hi|highest|upr|ub|max|maximum|most|at[\s_]most",
}
_HEADINGS = [
    (
        role,
        names is _NAMES,
        re.compile(
            rf"(?:(?:p|prob|probability|cdf|cumulative)[\s_.-]*)?(?:{name})(?:{_QUALIFIER})*"
            r"[\s_.]*(?:%|[(\[][^()\[\]]*[)\]])?",
            re.I,
        ),
    )
    for names in (_NAMES, _OTHER_NAMES)
    for role, name in names.items()
]
_PERCENT = re.compile(r"(?<![0-9])(?<![0-9] )(?:%|per ?cent(?!ile)|pct)", re.I)  # not "95% CI"
_OTHER_UNIT = re.compile(r"‰|\b(?:per ?mille|bps?|basis points?|ppm|log\w*|ln|odds)\b", re.I)
_PAYOFF = re.compile(r"pay-?offs?[\s_]*(?:%|[(\[][^()\[\]]*[)\]])?", re.I)
_CUMULATIVE = re.compile("cumul|cdf", re.I)


@dataclass(frozen=True)
class Column:
    """A column of numbers under its heading."""

    name: str
    cells: Sequence[str]
    percent: bool = False


@dataclass(frozen=True)
class Sheet:
    """A table of bounds. `columns` are lower and upper, or distributions that may cross."""

    outcomes: Sequence[str]
    columns: Sequence[Column]
    variables: Sequence[str] = ()
    lines: Sequence[int] = ()
    place: Callable[[int], str] = Grid([]).place
    """Names the row with an index, for a message."""
    delimiter: str = ""
    payoffs: Column | None = None


class NoHeader(InputError):
    """The sheet holds something else than bounds."""


def read_sheet(source: Any, *, crossing: bool, cumulative: bool, payoff: str | None) -> Sheet:
    """Find the outcomes, their bounds and the column `payoff` in a file or in Python data."""
    if isinstance(source, str | os.PathLike):
        grid = _below_header(read_grid(source, _role))
    else:
        grid = _from_frame(source) if is_frame(source) else _from_data(source)
    j = _payoff_column(grid.header, payoff)
    sheet = _sheet(grid, crossing, cumulative, j)
    if j is not None:
        cells, heading = [row[j] for row in grid.rows], grid.header[j]
        sheet = replace(sheet, payoffs=Column(heading, cells, bool(_PERCENT.search(heading))))
    _refuse_a_footnote(sheet)
    return sheet


def names_bounds(header: Sequence[str]) -> bool:
    """Tell the header of bounds from that of a table, whose classes may be low and high too."""
    return {"lower", "upper"} <= set(map(_role, header)) and not is_total(header[-1])


def _below_header(grid: Grid) -> Grid:
    """The header is the first of the rows that name the most columns."""
    named = [len(set(map(_role, row)) - {None}) * (len(row) > 1) for row in grid.rows[:HEAD_ROWS]]
    if not any(named):
        raise NoHeader("no header found: a line must name the columns, as in outcome,lower,upper")
    top = named.index(max(named))
    header, rows, lines = grid.rows[top], [], []
    for i in range(top + 1, len(grid.rows)):
        if (cells := grid.rows[i]) != header:
            rows.append(cells if len(cells) == len(header) else _fitted(grid, i, len(header)))
            lines.append(grid.lines[i])
    if not rows:
        raise InputError(f"{grid.place(top)}: there is no row below the header")
    return Grid(rows, lines, grid.delimiter, header)


def _refuse_a_footnote(sheet: Sheet) -> None:
    """A note below the table would pass for an outcome without bounds, and take probability."""
    lines = sheet.lines
    gaps = [row for row in range(1, len(lines)) if lines[row] > lines[row - 1] + 1]
    if gaps and (len(gaps) < len(lines) - 1 or len(gaps) == 1):
        row = gaps[-1]
        if not any(any(column.cells[row:]) for column in sheet.columns):
            raise InputError(
                f"{sheet.place(row)}: {excerpt(sheet.outcomes[row])!r} stands apart and has no "
                "bounds; delete it if it is a note, or else the empty row above it"
            )


def _fitted(grid: Grid, row: int, width: int) -> Cells:
    """Pad or trim a row to the header, unless that would hide a mistake."""
    cells, place, delimiter = grid.rows[row], grid.place(row), grid.delimiter
    if any(cells[width:]) or delimiter == " ":
        hint = "; quote numbers that have a decimal comma" if delimiter == "," else ""
        raise InputError(f"{place} has {len(cells)} cells, the header {width}{hint}")
    if len(cells) == 1 and delimiter:
        raise InputError(
            f"{place}: {excerpt(cells[0])!r} has no {delimiter!r}; delete the line if it is a "
            f"note, or end it with {delimiter!r} if it is an outcome without bounds"
        )
    return (cells + ("",) * width)[:width]


def _role(heading: str, *, plain: bool = False) -> str | None:
    """Return what a heading names. With `plain`, a name such as min does not count."""
    matches = (role for role, own, name in _HEADINGS if own >= plain and name.fullmatch(heading))
    return next(matches, None) if len(heading) < 100 else None


def _payoff_column(header: Cells, wanted: str | None) -> int | None:
    name = _PAYOFF if wanted is None else re.compile(re.escape(str(wanted).strip()), re.I)
    found = [j for j, heading in enumerate(header) if name.fullmatch(heading)]
    if len(found) > 1 or (wanted is not None and not found):
        columns = excerpt(", ".join(filter(None, header)), 200)
        raise InputError(f"--payoff must name one of the columns, which are {columns}")
    return found[0] if found else None


def _sheet(grid: Grid, crossing: bool, cumulative: bool, payoff: int | None) -> Sheet:
    known: dict[str, Column] = {}
    others, paying = [], []
    # Beside lower and upper, or among distributions, min and max are just other columns.
    plain = crossing or {"lower", "upper"} <= {_role(name, plain=True) for name in grid.header}
    roles = [_role(heading, plain=plain) for heading in grid.header]
    for j, (heading, role) in enumerate(zip(grid.header, roles, strict=True)):
        cells = list(map(itemgetter(j), grid.rows))
        if role in known:
            raise InputError(f"the header has two columns named {role}")
        if role in ("lower", "upper"):
            _require_probabilities(heading, cumulative)
        column = Column(role or heading, cells, bool(_PERCENT.search(heading)))
        if role:
            known[role] = column
        elif j == payoff:
            paying.append(column)
        elif heading:
            others.append(column)
        elif j == 0 and all(cells) and not _numbers_rows(cells) and "outcome" not in roles:
            others.append(column)  # R and pandas leave the heading of the row names empty
    bounds = [known[role] for role in ("lower", "upper") if role in known]
    found = ", ".join(filter(None, grid.header))[:200]
    if "outcome" not in known and others:
        others = [column for column in others if column.name] or others
        if len(others) > 1 or len(bounds) < 2 or re.match("p$|prob", others[0].name, re.I):
            raise InputError(f"the columns are {found}; name one of them outcome")
        known["outcome"] = others.pop()
    if "outcome" not in known and paying:
        known["outcome"] = paying[0]
    if crossing:
        bounds = bounds if len(bounds) == 2 else bounds + others
        if len(bounds) < 2:
            raise InputError(f"--crossing needs two distributions; the columns are {found}")
    elif len(bounds) < 2:
        # Beside a column that is not understood, a missing one is more likely misspelt.
        if others or not bounds:
            raise InputError(
                f"the columns are {found}; name the bounds lower and upper, "
                "or pass --crossing if they are two distributions"
            )
        empty = [""] * len(grid.rows)
        bounds = [known.get(role, Column(role, empty)) for role in ("lower", "upper")]
    if "outcome" in known:
        outcomes = known["outcome"].cells
    else:
        outcomes = [str(i + 1) for i in range(len(grid.rows))]
    variables = known["variable"].cells if "variable" in known else ()
    return Sheet(outcomes, bounds, variables, grid.lines, grid.place, grid.delimiter)


def _numbers_rows(cells: Sequence[str]) -> bool:
    first = int(cells[0] == "1")
    return all(cell == str(i) for i, cell in enumerate(cells, first))


def _require_probabilities(heading: str, cumulative: bool) -> None:
    if _OTHER_UNIT.search(heading):
        raise InputError(f"the column {excerpt(heading)} must hold probabilities or percentages")
    if _CUMULATIVE.search(heading) and not cumulative:
        raise InputError(f"the column {excerpt(heading)} needs --cumulative, or another name")


def _from_frame(frame: Any) -> Grid:
    """Without a column for them, the outcomes are the index, unless it is left from a filter."""
    grid = read_grid(frame, _role)
    if not grid.rows:
        raise InputError("the data frame has no rows")
    if not grid.index or any(_role(name) in ("outcome", None) for name in grid.header):
        return grid
    if frame.index.name is None and frame.index.dtype.kind in "iu":
        return grid
    rows = [(name, *row) for name, row in zip(grid.index, grid.rows, strict=True)]
    return Grid(rows, header=("outcome", *grid.header))


def _from_data(data: Any) -> Grid:
    """Read rows, records, columns, {outcome: (lower, upper)} or {variable: {outcome: …}}."""
    try:
        header, records = _records(data)
        rows = [tuple(map(text_of, record)) for record in records]
    except (TypeError, ValueError, KeyError, AttributeError, IndexError):
        header, rows = [], []
    if set(map(len, rows)) != {len(header)}:
        raise InputError(
            "bounds must be a path, rows (outcome, lower, upper), {outcome: (lower, upper)}, "
            '{variable: {outcome: (lower, upper)}}, or columns {"lower": […], "upper": […]} '
            "of one length"
        )
    return Grid(rows, header=tuple(map(str.strip, header)))


def _records(data: Any) -> tuple[list[str], Iterable[Sequence[object]]]:
    names = ["variable", "outcome", "lower", "upper"]
    if not hasattr(data, "keys"):
        rows = list(data)
        if isinstance(rows[0], Mapping):
            keys = list(dict.fromkeys(key for row in rows for key in row))
            return list(map(str, keys)), [[row.get(key) for key in keys] for row in rows]
        if any(isinstance(row, str) for row in rows) or len(rows[0]) < 2:
            raise TypeError
        return names[-len(rows[0]) :], rows
    keys = list(data)
    # Outcomes are often called low and high, so here only lower and upper name columns.
    roles = {_role(str(key).strip(), plain=True) for key in keys}
    if "outcome" in roles or {"lower", "upper"} <= roles or roles <= {"lower", "upper"}:
        return list(map(str, keys)), zip(*(data[key] for key in keys), strict=True)
    if isinstance(data[keys[0]], Mapping):
        return names, [(key, *_entry(*item)) for key in keys for item in data[key].items()]
    return names[1:], [_entry(key, data[key]) for key in keys]


def _entry(outcome: object, pair: Any) -> tuple[object, object, object]:
    if isinstance(pair, str | Mapping):
        raise TypeError
    lower, upper = (None, None) if pair is None else pair
    return outcome, lower, upper
