"""U(c), the upper bound on #B in Theorems 4.1-sharp and 5.1-sharp: a sum over a cover of B."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import ceil
from typing import Protocol

from flint import arb

from maxgent.exact import deadline
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.optimum import Optimum
from maxgent.verify.papers.sharp.pieces import Piece, upper_end
from maxgent.verify.papers.sharp.slabs import Scale

_MOST_FRAMES = 256
_NEGLIGIBLE = 100
"""Parts keep their rough bounds once these add up to one part in this many of the others'."""
_LEAST_LOG = Fraction(-1)
"""A bound below 1 says that B is empty. It is raised to 1/e, which keeps its logarithm finite."""


class Bound(Protocol):
    """A bound on the realizations of one part of B."""

    @property
    def exponent(self) -> Fraction:
        """g. In its smooth form, the bound over c^(m + 1/2)·e^(cg) does not rise with c."""

    def log_bound(self, scale: Scale) -> arb | None:
        """Enclose the logarithm of the bound; `None` if the part has no count vector."""


Part = tuple[Bound, ...]
"""Bounds on the same set, of which the least is taken."""
Cover = tuple[Part, ...]
"""Sets whose union holds B at every scale."""


def exponent_of(part: Part) -> Fraction:
    """Return the least exponent of the bounds on a part."""
    return min(bound.exponent for bound in part)


@dataclass(frozen=True)
class PaperBound:
    """(4.16) or (5.4), on all of B."""

    optimum: Optimum
    exponent: Fraction
    log_ceiling: Callable[[Optimum], arb]

    def log_bound(self, scale: Scale) -> arb:
        """Enclose the logarithm of the paper's bound, which is smooth as it stands."""
        return self.log_ceiling(self.optimum.scaled(scale.c))


@dataclass(frozen=True)
class Sum:
    """The bound of one cover at one scale."""

    log_total: Fraction
    terms: tuple[tuple[Bound, arb], ...]
    """The bound used on each part that may have a count vector, and its value."""


@dataclass(frozen=True, eq=False)
class Ceiling:
    """Several covers of one set B. At each scale the best is taken."""

    optimum: Optimum
    """Before scaling."""
    covers: tuple[Cover, ...]

    @cached_property
    def exponent(self) -> Fraction | None:
        """The least exponent of a cover; `None` if one has no part, so that B is always empty."""
        if not all(self.covers):
            return None
        return min(max(map(exponent_of, cover)) for cover in self.covers)

    def bits(self, c: Fraction) -> int:
        """Return a precision at which c·G* has its usual digits after the point."""
        return FIRST_BITS + 2 * ceil(c * self.optimum.s2).bit_length()

    def at(self, c: Fraction) -> Sum:
        """Return U(c)."""
        with precision(self.bits(c)):
            return min((_sum(cover, Scale(c)) for cover in self.covers), key=lambda s: s.log_total)

    def smooth_at(self, c: Fraction, most: Fraction) -> Fraction | None:
        """Return ln Ū(c), from the bounds with exponents up to `most`, if they make a cover."""
        kept = (
            tuple(tuple(b for b in part if b.exponent <= most) for part in cover)
            for cover in self.covers
        )
        with precision(self.bits(c)):
            logs = [_sum(cover, Scale(c, smooth=True)).log_total for cover in kept if all(cover)]
        return min(logs, default=None)


def _sum(cover: Cover, scale: Scale) -> Sum:
    """Add the parts' bounds. Frames are found for the heaviest pieces only."""
    terms: list[tuple[Bound, arb]] = []
    waiting: list[tuple[Part, tuple[Bound, arb]]] = []
    for part in cover:
        rough = [(b, b.log_rough(scale)) for b in part if isinstance(b, Piece)]
        if rough:
            waiting.append((part, _least(rough)))
        else:
            terms += _finest(part, scale)
    waiting.sort(key=lambda entry: entry[1][1].mid(), reverse=True)
    rests = list(accumulate((value for _, (_, value) in reversed(waiting)), initial=arb(0)))
    total, done = sum((value for _, value in terms), arb(0)), 0
    while done < min(len(waiting), _MOST_FRAMES) and not _NEGLIGIBLE * rests[-1 - done] < total:
        for term in _finest(waiting[done][0], scale):
            terms.append(term)
            total += term[1]
        done += 1
    terms += [term for _, term in waiting[done:]]
    total += rests[-1 - done]
    log_total = max(upper_end(total.upper().log()), _LEAST_LOG) if terms else _LEAST_LOG
    return Sum(log_total, tuple(terms))


def _finest(part: Part, scale: Scale) -> list[tuple[Bound, arb]]:
    """List the least bound on the part, or nothing if the part has no count vector."""
    deadline.check("the sharp bound")
    logs = [(b, log) for b in part if (log := b.log_bound(scale)) is not None]
    return [_least(logs)] if len(logs) == len(part) else []


def _least(logs: Iterable[tuple[Bound, arb]]) -> tuple[Bound, arb]:
    bound, log = min(logs, key=lambda pair: pair[1].mid())
    return bound, log.exp()
