"""The sides of a piecewise linear statistic, as disjoint unions of regions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from random import Random

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.region import Band, Region
from maxgent.exact.statistic import PiecewiseLinear, Statistic

MOST_VARIABLES = 20
"""Past this, the sign patterns are too many to list."""

_DESCENTS = 12
_PRICED = 4
"""A price takes far longer than a descent, so only this many orthants get one."""
_SECONDS_AN_ORTHANT = 6e-4


@dataclass(frozen=True)
class Orthant:
    """The two sides within one sign pattern. A side that plainly has no point is `None`."""

    a: Region | None
    b: Region | None
    share: float
    """The part of all sign patterns that comes up to this one, for progress reports."""


def orthants(region: Region, statistic: PiecewiseLinear) -> Iterator[Orthant]:
    """Partition `region` into at most 2^(m+2) regions that each lie in A or in B, ties exact."""
    cuts = statistic.floors()
    pending: list[tuple[Region, tuple[bool, ...]]] = [(region, ())]
    while pending:
        part, signs = pending.pop()
        if len(signs) == len(cuts):
            yield _sides(part, statistic, signs)
            continue
        for sign in (True, False):
            half = _half(part, len(signs), cuts[len(signs)], sign)
            if half is not None:
                pending.append((half, (*signs, sign)))


def parts(
    region: Region, statistic: Statistic | None, report: Callable[[str], None]
) -> Iterator[tuple[Region, bool]]:
    """Yield the region with `False`, and then each polytope of its side A with `True`."""
    yield region, False
    if statistic is not None:
        assert isinstance(statistic, PiecewiseLinear)
        for orthant in orthants(region, statistic):
            report(f", {orthant.share:.0%} of the sign patterns")
            if orthant.a is not None:
                yield orthant.a, True


def cost_of_parts(
    region: Region,
    statistic: Statistic | None,
    cost: Callable[[Region], float],
    to_beat: float = inf,
) -> float:
    """Estimate the seconds to spend `cost` on each of `parts`; ∞ if the first passes `to_beat`."""
    whole = cost(region)
    if isinstance(statistic, PiecewiseLinear):
        return whole + sampled_cost(region, statistic, cost) if whole < to_beat else inf
    return whole


def sampled_cost(
    region: Region, statistic: PiecewiseLinear, cost: Callable[[Region], float]
) -> float:
    """Estimate the seconds to list the orthants and to spend `cost` on side A of each.

    This is Knuth's estimate of a search tree: a random descent stands for as many leaves as the
    product of the choices that it met. The descents are seeded, so the estimate is repeatable.
    """
    if len(region.variables) > MOST_VARIABLES:
        return inf
    random, orthants, with_a, priced, seconds = Random(0), 0, 0, list[int](), 0.0
    for descent in range(_DESCENTS):
        weight, a = _descend(region, statistic, random, descent)
        orthants += weight
        with_a += weight * bool(a)
        if a and len(priced) < _PRICED:
            priced.append(weight)
            seconds += weight * cost(a)
    return (orthants * _SECONDS_AN_ORTHANT + seconds * with_a / (sum(priced) or 1)) / _DESCENTS


def _descend(
    region: Region, statistic: PiecewiseLinear, random: Random, descent: int
) -> tuple[int, Region | None]:
    """Return how many orthants a random one stands for, and its side A."""
    signs, weight = [], 1
    for index, cut in enumerate(statistic.floors()):
        halves = [(h, sign) for sign in (False, True) if (h := _half(region, index, cut, sign))]
        if not halves:
            return weight, None
        # The two ranges of n differ most in cost, so they take turns.
        region, sign = random.choice(halves) if index else halves[descent % len(halves)]
        signs.append(sign)
        weight *= len(halves)
    return weight, _sides(region, statistic, signs).a


def _half(region: Region, index: int, cut: int, above: bool) -> Region | None:
    """Keep the points whose sum (index 0) or entry (index 1 to m) is above `cut`, or is not."""
    lower, upper = [region.n1, *region.lower], [region.n2, *region.upper]
    if above:
        lower[index] = max(lower[index], cut + 1)
    else:
        upper[index] = min(upper[index], cut)
    box = replace(region, lower=tuple(lower[1:]), upper=tuple(upper[1:]))
    return tightened(replace(box, n1=lower[0], n2=upper[0]))


def _sides(region: Region, statistic: PiecewiseLinear, signs: Sequence[bool]) -> Orthant:
    form, bound = statistic.half_space(signs, region.n1 if region.n1 == region.n2 else None)
    return Orthant(
        a=tightened(region.cut([Band(tuple(form), None, bound)])),
        b=tightened(region.cut([Band(tuple(form), bound + 1, None)])),
        share=sum(sign * 0.5**place for place, sign in enumerate(signs, 1)),
    )
