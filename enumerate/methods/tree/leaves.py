"""The weights and keys of each unknown's values, with a bound on what is left out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb

from maxgent.enumerate.methods.tree import weights
from maxgent.enumerate.methods.tree.equations import Equations, Unknown
from maxgent.enumerate.methods.tree.layout import KEY_BITS, Ints, Weights
from maxgent.enumerate.methods.tree.tilt import Tilt
from maxgent.enumerate.query import Query
from maxgent.exact import deadline
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.statistic import Statistic
from maxgent.exact.weight import SUM, Weight

DEEPEST_DOUBLE = 960
"""Weights that matter below 2 to the minus this are kept as wide numbers."""
_PLACES = 64
_CHUNK = 2**12


@dataclass(frozen=True)
class Leaf:
    """The values of one unknown that are kept."""

    values: range
    balls: list[arb]
    weights: Weights
    keys: Ints


@dataclass(frozen=True)
class Leaves:
    """A point weighs exp(`log_scale`) times the product of its leaves' weights."""

    leaves: list[Leaf]
    wide: bool
    log_scale: arb
    mass: arb
    """The total weight of all values of any set of unknowns is at most this."""
    dropped: arb
    """At least the sum, over the unknowns, of the weights of the values that are not kept."""
    level: int
    """A point whose keys add up to this or more is in B…"""
    doubt: int
    """…and one whose keys add up to less than `level` − `doubt` is in A."""


def leaves_of(query: Query, equations: Equations, tilt: Tilt, cutoff: int) -> Leaves:
    """Keep the values whose tilted weight is above about 2^−cutoff."""
    wide, windows, balls = cutoff > DEEPEST_DOUBLE, [], []
    with precision(FIRST_BITS):
        y = [arb(float(multiplier)) for multiplier in tilt.multipliers]
        log_scale = sum(
            (query.weight.log_factor(*entry) for entry in equations.known.items()), arb(0)
        )
        log_scale -= _dot(y, equations.sums)
        mass, dropped = arb(1), arb(0)
        for j, unknown in enumerate(equations.unknowns):
            logs, window = tilt.log_factors[j], unknown.values
            # Only n! is not log-concave, which the bound on the dropped values needs.
            if unknown.index != SUM:
                kept = np.flatnonzero(logs >= min(-cutoff * math.log(2), logs.max()))
                window = window[kept[0] : kept[-1] + 1]
            offset = arb(float(tilt.log_totals[j]))
            factor = _Factor(query.weight, unknown, _dot(y, equations.matrix[:, j]), offset)
            windows.append(window)
            balls.append([factor(value) for value in window])
            outside = factor.outside(window)
            mass *= sum(balls[-1], outside).max(arb(1))
            log_scale, dropped = log_scale + offset, dropped + outside
        rounded = [weights.from_balls(column, wide=wide) for column in balls]
    keys, level, doubt = [np.zeros(len(window), np.int64) for window in windows], 0, 0
    if query.statistic is not None:
        keys, level, doubt = _keys(query.statistic, equations, windows)
    leaves = [Leaf(*parts) for parts in zip(windows, balls, rounded, keys, strict=True)]
    return Leaves(leaves, wide, log_scale, mass, dropped, level, doubt)


def _dot(y: list[arb], column: Ints) -> arb:
    return sum((y[r] * int(column[r]) for r in np.flatnonzero(column)), arb(0))


@dataclass(frozen=True)
class _Factor:
    """The tilted factor of one unknown."""

    weight: Weight
    unknown: Unknown
    slope: arb
    offset: arb

    def __call__(self, value: int) -> arb:
        if not value % _CHUNK:
            deadline.check("tabulating the weights")
        log = self.slope * value - self.offset
        index = self.unknown.index
        return (log if index is None else log + self.weight.log_factor(index, value)).exp()

    def outside(self, window: range) -> arb:
        """Bound the weight outside `window`: the ratio of neighbours only falls further out."""
        total, every = arb(0), self.unknown.values
        for end, step, count in (
            (window[0], -1, window[0] - every[0]),
            (window[-1], 1, every[-1] - window[-1]),
        ):
            if count:
                first = self(end + step)
                ratio = first / self(end)
                if ratio < 1:
                    total += first * (1 / (1 - ratio)).min(arb(count))
                else:
                    total += first * count * ratio.max(arb(1)) ** count
        return total


def _keys(
    statistic: Statistic, equations: Equations, windows: list[range]
) -> tuple[list[Ints], int, int]:
    """Return keys from 0 up, the level and the doubt. Keys are exact if the terms are rational."""
    denominator = statistic.denominator
    exact = denominator is not None and denominator.bit_length() <= _PLACES - 2

    def tabulated(index: int | None, values: Sequence[int]) -> list[int]:
        if index is None:
            return [0] * len(values)
        term, entries = statistic.fixed(index, _PLACES), list[int]()
        for start in range(0, len(values), _CHUNK):
            deadline.check("tabulating the statistic")
            entries += map(term, values[start : start + _CHUNK])
        if not exact:
            return entries
        # The product is within 1/4 of the integer that is `denominator` times the term.
        return [(entry * (denominator or 1) + 2 ** (_PLACES - 1)) >> _PLACES for entry in entries]

    tables = [tabulated(u.index, w) for u, w in zip(equations.unknowns, windows, strict=True)]
    known = [tabulated(index, [value])[0] for index, value in equations.known.items()]
    floors = [*map(min, tables)]
    zero, error = -sum(known) - sum(floors), len(known) + len(tables)
    # Measured from their floors, entries that add up to `surely` are in B, and to `never` in A.
    surely = zero + (statistic.ties_in_a if exact else error)
    never = surely - 1 if exact else zero - error
    # An entry that reaches the level alone is in B however much greater it is.
    spans = [
        min(max(table) - floor, max(surely, 0)) for table, floor in zip(tables, floors, strict=True)
    ]
    shift = max(sum(spans).bit_length() - KEY_BITS + 1, 0)
    level = -(-surely >> shift)
    doubt = level - 1 - ((never - len(tables) * (2**shift - 1)) >> shift)
    keys = [
        np.array([min((entry - floor) >> shift, max(level, 0)) for entry in table], np.int64)
        for table, floor in zip(tables, floors, strict=True)
    ]
    return keys, min(max(level, 0), sum(int(column.max()) for column in keys) + doubt + 1), doubt
