"""Estimates of how much there is to walk. They only steer choices."""

import math
from bisect import bisect_right
from itertools import accumulate
from random import Random

from maxgent.enumerate.geometry.propagation import extent, terms_of
from maxgent.enumerate.geometry.region import Band, Region
from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.steps import Loops, limits
from maxgent.exact import deadline

_WIDEST = 10**60
MANY_LOOPS = 40
"""With more, planning takes seconds, so a rough estimate asks first if it can pay."""


def rough_log_points(region: Region, fewest: int = MANY_LOOPS) -> float:
    """Guess ln of the points from below, with no lattice, if the dimension passes `fewest`.

    Each variable takes an equal share of the slack of its tightest row, and counts as the entropy
    of a geometric law with that mean. An equality, or a row of mixed signs, takes one away.
    """
    shares = [min(b - a, _WIDEST) / 2 for a, b in zip(region.lower, region.upper, strict=True)]
    widths, lost = [2 * share + 1 for share in shares], 0
    for band in (Band((1,) * len(shares), region.n1, region.n2), *region.bands):
        terms = terms_of(band.coefficients)
        least, most = extent(terms, region.lower, region.upper)
        mixed = any(a < 0 for _, a in terms)
        lost += mixed or band.lower == band.upper
        rise = most - least if band.upper is None else band.upper - least
        fall = most - least if band.lower is None else most - band.lower
        total = sum(a for _, a in terms)
        for i, _ in () if mixed else terms:
            shares[i] = min(shares[i], max(0, min(rise, fall, total * _WIDEST)) / total)
    nats = sorted(
        min(math.log(width), math.log1p(x) + x * math.log1p(1 / x))
        for x, width in zip(shares, widths, strict=True)
        if x > 0
    )
    return sum(nats[: max(0, len(nats) - lost)]) if len(nats) - lost > fewest else 0


def sampled_widths(nest: Nest, sample: int = 48) -> list[float]:
    """Return each loop's mean number of steps. The sample is seeded, so the answer is stable."""
    loops, left, right = nest.loops(), nest.order.left, nest.order.right
    random = Random(0)
    nodes = shared = [[loops.at[form] for form in range(loops.forms)]]
    widths = []
    for loop in range(nest.depth):
        deadline.check("planning the walk")
        if loop == left:
            shared = nodes
        width, nodes = _descend(loops, loop, shared if loop == right else nodes, sample, random)
        widths.append(width)
    return widths


def _descend(
    loops: Loops, loop: int, nodes: list[list[int]], sample: int, random: Random
) -> tuple[float, list[list[int]]]:
    """Return the mean number of children of `nodes`, and an even sample of those children."""
    row, at = loop * loops.forms, [0] * (loop * loops.forms)
    cursor, ranges = loops._replace(at=at), []
    for node in nodes:
        at[row:] = node
        ranges.append(limits(cursor, loop))
    starts = [0, *accumulate(max(0, high - low + 1) for low, high in ranges)]
    total = starts[-1]
    size = min(total, sample)
    moves = [(form, step) for form in range(loops.forms) if (step := loops.step[row + form])]
    children = []
    for stratum in range(size):
        child = (total * stratum + random.randrange(total)) // size
        parent = bisect_right(starts, child) - 1
        t = ranges[parent][0] + child - starts[parent]
        children.append(values := nodes[parent].copy())
        for form, step in moves:
            values[form] += t * step
    return min(total, _WIDEST) / max(1, len(nodes)), children
