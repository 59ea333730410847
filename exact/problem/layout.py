"""Variables that are the cells of a two-way table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from maxgent.exact import limits
from maxgent.exact.syntax.tokens import squeezed

T = TypeVar("T")

_CELL = re.compile(r"([^\[\]]+)\[([^,\[\]]+),([^,\[\]]+)\]")
_POSITION = re.compile(r"0|[1-9][0-9]{0,3}")


@dataclass(frozen=True)
class Layout:
    """The labels of a table. Each cell is a variable such as v[Paris,Rome], or else is 0."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    stem: str = "v"

    @classmethod
    def of(cls, variables: Sequence[str]) -> "Layout | None":
        """Return the table that the names spell, if they do.

        >>> Layout.of(["t[1,2]", "t[2,1]"])
        Layout(rows=('1', '2'), columns=('1', '2'), stem='t')
        """
        cells = [match.groups() for name in variables if (match := _CELL.fullmatch(name))]
        if len(cells) < len(variables) or len({cell[0] for cell in cells}) != 1:
            return None
        stems, *axes = zip(*cells, strict=True)
        rows, columns = (tuple(dict.fromkeys(labels)) for labels in axes)
        if all(map(_POSITION.fullmatch, rows + columns)):
            rows, columns = tuple(sorted(rows, key=int)), tuple(sorted(columns, key=int))
        elif set(rows) == set(columns):
            columns = rows
        sparse = len(rows) * len(columns) > 4 * limits.MAX_VARIABLES
        return None if sparse else cls(rows, columns, stems[0])

    def name(self, row: str, column: str) -> str:
        """Name the variable of a cell."""
        return f"{self.stem}[{row},{column}]"

    def to_json(self) -> dict[str, list[str]]:
        """Return the labels."""
        return {"rows": list(self.rows), "columns": list(self.columns)}

    def matrix(self, values: Mapping[str, T], absent: T) -> list[list[T]]:
        """Arrange the values of the variables in rows."""
        return [[values.get(self.name(r, c), absent) for c in self.columns] for r in self.rows]


def loose(label: str) -> str:
    """Return what a label's spellings share, whatever their case, spaces and form of accents."""
    return squeezed(label.casefold())
