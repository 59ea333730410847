"""The split by entropy, (4.1) of Oikonomou: A is where G(ν) ≥ (1 − η)G*."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from flint import arb

from maxgent.exact.entropy import entropy, x_log_x
from maxgent.exact.numbers.balls import FIRST_BITS, ball, precision, refine
from maxgent.exact.numbers.fixed import SPARE_PLACES, fixed_point, rounded
from maxgent.exact.numbers.linear import height
from maxgent.exact.numbers.logarithms import certain_sign, entropy_terms, log_sign
from maxgent.exact.numbers.rational import spell
from maxgent.exact.numbers.x_log_x import fixed_x_log_x, x_log_x_table
from maxgent.exact.optimum import Optimum
from maxgent.exact.statistic import SUM, Statistic

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class EntropySplit(Statistic):
    """The excess is Σ νᵢ ln νᵢ + ((1 − η)G* − n ln n)."""

    optimum: Optimum
    eta: Fraction

    def term(self, index: int, count: int) -> arb:
        """Enclose one term of the excess."""
        return self.level() - x_log_x(count) if index == SUM else x_log_x(count)

    def level(self) -> arb:
        """Enclose (1 − η)G*."""
        return ball(1 - self.eta) * self.optimum.g

    def sign(self, nu: Sequence[int]) -> int:
        """Return the sign of (1 − η)G* − G(ν)."""
        optimum, share = self.optimum, 1 - self.eta
        if optimum.m < 2:
            return 0
        if max(nu) == sum(nu):
            return (share > 0) - (share < 0)
        if share <= 0:
            return -1

        def attempt() -> int | None:
            return certain_sign(self.level() - entropy(nu))

        bits = 2 * FIRST_BITS + height(nu) + share.denominator.bit_length()
        with precision(bits):
            if (sign := attempt()) is not None:
                return sign
        if (terms := optimum.g_terms) is not None:
            return -log_sign([*entropy_terms(nu), *((-share * q, r) for q, r in terms)])
        return refine(attempt, "whether a count vector has G(ν) = (1 − η)G*", bits)

    def identity(self) -> dict[str, object]:
        """Give η."""
        return {"eta": spell(self.eta)}

    def convex(self, *, fixed_sum: bool) -> bool:
        """G is concave."""
        return True

    def valley(self, index: int) -> float:
        """G rises with each νᵢ."""
        return math.inf

    def kind(self, index: int) -> int:
        """All variables have the same term."""
        return 0

    def least(self) -> tuple[list[float], list[float]]:
        """It is least at x*."""
        with precision(FIRST_BITS):
            x = [float(entry) for entry in self.optimum.x]
        return x, [math.log(entry) - math.log(sum(x)) if entry > 0 else 0 for entry in x]

    @property
    def level_bits(self) -> int:
        """The length of η's denominator."""
        return self.eta.denominator.bit_length()

    def fixed(self, index: int, places: int) -> Callable[[int], int]:
        """Round terms from MPFR, which is quicker at this than Arb."""
        fine = fixed_x_log_x(places + SPARE_PLACES)
        if index != SUM:
            return lambda count: rounded(fine(count))
        level = _fixed_level(self, places + SPARE_PLACES)
        return lambda n: rounded(level - fine(n))

    def table(self, index: int, places: int, counts: range) -> "Sequence[int] | NDArray[np.int64]":
        """Tabulate by blocks, unless the level cancels a term that int64 cannot hold."""
        if fixed_x_log_x(places)(counts[-1]) >= 2**60:
            return super().table(index, places, counts)
        if index != SUM:
            return x_log_x_table(places, counts)
        return -x_log_x_table(places, counts, -_fixed_level(self, places + 64))


@lru_cache(maxsize=8)
def _fixed_level(split: EntropySplit, places: int) -> int:
    return fixed_point(lambda: [split.level()], places, split.optimum.size)[0]
