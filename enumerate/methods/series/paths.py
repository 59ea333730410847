"""Realizations and points as lattice paths, where no row has a negative coefficient.

Each letter of a word moves the partial sums of the rows by its column, so the words that end at a
state are the sum of those that end one letter earlier. The length of the word is not tracked. A
point is a word whose letters are in order.

Only the *outer* rows are looped over. All states of the others lie side by side in one integer,
so that a letter moves them by one shift.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, product
from math import ceil, prod
from operator import ge, mul
from typing import NamedTuple

from flint import arb
from gmpy2 import mpz, xmpz

from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods.series.job import Job, Route, size, within_memory
from maxgent.enumerate.methods.series.ranges import edges_of, needed_edges
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.lattice import Vector, dot
from maxgent.exact.numbers.balls import FIRST_BITS, endpoints, precision
from maxgent.exact.numbers.linear import unit

_MOST_ROWS = 6
_MOST_STATES = 10**12

_Letter = tuple[Vector, int]
"""A column, and the copies of its letter."""


def by_paths(job: Job) -> Route | None:
    """Plan the route. A bound that no row implies becomes one more row."""
    if job.by_sum or any(min(row.coefficients) < 0 for row in job.rows):
        return None
    region, rows = job.region, list(job.rows)
    m = len(region.variables)
    if not job.sum_implied:
        rows.append(job.sum_row)
    if len(rows) > _MOST_ROWS:
        return None
    bounded = set()
    for i, _ in needed_edges(rows, region, edges_of(region)):
        bounded.add(i)
        if len(rows) + len(bounded) > _MOST_ROWS:
            return None
    for i in bounded:
        rows.append(Band(unit(m, i), region.lower[i], region.upper[i]))
    states = prod(row.high + 1 for row in rows)
    if not 0 < states <= _MOST_STATES:
        return None
    rows.sort(key=lambda row: (0 in row.coefficients, -row.high))
    highs = [row.high for row in rows]
    columns = [*zip(*(row.coefficients for row in rows), strict=True)]
    given = job.letters(columns).items() if job.weighted else ((column, 1) for column in columns)
    letters = [letter for letter in given if all(map(ge, highs, letter[0]))]
    if not letters:
        return None
    outer = 1 + max(next(k for k, a in enumerate(column) if a) for column, _ in letters)
    width = _most_bits(letters, sum(highs), weighted=job.weighted) // 8 + 1
    # Room for the longest step keeps a state that leaves one row's range out of the next.
    sizes = [high + 1 + max(column[k] for column, _ in letters) for k, high in enumerate(highs)]
    looped, packed = (
        prod(size(high + 1) for high in highs[:outer]),
        size(width * prod(sizes[outer:])),
    )
    step = 3e-7 + packed * 1.3e-10 if job.weighted else 6e-7 + packed * 2e-10
    held = (max if job.weighted else sum)(column[0] + 1 for column, _ in letters) / (highs[0] + 1)
    seconds = within_memory(looped * (1 + len(letters)) * step, (5 + held * looped) * (60 + packed))
    stages = [letters] if job.weighted else [[letter] for letter in letters]
    return Route("paths", seconds, partial(_paths, stages, rows, sizes[outer:], width))


def _most_bits(letters: Sequence[_Letter], high: int, *, weighted: bool) -> int:
    """Bound the bits of the words, or the points, whose columns add up to at most `high` in all.

    For ρ > 1 and aᵢ the sum of a column, there are at most ρ^high / Π(1 − ρ^−aᵢ) points. If
    Σ ρ^−aᵢ ≤ 1 over the letters, at most ρ^s words have the sum s. One more letter must fit too.
    """
    with precision(FIRST_BITS):
        steps = [(sum(column), copies) for column, copies in letters]
        copies = arb(sum(copies for _, copies in steps))
        if weighted:
            rate, fall = (copies.log() + 1).upper(), arb(1) / 2
            while fall > 0.002 and rate * high > 1:
                lower = (rate * (1 - fall)).mid()
                if sum(count * (-lower * a).exp() for a, count in steps) <= 1:
                    rate = lower
                else:
                    fall /= 2
            nats = rate * high + arb(high + 1).log()
        else:
            rate = arb(len(steps)) / high
            nats = rate * high - sum((-(-rate * a).expm1()).log() for a, _ in steps)
        return ceil(endpoints((nats + (copies + 1).log()) / arb(2).log())[1])


def _mask(ranges: Sequence[tuple[int, int]], sizes: Sequence[int], width: int) -> int:
    """Return the integer whose bits are set in the states within these ranges."""
    part = b"\xff" * width
    for (low, high), count in zip(reversed(ranges), reversed(sizes), strict=True):
        part = (bytes(len(part) * low) + part * (high + 1 - low)).ljust(len(part) * count, b"\0")
    mask: int = mpz(int.from_bytes(part, "little"))
    return mask


class _Move(NamedTuple):
    column: Vector
    """The letter's steps in the outer rows, which lead `back` that many states."""
    back: int
    copies: int
    shift: int
    """The bits by which it moves the other rows' states further than the next letter does."""


def _moves(letters: list[_Letter], places: list[int], shifts: list[int]) -> list[_Move]:
    """Order letters for Horner's rule."""
    outer = len(places)
    found = sorted((dot(a[outer:], shifts), a[:outer], copies) for a, copies in letters)
    return [
        _Move(column, dot(column, places), copies, shift - following)
        for (shift, column, copies), following in zip(
            found, [0, *(x[0] for x in found)], strict=False
        )
    ][::-1]


def _paths(
    stages: list[list[_Letter]],
    rows: list[Band],
    sizes: list[int],
    width: int,
    stopwatch: Stopwatch,
) -> Iterator[tuple[int, int]]:
    """Count the words that take letters from each stage in turn. A state has `width` bytes.

    The outer states come in lexicographic order, and only those that a letter still reaches stay.
    """
    outer, inner = rows[: len(rows) - len(sizes)], rows[len(rows) - len(sizes) :]
    ranges = [range(row.high + 1) for row in outer]
    places = [*accumulate(map(len, reversed(ranges)), mul, initial=1)][::-1]
    shifts = [*accumulate(reversed(sizes), mul, initial=8 * width)][-2::-1]
    moves = [_moves(stage, places[1:], shifts) for stage in stages]
    # The integers change in place, since fresh memory would cost more than the sums.
    rings = [[xmpz(0) for _ in range(1 + max(move.back for move in stage))] for stage in moves]
    allowed = _mask([(0, row.high) for row in inner], sizes, width)
    found, lows = xmpz(0), [row.low for row in outer]
    for index, state in enumerate(product(*ranges)):
        stopwatch.tick()
        count = int(index == 0)
        for stage, ring in zip(moves, rings, strict=True):
            total = ring[index % len(ring)]
            total &= 0
            for column, back, copies, shift in stage:
                if all(map(ge, state, column)):
                    before = ring[(index - back) % len(ring)]
                    total += before if copies == 1 else before * copies
                total <<= shift
            total += count
            total &= allowed
            count = total
        if all(map(ge, state, lows)):
            found += count
    found &= _mask([(max(0, row.low), row.high) for row in inner], sizes, width)
    # Each state stands at a power of 256^width, so this remainder is their sum.
    yield 0, int(found % ((1 << 8 * width) - 1))
