"""The verb `points`: every count vector of C(δ), one at a time."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple, TextIO

from maxgent.enumerate.choose import MOST_SUM
from maxgent.enumerate.counts import Request
from maxgent.enumerate.walk.plain import weighted
from maxgent.enumerate.walk.runs import directed_runs
from maxgent.exact.errors import InputError
from maxgent.exact.rational import Number, spell
from maxgent.formats.spreadsheet import as_text
from maxgent.problems import ProblemLike, load
from maxgent.request import request_for
from maxgent.result import Table

_SHOWN = 20


class Point(NamedTuple):
    """A count vector ν, its sum, #ν, and its side if there is a split."""

    nu: tuple[int, ...]
    n: int
    realizations: int
    side: Literal["A", "B"] | None


@dataclass(frozen=True, repr=False)
class Points:
    """An iterable of `Point`, in no promised order. It walks anew each time, in constant memory."""

    variables: tuple[str, ...]
    removed: tuple[str, ...]
    _request: Request
    exit_status = 0

    def __iter__(self) -> Iterator[Point]:
        for direction, run in directed_runs(self._request):
            side: Literal["A", "B"] = "A" if run.in_a else "B"
            for nu, weight in weighted(run, direction):
                yield Point(nu, sum(nu), int(weight), side if self._request.split else None)

    def write(self, stream: TextIO, *, as_json: bool = False) -> None:
        """Write CSV with a header or, for `as_json`, one object with a list of `points`."""
        if not as_json:
            writer = csv.writer(stream, lineterminator="\n")
            writer.writerow(map(as_text, self._header()))
            writer.writerows(map(_cells, self))
            return
        head = json.dumps({"variables": self.variables, "removed": self.removed})
        stream.write(f'{head[:-1]}, "points": [')
        for number, (nu, n, weight, side) in enumerate(self):
            entry = {"nu": dict(zip(self.variables, nu, strict=True)), "n": n}
            text = json.dumps({**entry, "realizations": spell(weight), "side": side})
            stream.write(f"{',' if number else ''}\n{text}")
        stream.write("\n]}\n")

    def _header(self) -> list[str]:
        return [*self.variables, "n", "realizations", *(["side"] if self._request.split else [])]

    def _table(self) -> Table:
        rows = [_cells(point) for point in islice(self, _SHOWN + 1)]
        return Table(rows[:_SHOWN], self._header(), notes=["…"] * (len(rows) > _SHOWN))

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _cells(point: Point) -> list[str]:
    cells = [*map(str, point.nu), str(point.n), spell(point.realizations)]
    return [*cells, point.side] if point.side else cells


def points(
    problem: ProblemLike,
    *,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    delta: Number = 0,
    eta: Number | None = None,
    theta: Number | None = None,
    all_sums: bool = False,
) -> Points:
    """Return the integer points of C(δ) with ⌈s1⌉ ≤ n ≤ ⌈s2⌉. Sides are exact, with ties in A.

    >>> sorted(point.realizations for point in points("x + y = 3"))
    [1, 1, 3, 3]
    """
    scaled = load(problem, scale=scale, beta=beta, format=format)
    request = request_for(scaled, delta, eta, theta, all_sums)
    region = request.region
    if region.n2 > MOST_SUM:
        raise InputError(f"n passes {MOST_SUM:,}, the limit for exact realizations")
    removed = tuple(name for name in scaled.variables if name not in region.variables)
    return Points(region.variables, removed, request)
