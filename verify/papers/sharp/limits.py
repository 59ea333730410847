"""Where R is negative: the largest δ, and the least ϑ, at which it is positive.

R does not rise with δ and does not fall with ϑ. Each search halves an interval, in floats where
the polytopes are listed, and only its two ends are proved.
"""

from collections.abc import Callable
from fractions import Fraction

from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.optimum import Optimum
from maxgent.verify.papers.sharp import covers, proposals, rate
from maxgent.verify.papers.sharp.ceiling import exponent_of
from maxgent.verify.papers.sharp.far_set import MOST_LISTED, FarSet
from maxgent.verify.papers.sharp.thresholds import has_positive_rate, rounded_up
from maxgent.verify.verdict import measure

Setting = Callable[[Fraction], tuple[Fraction, Fraction]]
"""Gives δ and ϑ for a value of the one that varies."""

_MOST_STEPS = 200


def largest_delta(optimum: Optimum, delta: Fraction, theta: Fraction) -> Enclosure | None:
    """Enclose the δ at which R changes sign. It is positive up to the lower end."""
    found = _bracket(optimum, lambda value: (value, theta), Fraction(0), delta)
    return found and Enclosure(*found)


def least_theta(optimum: Optimum, delta: Fraction, theta: Fraction) -> Enclosure | None:
    """Enclose the ϑ at which R changes sign. It is positive from the upper end on."""
    found = _bracket(optimum, lambda value: (delta, value), Fraction(2), theta)
    return found and Enclosure(*reversed(found))


def _bracket(
    optimum: Optimum, setting: Setting, good: Fraction, bad: Fraction
) -> tuple[Fraction, Fraction] | None:
    """Move `good`, where R > 0, and `bad`, where R < 0 is proved, towards each other."""

    def far(value: Fraction) -> FarSet:
        delta, theta = setting(value)
        return FarSet(covers.domain_of(optimum, delta), theta)

    def proved(value: Fraction) -> bool:
        return has_positive_rate(covers.distance_ceiling(optimum, *setting(value)))

    if optimum.m > MOST_LISTED:
        good = _halve(proved, good, bad, digits=2)[0]
        return (good, bad) if good else None

    # A polytope only shrinks from `bad` to `good`, so one that is below G* there stays below.
    g, first = measure(lambda: optimum.g), far(bad)
    high = [
        way
        for way, part in covers.far_pieces(first.domain, first.theta).items()
        if exponent_of(part) >= g.lower
    ]
    highest = high

    def seems_positive(value: Fraction) -> bool:
        nonlocal highest
        there = far(value)
        polytopes = {way: slabs for way in highest if (slabs := there.outer(way))}
        above, level = [*polytopes], float(g.lower / optimum.s2)
        for cap in (covers.CAPS[2], covers.CAPS[-1]):
            if not above:
                break
            found = proposals.propose([polytopes[way] for way in above], optimum.s2, cap)
            order = (-found.values).argsort().tolist()
            above = [above[k] for k in order if found.values[k] >= level]
            if not found.held(cap)[order[0]]:
                break
        highest = above or highest
        return not above

    def is_positive(value: Fraction) -> bool:
        there = far(value)
        parts = covers.with_multipliers(there.domain, [*filter(None, map(there.outer, high))])
        return all(exponent_of(part) < g.lower for part in parts)

    good, nearer = _halve(seems_positive, good, bad, digits=4)
    # Floats can take the very point at which R changes sign for a good one.
    if good and not is_positive(good):
        good, nearer = 2 * good - nearer, good
        if good <= 0 or not is_positive(good):
            return None
    if not good:
        return None
    # Where R jumps, or floats erred, `nearer` itself may not have R < 0.
    for value in (good + (nearer - good) * steps for steps in (1, 2, 10)):
        if min(good, bad) < value < max(good, bad):
            reached = rate.attained(far(value), highest[:3])
            if reached is not None and reached > g.upper:
                return good, value
    return good, bad


def _halve(
    positive: Callable[[Fraction], bool], good: Fraction, bad: Fraction, digits: int
) -> tuple[Fraction, Fraction]:
    """Return neighbours with so many significant digits, at the first of which `positive` holds."""
    for _ in range(_MOST_STEPS):
        low, high = sorted((good, bad))
        middle = rounded_up((low + high) / 2 if 8 * low > high else high / 4, digits)
        if middle >= high:
            break
        good, bad = (middle, bad) if positive(middle) else (good, middle)
    return good, bad
