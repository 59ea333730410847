"""Points under one row for every sum n, from the partial fractions of 1/∏(1 − s·t^aᵢ) in s.

Let μ variables have the coefficient a, and put u = 1 − s·tᵃ. The other factors are a series
Σ Rₗ(t)·uˡ, and the pole at u = 0 adds Σ_{l<μ} C(n + μ − l − 1, n)·t^(an)·Rₗ(t) to the coefficient
of sⁿ. Each Rₗ is expanded once, and then every n is a few look-ups.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import accumulate
from math import comb
from operator import sub

from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods.series.job import Job, Route, size, within_memory
from maxgent.enumerate.methods.series.ranges import edges_of, needed_edges
from maxgent.enumerate.runtime.progress import Stopwatch

_MOST_CORNERS = 2000

Corners = Mapping[tuple[int, int], int]
"""The numerator that the box gives: each (n, r) with the coefficient of sⁿtʳ."""


def by_partial_fractions(job: Job) -> Route | None:
    """Plan the route."""
    if job.weighted or not job.by_sum or len(job.rows) > 1:
        return None
    region, m = job.region, len(job.region.variables)
    row = job.rows[0] if job.rows else Band((0,) * m, 0, 0)
    capped = {
        i
        for i, k in needed_edges([row, job.sum_row], region, edges_of(region))
        if k == region.upper[i]
    }
    start = (
        sum(region.lower),
        sum(a * k for a, k in zip(row.coefficients, region.lower, strict=True)),
    )
    corners = Counter({start: 1})
    for i in sorted(capped):
        # Inclusion and exclusion: take away the vectors that pass this upper bound.
        width = region.upper[i] - region.lower[i] + 1
        for (n, r), c in list(corners.items()):
            if n + width <= region.n2:
                corners[n + width, r + row.coefficients[i] * width] -= c
        if len(corners) > _MOST_CORNERS:
            return None
    lengths = {
        a: 1
        + max(
            row.high - r - a * (n - used)
            for used, r in corners
            for n in (max(used, region.n1), region.n2)
        )
        for a in row.coefficients
    }
    entries = [mu * size(lengths[a]) for a, mu in Counter(row.coefficients).items()]
    look_ups = size(region.n2 - region.n1 + 1) * len(corners) * m
    seconds = 1e-4 + (sum(entries) * (m + 1) * 1.5e-7 + look_ups * 6e-7) * (1 + m / 50)
    return Route(
        "partial fractions",
        within_memory(seconds, 2 * max(entries) * (50 + 2 * m)),
        partial(_run, range(region.n1, region.n2 + 1), row, corners, lengths),
    )


def _run(
    sums: range, row: Band, corners: Corners, lengths: Mapping[int, int], stopwatch: Stopwatch
) -> Iterator[tuple[int, int]]:
    found, letters = dict.fromkeys(sums, 0), Counter(row.coefficients)
    for a, length in lengths.items():
        for order, series in enumerate(reversed(_expanded(letters, a, length, stopwatch))):
            for (used, r), c in corners.items():
                for n in range(max(used, sums.start), sums.stop):
                    stopwatch.tick()
                    high, low = (end - r - a * (n - used) for end in (row.high, row.low - 1))
                    if high >= 0:
                        band = series[high] - (series[low] if low >= 0 else 0)
                        found[n] += c * comb(n - used + order, order) * band
    yield from found.items()


def _expanded(letters: Counter[int], a: int, length: int, stopwatch: Stopwatch) -> list[list[int]]:
    """Return the first coefficients of each Rₗ/(1 − t), whose last factor adds up a band."""
    zero = [0] * length
    found = [[1] * length, *[zero] * (letters[a] - 1)]
    for d in (b - a for b in letters.elements() if b != a):
        # Divide by 1 − s·tᵇ = 1 − tᵈ + u·tᵈ. For d < 0 that is tᵈ·(u − 1 + t⁻ᵈ).
        step, below = min(abs(d), len(zero)), zero
        for place, own in enumerate(found):
            stopwatch.tick()
            first, second = (own, below) if d > 0 else (below, own)
            below = found[place] = [*first[:step], *map(sub, first[step:], second)]
            for residue in range(min(step, length - step)):
                below[residue::step] = accumulate(below[residue::step])
    return found
