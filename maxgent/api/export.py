"""`export`: the counted polytope, in another tool's format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from maxgent import progress
from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods.barvinok.isl import set_text
from maxgent.exact.numbers.rational import Number, excerpt, nonnegative, one_of
from maxgent.formats import cdd, latte, normaliz, polylib
from maxgent.formats.additions import Also
from maxgent.formats.problems import ProblemLike, load
from maxgent.reports.result import Result, Table

_WRITERS: dict[str, Callable[[Region], str]] = {
    "polylib": polylib.write,
    "latte": latte.write,
    "cdd": cdd.write,
    "normaliz": normaliz.write,
    "isl": lambda region: f"{set_text(region)}\n",
}


@dataclass(frozen=True, repr=False)
class Export(Result):
    """A polytope as the text of a file."""

    to: str
    variables: tuple[str, ...]
    """The variable of each column."""
    removed: tuple[str, ...]
    """The variables that are forced to 0, and have no column."""
    text: str

    def to_json(self) -> dict[str, Any]:
        return {
            "to": self.to,
            "variables": list(self.variables),
            "removed": list(self.removed),
            "text": self.text,
        }

    def tables(self) -> Sequence[Table]:
        return [Table([[line] for line in self.text.splitlines()])]


def export(
    problem: ProblemLike,
    *,
    to: str,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    delta: Number = 0,
    all_sums: bool = False,
) -> Export:
    """Write, in integer rows, a polytope whose integer points are those that `count` counts.

    `to` is "polylib", "latte", "cdd", "normaliz" or "isl".

    >>> export("x + y = 3", to="isl").variables
    ('x', 'y')
    """
    write = _WRITERS[one_of(to, "to", _WRITERS)]
    loaded = load(problem, scale=scale, beta=beta, format=format, also=also)
    region = region_of(loaded, nonnegative(delta, "delta"), all_sums=all_sums)
    if not region.variables:
        # These tools need a column, so a variable that is forced to 0 keeps its own.
        region = Region(loaded.variables[:1], (), (0,), (0 if () in region else -1,), 0, 0)
    kept = set(region.variables)
    removed = tuple(name for name in loaded.variables if name not in kept)
    # Names stay out of the file: cddlib acts on its keywords even inside a comment.
    progress.note(f"columns: {excerpt(', '.join(region.variables), 400)}")
    if removed:
        progress.note(f"forced to 0, and left out: {excerpt(', '.join(removed), 400)}")
    return Export(to, region.variables, removed, write(region))
