"""Counts of a region and its sides, from any method that counts plain regions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from maxgent.enumerate.counts import Counts, Request, Tally


@dataclass
class Sides:
    """One measure of a whole region and of its side A, by the sum n if that is asked for."""

    whole: Counter[int] = field(default_factory=Counter)
    a: Counter[int] = field(default_factory=Counter)

    @classmethod
    def of(cls, parts: Sequence[Counts], measure: str) -> "Sides | None":
        """Add up the "points" or "realizations" of disjoint regions, if they are known."""
        if any(getattr(part.all, measure) is None for part in parts):
            return None
        sides = cls()
        for part in parts:
            for n, layer in ({0: part} if part.by_sum is None else part.by_sum).items():
                sides.whole[n] += getattr(layer.all, measure)
                sides.a[n] += getattr(layer.a, measure) if layer.a else 0
        return sides

    def at(self, n: int | None) -> tuple[int, int, int]:
        """Return the whole, A and B for one sum, or for all sums."""
        whole, a = (sums.total() if n is None else sums[n] for sums in (self.whole, self.a))
        return whole, a, whole - a


def assemble(
    method: str, request: Request, points: Sides | None, realizations: Sides | None = None
) -> Counts:
    """Answer `request` with the measures that are known."""

    def counts(n: int | None) -> Counts:
        sizes = [known.at(n) if known else (None,) * 3 for known in (points, realizations)]
        whole, a, b = map(Tally, *sizes)
        if request.split is None:
            return Counts(method, whole)
        return Counts(method, whole, a, b)

    if not request.by_sum:
        return counts(None)
    sums = {n for known in (points, realizations) if known for n in +known.whole}
    return replace(counts(None), by_sum={n: counts(n) for n in sorted(sums)})
