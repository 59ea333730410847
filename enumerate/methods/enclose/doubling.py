"""The realizations below a level of G, on a box that the level set passes through.

Nearly all lie within 1 of the level, though G may range over thousands. Call level − G the depth
of a point, and F(t) = e^−t for t > 0, else 0. For a block of points, bound Σ F(depth)·e^S by step
functions of the depth of the block's first corner. A larger block is a few shifted copies of it,
and each shift changes the depth by an amount that the slopes of G confine to an interval. So the
block grows from a point, or a line, to the whole box in a logarithmic number of passes.
"""

from math import inf

import numpy as np

from maxgent.enumerate.methods.enclose.elementary import ERROR, log
from maxgent.enumerate.methods.enclose.model import AffineModel, entropy_error
from maxgent.enumerate.methods.enclose.rows import entropy_at, extent
from maxgent.enumerate.methods.enclose.step_functions import (
    BINS,
    LOWER,
    SHAPE,
    TINY,
    UPPER,
    add_copy,
    begin_pass,
    coarsen,
    decay,
    extend,
)
from maxgent.enumerate.runtime.compiler import Floats, Ints, copy_of, zeros

_MOST_COPIES = 23
_MOST_PASSES = 120
"""So that no bin passes 23¹²⁰·2⁵¹, far from overflow."""


def sum_by_doubling(
    rows: Floats, lo: Floats, model: AffineModel, slopes: Floats, level: float, line: int
) -> tuple[float, float]:
    """Enclose ln Σ #ν over the box's points with G < `level`, given ν ≥ 0 on all of it.

    Start from a point if `line` is −1, else from a line along that axis, on which G is monotone.
    The upper end holds for any part of the box, the lower end for a box inside the region.
    """
    m = len(lo)
    corner, chord, low, high = (
        copy_of(lo),
        copy_of(model.chord),
        copy_of(slopes[0]),
        copy_of(slopes[1]),
    )
    # Along each axis the block has `done` points, and the box from `fewest` to `most` blocks.
    done, fewest, most = zeros(m), zeros(m, 0), zeros(m, 0)
    for k in range(m):
        done[k] = 1.0
        fewest[k] = most[k] = 1 if k == line else int(model.width[k]) + 1
        if low[k] + high[k] < 0.0:
            corner[k] += model.width[k]
            chord[m] += chord[k] * model.width[k]
            chord[k], low[k], high[k] = -chord[k], -high[k], -low[k]

    # The step is a power of 2, so that division by it is exact.
    bins, step, size, origin, scale, spread = zeros(SHAPE), 2.0**-10, 1, 0.0, chord[m], 0.0
    if line >= 0:
        size, step = _line(bins, model.width[line], low[line], high[line])
        spread = 0.5 * abs(chord[line]) * model.width[line]
        scale += 0.5 * chord[line] * model.width[line]
    else:
        bins[UPPER, 0], bins[LOWER, 0] = 1.0, decay(step, -1.0)
    passes, k = 0, _next_axis(done, most, low, high)
    while k >= 0:
        copies = _copies(fewest[k], most[k])
        near, far = done[k] * low[k], done[k] * high[k]
        reach = (copies - 1) * (far - min(near, 0.0))
        while size + reach / step > BINS or (8.0 * step < far - near and (size > 16 or not passes)):
            size, step = coarsen(bins, size, step), 2.0 * step
        back = int(np.floor((copies - 1) * min(near, 0.0) / step))
        longer = size + int(np.ceil((copies - 1) * far / step)) - back
        extend(bins, size, longer, step)
        begin_pass(bins, longer)
        # The weights are scaled to at most 1.
        heaviest = max(chord[k] * done[k] * (copies - 1), 0.0)
        for copy in range(copies):
            first = int(np.floor(copy * near / step)) - back
            last = int(np.ceil(copy * far / step)) - back
            weight = heaviest - copy * chord[k] * done[k]
            least = decay(weight, -1.0) if copy < fewest[k] else 0.0
            add_copy(bins, longer, first, last, decay(weight, 1.0), least)
        size, origin, scale = longer, origin + back * step, scale + heaviest
        done[k], fewest[k], most[k] = done[k] * copies, fewest[k] // copies, -(-most[k] // copies)
        passes, k = passes + 1, _next_axis(done, most, low, high)
        if passes > _MOST_PASSES:
            return -inf, inf

    n = extent(rows[m], corner, corner)[0]
    depth = level - entropy_at(rows, corner) - origin
    error = entropy_error(rows, n, abs(level) + abs(origin))
    if depth + error >= step * bins.shape[1]:
        return -inf, inf
    if depth + error <= 0.0:
        return -inf, -inf
    first, last = int(np.ceil((depth - error) / step)) - 1, int(np.ceil((depth + error) / step)) - 1
    extend(bins, size, last + 1, step)
    top, bottom = TINY, inf if first >= 0 else 0.0
    for j in range(max(first, 0), last + 1):
        top, bottom = max(top, bins[UPPER, j] + TINY), min(bottom, bins[LOWER, j])
    # Each pass multiplies a term by fewer than 3·BINS inexact factors; `_line` errs by under 2⁻³⁰.
    rounding = 2.0 * model.rounding + error + 6.0 * BINS * ERROR * (passes + 1) + 2.0**-30 + spread
    return (
        level + scale + log(bottom) - model.chord_below - rounding if bottom > TINY else -inf,
        level + scale + log(top) + model.chord_above + rounding,
    )


def _line(bins: Floats, width: float, low: float, high: float) -> tuple[int, float]:
    """Tabulate Σ F on width + 1 points whose G rises by `low` ≥ 2⁻¹⁰ to `high` at each step."""
    step = 2.0**-10
    while 0.125 * BINS * step < (width + 1.0) * high:
        step *= 2.0
    size = int((width + 1.0) * high / step) + 3
    densest = min(width + 1.0, 1.0 / (1.0 - decay(low, 1.0)))
    sparsest = 1.0 / (1.0 - decay(high, -1.0))
    for j in range(size):
        # The shallowest point that counts is the line's end, or one step below the level at most.
        bins[UPPER, j] = densest * decay(max(j * step - width * high, 0.0), 1.0)
        shallowest = max((j + 1) * step - width * low, high)
        # Their number, times `high`, is at least this.
        length = min(j * step, (width + 1.0) * high)
        bins[LOWER, j] = sparsest * (1.0 - decay(length, 1.0)) * decay(shallowest, -1.0)
    return size, step


def _next_axis(done: Floats, most: Ints, low: Floats, high: Floats) -> int:
    """Choose the axis with the least uncertain shift, or −1 at the end.

    An uncertain shift costs most while the step functions still jump, and copies smooth them.
    """
    axis, best = -1, inf
    for k in range(len(done)):
        cost = done[k] * (high[k] - low[k] + 0.02 * high[k])
        if most[k] > 1 and cost < best:
            axis, best = k, cost
    return axis


def _copies(fewest: int, most: int) -> int:
    """Return a common factor of the block counts, or else 2 or all that are left."""
    for factor in (2, 3, 5):
        if fewest == most and most % factor == 0:
            return factor
    return most if most <= _MOST_COPIES else 2
