"""Running totals of a walk, by sum and by side."""

from maxgent.enumerate.counts import Counts, Request
from maxgent.enumerate.sides import Sums, assemble


class Totals:
    """Points and realizations, under the sum n if the request asks for that, else under 0."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.whole, self.a = Sums(), Sums()

    def add(self, n: int, in_a: bool, points: int, realizations: int) -> None:
        """Add to one side. With no split, everything is in A."""
        slot = n if self._request.by_sum else 0
        for sums in (self.whole, self.a)[: 1 + in_a]:
            sums.points[slot] += points
            sums.realizations[slot] += int(realizations)

    def counts(self) -> Counts:
        """Return the totals as every method reports them."""
        return assemble("walk", self._request, self.whole, self.a)
