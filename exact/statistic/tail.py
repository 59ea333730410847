"""What the four test statistics share: a tail, which is side B and includes its ties."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import ClassVar

from flint import arb, ctx

from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.fixed import SPARE_PLACES, fixed_point, rounded
from maxgent.exact.numbers.rational import spell
from maxgent.exact.optimum import Optimum
from maxgent.exact.statistic import SUM, Statistic


@dataclass(frozen=True)
class Tail(Statistic):
    """B is where the statistic is at least `level`, or at least its value at the vector `level`.

    The problem of `optimum` has a fixed sum n, and e = x* is its expected vector. Wherever its
    equalities hold, the statistic is Σ part(i, νᵢ) − offset, and only there does a side mean
    anything. Each part is convex in νᵢ, and the term of n is a constant.
    """

    optimum: Optimum
    level: Fraction | tuple[int, ...]

    name: ClassVar[str]
    ties_in_a: ClassVar[bool] = False

    @abstractmethod
    def part(self, index: int, count: int) -> arb:
        """Enclose what νᵢ = `count` adds to the statistic."""

    @abstractmethod
    def compare(self, nu: Sequence[int]) -> int:
        """Return the exact sign of the statistic at `nu` less the level."""

    @abstractmethod
    def fixed_part(self, index: int, places: int) -> Callable[[int], int]:
        """Return count ↦ 2^places·part, with an error below 8(count + 1)²."""

    def offset(self) -> arb:
        """Enclose what the parts add up to where the statistic is 0."""
        return arb(0)

    def value(self, nu: Sequence[int]) -> arb:
        """Enclose the statistic at `nu`."""
        return sum((self.part(*entry) for entry in enumerate(nu)), -self.offset())

    def rational_value(self, nu: Sequence[int]) -> Fraction | None:
        """Return the statistic at `nu`, if it is known to be rational."""
        return None

    def level_ball(self) -> arb:
        """Enclose the least value in the tail."""
        return self.value(self.level) if isinstance(self.level, tuple) else ball(self.level)

    @cached_property
    def rational_level(self) -> Fraction | None:
        """The least value in the tail, if it is known to be rational."""
        return self.rational_value(self.level) if isinstance(self.level, tuple) else self.level

    def expected(self) -> list[arb]:
        """Enclose e."""
        return _expected(self.optimum, ctx.prec)

    def term(self, index: int, count: int) -> arb:
        """Enclose one term of the excess."""
        return -self.level_ball() - self.offset() if index == SUM else self.part(index, count)

    def sign(self, nu: Sequence[int]) -> int:
        """Return the sign of the excess. Most ties only permute the observed vector."""
        if isinstance(self.level, tuple) and self._shape(nu) == self._observed_shape:
            return 0
        return self.compare(nu)

    def kind(self, index: int) -> Hashable:
        """Variables with equal eᵢ have the same part."""
        return self.optimum.kinds[index]

    @cached_property
    def _kinds(self) -> list[int]:
        first: dict[Hashable, int] = {}
        return [first.setdefault(self.kind(i), i) for i in range(self.optimum.m)]

    def _shape(self, nu: Sequence[int]) -> Counter[tuple[int, int]]:
        return Counter(zip(self._kinds, nu, strict=True))

    @cached_property
    def _observed_shape(self) -> Counter[tuple[int, int]] | None:
        return self._shape(self.level) if isinstance(self.level, tuple) else None

    def identity(self) -> dict[str, object]:
        """Give the name and the level. The problem and the weight's prior fix e."""
        level = self.level
        return {self.name: [*map(spell, level)] if isinstance(level, tuple) else spell(level)}

    def convex(self, *, fixed_sum: bool) -> bool:
        """Each part is convex."""
        return True

    def valley(self, index: int) -> float:
        """The part is least at eᵢ."""
        return self.optimum.floors[index]

    def zero_within(self, distance: Fraction) -> bool:
        """Every excess is a multiple of 1/`denominator`."""
        return self.denominator is not None and distance * self.denominator < 1

    @property
    def level_bits(self) -> int:
        """The length of the level's denominator."""
        return 0 if isinstance(self.level, tuple) else self.level.denominator.bit_length()

    def fixed(self, index: int, places: int) -> Callable[[int], int]:
        """Work in integers, with enough spare places for any count up to 2^size."""
        size = self.optimum.size + 1
        if index == SUM:
            (level,) = fixed_point(lambda: [self.term(SUM, 0)], places, 2 * size)
            return lambda _: level
        quick = self.fixed_part(index, places + SPARE_PLACES + 2 * size)
        slow = super().fixed(index, places)
        return lambda count: slow(count) if count >> size else rounded(quick(count) >> 2 * size)


@lru_cache(maxsize=16)
def _expected(optimum: Optimum, bits: int) -> list[arb]:
    """`bits` is the working precision."""
    return optimum.x
