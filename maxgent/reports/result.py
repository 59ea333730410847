"""What all results share: JSON, tables for people, and an exit status."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from types import MappingProxyType
from typing import Any, Self, TextIO

from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import excerpt
from maxgent.version import __version__


class Typeset(str):
    """A note that LaTeX may set as mathematics. `latex` is asked only then, and may decline."""

    latex: Callable[[], str | None]

    def __new__(cls, text: str, latex: Callable[[], str | None]) -> "Typeset":
        note = super().__new__(cls, text)
        note.latex = latex
        return note


@dataclass(frozen=True)
class Table:
    """Text cells under an optional title and header, with notes below."""

    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()
    title: str = ""
    notes: Sequence[str] = ()

    def text(self) -> str:
        """Lay the table out in aligned columns. Control characters in a cell are escaped."""
        given = [self.header, *self.rows] if self.header else self.rows
        rows = [[excerpt(cell, len(cell)) for cell in row] for row in given]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(filter(None, [self.title, *lines, *self.notes]))

    def html(self) -> str:
        """Write the table as HTML, with every cell escaped."""

        import html

        def tagged(tag: str, texts: Sequence[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        caption = tagged("caption", [self.title]) if self.title else ""
        head = f"<thead><tr>{tagged('th', self.header)}</tr></thead>" if self.header else ""
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in self.rows)
        return f"<table>{caption}{head}<tbody>{body}</tbody></table>{tagged('p', self.notes)}"


def forced_zeros(removed: Sequence[str]) -> list[str]:
    """Return the note on the variables that the constraints force to 0, if there are any."""
    return [f"Forced to 0: {', '.join(excerpt(name, 80) for name in removed)}."] if removed else []


@dataclass(frozen=True, repr=False)
class RunRecord:
    """How a result was obtained."""

    _command: Callable[[], str]
    version: str = __version__

    @property
    def command(self) -> str:
        """The shell command that prints the result's JSON again."""
        return self._command()

    def to_json(self) -> dict[str, str]:
        """Return `version` and `command`."""
        return {"version": self.version, "command": self.command}

    def __repr__(self) -> str:
        return f"RunRecord(version={self.version!r}, command={self.command!r})"


class Recorded:
    """What a verb returns. `api.run.recorded` sets `run`."""

    run: RunRecord | None = None

    replayed: Mapping[str, Any] = MappingProxyType({})
    """Arguments that `run` records in place of those that were given."""

    def replay_with(self, **arguments: Any) -> None:
        """Record arguments as the verb understood them, where a command cannot spell their form."""
        object.__setattr__(self, "replayed", {**self.replayed, **arguments})

    def run_json(self) -> dict[str, Any]:
        """Return the key `run`, if this came from a verb."""
        return {} if self.run is None else {"run": self.run.to_json()}


class Result(Recorded, ABC):
    """The answer of a verb. Subclasses are `@dataclass(frozen=True, repr=False)`."""

    _export = ""
    """The method, such as "to_csv", whose text the command line prints in place of the tables."""

    def __init_subclass__(cls) -> None:
        """Add `run` to the JSON of every kind of result."""
        if own := vars(cls).get("to_json"):
            whole = wraps(own)(lambda self: own(self) | self.run_json())
            cls.to_json = whole  # type: ignore[method-assign]

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""

    @abstractmethod
    def tables(self) -> Sequence[Table]:
        """Return what a person reads."""

    @property
    def exit_status(self) -> int:
        """0 for done, 1 if a claim fails or a fixture differs, 3 if undecided."""
        return 0

    @property
    def writes_data(self) -> bool:
        """Whether `write` gives the contents of a file, and not text for a person."""
        return bool(self._export)

    def export_with(self, export: str) -> Self:
        """Have `write` print what the method of this name returns."""
        object.__setattr__(self, "_export", export)
        return self

    def write(self, stream: TextIO, *, as_json: bool) -> None:
        """Print what the command line prints."""
        if not self._export:
            print(json.dumps(self.to_json(), indent=2) if as_json else self, file=stream)
        elif as_json:
            raise InputError(f"with --json, --{self._export.removeprefix('to_')} needs a file")
        else:
            stream.write(getattr(self, self._export)())

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self.tables())

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self.tables())
