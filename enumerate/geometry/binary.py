"""Regions of 0 and 1, where a statistic that treats all variables alike depends on n alone."""

from functools import lru_cache

from maxgent.enumerate.geometry.propagation import terms_of
from maxgent.enumerate.geometry.region import Region
from maxgent.exact.statistic import Statistic


@lru_cache(maxsize=4)
def sum_decides(region: Region, statistic: Statistic | None) -> bool:
    """Tell whether it is plain that all points with one sum are rearrangements, on one side."""
    if statistic is None:
        return False
    larger = {i for i, high in enumerate(region.upper) if high > 1}
    for band in region.bands:
        a = band.coefficients
        if band.upper is not None and larger and band.upper < 2 * max(a) and min(a) >= 0:
            larger -= {i for i, coefficient in terms_of(a) if band.upper < 2 * coefficient}
    return not larger and len({*map(statistic.kind, range(len(region.variables)))}) == 1


def sum_in_a(region: Region, statistic: Statistic, n: int) -> bool:
    """Return the side of the points with sum n, where `sum_decides`."""
    return statistic.in_a([1] * n + [0] * (len(region.variables) - n))
