"""The one question of every method: a weight, summed over a region, by side and by group."""

import math
from dataclasses import dataclass, field

from maxgent.enumerate.geometry.propagation import extent, terms_of
from maxgent.enumerate.geometry.region import Band, Region
from maxgent.exact.statistic import Statistic
from maxgent.exact.weight import Multinomial, Unit, Weight

MOST_GROUPS = 100_000
"""The most groups that a method counts one by one."""


@dataclass(frozen=True)
class Query:
    """What is to be counted."""

    region: Region
    statistic: Statistic | None = None
    """Splits the region into A and B."""
    weight: Weight = field(default_factory=Multinomial)
    grouping: tuple[int, ...] | None = None
    """A linear form. The answer is also wanted for each of its values."""
    digits: int | None = None
    """If given, enclosures of the weights to this many digits are as good as exact ones."""
    points: bool = True
    """Whether the points are wanted beside the weights."""
    only_a: bool = False
    """Whether only side A is read. The walk may then leave out points of B."""

    @property
    def points_only(self) -> bool:
        """Whether points alone are counted."""
        return self.weight == Unit()

    @property
    def by_sum(self) -> bool:
        """Whether the groups are the sums n."""
        return self.grouping == sum_form(self.region)

    def tolerance(self, width: float | None) -> float:
        """Return the ln(upper/lower) of two weights whose quotient has the digits.

        A greater `width` that is allowed for each weight counts instead.
        """
        return max(0.4 * 10.0 ** -(self.digits or 0), math.log(width or 1))

    def group_of(self, nu: tuple[int, ...]) -> int:
        """Return the value of the grouping form at `nu`, or 0 if there is no grouping."""
        return sum(a * count for a, count in zip(self.grouping or (), nu, strict=False))

    def groups(self, region: Region) -> range:
        """Return the values that the grouping form may take on a part of the region."""
        least, most = extent(terms_of(self.grouping or ()), region.lower, region.upper)
        return range(region.n1, region.n2 + 1) if self.by_sum else range(least, most + 1)

    def group_region(self, region: Region, group: int) -> Region:
        """Return the part of `region` in one group."""
        return region.cut([Band(self.grouping, group, group)]) if self.grouping else region


def sum_form(region: Region) -> tuple[int, ...]:
    """Return the grouping form n = Σνᵢ."""
    return (1,) * len(region.variables)
