"""The covers of B(δ, η) and B(δ, ϑ) that Theorems 4.1-sharp and 5.1-sharp are applied to."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from math import ceil

import numpy as np

from maxgent.exact import deadline
from maxgent.exact.lp import LinearProgram
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.numbers.linear import unit
from maxgent.exact.optimum import Optimum
from maxgent.verify.papers.oikonomou import constants
from maxgent.verify.papers.sharp import proposals
from maxgent.verify.papers.sharp.ceiling import Ceiling, Cover, PaperBound, exponent_of
from maxgent.verify.papers.sharp.core import Core
from maxgent.verify.papers.sharp.cuts import cut
from maxgent.verify.papers.sharp.far_set import MOST_LISTED, FarSet, Way
from maxgent.verify.papers.sharp.pieces import FarPiece, Piece, upper_end
from maxgent.verify.papers.sharp.slabs import Domain, Slab, narrowed, rows_of

CAPS = (4, 32, 256, 2**12, 2**16, 2**20)
"""Small multipliers suit small scales, and large ones give the least exponent."""

_MOST_BOXED = 60
"""Up to this many variables, the core has a box from linear programs."""
_MOST_CUT_WORK = 1500
"""Up to this many variables times slabs, the box is cut back to the level of G."""
_GRID = 2**60

domain_of = lru_cache(maxsize=16)(Domain)


@lru_cache(maxsize=16)
def entropy_ceiling(optimum: Optimum, delta: Fraction, eta: Fraction) -> Ceiling:
    """Return the covers of B(δ, η). Needs m ≥ 2."""
    if eta >= 1:
        return Ceiling(optimum, ((),))
    domain, m = domain_of(optimum, delta), optimum.m
    with precision(FIRST_BITS):
        level = upper_end(constants.entropy_cap(optimum, eta))
    paper = PaperBound(optimum, level, partial(constants.log_entropy_b_ceiling, eta=eta))
    covers: list[Cover] = [((paper,),), *_whole(domain)]
    if m <= _MOST_BOXED:
        covers.insert(0, _core_and_rest(domain, level))
    return Ceiling(optimum, tuple(covers))


def _core_and_rest(domain: Domain, level: Fraction) -> Cover:
    m, (sums, *rows) = domain.m, domain.slabs
    units = [unit(m, j) for j in range(m)]
    forms = list(dict.fromkeys([*(row.form for row in rows), *units]))
    slabs, outside = (sums, *map(domain.extent, forms)), list[Piece]()
    if m * len(slabs) <= _MOST_CUT_WORK:
        slabs, outside = cut(domain, slabs, range(len(slabs)), level)
    box = tuple(slabs[1 + forms.index(form)] for form in units)
    return ((Core(slabs, box, level),), *((piece,) for piece in outside))


@lru_cache(maxsize=16)
def distance_ceiling(optimum: Optimum, delta: Fraction, theta: Fraction) -> Ceiling:
    """Return the covers of B(δ, ϑ). Needs m ≥ 2."""
    domain = domain_of(optimum, delta)
    if theta >= 2:
        return Ceiling(optimum, ((),))
    with precision(FIRST_BITS):
        level = upper_end(optimum.g - constants.distance_exponent(optimum, delta, theta))
    ceiling = partial(constants.log_distance_b_ceiling, delta=delta, theta=theta)
    own = _listed(domain, theta) if optimum.m <= MOST_LISTED else _unlisted(domain, theta)
    return Ceiling(optimum, (own, ((PaperBound(optimum, level, ceiling),),), *_whole(domain)))


@lru_cache(maxsize=16)
def far_pieces(domain: Domain, theta: Fraction) -> dict[Way, tuple[Piece, ...]]:
    """Return each polytope of Lemma 6 that may have a count vector, with its multipliers."""
    far = FarSet(domain, theta)
    polytopes = {way: slabs for way in far.ways() if (slabs := far.outer(way))}
    parts = dict(zip(polytopes, with_multipliers(domain, list(polytopes.values())), strict=True))
    # An idle polytope does harm only where it sets the exponent.
    exponents = {way: exponent_of(part) for way, part in parts.items()}
    for way in sorted(exponents, key=exponents.__getitem__, reverse=True):
        deadline.check("the sharp bound")
        if exponents[way] < 0 or not far.idle(way):
            break
        del parts[way]
    return parts


def with_multipliers(
    domain: Domain, polytopes: Sequence[Sequence[Slab]]
) -> list[tuple[Piece, ...]]:
    """Find multipliers under ever larger caps, while a cap holds back a piece that matters."""
    found: list[tuple[Piece, ...]] = [() for _ in polytopes]
    size, capped, best = domain.optimum.s2, np.arange(len(polytopes)), 0.0
    with precision(FIRST_BITS):
        margin = float(upper_end(domain.optimum.g) / size) / 4
    for cap in CAPS:
        if not len(capped):
            break
        proposed = proposals.propose([polytopes[k] for k in capped.tolist()], size, cap)
        for k, multipliers in zip(capped.tolist(), proposed.multipliers.tolist(), strict=True):
            found[k] += (Piece.of(polytopes[k], multipliers),)
        held = proposed.held(cap)
        best = proposed.values[~held].max(initial=best)
        capped = capped[held & (proposed.values > best - margin)]
    return found


def _whole(domain: Domain) -> list[Cover]:
    """List P itself as a cover. It is the best at small scales, where B is most of P."""
    if domain.m > proposals.MOST_VARIABLES:
        return []
    return [tuple(with_multipliers(domain, [domain.slabs]))]


def _listed(domain: Domain, theta: Fraction) -> Cover:
    """Cover B by Lemma 6's polytopes, within the sums at which G can come near their best."""
    parts = list(far_pieces(domain, theta).values())
    top = max(map(exponent_of, parts), default=Fraction(0))
    if top <= 0:
        return tuple(parts)
    ((whole,),) = _whole(domain)
    gap = exponent_of(whole) - top
    level = top - (min(gap, top) / 2 if gap * 10**9 > top else top / 100)
    (window, *_), outside = cut(domain, domain.slabs, [0], level)

    within = cache(lambda sums: sums.within(window))

    def inside(piece: Piece) -> Piece:
        return replace(piece, slabs=narrowed(piece.slabs, 0, within(piece.slabs[0])))

    return (*(tuple(map(inside, part)) for part in parts), *((piece,) for piece in outside))


def _unlisted(domain: Domain, theta: Fraction) -> Cover:
    """Cover B by one far piece, and by pieces for the sums at which G is low anyway."""
    optimum, slabs, outside = domain.optimum, domain.slabs, list[Piece]()
    with precision(FIRST_BITS):
        decay = constants.decay(optimum, theta)
        level = upper_end(constants.tolerance_cap(optimum, domain.delta) - decay * optimum.s)
        least = [ceil(upper_end(-chi.log() - decay) * _GRID) for chi in optimum.chi]
    if domain.m <= proposals.MOST_VARIABLES:
        slabs, outside = cut(domain, slabs, [0], level)
    rows = [rows_of([slab]) for slab in slabs]
    program = LinearProgram([row for pair in rows for row in pair], domain.m)
    if not program.feasible:
        return ((Piece.of(domain.slabs, [0] * len(domain.slabs)),),)
    duals = iter(program.maximize(least).duals)
    multipliers = tuple((next(duals) - (next(duals) if pair[1:] else 0)) / _GRID for pair in rows)
    return ((FarPiece(slabs, multipliers),), *((piece,) for piece in outside))
