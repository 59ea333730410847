"""Counts of a region and its sides, from any method that counts plain regions."""

from collections import Counter
from dataclasses import dataclass, field

from maxgent.enumerate.counts import Counts, Request, Tally


@dataclass
class Sums:
    """The points and realizations of one set, by the sum n. Only totals matter unless `by_sum`."""

    points: Counter[int] = field(default_factory=Counter)
    realizations: Counter[int] = field(default_factory=Counter)


def assemble(method: str, request: Request, whole: Sums, a: Sums) -> Counts:
    """Answer `request` from the whole region and its side A; B is their difference."""

    def counts(n: int | None) -> Counts:
        def tally(points: int, realizations: int) -> Tally:
            return Tally(points, None if request.points_only else realizations)

        p, r, a_p, a_r = (
            column.total() if n is None else column[n]
            for column in (whole.points, whole.realizations, a.points, a.realizations)
        )
        by_sum = None
        if request.by_sum and n is None:
            by_sum = {k: counts(k) for k in sorted(+whole.points)}
        if request.split is None:
            return Counts(method, tally(p, r), by_sum=by_sum)
        return Counts(method, tally(p, r), tally(a_p, a_r), tally(p - a_p, r - a_r), by_sum)

    return counts(None)
