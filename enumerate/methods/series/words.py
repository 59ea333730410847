"""Realizations under one row besides the sum, as coefficients of powers of a polynomial.

The realizations of ν are the words with νᵢ letters i. Give letter i the weight t^aᵢ, and let p be
the sum of the weights. The coefficient of tʳ in pⁿ counts the words of length n with a·ν = r.
A prior multiplies the weight of each letter.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from math import ceil, floor, gcd, prod

from flint import fmpz_poly

from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods.series.job import Job, Route, size, within_memory
from maxgent.enumerate.methods.series.laurent import (
    Laurent,
    addition_seconds,
    clip,
    storage_bytes,
    total,
)
from maxgent.enumerate.methods.series.powers import PartialSum
from maxgent.enumerate.methods.series.ranges import Edge, needed_edges
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.entropy import realizations

_MOST_STREAMS = 1000

Pins = tuple[tuple[int, int], ...]
"""Letters, in rising order, each with the exact number of times that it occurs."""


@dataclass(frozen=True)
class _Words:
    """A job with one row, whose coefficients are written as aᵢ = base + unit·eᵢ with min eᵢ = 0."""

    job: Job
    row: Band
    base: int
    unit: int
    exponents: tuple[int, ...]

    def band(self, n: int) -> tuple[int, int]:
        """Return the range of e·ν that the row allows to words of length n."""
        return -((n * self.base - self.row.low) // self.unit), (
            self.row.high - n * self.base
        ) // self.unit

    def alive(self, length: int) -> tuple[int, int]:
        """Bound e·ν for the words of this length that may still grow into a word of the region."""
        ends, top = (max(length, self.job.region.n1), self.job.region.n2), max(self.exponents)
        return (
            max(0, min(self.band(n)[0] - (n - length) * top for n in ends)),
            min(length * top, max(self.band(n)[1] for n in ends)),
        )

    @cached_property
    def edges(self) -> list[Edge]:
        """List (i, k) where one more letter i after k of them crosses a bound that matters."""
        region, found = self.job.region, []
        for i, (lower, upper) in enumerate(zip(region.lower, region.upper, strict=True)):
            least, most = self._range(i)
            found += [(i, lower - 1)] * (least < lower) + [(i, upper)] * (upper < most)
        return sorted(needed_edges([self.row, self.job.sum_row], region, found))

    def _range(self, i: int) -> tuple[int, int]:
        """Bound νᵢ by the row and the sum alone, by eliminating the number j of other letters."""
        coefficients, region = self.row.coefficients, self.job.region
        a, others = coefficients[i], coefficients[:i] + coefficients[i + 1 :]
        if not others:
            return region.n1, region.n2
        # Each triple (u, v, w) says u·j + v·νᵢ ≤ w.
        given = [
            (-1, 0, 0),
            (-1, -1, -region.n1),
            (1, 1, region.n2),
            (min(others), a, self.row.high),
            (-max(others), -a, -self.row.low),
        ]
        without_j = [(v, w) for u, v, w in given if not u] + [
            (u * y - x * v, u * z - x * w)
            for u, v, w in given
            if u > 0
            for x, y, z in given
            if x < 0
        ]
        return (
            max([0] + [ceil(Fraction(w, v)) for v, w in without_j if v < 0]),
            min(floor(Fraction(w, v)) for v, w in without_j if v > 0),
        )


@lru_cache(maxsize=1)
def _words(job: Job) -> _Words | None:
    if not job.weighted or len(job.rows) > 1:
        return None
    row = job.rows[0] if job.rows else Band((0,) * len(job.region.variables), 0, 0)
    n, ends = job.region.n2, min(row.coefficients) + max(row.coefficients)
    if job.region.n1 == n and row.low + row.high > n * ends:
        # The band is nearer to the top of pⁿ, so expand from there.
        row = Band(tuple(-a for a in row.coefficients), -row.high, -row.low)
    base = min(row.coefficients)
    unit = gcd(*(a - base for a in row.coefficients)) or 1
    return _Words(job, row, base, unit, tuple((a - base) // unit for a in row.coefficients))


def by_power(job: Job) -> Route | None:
    """Plan the expansion of pⁿ for each n, which needs that no bound on a variable matters."""
    words = _words(job)
    if words is None or words.edges:
        return None
    n1, n2 = job.region.n1, job.region.n2
    top, bits = max(words.exponents), size(n2) * job.letter_bits
    place = size(min(n2 * top, max(words.band(n)[1] for n in (n1, n2))) + 1)
    ends = 1 + any(words.band(n)[0] > 0 for n in (n1, n2))
    moves = ends * min(place, 3 * size(top) + size(abs(words.base) // words.unit))
    steps = place + (size(n2 - n1 + 1) - 1) * moves
    seconds = size(n2 - n1 + 1) * 5e-6 + steps * (1 + len(set(words.exponents))) * (
        3e-7 + bits * 2e-11
    )
    memory = 3 * size(top) * (50 + bits / 8) + bits
    return Route("power", within_memory(seconds, memory), partial(_powers, words))


def _powers(words: _Words, stopwatch: Stopwatch) -> Iterator[tuple[int, int]]:
    """Follow both ends of the band from each power to the next."""
    region = words.job.region
    below = PartialSum(words.job.letters(words.exponents), region.n1, stopwatch)
    below.up_to(region.n1, words.band(region.n1)[0] - 1)
    through = below.copy()
    for n in range(region.n1, region.n2 + 1):
        stopwatch.tick()
        low, high = words.band(n)
        if low <= high:
            yield n, int(through.up_to(n, high) - below.up_to(n, low - 1))


def by_streams(job: Job) -> Route | None:
    """Plan to grow all words a letter at a time, correcting for those that cross a bound.

    A stream holds the words in which some letters are pinned at an edge and the others are within
    their bounds. Appending a pinned letter makes a word enter or leave the stream without that pin.
    """
    words = _words(job)
    if words is None:
        return None
    streams: list[Pins] = [()]
    for pins in streams:
        for i, count in words.edges:
            if (not pins or i > pins[-1][0]) and _matters(words, (*pins, (i, count))):
                streams.append((*pins, (i, count)))
        if len(streams) > _MOST_STREAMS:
            return None
    n2 = job.region.n2
    bits = 0.6 * size(n2) * job.letter_bits
    low, high = words.alive(n2 // 2)
    length, top = size(high - low + 1), max(words.exponents)
    seconds = 0.0
    for pins in streams:
        steps = n2 - sum(count for _, count in pins)
        passes = len(set(words.exponents)) + (3 + len(words.edges) / 2) * bool(words.edges)
        seconds += size(steps) * (
            1e-5 + passes * addition_seconds(min(length, size(steps * top // 2)) * 0.7, bits)
        )
    memory = (3 + len(streams) / 2) * storage_bytes(length + size(top), bits)
    return Route("streams", within_memory(seconds, memory), partial(_streams, words, streams))


def _matters(words: _Words, pins: Pins) -> bool:
    """Tell whether a word can have each pinned letter once more and still grow into the region."""
    length = sum(count + 1 for _, count in pins)
    low, high = words.alive(length)
    exponent = sum((count + 1) * words.exponents[i] for i, count in pins)
    return length <= words.job.region.n2 and low <= exponent <= high


def _streams(words: _Words, streams: list[Pins], stopwatch: Stopwatch) -> Iterator[tuple[int, int]]:
    region, exponents, rates = words.job.region, words.exponents, words.job.rates
    required = {i for i, count in words.edges if count < region.lower[i]}
    lengths = {pins: sum(count for _, count in pins) for pins in streams}
    letters = {pins: words.job.letters(exponents, without=dict(pins)) for pins in streams}
    current: dict[Pins, Laurent] = {}
    for n in range(region.n2 + 1):
        stopwatch.tick()
        arriving: dict[Pins, list[Laurent]] = {}
        for pins, (start, polynomial) in current.items():
            own = arriving.setdefault(pins, [])
            own += [
                (start + e, polynomial * c if c > 1 else polynomial)
                for e, c in letters[pins].items()
            ]
            for k, (i, count) in enumerate(pins):
                signed = polynomial * (rates[i] if count < region.lower[i] else -rates[i])
                arriving.setdefault(pins[:k] + pins[k + 1 :], []).append(
                    (start + exponents[i], signed)
                )
        current, alive = {}, words.alive(n)
        for pins, pinned in lengths.items():
            stopwatch.tick()
            if pinned == n and required <= dict(pins).keys():
                start = sum(count * exponents[i] for i, count in pins)
                powers = prod(rates[i] ** count for i, count in pins)
                current[pins] = start, fmpz_poly([powers * realizations([k for _, k in pins])])
            elif arriving.get(pins) and (value := clip(total(arriving[pins]), *alive)):
                # Only n − pinned of the n places hold a letter that may have come last.
                current[pins] = (value[0], value[1] * n / (n - pinned)) if pinned else value
        if n >= region.n1 and () in current and (value := clip(current[()], *words.band(n))):
            yield n, int(value[1](1))
