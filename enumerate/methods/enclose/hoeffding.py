"""An upper bound on the points far from x* in ℓ1, without going through the 2^m sign patterns.

For any χ, ν weighs e^tangent(ν) times its chance in n draws from χ. A vector of B has a set of
outcomes whose frequency is above its χ* by ϑ·min(n, s*)/2n, and so above its χ by that less the
total variation between χ and χ*. By Hoeffding's inequality, an excess t on one of the 2^m sets has
a chance of at most 2^m·exp(−2nt²). At a fixed sum, the tail of the statistic `l1` from T on is the
case ϑ = T/n.
"""

from dataclasses import replace
from itertools import pairwise
from math import inf

from flint import arb

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.methods.enclose.box import height_at_peak
from maxgent.enumerate.methods.enclose.coordinates import plain_coordinates
from maxgent.enumerate.methods.enclose.interval import EMPTY, UNKNOWN, Interval
from maxgent.enumerate.runtime.compiler import Floats
from maxgent.exact.numbers.balls import FIRST_BITS, ball, precision
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.l1 import L1Distance

_HALVINGS = 6


def far_from_optimum(
    region: Region, log_prior: Floats, split: DistanceSplit | L1Distance
) -> Interval:
    """Bound the weight of B from above, for a region that is `tightened`."""
    if isinstance(split, L1Distance) and not region.n1 == region.n2 == split.optimum.s2:
        return UNKNOWN
    height, x = _height(region, log_prior)
    middle = min(max(round(x.sum()), region.n1), region.n2)
    # The bound is weakest at extreme sums, and there a plain bound on all points is often better.
    ends = region.n1, region.n2 + 1
    edges = {middle + ((end - middle) >> k) for end in ends for k in range(_HALVINGS)}
    total = EMPTY
    for first, stop in pairwise(sorted(edges)):
        if (slab := tightened(replace(region, n1=first, n2=stop - 1))) is not None:
            upper = min(_height(slab, log_prior)[0], _discounted(height, x, slab, split))
            total += Interval(-inf, upper)
    return total


def _height(region: Region, log_prior: Floats) -> tuple[float, Floats]:
    coordinates = plain_coordinates(region, log_prior)
    return height_at_peak(coordinates.rows, *coordinates.box)


def _discounted(height: float, x: Floats, slab: Region, split: DistanceSplit | L1Distance) -> float:
    """Add to `height` the logarithm of a bound on the chance of B, for each sum of the slab."""
    with precision(FIRST_BITS):
        weights = [arb(entry) for entry in x.tolist()]
        total = sum(weights, arb(0))
        pairs = zip(weights, split.optimum.chi, strict=True)
        variation = sum((abs(weight / total - chi) for weight, chi in pairs), arb(0)) / 2
        s = split.optimum.s
        theta = split.level_ball() / s if isinstance(split, L1Distance) else ball(split.theta)
        excess = (theta * (s / max(slab.n2, 1)).min(arb(1)) / 2 - variation).min(arb(1))
        if height == inf or not excess > 0:
            return inf
        return Interval.of(height + len(x) * arb(2).log() - 2 * slab.n1 * excess * excess).upper
