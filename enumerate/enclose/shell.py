"""The realizations below a level of G, on a box that the level set passes through.

They sit in a shell about 1 thick, where G may range over thousands. Call level − G the depth of a
point, and F(t) = e^−t for t > 0, else 0. For a block of points, tabulate bounds on Σ F(depth)·e^S
against the depth of the block's first corner. A larger block is a few shifted copies of it, and
each shift changes the depth by an amount that the slopes of G confine to an interval. So the tables
grow from one point to the whole box in a number of passes that is logarithmic in its size.
"""

from math import inf

import numpy as np

from maxgent.enumerate.enclose.elementary import ERROR, Floats, exp, kernel, log
from maxgent.enumerate.enclose.model import Model, padding, span
from maxgent.enumerate.enclose.piece import extent

BINS = 512
LARGEST_FACTOR = 31
_TINY = 2.0**-200


@kernel
def slopes(piece: Floats, lo: Floats, hi: Floats, blame: Floats) -> tuple[Floats, Floats]:
    """Enclose each ∂G/∂y = Σ (∂νᵢ/∂y)·ln(n/νᵢ) on the box; it is infinite where a νᵢ can reach 0.

    `blame` gets each coordinate's share in the width of the intervals.
    """
    m = len(lo)
    forms, width, excess = np.zeros((m, m + 1)), np.empty(m), np.zeros((2, m))
    for k in range(m):
        width[k] = hi[k] - lo[k]
    for i in range(m + 1):
        row = piece[i]
        corner, least, most = extent(row, lo, hi)
        # ln lies above its chord by at most (most − least)²/(8·least²).
        gap = (most - least) ** 2 / (8.0 * least * least) if least > 0.0 else inf
        first = log(max(least, 1.0))
        rate = (log(max(most, 1.0)) - first) / max(most - least, 1.0)
        for k in range(m):
            if row[k] != 0.0 and width[k] > 0.0:
                factor = row[k] if i == m else -row[k]
                for j in range(m):
                    forms[k, j] += factor * rate * row[j]
                forms[k, m] += factor * (first + rate * (corner - least))
                error = padding(piece, 64.0 * abs(factor))
                excess[0, k] += error + (-factor * gap if factor < 0.0 else 0.0)
                excess[1, k] += error + (factor * gap if factor > 0.0 else 0.0)
                blame[k] += min(gap, 8.0) * abs(row[k]) * width[k] / (most - least)
    for k in range(m):
        least, most = span(forms[k], width)
        excess[0, k], excess[1, k] = least - excess[0, k], most + excess[1, k]
        for j in range(m):
            blame[j] += abs(forms[k, j]) * width[j]
    return excess[0], excess[1]


@kernel
def smallest_factor(number: int) -> int:
    """Return the smallest prime factor of `number` > 1, or 0 if that is past `LARGEST_FACTOR`."""
    for factor in range(2, LARGEST_FACTOR + 1):
        if number % factor == 0:
            return factor
    return 0


@kernel
def is_smooth(number: int) -> bool:
    """Tell whether a side of `number` points is built by passes of few copies."""
    while number > 1:
        factor = smallest_factor(number)
        if factor == 0:
            return False
        number //= factor
    return True


@kernel
def entropy_at(piece: Floats, y: Floats) -> float:
    """Return G at a lattice point with ν ≥ 0, to within the `padding` of 2n·ln n."""
    total = 0.0
    for i in range(len(y) + 1):
        count = extent(piece[i], y, y)[0]
        if count > 0.0:
            total += count * log(count) if i == len(y) else -count * log(count)
    return total


