"""Tables with given margins, whose cells are 0 or 1 or have no bound: columns are exchangeable.

The rows are filled in turn. What is left to do depends only on how many columns still lack each
amount, so the state is λ, where λ[v] columns lack more than v. A row goes through each v, and takes
1 from any j of the λ[v] − λ[v + 1] columns that lack v + 1, in a binomial number of ways.

- Going up through v, no column is met twice, so each cell is 0 or 1.
- Going down, a column that gave 1 is met again, so each cell takes every value in exactly one way.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING

from maxgent.enumerate.geometry.propagation import terms_of
from maxgent.enumerate.methods.series.job import Job, Route, size, within_memory
from maxgent.enumerate.runtime.progress import Stopwatch

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MOST_AMOUNT = 400
_LEAST_DIGIT_BITS = 16
_SECONDS_A_STEP = {True: 5e-8, False: 2e-8}

Range = tuple[int, int]
Lines = list[tuple[frozenset[int], Range]]
"""The variables of each row, or of each column, with the range of their sum."""


@dataclass(frozen=True)
class _Table:
    """Full rows and columns are left out. Both lists fall."""

    rows: tuple[Range, ...]
    columns: tuple[int, ...]
    binary: bool


def by_margins(job: Job) -> Route | None:
    """Plan the route. The table is found from the rows of the region, whatever its names."""
    region = job.region
    binary = max(region.upper) <= 1
    if region.n1 != region.n2 or job.prior or (job.weighted and not binary):
        return None
    lines = _lines(job)
    tables = [_table(job, *pair, binary) for pair in ((lines, lines[::-1]) if lines else ())]
    plans = [(_seconds(table), table) for table in tables if table]
    if not plans:
        return None
    seconds, table = min(plans, key=lambda plan: plan[0])
    return Route("margins", seconds, partial(_run, job, table))


def _lines(job: Job) -> tuple[Lines, Lines] | None:
    """Part the bands into two families that each cover every variable once."""
    first: Lines = []
    second: Lines = []
    for band in job.region.bands:
        if not {*band.coefficients} <= {0, 1}:
            return None
        cells = frozenset(i for i, _ in terms_of(band.coefficients))
        family = second if first and cells & first[0][0] else first
        family.append((cells, (band.low, band.high)))
    everything = frozenset(range(len(job.region.variables)))
    for family in (first, second):
        rest = everything.difference(*(cells for cells, _ in family))
        if sum(len(cells) for cells, _ in family) + len(rest) > len(everything):
            return None
        if rest:
            # The last line's sum follows from n, so it need not have been stated.
            if any(low < high for _, (low, high) in family):
                return None
            total = job.region.n1 - sum(low for _, (low, _) in family)
            family.append((rest, (total, total)))
    return first, second


def _table(job: Job, rows: Lines, columns: Lines, binary: bool) -> _Table | None:
    """Return the table, if every pair of lines shares one cell that only the margins bound."""
    lower, upper = job.region.lower, job.region.upper
    fixed = {i for i, (low, high) in enumerate(zip(lower, upper, strict=True)) if low == high}
    # Only then is each column's sum fixed, at the lower end of its range.
    if sum(low for _, (low, _) in columns) != job.region.n1:
        return None

    def free(lines: Lines) -> Lines | None:
        left = []
        for cells, (low, high) in lines:
            taken = sum(lower[i] for i in cells & fixed)
            if taken > high or (taken < low and cells <= fixed):
                return None
            if cells - fixed:
                left.append((cells - fixed, (max(0, low - taken), high - taken)))
        return left

    free_rows, free_columns = free(rows), free([(cells, (c, c)) for cells, (c, _) in columns])
    if not free_rows or not free_columns:
        return None
    totals = [low for _, (low, _) in free_columns]
    for in_row, (low, high) in free_rows:
        for (in_column, _), total in zip(free_columns, totals, strict=True):
            if len(shared := in_row & in_column) != 1:
                return None
            (i,) = shared
            least, most = max(0, low + total - sum(totals)), min(high, total)
            if lower[i] > least or (not binary and upper[i] < most):
                return None
    if not 0 < max(totals) <= _MOST_AMOUNT:
        return None
    falling = sorted((ends for _, ends in free_rows), reverse=True)
    return _Table(tuple(falling), tuple(sorted(totals, reverse=True)), binary)


def _seconds(table: _Table) -> float:
    """Count the λ that may be met in each row, of which only some have a possible sum."""
    top, width, steps, most = table.columns[0], len(table.columns), 0.0, 0.0
    if math.comb(top + width, top) * (sum(table.columns) + 1) >= 2**62:
        return math.inf
    given = 0
    for done, (_, high) in enumerate(table.rows):
        given += high
        gone, cap = (done + 1, len(table.rows) - done) if table.binary else (given, top)
        cap = min(cap, sum(end for _, end in table.rows[done:]))
        chains, spread = [0] * top + [1], 0
        for column in table.columns:
            low, last = max(0, column - gone), min(column, cap)
            above = list(accumulate(reversed(chains)))[::-1]
            chains = [ways * (low <= v <= last) for v, ways in enumerate(above)]
            spread += max(0, last - low)
        deviation = math.sqrt(spread * (width + spread / width) / 12)
        states = size(sum(chains)) * min(1, (high + 1) / (2.5 * deviation + 1))
        steps, most = steps + states * min(top, cap), max(most, states)
    setting_up = 0.05 + 1e-4 * len(table.rows) * top
    return within_memory(setting_up + _SECONDS_A_STEP[table.binary] * steps, most * (300 + 8 * top))


def _run(job: Job, table: _Table, stopwatch: Stopwatch) -> Iterator[tuple[int, int]]:
    # Each realization of a table of 0 and 1 is an order of its n ones, so one count serves both.
    n = job.region.n1
    yield n, _count(table, stopwatch) * (math.factorial(n) if job.weighted else 1)


@lru_cache(maxsize=1)
def _count(table: _Table, stopwatch: Stopwatch) -> int:
    """Keep all states in arrays: a row of `lacking` is λ, and a column of `ways` is an integer.

    That has int64 digits of `bits` bits or, in a wide table, one digit of Python's.
    """
    import numpy as np

    top, width = table.columns[0], len(table.columns)
    # A new state has one source for each j, and at the end of a row for each sum of that row.
    growth = 2**width * (sum(table.columns) + 1) * (width + 1)
    bits = 62 - growth.bit_length()
    digit = np.int64 if bits >= _LEAST_DIGIT_BITS else object
    binomials = np.array(
        [[math.comb(n, k) for k in range(width + 1)] for n in range(width + 1)], digit
    )
    # The combinatorial number system gives each λ its own rank, Σ ranks[v][λ[v]].
    ranks = np.array(
        [[math.comb(k + top - v - 1, top - v) for k in range(width + 1)] for v in range(top)]
    )
    start = [sum(column > v for column in table.columns) for v in range(top + 1)]
    lacking, ways = np.array([start], np.min_scalar_type(-width - 1)), np.ones((1, 1), digit)
    rank = np.array([sum(ranks[v, k] for v, k in enumerate(start[:top]))])
    for done, (low, high) in enumerate(table.rows, 1):
        later = [end for _, end in table.rows[done:]]
        high, taken = min(high, sum(table.columns)), np.zeros(len(rank), np.int64)
        for v in range(top) if table.binary else reversed(range(top)):
            stopwatch.tick()
            exactly = lacking[:, v].astype(np.int64) - lacking[:, v + 1]
            # The row must reach `low` with what its later steps can take…
            to_come = lacking[:, v + 1] if table.binary else lacking[:, :v].sum(axis=1)
            fewest = np.maximum(0, low - taken - to_come)
            # …and leave no column more than the later rows can take.
            if v >= (len(later) if table.binary else sum(later)):
                fewest = np.maximum(fewest, exactly)
            options = np.maximum(0, np.minimum(exactly, high - taken) + 1 - fewest)
            source = np.repeat(np.arange(len(rank)), options)
            if not len(source):
                return 0
            j = fewest[source] + np.arange(len(source)) - (np.cumsum(options) - options)[source]
            before = lacking[source, v]
            rank, taken = rank[source] + ranks[v, before - j] - ranks[v, before], taken[source] + j
            last = v == (top - 1 if table.binary else 0)
            key = rank * (high + 1) + (0 if last else taken)
            order = np.argsort(key, kind="stable")
            firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
            source, j = source[order], j[order]
            terms = ways.take(source, axis=1) * binomials.take(exactly[source] * (width + 1) + j)
            ways = np.add.reduceat(terms, firsts, axis=1)
            if digit is not object:
                ways = _carried(ways, bits)
            lacking = lacking.take(source[firsts], axis=0)
            lacking[:, v] -= j[firsts].astype(lacking.dtype)
            rank, taken = rank[order[firsts]], taken[order[firsts]]
        if table.binary and later:
            # Gale and Ryser: the k fullest rows fit only if the columns can give k ones each.
            needed = list(accumulate(end for end, _ in table.rows[done:]))[:top]
            alive = (lacking[:, : len(needed)].cumsum(axis=1) >= needed).all(axis=1)
            lacking, ways, rank = lacking[alive], ways[:, alive], rank[alive]
    digits = ways[:, rank == 0].sum(axis=1)
    return sum(int(entry) << place * max(bits, 0) for place, entry in enumerate(digits))


def _carried(digits: "NDArray[np.int64]", bits: int) -> "NDArray[np.int64]":
    """Bring every digit below 2^bits, with more digits if need be."""
    import numpy as np

    place = 0
    while place < len(digits) - 1 or digits[place].max() >> bits:
        if place == len(digits) - 1:
            digits = np.vstack([digits, np.zeros_like(digits[0])])
        digits[place + 1] += digits[place] >> bits
        digits[place] &= (1 << bits) - 1
        place += 1
    return digits
