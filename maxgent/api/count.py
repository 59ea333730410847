"""The verb `count`: the points and realizations of C(δ), and of its sides A and B."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from maxgent.api.options import running
from maxgent.api.options.query import query_for
from maxgent.api.sizes import SizedVector, Sizes, WithMode, sizes_of
from maxgent.enumerate import choose
from maxgent.enumerate.query import sum_form
from maxgent.exact import deadline
from maxgent.exact.numbers.display import json_number, show
from maxgent.exact.numbers.rational import Number, nonnegative
from maxgent.exact.optimum import maximize
from maxgent.exact.problem.layout import Layout
from maxgent.exact.weight import Unit
from maxgent.formats.additions import Also
from maxgent.formats.problems import ProblemLike, load
from maxgent.reports.matrix import Matrix
from maxgent.reports.result import Result, Table, forced_zeros

T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Count(Result, Sizes, WithMode):
    """The sizes of all, A and B, and how they were found."""

    method: str
    variables: tuple[str, ...]
    removed: tuple[str, ...]
    """The variables that are 0 on all of C(0), and have left the problem."""
    n1: int
    n2: int
    by_sum: Mapping[int, Sizes] | None
    cross_check: tuple[str, ...]
    """Each method that recounted, with the fields on which it agreed."""
    _vectors: Mapping[str, SizedVector | None]
    _table: Layout | None = None
    """The table that the problem was read from."""

    @property
    def nu_star(self) -> dict[str, int] | None:
        """ν*, if there is a split."""
        return found.counts if (found := self._vectors.get("nu_star")) else None

    @property
    def nu_star_realizations(self) -> int | None:
        """#ν*, if there is a split and n* is within the limit for exact realizations."""
        return found.realizations if (found := self._vectors.get("nu_star")) else None

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        data: dict[str, Any] = {
            "method": self.method,
            "variables": list(self.variables),
            "removed": list(self.removed),
            "n1": json_number(self.n1),
            "n2": json_number(self.n2),
            **self.sets_json(),
        }
        for name, vector in self._vectors.items():
            data |= {name: None} if vector is None else vector.to_json(name)
        if self.by_sum is not None:
            data["by_sum"] = [{"n": n, **sizes.sets_json()} for n, sizes in _in_time(self.by_sum)]
        return data | ({"cross_check": list(self.cross_check)} if self.cross_check else {})

    def tables(self) -> list[Table]:
        """Return the totals, then the counts for each sum."""
        header = ["set", "points", "realizations", "log10"]
        rows = [[name, *size.cells()] for name, size in self.sets().items()]
        notes = forced_zeros(self.removed)
        matrices = []
        for name, vector in self._vectors.items():
            if vector is not None:
                label = "ν*" if name == "nu_star" else name
                rows.append([label, *vector.size.cells()])
                if self._table:
                    matrices.append(Matrix.of(self._table, vector.counts, label).table())
                else:
                    notes.append(f"{label}: {vector}")
        notes += [f"cross-checked by {line}" for line in self.cross_check]
        title = f"method {self.method}, {show(self.n1)} ≤ n ≤ {show(self.n2)}"
        if self.n1 > self.n2:
            title = f"method {self.method}: no count vector meets the constraints"
        tables = [Table(rows, header, title, notes), *matrices]
        if self.by_sum is not None:
            rows = [
                [show(n), name, *size.cells()]
                for n, sizes in _in_time(self.by_sum)
                for name, size in sizes.sets().items()
            ]
            tables.append(Table(rows, ["n", *header]))
        return tables


def _in_time(by_sum: Mapping[int, T]) -> Iterator[tuple[int, T]]:
    """Many long integers can take longer to write than to count."""
    for item in by_sum.items():
        deadline.check("writing the result")
        yield item


def count(
    problem: ProblemLike,
    *,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    delta: Number = 0,
    eta: Number | None = None,
    theta: Number | None = None,
    method: str = "auto",
    all_sums: bool = False,
    points_only: bool = False,
    by_sum: bool = False,
    mode: bool = False,
    cross_check: bool = False,
    width: Number | None = None,
    time_limit: Number | None = None,
    threads: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    client: Any = None,
) -> Count:
    """Count the integer points of C(δ) with ⌈s1⌉ ≤ n ≤ ⌈s2⌉, and their realizations.

    Counts are exact, with ties in A. Where no exact method fits the time limit, `auto` gives
    proved bounds on the logarithms instead, and `method` says so. With `checkpoint`, the walk saves
    its progress in that file and resumes from it. It runs on Dask, given the address of a
    `scheduler` or a `client`.

    >>> result = count("balls", eta=0.1)
    >>> result.A.realizations, result.B.realizations, result.nu_star_realizations
    (1204, 1267, 504)
    """
    control = running.control(time_limit=time_limit, width=width, threads=threads)
    # Moving a polytope keeps its points, but not their sums, their sides or a tolerance on b.
    shift = points_only and not (nonnegative(delta, "delta") or eta or theta or by_sum or mode)
    scaled = load(problem, scale=scale, beta=beta, format=format, also=also, shift=shift)
    query = query_for(scaled, delta, eta, theta, all_sums)
    region = query.region
    weight = Unit() if points_only or method == "barvinok" else query.weight
    query = replace(query, weight=weight, grouping=sum_form(region) if by_sum else None)
    if checkpoint is not None:
        from maxgent.formats.checkpoint import Checkpoint, question

        asked = question(scaled, query, nonnegative(delta, "delta"), all_sums)
        control = replace(control, checkpoint=Checkpoint(checkpoint, asked))
    points: dict[str, tuple[int, ...] | None] = {}
    if query.statistic is not None:
        points["nu_star"] = maximize(scaled).nu_star
    with running.on_cluster(control, scheduler, client) as shared:
        if mode:
            from maxgent.enumerate.mode import most_realizations

            # Enclosures would use up the time, so the mode comes first.
            points["mode"] = most_realizations(region, control)
        counts = choose.count(query, shared, method)
    vectors: dict[str, SizedVector | None] = dict.fromkeys(points)
    for name, nu in points.items():
        if nu is not None:
            counts, vectors[name] = (
                counts.with_point(query, nu),
                SizedVector.of(region.variables, nu),
            )
    agreed: tuple[str, ...] = ()
    if cross_check:
        from maxgent.enumerate.cross_check import cross_check as recount

        agreed = recount(query, counts, control)
    total, sums = sizes_of(counts), counts.groups
    return Count(
        all=total.all,
        A=total.A,
        B=total.B,
        method=counts.method,
        variables=region.variables,
        removed=tuple(name for name in scaled.variables if name not in region.variables),
        n1=region.n1,
        n2=region.n2,
        by_sum=None if sums is None else {n: sizes_of(part) for n, part in _in_time(sums)},
        cross_check=agreed,
        _vectors=vectors,
        _table=scaled.layout,
    )
