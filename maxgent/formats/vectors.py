"""A number for each variable: a prior, or observed counts.

It comes as "9,3,3,1", a list or an array, in the order of the variables; as a mapping or
"a=9,b=3", by name; as a matrix, if the variables are the cells of a table; or as a file of these.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from maxgent.exact.errors import InputError
from maxgent.exact.lp.polytope import stated_zeros
from maxgent.exact.numbers.rational import excerpt, readable, unrounded
from maxgent.exact.problem import Problem
from maxgent.exact.problem.layout import Layout, loose
from maxgent.formats import files
from maxgent.formats.grid import (
    Cells,
    Grid,
    cells_of,
    from_text,
    is_frame,
    listed,
    read_grid,
    text_of,
)
from maxgent.formats.labels import Labelled, find_labels, is_entry, with_labels
from maxgent.formats.tables import AXES, Numbers, naming, table_in

VectorLike: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any] | Iterable[Any]

_PAIR = re.compile(r"\s*([^=]+?)\s*=\s*([^,;=]*?)\s*(?:[,;]|\Z)")
_FILE_NAME = re.compile(r"[^=,;:\n]*[A-Za-z]{2}[^=,;:\n]*")
_NUMBERED = re.compile(r"[^\W\d]+?\[?([0-9]+)\]?")


class Entry(NamedTuple):
    """One number as it was written, and its place for a message."""

    text: str
    place: str


def read_prior(source: VectorLike, problem: Problem | None = None) -> tuple[Fraction, ...]:
    """Return a positive weight for each variable. One that a row sets to 0 needs none.

    >>> [str(q) for q in read_prior("y=1/4, x=75%", Problem.from_text("x + y = 4"))]
    ['3/4', '1/4']
    """
    source = list(source) if isinstance(source, Iterator) else source
    with naming(source if is_file(source) else None, "prior"):
        entries, numbers = _read(source, problem)
        prior = [numbers.amount(*entry) if entry.text else None for entry in entries.values()]
        zeros = stated_zeros(problem.rows) if problem and not all(prior) else set()
        for k, (weight, entry) in enumerate(zip(prior, entries.values(), strict=True)):
            if not weight and k not in zeros:
                raise InputError(
                    f"{entry.place} is {'zero' if entry.text else 'empty'}, but a prior must be "
                    "positive; to rule an outcome out, set its count to 0 in the problem"
                )
        # Read as decimals, the floats 1/6 and 1/3 are not as 1 to 2, and ties would be lost.
        floats = {*map(text_of, _floats(source))}
        return tuple(
            unrounded(weight) if weight and entry.text in floats else weight or Fraction(1)
            for weight, entry in zip(prior, entries.values(), strict=True)
        )


def _floats(data: Any, depth: int = 2) -> Iterator[float]:
    """Yield the floats of a vector or a matrix, in any form that `_read` has taken."""
    if isinstance(data, float):
        yield data
    elif depth and isinstance(data, Iterable) and not isinstance(data, str):
        data = data.to_numpy() if hasattr(data, "to_numpy") else data
        for part in data.values() if isinstance(data, Mapping) else listed(data):
            yield from _floats(part, depth - 1)


def read_counts(source: VectorLike, problem: Problem | None = None) -> tuple[int, ...]:
    """Return a whole number, not negative, for each variable."""
    return tuple(read_named_counts(source, problem).values())


def read_named_counts(source: VectorLike, problem: Problem | None = None) -> dict[str, int]:
    """Return the counts by variable. Without a problem, those are the labels or x1, x2, ….

    >>> read_named_counts("8, 3"), read_named_counts({"heads": 8, "tails": 3.0})
    ({'x1': 8, 'x2': 3}, {'heads': 8, 'tails': 3})
    """
    with naming(source if is_file(source) else None, "observed"):
        entries, numbers = _read(source, problem, counts=True)
        zeros = stated_zeros(problem.rows) if problem else set()
        for k, entry in enumerate(entries.values()):
            if not entry.text and k not in zeros:
                raise InputError(f"{entry.place} is empty; write 0 for none")
        return {name: numbers.count(text or "0", place) for name, (text, place) in entries.items()}


def is_file(source: object) -> bool:
    """Tell a path from the numbers themselves."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    named = files.is_spreadsheet(source) or _FILE_NAME.fullmatch(source)
    return source == "-" or os.path.exists(source) or bool(named)


