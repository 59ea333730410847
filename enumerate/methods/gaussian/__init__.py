"""Enclosures whose cost is polynomial in the dimension, by comparison with one Gaussian.

docs/gaussian.md proves each bound, and has a map of these modules.
"""

from collections.abc import Iterator

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.method import Method
from maxgent.enumerate.methods.enclose import LARGEST_SUM, trivial
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.weight import Multinomial, Weight

MOST_FORMS = 4000
"""Variables and rows together. The allowances for rounding count on it."""
_LARGEST_VALUE = 2**51


class Gaussian(Method):
    """The Brascamp–Lieb inequality from above, and Jensen's and a symmetry from below."""

    name, option = "gaussian", "enclose"
    exact = False
    finishes = True

    def takes_weight(self, weight: Weight) -> bool:
        """Take the realizations, under any prior."""
        return type(weight) is Multinomial

    def takes_statistic(self, query: Query) -> bool:
        """Take the two splits around x*, and the four tails where n is fixed."""
        from maxgent.exact.statistic.distance import DistanceSplit
        from maxgent.exact.statistic.entropy import EntropySplit
        from maxgent.exact.statistic.tails import TAILS

        kind, fixed = type(query.statistic), query.region.n1 >= query.region.n2
        return kind in (EntropySplit, DistanceSplit) or (fixed and kind in TAILS.values())

    def obstacle(self, query: Query) -> str | None:
        """Refuse what floats cannot hold."""
        region = query.region
        if len(region.variables) + len(region.bands) >= MOST_FORMS:
            return f"takes fewer than {MOST_FORMS:,} variables and rows together"
        if region.n2 > LARGEST_SUM:
            return "takes n up to 10^12"
        if any(
            max(map(abs, b.coefficients), default=0) * (region.n2 + 1) >= _LARGEST_VALUE
            for b in region.bands
        ):
            return "takes no row whose coefficients times n pass 2^51"
        return None

    def delay(self, query: Query) -> float:
        """In a few free directions, the boxes often reach the width before this has begun."""
        region = query.region
        equalities = sum(band.lower == band.upper for band in region.bands)
        return float(len(region.variables) - min(equalities, 6) <= 6)

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Yield at least one enclosure, each inside the one before."""
        region = tightened(query.region)
        if region is None or not region.variables:
            yield trivial(query)
            return
        # The bounds bring in NumPy and LLVM.
        from maxgent.enumerate.methods.gaussian.curves import Centred
        from maxgent.enumerate.methods.gaussian.sides import refine

        assert isinstance(query.weight, Multinomial)
        assert query.statistic is None or isinstance(query.statistic, Centred)
        yield from refine(region, query.weight, query.statistic, control)


METHOD = Gaussian()
