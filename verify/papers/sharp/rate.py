"""The rate R of ln(#ν*/#B) in the scale: G* less the most that G comes to on B."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from maxgent.exact.errors import Undecided
from maxgent.exact.lp import LinearProgram
from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.display import show
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.optimum import Optimum, maximize
from maxgent.exact.problem import Problem
from maxgent.verify.papers.sharp import covers, proposals
from maxgent.verify.papers.sharp.ceiling import exponent_of
from maxgent.verify.papers.sharp.far_set import MOST_LISTED, FarSet, Way
from maxgent.verify.papers.sharp.low_entropy import reaches_below
from maxgent.verify.papers.sharp.slabs import Slab, rows_of
from maxgent.verify.verdict import measure

_WIDTH = Fraction(1, 10**7)
"""R is enclosed to this, and to ten times this share of itself if that is less."""
_STARTS = 12
_ROUNDS = 4


@dataclass(frozen=True)
class Rate:
    """Proved bounds on the lower and upper limits of ln(#ν*/#B)/c. `None` stands for +∞.

    At δ = 0 the upper one holds along the multiples of some scale: at others B may be empty.
    """

    lower: Fraction | None
    """`None` if B is empty at every large scale."""
    upper: Fraction | None
    """`None` if no real point of B was found."""

    @property
    def enclosure(self) -> Enclosure | None:
        """R, if both bounds are finite."""
        if self.lower is None or self.upper is None:
            return None
        return Enclosure(self.lower, self.upper)

    @property
    def concentrates(self) -> bool | None:
        """Whether the ratio tends to ∞ or to 0; `None` while the bounds straddle 0."""
        if self.lower is None or self.lower > 0:
            return True
        return False if self.upper is not None and self.upper < 0 else None

    def show(self, digits: int = 6) -> str:
        """Write R with the digits that are proved."""
        if self.lower is None:
            return "∞"
        if (both := self.enclosure) is None:
            return f"at least {show(self.lower, digits, decimal=True)}"
        return show(both, digits, decimal=True)


def entropy_rate(optimum: Optimum, delta: Fraction, eta: Fraction) -> Rate:
    """Return the rate for B(δ, η): ηG*, unless B ends up empty. Needs m ≥ 2."""
    rate = measure(lambda: ball(eta) * optimum.g)
    try:
        reached = eta < 1 and reaches_below(covers.domain_of(optimum, delta), eta)
    except Undecided:
        reached = None
    if reached is False:
        return Rate(None, None)
    return Rate(rate.lower, rate.upper if reached else None)


def distance_rate(optimum: Optimum, delta: Enclosure, theta: Fraction) -> Rate:
    """Bound the rate for B(δ, ϑ), for every δ in `delta`. Needs m ≥ 2."""
    least, far = (FarSet(covers.domain_of(optimum, d), theta) for d in (delta.lower, delta.upper))
    g = measure(lambda: optimum.g)
    if optimum.m <= MOST_LISTED:
        found, most = _over_all_ways(far, least, g.lower)
    else:
        most = covers.distance_ceiling(optimum, delta.upper, theta).exponent
        found = None if most is None else attained(least, climb(far))
    return Rate(
        None if most is None else g.lower - most, None if found is None else g.upper - found
    )


def _over_all_ways(
    far: FarSet, least: FarSet, g: Fraction
) -> tuple[Fraction | None, Fraction | None]:
    """Bound the most of G from below on `least`, and from above on `far`; `None` stands for −∞.

    The pieces' exponents bound it from above. The exact solver takes the highest piece, and then
    each one that floats left too far above what is attained.
    """
    parts = covers.far_pieces(far.domain, far.theta)
    exponents = {way: exponent_of(part) for way, part in parts.items()}
    attained_values: list[Fraction] = []
    bounds: list[Fraction] = []

    def settles(exponent: Fraction) -> bool:
        if not attained_values:
            return False
        found = max(attained_values)
        return exponent <= found + _WIDTH * min(Fraction(1), 10 * abs(g - found))

    for way in sorted(exponents, key=exponents.__getitem__, reverse=True):
        exponent, slabs = exponents[way], parts[way][0].slabs
        if exponent < 0:
            break
        try:
            if not settles(exponent):
                if inner := _most(least.inner(way)):
                    attained_values.append(inner.lower)
                elif far.idle(way):
                    continue
            if not settles(exponent):
                bounds += [outer.upper] if (outer := _most(slabs)) else []
                continue
        except Undecided:
            pass
        # This exponent bounds all later pieces too.
        bounds.append(exponent)
        break
    return max(attained_values, default=None), max(bounds, default=None)


def attained(far: FarSet, ways: Iterable[Way]) -> Fraction | None:
    """Return a value that G reaches on B, from the first of `ways` that has a point."""
    try:
        return next((top.lower for way in ways if (top := _most(far.inner(way)))), None)
    except Undecided:
        return None


def _most(slabs: Sequence[Slab]) -> Enclosure | None:
    """Enclose the maximum of G on the slabs; `None` if they have no common point."""
    names, rows = tuple(f"x{j}" for j in range(len(slabs[0].form))), rows_of(slabs)
    if not LinearProgram(rows, len(names)).feasible:
        return None
    optimum = maximize(Problem(names, tuple(rows)))
    return measure(lambda: optimum.g) if optimum.m > 1 else Enclosure.exactly(0)


def climb(far: FarSet) -> Iterator[Way]:
    """Yield a few good ways, the best first. Each maximiser's own set S does at least as well."""
    optimum, m = far.domain.optimum, far.domain.m
    centre = np.array([float(x.lower / optimum.s2) for x in far.centre])
    draws = np.random.default_rng(0)
    sets = [centre > np.median(centre), np.arange(m) % 2 == 0, np.arange(m) < m // 2]
    sets += [draws.random(m) < 0.5 for _ in range(_STARTS)]
    ways = [Way(tuple(map(int, s)), short) for s in sets for short in far.sides if 0 < sum(s) < m]
    if m > proposals.MOST_VARIABLES:
        yield from ways[:2]
        return
    values: dict[Way, float] = {}
    for _ in range(_ROUNDS):
        polytopes = {way: s for way in ways if way not in values and (s := far.outer(way))}
        if not polytopes:
            break
        found = proposals.propose(list(polytopes.values()), optimum.s2, covers.CAPS[2])
        values |= zip(polytopes, found.values.tolist(), strict=True)
        ways = [
            Way(tuple(map(int, members)), short)
            for x in found.points
            for short in far.sides
            if 0 < sum(members := x > centre if short else x < centre) < m
        ]
    yield from sorted(values, key=values.__getitem__, reverse=True)[:3]