def _read(
    source: Any, problem: Problem | None, *, counts: bool = False
) -> tuple[dict[str, Entry], Numbers]:
    layout = problem.layout or Layout.of(problem.variables) if problem else None
    grid = _grid(source, layout)
    table = table_in(grid)
    numbers = Numbers(table, grid.delimiter)
    if problem and layout and (matrix := _matrix(table, layout, problem)):
        entries = _by_cell(matrix, layout)
        for name in entries.keys() - set(problem.variables) if counts else ():
            if entries[name].text and numbers.count(*entries[name]):
                raise InputError(f"{entries[name].place} must be 0: it is no cell of the problem")
        return {name: entries[name] for name in problem.variables}, numbers
    labels, found = _vector(table, numbers, single=len(table.cells) == 1 and not grid.lines)
    variables = problem.variables if problem else labels or _unnamed(len(found))
    if labels:
        found = [found[k] for k in _order(labels, variables, "variable")]
    elif len(found) != len(variables):
        raise InputError(f"there are {len(found)} numbers for {len(variables)} variables")
    return dict(zip(variables, found, strict=True)), numbers


def _unnamed(m: int) -> Cells:
    return tuple(f"x{k + 1}" for k in range(m))


def _grid(source: Any, layout: Layout | None) -> Grid:
    if is_file(source) or is_frame(source):
        return read_grid(source, is_entry)
    if isinstance(source, str):
        return _typed(source.strip())
    if hasattr(source, "keys"):  # a mapping, or a series of pandas
        pairs = list(source.items())
        keys = [
            layout.name(*map(text_of, key)) if layout and _is_pair(key) else str(key).strip()
            for key, _ in pairs
        ]
        if not isinstance(source, Mapping):
            numbered = source.index.name is None and keys == list(map(str, range(len(keys))))
            return Grid([cells_of(source)], header=() if numbered else tuple(keys))
        return Grid([tuple(text_of(value) for _, value in pairs)], header=tuple(keys))
    rows = listed(source)
    nested = any(isinstance(row, Sized) and not isinstance(row, str) for row in rows)
    return read_grid(rows if nested else [rows], is_entry)


