"""The primes of a compiled walk, their tables, and the way back to integers.

The tables hold n!/base! and top!/ν!, which need no division. So a kernel sums the integers
#ν·Π top!/base!, and the constant is taken out once, at the end. A prior with entries aᵢ/D puts
powers of aᵢ into the table of νᵢ, and powers of D into that of n.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import gmpy2
import numpy as np

from maxgent.enumerate.geometry.region import Band, Region
from maxgent.enumerate.geometry.tangents import UNIT, between, rough_entropy, tangent
from maxgent.enumerate.geometry.tolerance import program_of
from maxgent.enumerate.methods.walk.cost import PRIME_BITS, closed_runs, vectors_per_batch
from maxgent.enumerate.methods.walk.native import aligned
from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.products import (
    Tables,
    fill_inverses,
    fill_products,
    scale_by_powers,
)
from maxgent.enumerate.methods.walk.steps import LANES
from maxgent.enumerate.query import Query
from maxgent.exact import deadline
from maxgent.exact.entropy import binomial, realizations
from maxgent.exact.weight import Multinomial, Rational, quotient

_ROUNDS = 24


def most_bits(region: Region) -> int:
    """Bound the bit length of the realizations of a region.

    For any distribution q, the terms #ν·Π qᵢ^νᵢ of one n sum to at most 1. So the realizations are
    at most (n2 − n1 + 1)·max Π qᵢ^−νᵢ, and that maximum is a linear program. The conditional
    gradient method proposes q.
    """
    m = len(region.variables)
    # There are fewer than m^(n2 + 1) words, or n2 + 1 for m = 1. Often one vector holds that.
    if (region.n2 + 1) * max(1, (m - 1).bit_length()) + 1 < LANES * (PRIME_BITS - 1):
        return int(max(2, m) ** max(0, region.n2 + 1)).bit_length()
    program = program_of(region.conditions(), m)
    if not program.feasible or not m:
        return 1
    x, nats = between(region.lower, region.upper, 0.5), math.inf
    for step in range(_ROUNDS):
        vertex = program.maximize(tangent(x))
        nats = min(nats, math.ceil(vertex.value / UNIT))
        if step and nats < 1.005 * rough_entropy(x) + 5:
            break
        target = [*map(float, vertex.point)]
        x = max((between(x, target, 0.75**k) for k in range(24 if step else 1)), key=rough_entropy)
    # A nat is less than 1.443 bits.
    return int(nats) * 1443 // 1000 + (region.n2 - region.n1 + 1).bit_length() + 2


class _Segment(NamedTuple):
    """The counts of one table. Variables with equal priors and overlapping ranges share one."""

    ratio: int
    low: int
    top: int


class Residues:
    """Enough primes, in batches, to tell apart all totals of a multinomial weight.

    A total is a kernel's sum times `top`/(`bottom`·`scale`), and `scale` times it is an integer.
    """

    def __init__(self, query: Query, nest: Nest) -> None:
        self._nest, weight = nest, query.weight
        self.unit = nest.order.unit if closed_runs(query) and not nest.order.right else None
        """The variable along which a run is summed in closed form, if there is one."""
        *variables, self._sums = nest.shape.factors
        ratios, self._denominator = [1] * len(variables), 1
        if isinstance(weight, Multinomial) and weight.prior:
            ratios, self._denominator = weight.cleared_prior
        self._segments: list[_Segment] = []
        self._owners = [0] * len(variables)
        # A unit run reads one row below each range of ν, and one above the range of n.
        wanted = [_Segment(a, f.low - 1, f.high) for a, f in zip(ratios, variables, strict=True)]
        for segment, j in sorted((segment, j) for j, segment in enumerate(wanted)):
            last = self._segments[-1] if self._segments else None
            if last and last.ratio == segment.ratio and segment.low <= last.top:
                self._segments[-1] = last._replace(top=max(last.top, segment.top))
            else:
                self._segments.append(segment)
            self._owners[j] = len(self._segments) - 1
        bits, self.top, self.bottom, self.scale, self._divisor = 0, 1, 1, 1, 1
        if not query.points_only:
            low, high = self._sums.low, self._sums.high
            bits = most_bits(query.region) + high * (max(ratios, default=1) - 1).bit_length()
            bits += (high - low) * (self._denominator - 1).bit_length()
            self.top, self.bottom = self._constant()
            self.scale = gmpy2.mpz(self._denominator) ** high
            self._divisor = self._common_divisor()
            # A few linear programs are little beside a join.
            if nest.order.right and bits - self._divisor.bit_length() > LANES * PRIME_BITS:
                self._divisor = gmpy2.lcm(
                    self._divisor, *_partial_divisors(query.region, variables)
                )
            bits = max(1, bits + 1 - self._divisor.bit_length())
        # Each prime falls short of its 50 bits by far less than a thousandth.
        vectors = 1 + bits * 1001 // (1000 * LANES * PRIME_BITS) if bits else 0
        per_batch = vectors_per_batch(vectors, nest.table_rows)
        self.batches = -(-vectors // per_batch) if vectors else 1
        self.width = LANES * per_batch
        self.repeats = bool(nest.links) and 0 < bits * 1001 // 1000 < LANES // 2 * PRIME_BITS
        """Whether four primes do, and stand twice. A linked join then reads half as much."""
        distinct = self.batches * self.width // (1 + self.repeats)
        self._distinct = _primes(distinct, self._denominator * math.prod({*ratios}))
        self.primes = self._distinct * (1 + self.repeats)
        # Factorials are inverted modulo each prime.
        assert all(sum(s.top for s in wanted) + 2 < p for p in self.primes[-1:])

    def _constant(self) -> tuple[int, int]:
        """Return base!/Π top!, times Π aᵢ^low, as a numerator and a denominator."""
        own = [self._segments[k] for k in self._owners]
        top, bottom = _factorial_ratio(self._sums.low, [segment.top for segment in own])
        top *= math.prod(gmpy2.mpz(s.ratio) ** max(s.low, 0) for s in own)
        return top, bottom * math.prod(s.ratio for s in own if s.low < 0)

    def _common_divisor(self) -> int:
        """Return a divisor of `scale` times every weight. The primes need only fix the quotient.

        A weight is an integer times the constant, even with each variable's own top in that.
        """
        top = self.top
        for factor, k in zip(self._nest.shape.factors, self._owners, strict=False):
            spare = self._segments[k].top - factor.high
            top *= binomial(factor.high + spare, spare) * gmpy2.fac(spare)
        divisor: int = top // gmpy2.gcd(top, self.bottom)
        return divisor

    def tables(self, batch: int, spent: Tables | None = None) -> Tables:
        """Build the tables of one batch, in the memory of a `spent` one if there is one."""
        nest, width, sums = self._nest, self.width, self._sums
        primes = self.primes[batch * width : (batch + 1) * width]
        ranges = [*((low, top) for _, low, top in self._segments), (sums.low, sums.high + 1)]
        unit, inverse = self.unit, 0
        if unit is not None:
            own = nest.shape.factors[unit]
            ranges.append((max(1, sums.low - own.high + 1), sums.high - own.low + 2))
        zeros, size = [], 1
        for low, high in ranges:
            zeros.append(size - low)
            size += high - low + 1
        loops = nest.loops(padded=bool(nest.order.right))
        shift = np.zeros(loops.forms, np.int64)
        for j, k in enumerate([*self._owners, len(self._segments)]):
            shift[loops.factor_form[j]] = (zeros[k] - nest.shifts[j]) * bool(width)
        if unit is not None and width:
            inverse = zeros[-1] + 1 + nest.shifts[unit] - nest.shifts[-1]
        negated, reciprocals = aligned(width), aligned(width)
        rows = aligned(size * width) if spent is None else np.asarray(spent.rows)
        negated[:] = np.negative(primes)
        reciprocals[:] = -1 / negated
        tables = Tables(width, negated, reciprocals, rows, shift, inverse)
        if not width:
            return tables

        def scale(ratio: int, row: int, count: int, step: int) -> None:
            if ratio != 1:
                rows[:width] = _balanced([ratio % p for p in primes], primes)
                scale_by_powers(tables, row, count, step)

        for (ratio, low, top), zero in zip(self._segments, zeros, strict=False):
            fill_products(tables, zero + top, top - low, top, -1)
            scale(ratio, zero + low, top + 1 - low, 1)
        first = zeros[len(self._segments)] + sums.low
        fill_products(tables, first, sums.high + 1 - sums.low, sums.low + 1, 1)
        scale(self._denominator, first + sums.high - sums.low, sums.high + 1 - sums.low, -1)
        rows[:width] = 1
        if unit is not None:
            (low, high), zero = ranges[-1], zeros[-1]
            fill_products(tables, zero + low, high - low, low, 1)
            last = rows[-width:]
            inverses = [pow(int(x), -1, p) for x, p in zip(last, primes, strict=True)]
            last[:] = _balanced(inverses, primes)
            fill_inverses(tables, zero + low, high - low, low)
        return tables

    def total(self, residues: Sequence[int]) -> Rational:
        """Return the weight whose kernel sum has these residues, by Chinese remainders."""
        values = list(map(gmpy2.mpz, residues[: len(self._distinct)]))
        if not any(values):
            return 0
        *levels, (modulus,) = self._tree
        for moduli, inverses in zip(levels, self._inverses, strict=True):
            joined = [
                a + moduli[2 * i] * ((b - a) * inverse % moduli[2 * i + 1])
                for i, (a, b, inverse) in enumerate(
                    zip(values[::2], values[1::2], inverses, strict=False)
                )
            ]
            values = joined + values[2 * len(joined) :]
        return quotient(values[0] * self._ratio % modulus * self._divisor, self.scale)

    @cached_property
    def _tree(self) -> list[list[int]]:
        levels = [list(map(gmpy2.mpz, self._distinct))]
        while len(last := levels[-1]) > 1:
            levels.append([math.prod(last[i : i + 2]) for i in range(0, len(last), 2)])
        return levels

    @cached_property
    def _inverses(self) -> list[list[int]]:
        return [list(map(gmpy2.invert, level[::2], level[1::2])) for level in self._tree[:-1]]

    @cached_property
    def _ratio(self) -> int:
        (modulus,) = self._tree[-1]
        ratio: int = self.top * gmpy2.invert(self.bottom * self._divisor, modulus) % modulus
        return ratio


def _factorial_ratio(base: int, tops: Sequence[int]) -> tuple[int, int]:
    """Return base!/Π top! as a numerator and a denominator, for base ≤ Σ top."""
    extra = sum(tops) - base
    return realizations(tops), binomial(sum(tops), extra) * gmpy2.fac(extra)


def _partial_divisors(region: Region, variables: Sequence[Band]) -> Iterator[int]:
    """Yield divisors of every #ν: it is a multiple of the multinomial of all entries but one."""
    program = program_of(region.conditions(), len(variables))
    for j in range(len(variables) if program.feasible else 0):
        others = [int(i != j) for i in range(len(variables))]
        tops = [variable.high for variable in compress(variables, others)]
        base = min(math.ceil(program.minimize(others).value), sum(tops))
        top, bottom = _factorial_ratio(base, tops)
        yield top // gmpy2.gcd(top, bottom)


def _balanced(residues: Sequence[int], primes: Sequence[int]) -> list[int]:
    """Bring residues from 0 up to p within p/2 of 0."""
    return [x - p * (2 * x > p) for x, p in zip(residues, primes, strict=True)]


def _primes(count: int, coprime_to: int) -> list[int]:
    """Return the largest primes below 2^50 that do not divide a number."""
    primes, p = list[int](), 2**PRIME_BITS
    while len(primes) < count:
        deadline.check("the search for primes")
        if coprime_to % (p := int(gmpy2.prev_prime(p))):
            primes.append(p)
    return primes