@kernel
def shell_sum(
    piece: Floats, lo: Floats, model: Model, least: Floats, most: Floats, level: float
) -> tuple[float, float]:
    """Enclose ln Σ #ν over the box's points with G < `level`, given its finite `slopes`.

    Every side must be smooth, and ν ≥ 0 on the box. The upper end holds for any part of the box.
    """
    m = len(lo)
    corner, tilt, low, high = lo.copy(), model.chord.copy(), least.copy(), most.copy()
    done = np.ones(m, np.int64)
    for k in range(m):
        # Start from the end at which G is lower.
        if least[k] + most[k] < 0.0:
            corner[k] += model.width[k]
            tilt[m] += tilt[k] * model.width[k]
            tilt[k], low[k], high[k] = -tilt[k], -most[k], -least[k]

    # Bin j covers the depths origin + (j·step, (j + 1)·step]. Before the table the sum is 0. In its
    # last bin every point of the block is below the level, so past it the sum decays as e^−t.
    tables = np.empty((6, 2 * BINS + 16))
    upper, lower = tables[0], tables[1]
    step, origin, size, scale, passes = 0.0, 0.0, 1, tilt[m], 0
    while True:
        axis, best = -1, inf
        for k in range(m):
            cost = done[k] * (high[k] - low[k] + 0.02 * high[k])
            if done[k] <= model.width[k] and cost < best:
                axis, best = k, cost
        if axis < 0:
            break
        copies = smallest_factor((int(model.width[axis]) + 1) // done[axis])
        near, far = done[axis] * low[axis], done[axis] * high[axis]
        reach = (copies - 1) * (far - min(near, 0.0))
        if passes == 0:
            # A power of 2, so that division by it is exact.
            step = 2.0**-12
            while 8.0 * step < far - near or 0.5 * BINS * step < reach:
                step *= 2.0
            upper[0], lower[0] = 1.0, _decay(step, -1.0)
        while size + reach / step > BINS or (size > 16 and 8.0 * step < far - near):
            _extend(upper, lower, size, size + 3, step)
            size, step = size // 2 + 1, 2.0 * step
            for j in range(size):
                upper[j] = max(upper[2 * j], upper[2 * j + 1])
                lower[j] = min(lower[2 * j], lower[2 * j + 1])
        back = int(np.floor((copies - 1) * min(near, 0.0) / step))
        longer = size + int(np.ceil((copies - 1) * far / step)) - back
        _extend(upper, lower, size, longer, step)
        for j in range(longer):
            tables[2, j], tables[3, j], upper[j], lower[j] = upper[j], lower[j], 0.0, 0.0
        rate = tilt[axis] * done[axis]
        # The weights are scaled to at most 1, so that the tables stay far from overflow.
        heaviest = max(rate * (copies - 1), 0.0)
        for copy in range(copies):
            first = int(np.floor(copy * near / step)) - back
            last = int(np.ceil(copy * far / step)) - back
            weight = heaviest - copy * rate
            _add_copy(tables, longer, first, last, _decay(weight, 1.0), _decay(weight, -1.0))
        size, origin, scale = longer, origin + back * step, scale + heaviest
        done[axis] *= copies
        passes += 1
        if passes > 120:
            return -inf, inf

    n = extent(piece[m], corner, corner)[0]
    depth = level - entropy_at(piece, corner) - origin
    doubt = padding(piece, 2.0 * n * log(n + 1.0) + abs(level) + abs(origin))
    first, last = int(np.ceil((depth - doubt) / step)) - 1, int(np.ceil((depth + doubt) / step)) - 1
    if last >= len(upper):
        return -inf, inf
    _extend(upper, lower, size, last + 1, step)
    top, bottom = 0.0, inf if first >= 0 else 0.0
    for j in range(max(first, 0), last + 1):
        top, bottom = max(top, upper[j]), min(bottom, lower[j])
    # All terms are positive, and each pass multiplies one by at most 3·BINS inexact factors.
    pad = model.pad + doubt + 6.0 * BINS * ERROR * (passes + 1)
    return (
        level + scale + log(bottom) - model.chord_below - pad if bottom > _TINY else -inf,
        level + scale + log(top + _TINY) + model.chord_above + pad if last >= 0 else -inf,
    )


@kernel
def _decay(x: float, side: float) -> float:
    """Return e^−x, or where that is tiny a bound on it from above (1) or below (−1)."""
    if x < 100.0:
        return exp(-x)
    return exp(-100.0) if side > 0.0 else 0.0


@kernel
def _extend(upper: Floats, lower: Floats, size: int, longer: int, step: float) -> None:
    slow, fast = _decay(step, 1.0), _decay(step, -1.0)
    top, bottom = upper[size - 1], lower[size - 1]
    for j in range(size, longer):
        top = max(top * slow, _TINY)
        bottom = bottom * fast if bottom > _TINY else 0.0
        upper[j], lower[j] = top, bottom


@kernel
def _add_copy(tables: Floats, size: int, first: int, last: int, most: float, least: float) -> None:
    """Add to rows 0 and 1 the extremes of rows 2 and 3 over the bins j − last, …, j − first."""
    size -= first
    top, bottom = tables[4, :size], tables[5, :size]
    for j in range(size):
        top[j], bottom[j] = tables[2, j], tables[3, j]
    covered = 1
    while covered <= last - first and covered < size:
        jump = min(covered, last - first + 1 - covered)
        for j in range(size - 1, jump - 1, -1):
            top[j] = max(top[j], top[j - jump])
            bottom[j] = min(bottom[j], bottom[j - jump])
        covered += jump
    upper, lower = tables[0, first:], tables[1, first:]
    for j in range(size):
        upper[j] += most * top[j]
    for j in range(last - first, size):
        lower[j] += least * bottom[j]
