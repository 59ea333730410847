"""The sides of a distance split, as disjoint unions of regions.

Let P = Σ(νᵢ − x*ᵢ)⁺ and N = Σ(x*ᵢ − νᵢ)⁺. Then ‖ν − x*‖₁ − |n − s*| = 2·min(P, N), so (5.1) puts ν
in A exactly when min(P, N) ≤ ϑ·min(n, s*)/2. The minimum is P where n ≤ s* and N elsewhere, and
both are linear once it is known which νᵢ exceed x*ᵢ.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from maxgent.enumerate.propagation import tightened
from maxgent.enumerate.region import Band, Region
from maxgent.exact.split import DistanceSplit


@dataclass(frozen=True)
class Orthant:
    """The two sides within one sign pattern. A side that plainly has no point is `None`."""

    a: Region | None
    b: Region | None
    share: float
    """The part of all sign patterns that comes up to this one, for progress reports."""


def orthants(region: Region, split: DistanceSplit) -> Iterator[Orthant]:
    """Partition `region` into at most 2^(m+2) regions that each lie in A or in B, ties exact."""
    cuts = _cuts(split)
    pending: list[tuple[Region, tuple[bool, ...]]] = [(region, ())]
    while pending:
        part, signs = pending.pop()
        if len(signs) == len(cuts):
            yield _sides(part, split, signs)
            continue
        for sign in (True, False):
            half = _half(part, len(signs), cuts[len(signs)], sign)
            if half is not None:
                pending.append((half, (*signs, sign)))


def sample_orthant(
    region: Region, split: DistanceSplit, draws: Sequence[bool]
) -> tuple[Orthant, int] | None:
    """Descend to one orthant, taking the half that `draws` names wherever both may have points.

    With m + 1 fair draws, the weight that comes with it makes weight·f(orthant) an unbiased
    estimate of the sum of f over `orthants` (Knuth's estimate of a search tree).
    """
    signs, weight = [], 1
    for index, (cut, draw) in enumerate(zip(_cuts(split), draws, strict=True)):
        halves = [
            (half, sign) for sign in (draw, not draw) if (half := _half(region, index, cut, sign))
        ]
        if not halves:
            return None
        region, sign = halves[0]
        signs.append(sign)
        weight *= len(halves)
    return _sides(region, split, signs), weight


def _cuts(split: DistanceSplit) -> list[int]:
    """Return ⌊s*⌋ and then each ⌊x*ᵢ⌋: an integer exceeds a real when it exceeds its floor."""
    m = split.optimum.m
    units = [[int(i == j) for j in range(m)] for i in range(m)]
    return [split.optimum.floor(form) for form in ([1] * m, *units)]


def _half(region: Region, index: int, cut: int, above: bool) -> Region | None:
    """Keep the points whose sum (index 0) or entry (index 1 to m) is above `cut`, or is not."""
    lower, upper = [region.n1, *region.lower], [region.n2, *region.upper]
    if above:
        lower[index] = max(lower[index], cut + 1)
    else:
        upper[index] = min(upper[index], cut)
    box = replace(region, lower=tuple(lower[1:]), upper=tuple(upper[1:]))
    return tightened(replace(box, n1=lower[0], n2=upper[0]))


def _sides(region: Region, split: DistanceSplit, signs: Sequence[bool]) -> Orthant:
    optimum, half = split.optimum, Fraction(split.theta, 2)
    over = [int(sign) for sign in signs[1:]]
    if signs[0]:
        # N ≤ ϑs*/2, with N = Σ(x*ᵢ − νᵢ) over the entries that are not above.
        form = [k - 1 for k in over]
        bound = optimum.floor([a + half for a in form])
    elif region.n1 == region.n2:
        # P ≤ ϑn/2 with n known, which keeps the coefficients small.
        form, bound = over, optimum.floor(over, half * region.n1)
    else:
        # P ≤ ϑn/2, cleared of the denominator.
        form = [half.denominator * k - half.numerator for k in over]
        bound = optimum.floor([half.denominator * k for k in over])
    return Orthant(
        a=tightened(region.cut([Band(tuple(form), None, bound)])),
        b=tightened(region.cut([Band(tuple(form), bound + 1, None)])),
        share=sum(sign * 0.5**place for place, sign in enumerate(signs, 1)),
    )
