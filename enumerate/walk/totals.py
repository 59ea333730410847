"""Running totals of a walk, by sum and by side."""

from collections import defaultdict

from maxgent.enumerate.counts import Counts, Request, Tally


class Totals:
    """Points and realizations, under the sum n if the request asks for that."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._cells: defaultdict[int, list[list[int]]] = defaultdict(lambda: [[0, 0], [0, 0]])

    def add(self, n: int, in_a: bool, points: int, realizations: int) -> None:
        """Add to one side. With no split, everything is in A."""
        cell = self._cells[n if self._request.by_sum else 0][in_a]
        cell[0] += points
        cell[1] += realizations

    def counts(self) -> Counts:
        """Return the totals as every method reports them."""
        by_sum = None
        if self._request.by_sum:
            filled = [n for n, (b, a) in sorted(self._cells.items()) if a[0] + b[0]]
            by_sum = {n: self._counts([self._cells[n]], None) for n in filled}
        return self._counts(list(self._cells.values()), by_sum)

    def _counts(self, cells: list[list[list[int]]], by_sum: dict[int, Counts] | None) -> Counts:
        def tally(*sides: int) -> Tally:
            points, weight = (int(sum(c[s][k] for c in cells for s in sides)) for k in (0, 1))
            return Tally(points, None if self._request.points_only else weight)

        if self._request.split is None:
            return Counts("walk", tally(0, 1), by_sum=by_sum)
        return Counts("walk", tally(0, 1), tally(1), tally(0), by_sum)
