"""Proved bounds on weights that tighten with time, at sizes that no exact count reaches."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import cast

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.method import Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts, Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.statistic import PiecewiseLinear
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.exact.weight import Multinomial, Weight

LARGEST_SUM = 10**12
MOST_VARIABLES = 500
"""Together these keep the sum of all entries of a box below 2⁵⁰, and so exact in floats."""
_MOST_USEFUL_DIRECTIONS = 40


class Boxes(Method):
    """Branch and bound over boxes. No bound rests on an inequality of the papers."""

    name = option = "enclose"
    exact = False

    def takes_weight(self, weight: Weight) -> bool:
        """Take the realizations, under any prior."""
        return type(weight) is Multinomial

    def takes_statistic(self, query: Query) -> bool:
        """Take sides that are polytopes, or that a level of G(ν) + Σ νᵢ ln qᵢ parts."""
        from maxgent.exact.statistic.g import GStatistic

        statistic, region = query.statistic, query.region
        prior = cast(Multinomial, query.weight).prior
        if type(statistic) is GStatistic and (centre := statistic.scaled_prior):
            ratios = {
                c / q for c, q in zip(centre, prior or [Fraction(1)] * len(centre), strict=True)
            }
            return region.n1 == region.n2 and len(ratios) == 1
        return isinstance(statistic, PiecewiseLinear) or (
            type(statistic) is EntropySplit and not prior
        )

    def obstacle(self, query: Query) -> str | None:
        """Refuse what floats cannot hold."""
        if len(query.region.variables) > MOST_VARIABLES:
            return f"takes at most {MOST_VARIABLES} variables"
        if (
            query.region.n2 > LARGEST_SUM
            and (tightened(query.region) or query.region).n2 > LARGEST_SUM
        ):
            return "takes n up to 10^12; a smaller scale would do"
        return None

    def last_resort(self, query: Query) -> bool:
        """In many directions, no number of cuts makes a box small."""
        equalities = sum(band.lower == band.upper for band in query.region.bands)
        return len(query.region.variables) - equalities > _MOST_USEFUL_DIRECTIONS

    def run(self, query: Query, control: Control) -> Iterator[Counts]:
        """Yield at least one enclosure, each inside the one before."""
        region = tightened(query.region)
        if region is None or not region.variables:
            yield trivial(query)
            return
        # The kernels bring in NumPy and LLVM.
        from maxgent.enumerate.methods.enclose.sides import refine

        if query.digits is not None and control.width is None:
            # Two such factors make a quotient that is right to these digits.
            control = replace(control, width=1 + 0.4 * 0.1**query.digits)
        yield from refine(region, cast(Multinomial, query.weight), query.statistic, control)


METHOD = Boxes()


def trivial(query: Query) -> Counts:
    """Answer for a region with no point, or with only the vector of no entries."""
    none = Tally(points=0, weight=0)
    empty = bool(query.region.variables) or () not in query.region
    whole = none if empty else Tally(log_bounds=Enclosure.exactly(0))
    if query.statistic is None:
        return Counts("enclose", whole)
    a, b = (whole, none) if empty or query.statistic.in_a(()) else (none, whole)
    return Counts("enclose", whole, a, b)
