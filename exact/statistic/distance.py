"""The split by distance, (5.1) of Oikonomou: A is where ‖ν − x*‖₁ ≤ |n − s*| + ϑ min(n, s*).

Let P = Σ(νᵢ − x*ᵢ)⁺ and N = Σ(x*ᵢ − νᵢ)⁺. Then P − N = n − s*, so the excess is
2·min(P, N) − ϑ·min(n, s*). The minimum is P where n ≤ s* and N elsewhere, and both are linear once
it is known which νᵢ exceed x*ᵢ.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import arb

from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.fixed import SPARE_PLACES, fixed_point, rounded
from maxgent.exact.numbers.rational import spell
from maxgent.exact.optimum import Optimum
from maxgent.exact.statistic import SUM, PiecewiseLinear

_MOST_SUBSETS = 2**14


@dataclass(frozen=True)
class DistanceSplit(PiecewiseLinear):
    """The excess is Σ |νᵢ − x*ᵢ| − (|n − s*| + ϑ min(n, s*)), for the simplest equivalent ϑ."""

    optimum: Optimum
    theta: Fraction

    @cached_property
    def _denominator(self) -> int | None:
        """The common denominator of x*, if it is known to be rational."""
        exact = [x.denominator for x in self.optimum.x_exact if x is not None]
        return math.lcm(*exact) if len(exact) == self.optimum.m else None

    @cached_property
    def _theta(self) -> Fraction:
        """A ϑ with the same sides, so that 0.3333333333333333 leaves no whole face undecided.

        With D the denominator of x*, the least ϑ that puts a point in A has a denominator up to
        D·s*. So ϑ may drop to the nearest such fraction.
        """
        if self.theta.denominator <= self.optimum.n_star or self._denominator is None:
            return self.theta
        most = self._denominator * max(1, self.optimum.n_star)
        theta = self.theta.limit_denominator(most)
        if theta <= self.theta:
            return theta
        # Take the fraction before p/q in the Farey sequence: c/d with p·d − q·c = 1.
        p, q = theta.as_integer_ratio()
        d = most - (most - pow(p, -1, q)) % q
        return Fraction((p * d - 1) // q, d)

    def term(self, index: int, count: int) -> arb:
        """Enclose one term of the excess."""
        if index != SUM:
            return abs(count - self.optimum.x[index])
        s = self.optimum.s
        return -abs(count - s) - ball(self._theta) * s.min(arb(count))

    def sign(self, nu: Sequence[int]) -> int:
        """Return the sign of 2·min(P, N) − ϑ·min(n, s*), which is linear in x*."""
        optimum, theta, n = self.optimum, self._theta, sum(nu)
        above = [count > floor for count, floor in zip(nu, self._floors[1:], strict=True)]
        over = sum(count for count, up in zip(nu, above, strict=True) if up)
        if n <= self.kink:
            return -optimum.sign([2 * up for up in above], theta * n - 2 * over)
        return -optimum.sign([theta - 2 * (not up) for up in above], 2 * (n - over))

    def identity(self) -> dict[str, object]:
        """Give ϑ."""
        return {"theta": spell(self.theta)}

    def convex(self, *, fixed_sum: bool) -> bool:
        """The term of n is linear on each side of s*."""
        return True

    @cached_property
    def kink(self) -> int:
        """⌊s*⌋."""
        return self.optimum.floor((1,) * self.optimum.m)

    def valley(self, index: int) -> float | None:
        """For ϑ ≤ 2, the excess falls until νᵢ = x*ᵢ and never after."""
        return self._floors[1 + index] if self._theta <= 2 else None

    def kind(self, index: int) -> Hashable:
        """Variables with equal x*ᵢ have the same term."""
        return self.optimum.kinds[index]

    @property
    def level_bits(self) -> int:
        """The length of ϑ's denominator."""
        return self._theta.denominator.bit_length()

    def fixed(self, index: int, places: int) -> Callable[[int], int]:
        """Work in integers, from x*, s* and ϑs* in fixed point."""
        places += SPARE_PLACES
        *x, s, theta_s = _fixed_centre(self, places)
        if index != SUM:
            return lambda count: rounded(abs((count << places) - x[index]))
        (p, q), kink = self._theta.as_integer_ratio(), self.kink

        def term(n: int) -> int:
            fine = n << places
            return rounded(fine - s - fine * p // q if n <= kink else s - fine - theta_s)

        return term

    def zero_within(self, distance: Fraction) -> bool:
        """Check each sign pattern, since ties can fill whole faces.

        For ϑ = p/q and X the sum of x* over some variables, q times an excess is an integer plus
        either −2qX or 2qX − ps*.
        """
        optimum, (p, q) = self.optimum, self._theta.as_integer_ratio()
        if self._denominator:
            return distance * q * self._denominator < 1
        if 2**optimum.m > _MOST_SUBSETS or 2 * distance * q >= 1:
            return False
        places = distance.denominator.bit_length() + SPARE_PLACES
        one, (*x, s, _) = 1 << places, _fixed_centre(self, places)
        near = math.ceil(distance * q * one) + 2 * (2 * q * optimum.m + p)
        sums = [0]
        for entry in x:
            sums += [total + 2 * q * entry for total in sums]
        try:
            for subset, total in enumerate(sums):
                for shift in (0, p):
                    nearest, rest = divmod(total - shift * s + one // 2, one)
                    if abs(rest - one // 2) <= near:
                        form = [2 * q * (subset >> i & 1) - shift for i in range(optimum.m)]
                        if optimum.sign(form, -nearest):
                            return False
        except Undecided:
            return False
        return True

    def floors(self) -> list[int]:
        """Return ⌊s*⌋ and then each ⌊x*ᵢ⌋."""
        return self._floors

    @cached_property
    def _floors(self) -> list[int]:
        return [self.kink, *self.optimum.floors]

    def half_space(self, above: Sequence[bool], n: int | None) -> tuple[list[int], int]:
        """Return the inequality min(P, N) ≤ ϑ·min(n, s*)/2 of one orthant."""
        optimum, half, over = self.optimum, self._theta / 2, [*map(int, above[1:])]
        if above[0]:
            # N ≤ ϑs*/2, with N = Σ(x*ᵢ − νᵢ) over the entries that are not above.
            form = [k - 1 for k in over]
            return form, optimum.floor([a + half for a in form])
        if n is not None:
            # P ≤ ϑn/2 with n known, which keeps the coefficients small.
            return over, optimum.floor(over, half * n)
        # P ≤ ϑn/2, cleared of the denominator.
        scaled = [half.denominator * k for k in over]
        return [k - half.numerator for k in scaled], optimum.floor(scaled)


@lru_cache(maxsize=8)
def _fixed_centre(split: DistanceSplit, places: int) -> list[int]:
    """Return x*, s* and ϑs*, in fixed point."""
    optimum = split.optimum
    return fixed_point(
        lambda: [*optimum.x, optimum.s, ball(split._theta) * optimum.s], places, optimum.size
    )
