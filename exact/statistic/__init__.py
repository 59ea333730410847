"""How a set of count vectors is split into its sides A and B. Each statistic is one module here.

A statistic comes with a level. Its *excess* over that level is a sum of one term for
each νᵢ and one for n. A is where the excess is negative and B where it is positive.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, ClassVar

from flint import arb

from maxgent.exact import deadline
from maxgent.exact.numbers.fixed import fixed_point
from maxgent.exact.weight import SUM as SUM
from maxgent.exact.weight import indexed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PLACES = 64
_CHUNK = 2**12


class Statistic(ABC):
    """A subclass is a frozen dataclass that gives `term`, `sign` and `identity`.

    The other members have defaults that promise nothing. A method refuses a statistic that does
    not promise what it needs.
    """

    ties_in_a: ClassVar[bool] = True
    """Whether an excess of exactly 0 is in A. A tail that includes its ties is B, with `False`."""

    @abstractmethod
    def term(self, index: int, count: int) -> arb:
        """Enclose the term of νᵢ = `count` for index i, or of n = `count` for `SUM`."""

    @abstractmethod
    def sign(self, nu: Sequence[int]) -> int:
        """Return the exact sign of the excess, or raise `Undecided`. It may be slow."""

    @abstractmethod
    def identity(self) -> dict[str, object]:
        """Return JSON that tells this statistic from any other on its problem, for checkpoints."""

    def convex(self, *, fixed_sum: bool) -> bool:
        """Tell whether the excess is convex along every line, or every line that keeps n.

        A line may be cut in two where n passes `kink`.
        """
        return False

    @property
    def kink(self) -> int | None:
        """The n after which a line is cut in two for `convex`, if there is one."""
        return None

    def valley(self, index: int) -> float | None:
        """Return the νᵢ up to which the excess falls as νᵢ alone rises, if it rises from the next.

        It is ∞ if the excess always falls, and `None` if the excess has no such shape.
        """
        return None

    def least(self) -> tuple[list[float], list[float]] | None:
        """Guess where the problem's excess is least, and its gradient there, unless that is 0.

        The guess only steers a search for A.
        """
        return None

    def kind(self, index: int) -> Hashable:
        """Return a label that two variables share only if their terms are the same function."""
        return index

    @property
    def denominator(self) -> int | None:
        """A common denominator of all terms, if they are known to be rational."""
        return None

    def zero_within(self, distance: Fraction) -> bool:
        """Tell whether it is proved that every excess within `distance` of 0 is exactly 0."""
        return False

    @property
    def level_bits(self) -> int:
        """The length of the level's denominator: it can pass that near to many points."""
        return 0

    def fixed(self, index: int, places: int) -> Callable[[int], int]:
        """Return the function from a count to an integer within 1 of 2^places times its term."""
        return lambda count: fixed_point(lambda: [self.term(index, count)], places)[0]

    def table(self, index: int, places: int, counts: range) -> "Sequence[int] | NDArray[np.int64]":
        """Return such an integer for each of `counts`. Those at both ends are below 2^60."""
        term, entries = self.fixed(index, places), list[int]()
        for start in range(0, len(counts), _CHUNK):
            deadline.check("tabulating the statistic")
            entries += map(term, counts[start : start + _CHUNK])
        return entries

    def in_a(self, nu: Sequence[int]) -> bool:
        """Tell exactly whether `nu` is on side A. Whether it meets any constraint is not tested."""
        counts, term = [*map(int, nu)], self._remembered_term
        excess = sum([term(*entry) for entry in indexed(counts)])
        # Each of the m + 1 terms is off by less than 1.
        sign = excess if abs(excess) > len(counts) else self.sign(counts)
        return sign < 0 or (sign == 0 and self.ties_in_a)

    @cached_property
    def _remembered_term(self) -> Callable[[int, int], int]:
        term = lru_cache(None)(lambda index: self.fixed(index, _PLACES))
        return lru_cache(2**16)(lambda index, count: term(index)(count))

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is remembered, which another process works out again."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class PiecewiseLinear(Statistic):
    """A statistic whose side A is a half-space within each orthant around a centre."""

    @abstractmethod
    def floors(self) -> list[int]:
        """Return the floor of the centre's sum, and then of each of its entries."""

    @abstractmethod
    def half_space(self, above: Sequence[bool], n: int | None) -> tuple[list[int], int]:
        """Return (a, b) such that A is exactly a·ν ≤ b in an orthant.

        `above` tells whether n, and then each νᵢ, exceeds its floor. `n` is the sum, if fixed.
        """
