"""Partial sums of the coefficients of pⁿ, for one n after another, without the whole of any pⁿ.

q = pⁿ has p·q′ = n·p′·q. That is J. C. P. Miller's recurrence: any deg p consecutive coefficients
give the next, and the one before. Twice as many give deg p of those of pⁿ⁺¹.
"""

from collections import deque
from collections.abc import Mapping
from copy import copy
from itertools import accumulate

from gmpy2 import divexact, mpz

from maxgent.enumerate.runtime.progress import Stopwatch


class PartialSum:
    """The sum of the coefficients of pⁿ up to a place k, which moves. p has a constant term."""

    def __init__(self, p: Mapping[int, int], n: int, stopwatch: Stopwatch) -> None:
        self._p, self._degree, self._n, self._stopwatch = p, max(p), n, stopwatch
        self._rising = [(e, c) for e, c in p.items() if e]
        self._lowest = mpz(p[0]) ** n
        self._restart()

    def _restart(self) -> None:
        self._k, self._sum = 0, self._lowest
        self._last = deque([0] * self._degree + [self._lowest], maxlen=self._degree + 1)
        """The coefficients from k − deg p to k."""

    def copy(self) -> "PartialSum":
        """Return one at the same place, which then moves on its own."""
        other = copy(self)
        other._last = self._last.copy()
        return other

    def up_to(self, n: int, k: int) -> mpz:
        """Return the sum up to tᵏ in pⁿ. n must not fall from call to call."""
        k = min(k, n * self._degree)
        if k < 0:
            return mpz(0)
        if k < 2 * self._degree * (n - self._n) + abs(k - self._k):
            self._n, self._lowest = n, self._lowest * mpz(self._p[0]) ** (n - self._n)
            self._restart()
        while self._n < n:
            self._next_power()
        while self._k < k:
            self._forward()
        while self._k > k:
            self._back()
        return self._sum

    def _forward(self) -> None:
        self._stopwatch.tick()
        k, n, last = self._k + 1, self._n, self._last
        rest = sum(c * (e * (n + 1) - k) * last[-e] for e, c in self._rising)
        last.append(divexact(rest, k * self._p[0]))
        self._k, self._sum = k, self._sum + last[-1]

    def _back(self) -> None:
        self._stopwatch.tick()
        n, last, top = self._n, self._last, self._degree
        self._k, self._sum = self._k - 1, self._sum - last.pop()
        k = self._k
        rest = sum(c * (e * (n + 1) - k) * last[-1 - e] for e, c in self._rising if e < top)
        last.appendleft(
            divexact(k * self._p[0] * last[-1] - rest, self._p[top] * (top * (n + 1) - k))
        )

    def _next_power(self) -> None:
        self._stopwatch.tick()
        top, earlier = self._degree, self.copy()
        falling = list(reversed(self._last))
        for _ in range(top):
            earlier._back()
            falling.append(earlier._last[0])
        sums = list(accumulate(falling[:top], mpz.__sub__, initial=self._sum))
        self._sum = sum((c * sums[e] for e, c in self._rising), self._p[0] * self._sum)
        for j in range(top + 1):
            self._stopwatch.tick()
            self._last.appendleft(sum(c * falling[j + e] for e, c in self._p.items()))
        self._n, self._lowest = self._n + 1, self._lowest * self._p[0]
