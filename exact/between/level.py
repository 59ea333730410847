"""Bounds on single probabilities: formula (38) of Abbas, pi = δ clipped to [lower_i, upper_i]."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

import gmpy2

from maxgent.exact.between.bounds import ONE, ZERO, ActiveBound, Distribution, Marginal, Mpq, total
from maxgent.exact.errors import Infeasible
from maxgent.exact.numbers.display import show

_UNIT = gmpy2.mpz(2) ** 128


def at_level(marginal: Marginal) -> Distribution:
    """Return (38) at the least δ ≥ 0 that normalises it, in O(n log n). Needs lower ≤ upper."""
    level = _level(marginal)
    # δ can have as many digits as all the bounds together, so it meets only bounds that are close.
    below = Mpq(_units(level), _UNIT)
    above = below + Mpq(1, _UNIT)
    p: list[Mpq] = []
    sides: list[ActiveBound] = []
    for lower, upper in zip(marginal.lower, marginal.upper, strict=True):
        if lower == upper:
            p.append(lower)
            sides.append("both")
        elif lower >= below and (lower >= above or lower >= level):
            p.append(lower)
            sides.append("lower")
        elif upper < above and (upper <= below or upper <= level):
            p.append(upper)
            sides.append("upper")
        else:
            p.append(level)
            sides.append("neither")
    return Distribution(tuple(p), tuple(sides), level)


def _units(number: Mpq) -> gmpy2.mpz:
    return number.numerator * _UNIT // number.denominator


class _ClippedSum:
    """The sum of (38) as a function of δ: continuous, rising, and linear between the bounds."""

    def __init__(self, marginal: Marginal) -> None:
        self.lower, self.upper = sorted(marginal.lower), sorted(marginal.upper)
        self._lower_sums = [0, *accumulate(map(_units, self.lower))]
        self._upper_sums = [0, *accumulate(map(_units, self.upper))]

    def piece(self, level: Mpq) -> tuple[Mpq, int]:
        """Return the intercept and the slope of the piece that begins at `level`."""
        i, j = bisect_right(self.lower, level), bisect_right(self.upper, level)
        return total(self.lower[i:] + self.upper[:j]), i - j

    def compare(self, level: Mpq) -> int:
        """Return the sign of the sum minus 1."""
        i, j = bisect_right(self.lower, level), bisect_right(self.upper, level)
        floors = self._lower_sums[-1] - self._lower_sums[i] + self._upper_sums[j]
        floors += (i - j) * _units(level)
        # Each of the n terms was rounded down by less than one unit.
        if floors > _UNIT:
            return 1
        if floors + len(self.lower) <= _UNIT:
            return -1
        intercept, slope = self.piece(level)
        value = intercept + slope * level
        return int(value > 1) - int(value < 1)


def _level(marginal: Marginal) -> Mpq:
    clipped = _ClippedSum(marginal)
    least = clipped.compare(ZERO)
    if least > 0:
        rows = marginal.rows([i for i, lower in enumerate(marginal.lower) if lower])
        whole = show(total(marginal.lower))
        rising = len(marginal) > 2 and sorted(marginal.lower) == list(marginal.lower)
        hint = "; if they bound P(X ≤ outcome), pass --cumulative" * rising
        raise Infeasible(f"the lower bounds add up to {whole}, above 1: {rows}{hint}")
    if clipped.compare(ONE) < 0:
        rows = marginal.rows(range(len(marginal)))
        whole = show(total(marginal.upper))
        raise Infeasible(f"the upper bounds add up to {whole}, below 1: {rows}")
    if least == 0:
        return ZERO
    last_short = ZERO
    for bounds in (clipped.lower, clipped.upper):
        if short := bisect_left(bounds, 0, key=clipped.compare):
            last_short = max(last_short, bounds[short - 1])
    intercept, slope = clipped.piece(last_short)
    return (1 - intercept) / slope