def _is_pair(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 2


def _typed(text: str) -> Grid:
    """On one line a comma always separates. Several lines are read as a file would be."""
    if "\n" in text:
        return from_text(text, is_entry)
    if "=" in text:
        if _PAIR.sub("", text):
            raise InputError(f"{excerpt(text)!r} is not a list such as a=9,b=3")
        names, values = zip(*_PAIR.findall(text), strict=True)
        return Grid([values], header=names)
    text = text.removeprefix("[").removesuffix("]").removeprefix("(").removesuffix(")")
    marks = [mark for mark in ",;:" if mark in text]
    if len(marks) > 1:
        raise InputError(f"{excerpt(text)!r} has two separators; write it like 9,3,0.5,1/4")
    return Grid([tuple(map(str.strip, text.split(marks[0] if marks else None)))])


def _vector(table: Labelled, numbers: Numbers, *, single: bool) -> tuple[Cells, list[Entry]]:
    """Return the labels, if there are any, and the entries of a row or a column."""
    if not single:
        table = _labelled_line(table)
    if min(table.shape) > 1:
        raise InputError(
            "expected one row or one column of numbers, "
            f"but found {table.shape[0]} by {table.shape[1]}"
        )
    axis = int(table.shape[0] == 1 and (table.shape[1] > 1 or not table.rows))
    labels = (table.rows, table.columns)[axis] or ()
    texts = table.cells[0] if axis else [row[0] for row in table.cells]
    entries = [
        Entry(text, excerpt(labels[k]) if labels and labels[k] else f"entry {k + 1}")
        for k, text in enumerate(texts)
    ]
    if not single and (k := table.named_total(axis)) is not None:
        total, labels = entries.pop(k), labels[:k] + labels[k + 1 :]
        added = sum(numbers.amount(*entry) for entry in entries if entry.text)
        if total.text and numbers.amount(*total) != added:
            raise InputError(f"the total is {total.text}, but the rest add up to {readable(added)}")
    if not entries:
        raise InputError("there is a total, but no other number")
    return labels, entries


def _labelled_line(table: Labelled) -> Labelled:
    """Beside a single line of numbers, a line of different numbers can only be its labels."""
    first = table.cells[0]
    if table.rows is None and len(first) == 2 < len(table.cells):
        header = table.columns is None and first[1][:1].isalpha()
        names = [row[0] for row in table.cells[header:]]
        if header or table.columns or not all(map(is_entry, names)):
            return with_labels(table, header, True)
    headings = len(table.cells) == 2 < len(first) and not any(is_entry(r[0]) for r in table.cells)
    if headings and table.columns is None:
        return with_labels(table, True, True)
    return find_labels(table, typed=True)


def _order(labels: Cells, wanted: Sequence[str], kind: str) -> list[int]:
    """Return the place of each wanted name among the labels."""
    if labels.count("") > 1:
        raise InputError("several labels are empty: give each number one, or remove them all")
    if (most := Counter(labels).most_common(1)[0])[1] > 1:
        raise InputError(f"the label {excerpt(most[0])!r} is given {most[1]} times")

    def number(name: str) -> str:
        return match[1] if (match := _NUMBERED.fullmatch(name)) else name

    # The face 3 of a die is the variable x3, if nothing closer matches.
    for key, other in ((str, str), (loose, loose), (str, number)):
        places = {key(label): k for k, label in enumerate(labels)}
        if len(places) == len(labels) and sorted(places) == sorted(map(other, wanted)):
            return [places[other(name)] for name in wanted]
    m = len(wanted)
    made_up = tuple(wanted) in (_unnamed(m), tuple(str(k + 1) for k in range(m)))
    if made_up and len(labels) == m and not {*labels} & {*wanted}:
        return list(range(m))
    if unknown := [label for label in labels if label not in wanted]:
        known = excerpt(", ".join(wanted), 200)
        raise InputError(f"{excerpt(unknown[0])!r} is not a {kind}; there are {known}")
    missing = excerpt(", ".join(name for name in wanted if name not in labels), 200)
    raise InputError(f"nothing is given for the {kind} {missing}")


def _matrix(table: Labelled, layout: Layout, problem: Problem) -> Labelled | None:
    """Return the cells of a matrix, less its totals. A list by position or name gives `None`."""
    shape = len(layout.rows), len(layout.columns)
    corner, *across = table.cells[0]
    cells = {cell for row in table.cells for cell in row}
    if table.shape != shape and (min(table.shape) == 1 or cells & set(problem.variables)):
        return None
    if table.columns and set(table.columns) & set(problem.variables):
        return None
    if table.columns is None and not is_entry(corner) and table.shape[0] > shape[0]:
        labelled = set(across) >= set(layout.columns) and table.shape[1] > shape[1]
        table = with_labels(table, True, True) if labelled else find_labels(table, typed=True)
    else:
        table = find_labels(table, typed=True)
    totals = []
    for axis, own in enumerate((layout.rows, layout.columns)):
        given, extra = (table.rows, table.columns)[axis], table.shape[axis] == shape[axis] + 1
        last = table.shape[axis] - 1 if extra and given and set(given[:-1]) == set(own) else None
        named = table.named_total(axis) if extra else None
        totals.append(last if named is None else named)
    table = table.without(*totals)
    if table.shape != shape:
        raise InputError(
            f"the matrix is {table.shape[0]} by {table.shape[1]}, but the table has "
            f"{shape[0]} rows and {shape[1]} columns, apart from its totals"
        )
    return table


def _by_cell(table: Labelled, layout: Layout) -> dict[str, Entry]:
    down, across = (
        _order(given, own, word) if given else range(len(own))
        for given, own, word in zip(
            (table.rows, table.columns), (layout.rows, layout.columns), AXES, strict=True
        )
    )
    return {
        layout.name(row, column): Entry(table.cells[i][j], table.place(i, j))
        for row, i in zip(layout.rows, down, strict=True)
        for column, j in zip(layout.columns, across, strict=True)
    }
