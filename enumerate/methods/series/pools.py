"""Variables that every row treats alike act as one: only their sum matters to the rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from math import lgamma, log, log2

from flint import fmpz, fmpz_poly

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.region import Band, Region
from maxgent.enumerate.methods.series.job import size, within_memory
from maxgent.enumerate.methods.series.laurent import (
    Laurent,
    addition_seconds,
    clip,
    product,
    product_seconds,
    storage_bytes,
)
from maxgent.enumerate.methods.series.ranges import binding_rows
from maxgent.enumerate.runtime.progress import Stopwatch


@dataclass(frozen=True)
class Pool:
    """Variables whose sum lies from `lower` to `upper`: `free` unbounded ones, and `parts`."""

    lower: int
    upper: int
    free: int = 1
    parts: tuple["Pool", ...] = ()
    rate: int = 1
    """The sum of the prior over the free variables."""

    @property
    def single(self) -> bool:
        """Whether the pool is one variable."""
        return self.free == 1 and not self.parts

    def series(self, weighted: bool, stopwatch: Stopwatch) -> tuple[Laurent | None, fmpz]:
        """Return Σ tⁿ over the pool's vectors, or Σ tⁿ/∏νᵢ!, as a numerator and a denominator."""
        found, denominator = self._free_series(weighted, stopwatch)
        for part in self.parts:
            factor, scale = part.series(weighted, stopwatch)
            if factor is None:
                return None, denominator
            start, polynomial = product(found, factor, self.upper, stopwatch)
            denominator *= scale
            # 1/∏νᵢ! is a multiple of 1/n!, so the rest of the denominator cancels.
            excess = denominator // denominator.gcd(
                fmpz.fac_ui(fmpz(self.upper)) if weighted else 1
            )
            found, denominator = (start, polynomial / excess), denominator // excess
        return clip(found, self.lower, self.upper), denominator

    def _free_series(self, weighted: bool, stopwatch: Stopwatch) -> tuple[Laurent, fmpz]:
        """Expand e^(rate·t), or 1/(1 − t)^free, from the top term down."""
        if not self.free:
            return (0, fmpz_poly([1])), fmpz(1)
        low, top, free = (0 if self.parts else self.lower), self.upper, self.free
        term = fmpz(self.rate) ** top if weighted else fmpz.bin_uiui(top + free - 1, free - 1)
        falling = [term]
        for n in range(top, low, -1):
            stopwatch.tick()
            term = term * n // (self.rate if weighted else n + free - 1)
            falling.append(term)
        return (low, fmpz_poly(falling[::-1])), fmpz.fac_ui(fmpz(top)) if weighted else fmpz(1)

    def bits(self, weighted: bool) -> float:
        """Estimate the size of a coefficient of the numerator."""
        if weighted:
            powers = size(self.upper) * log2(max(1, self.rate // max(1, self.free)))
            return (
                1 + powers + factorial_bits(self.upper) - self.single * factorial_bits(self.lower)
            )
        return 1 + (self.free + len(self.parts) - 1) * log2(size(self.upper))

    def seconds(self, weighted: bool) -> float:
        """Estimate the time of `series`."""
        length = size(self.upper - (0 if self.parts else self.lower) + 1)
        bits = self.bits(weighted)
        seconds = length * (5e-7 + 3 * addition_seconds(1, bits))
        if weighted or self.upper >= 2**62:
            seconds += product_seconds((1, 1), (factorial_bits(self.upper),) * 2)
        for part in self.parts:
            seconds += part.seconds(weighted) + product_seconds(
                (0.6 * length, size(part.upper - part.lower + 1)), (0.6 * bits, part.bits(weighted))
            )
        return within_memory(
            seconds,
            3 * storage_bytes(length, bits) + weighted * self.upper.bit_length() * size(self.upper),
        )


def factorial_bits(n: int) -> float:
    """Estimate log₂ n!."""
    return lgamma(size(n) + 1) / log(2)


def pooled(region: Region, rates: Sequence[int]) -> tuple[Region, tuple[Pool, ...]] | None:
    """Merge equal columns until none is left. Returns `None` if there is plainly no point.

    The region that comes back has one variable a pool.
    """
    pools = tuple(map(Pool, region.lower, region.upper, repeat(1), repeat(()), rates))
    while True:
        rows = binding_rows(region)
        alike = defaultdict(list)
        for i, pool in enumerate(pools):
            alike[tuple(row.coefficients[i] for row in rows)].append(pool)
        if len(alike) == len(pools):
            return region, pools
        merged = tightened(
            Region(
                region.variables[: len(alike)],
                tuple(
                    Band(tuple(column[j] for column in alike), row.low, row.high)
                    for j, row in enumerate(rows)
                ),
                tuple(sum(pool.lower for pool in group) for group in alike.values()),
                tuple(sum(pool.upper for pool in group) for group in alike.values()),
                region.n1,
                region.n2,
            )
        )
        if merged is None:
            return None
        region, pools = merged, tuple(map(_merge, alike.values(), merged.lower, merged.upper))


def _merge(group: list[Pool], lower: int, upper: int) -> Pool:
    if len(group) == 1:
        return replace(group[0], lower=lower, upper=upper)
    parts = [pool for pool in group if pool.parts or pool.lower or pool.upper < upper]
    free = sum(pool.free for pool in group) - sum(pool.free for pool in parts)
    rate = sum(pool.rate for pool in group) - sum(pool.rate for pool in parts)
    return Pool(lower, upper, free, tuple(parts), rate)
