"""Running totals of a walk, by sum and by side."""

from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.sides import Sides, assemble


class Totals:
    """Points and realizations, under the sum n if the request asks for that, else under 0."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.points, self.realizations = Sides(), Sides()

    def add(self, n: int, in_a: bool, points: int, realizations: int) -> None:
        """Add to one side. With no split, everything is in A."""
        slot = n if self._request.by_sum else 0
        for sides, amount in ((self.points, points), (self.realizations, int(realizations))):
            sides.whole[slot] += amount
            if in_a:
                sides.a[slot] += amount

    def counts(self) -> Counts:
        """Return the totals as every method reports them."""
        weights = None if self._request.points_only else self.realizations
        return assemble("walk", self._request, self.points, weights)
