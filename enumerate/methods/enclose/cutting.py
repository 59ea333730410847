"""Where to cut a box in two. This only proposes: no bound rests on it."""

import numpy as np

from maxgent.enumerate.methods.enclose.level import ABOVE, BELOW
from maxgent.enumerate.methods.enclose.model import AffineModel, span
from maxgent.enumerate.methods.enclose.rows import cuts, extent
from maxgent.enumerate.runtime.compiler import Floats


def choose_cut(
    rows: Floats,
    lo: Floats,
    hi: Floats,
    y: Floats,
    model: AffineModel,
    multipliers: Floats,
    side: int,
    looseness: Floats,
) -> tuple[int, float]:
    """Choose an axis and the last coordinate of the first part. Any choice is sound.

    `looseness` estimates how much of the gap between the box's bounds is due to each axis.
    """
    m, width = len(lo), model.width
    if side != BELOW:
        for k in range(m):
            looseness[k] = _curvature(model, k) * width[k] ** 2 / 12.0
    for r in range(len(rows)):
        _, least, most = extent(rows[r], lo, hi)
        weight = 0.0
        if r <= m:
            weight = min(1.0, ((most - least) / (4.0 * max(least, 0.0) + 4.0)) ** 2)
        if cuts(rows[r], lo, hi):
            weight += 0.5
        for k in range(m):
            looseness[k] += weight * abs(rows[r, k]) * width[k] / max(most - least, 1.0)
    if side == ABOVE:
        least, most = span(model.tangent, width)
        for k in range(m):
            looseness[k] += abs(model.tangent[k]) * width[k] / (most - least + 1e-9)
    axis = loosest(looseness, width)
    if side != BELOW:
        # Where the weight lies in a small part of a long edge, cut off the tail beyond that part.
        slope = model.tangent[axis]
        for r in range(len(rows)):
            slope -= multipliers[r] * rows[r, axis]
        keep = 1.0 + 8.0 / np.sqrt(4.0 * _curvature(model, axis) + slope * slope)
        left, right = y[axis] - lo[axis], hi[axis] - y[axis]
        if max(left, right) > 2.0 * keep and min(left, right) > -1.0:
            return axis, np.floor(y[axis] - keep if left > right else y[axis] + keep)
    return axis, lo[axis] + half_of(width[axis])


def loosest(looseness: Floats, width: Floats) -> int:
    """Return the loosest of the axes that can be cut."""
    axis = 0
    for k in range(len(width)):
        if width[k] > 0.0 and (width[axis] == 0.0 or looseness[k] > looseness[axis]):
            axis = k
    return axis


def half_of(width: float) -> float:
    """Return the width of about half an edge, with 2ᵏ or 3·2ᵏ points, as suits `doubling`."""
    half, power = 0.5 * (width + 1.0), 1.0
    while 2.0 * power <= half:
        power *= 2.0
    if power > 1.0 and half > 1.25 * power:
        power *= 2.0 if half > 1.75 * power else 1.5
    return power - 1.0


def _curvature(model: AffineModel, k: int) -> float:
    """Estimate the second derivative of Q along axis k, which is 1/σ² for the weights."""
    total = 1e-30
    for i in range(len(model.width)):
        total += 2.0 * model.q_below[i] * model.deviations[i, k] ** 2
    return total
