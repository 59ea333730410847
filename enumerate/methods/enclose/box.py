"""Bounds on the realizations in one box of a region, and the cut that should tighten them most."""

from math import inf

import numpy as np

from maxgent.enumerate.methods.enclose.cutting import choose_cut, half_of, loosest
from maxgent.enumerate.methods.enclose.elementary import log_sum, stirling
from maxgent.enumerate.methods.enclose.level import ABOVE, ANY, BELOW, below_level, side_of
from maxgent.enumerate.methods.enclose.model import (
    AffineModel,
    entropy_error,
    expand,
    rounding_bound,
    span,
)
from maxgent.enumerate.methods.enclose.peak import peak
from maxgent.enumerate.methods.enclose.rows import (
    HIGH,
    LOW,
    MARGIN,
    counts_at,
    cuts,
    entropy_at,
    extent,
    is_inside,
    largest_log_prior,
    shrink,
)
from maxgent.enumerate.methods.enclose.tilt import (
    at_least,
    at_most,
    by_multinomial_theorem,
    penalized,
)
from maxgent.enumerate.runtime.compiler import Floats, Ints, copy_of, kernel, rolled, zeros

LOWER, UPPER, AXIS, CUT, EFFORT = range(5)
"""What is found on a box: ln of its realizations, where to cut it, and the work that took."""
SETTLED, UNDECIDED = -1, -2
"""In place of an axis to cut: nothing is left to gain, or one point needs an exact test."""

_FEW_POINTS = 32


@kernel
@rolled
def bound_boxes(
    polytopes: Floats, indices: Ints, boxes: Floats, side: int, level: float, bounds: Floats
) -> None:
    """Shrink each box, and write its row of `bounds`. `level` may be off by one rounding."""
    for c in range(len(boxes)):
        rows, lo, hi = polytopes[indices[c]], boxes[c, 0], boxes[c, 1]
        bounds[c, EFFORT] = 1.0
        lower, upper, axis, place = _bound(rows, lo, hi, side, level, bounds[c])
        # An overflow gives no bound.
        lower, upper = lower if lower < inf else -inf, upper if upper < inf else inf
        if _is_empty(rows, len(lo), upper):
            lower, upper, axis = -inf, -inf, SETTLED
        bounds[c, LOWER], bounds[c, UPPER] = lower, upper
        bounds[c, AXIS], bounds[c, CUT] = axis, place


def height_at_peak(rows: Floats, lo: Floats, hi: Floats) -> tuple[float, Floats]:
    """Bound ln Σₙ max e^tangent over a box's points, and return it with the x that gives χ."""
    x = np.empty(len(lo))
    return _height_at_peak(rows, lo, hi, x), x


@kernel
@rolled
def _height_at_peak(rows: Floats, lo: Floats, hi: Floats, out: Floats) -> float:
    _, x, multipliers = peak(rows, lo, hi)
    for i in range(len(x)):
        out[i] = x[i]
    model = expand(rows, lo, hi, x)
    above, rounding = penalized(rows, lo, hi, model, multipliers)
    height = by_multinomial_theorem(model, above) + rounding
    return height if height < inf else inf


def _is_empty(rows: Floats, m: int, upper: float) -> bool:
    """Tell whether e^upper is less than any one point weighs, which is at least Π qᵢ^νᵢ."""
    size = rows[m, HIGH] * largest_log_prior(rows)
    return bool(upper < -size - rounding_bound(rows, size))


def _bound(
    rows: Floats, lo: Floats, hi: Floats, side: int, level: float, bounds: Floats
) -> tuple[float, float, int, float]:
    if not shrink(rows, lo, hi):
        return -inf, -inf, SETTLED, 0.0
    m = len(lo)
    middle, looseness, points = zeros(m), zeros(m), 1.0
    for k in range(m):
        middle[k] = 0.5 * (lo[k] + hi[k])
        points *= hi[k] - lo[k] + 1.0
    if points <= _FEW_POINTS:
        lower, upper, decided = _sum_points(rows, lo, hi, side, level)
        for k in range(m):
            if not decided and lo[k] < hi[k]:
                return lower, upper, k, np.floor(middle[k])
        return lower, upper, SETTLED if decided else UNDECIDED, 0.0

    lower, upper, inside = -inf, inf, is_inside(rows, lo, hi)
    if side != ANY:
        model = expand(rows, lo, hi, counts_at(rows, middle))
        where = side_of(rows, model, level)
        if where == -side:
            return -inf, -inf, SETTLED, 0.0
        if where == side:
            side = ANY
        elif side == BELOW:
            lower, upper, bounds[EFFORT] = below_level(rows, lo, hi, model, level, looseness)
            if _is_empty(rows, m, upper):
                return -inf, -inf, SETTLED, 0.0
            if inside and upper - lower < 4.0:
                axis = loosest(looseness, model.width)
                return lower, upper, axis, lo[axis] + half_of(model.width[axis])
            if not inside:
                lower = -inf

    y, x, multipliers = peak(rows, lo, hi)
    model = expand(rows, lo, hi, x)
    above, rounding = penalized(rows, lo, hi, model, multipliers)
    highest = span(above, model.width)[1] + rounding + rounding_bound(rows, abs(level))
    if side == ABOVE and highest < level:
        return -inf, -inf, SETTLED, 0.0
    if side == BELOW and highest < level:
        side = ANY
    upper = min(upper, at_most(model, above, rounding))
    upper = min(upper, by_multinomial_theorem(model, above) + rounding)
    if inside and side == ANY:
        lower = max(lower, at_least(model))
    if upper - lower > 1.0:
        lower = max(lower, _near_peak(rows, lo, hi, y, x, model, side, level))
    if upper - lower < 64.0 * model.rounding:
        return lower, upper, SETTLED, 0.0
    axis, place = choose_cut(rows, lo, hi, y, model, multipliers, side, looseness)
    return lower, upper, axis, place


def _sum_points(
    rows: Floats, lo: Floats, hi: Floats, side: int, level: float
) -> tuple[float, float, bool]:
    """Add up the points one by one, and tell whether floats placed every one of them."""
    m = len(lo)
    y, logs = copy_of(lo), zeros((2, _FEW_POINTS))
    count, decided = 0, True
    while True:
        possible, certain, rest, n = True, True, 0.0, 0.0
        for r in range(len(rows)):
            value = extent(rows[r], y, y)[0]
            spare = min(value - rows[r, LOW], rows[r, HIGH] - value)
            if spare < 0.0:
                possible = False
                break
            certain = certain and spare >= rows[r, MARGIN]
            if r < m:
                rest, n = rest - stirling(value), n + value
        if possible:
            entropy = entropy_at(rows, y)
            rounding = entropy_error(rows, n, abs(level))
            margin = inf if side == ANY else side * (entropy - level)
            if margin >= -rounding:
                value = entropy + stirling(n) + rest
                certain = certain and margin > rounding
                logs[0, count] = value - rounding if certain else -inf
                logs[1, count] = value + rounding
                count, decided = count + 1, decided and certain
        k = 0
        while k < m and y[k] == hi[k]:
            y[k] = lo[k]
            k += 1
        if k == m:
            return log_sum(logs[0, :count], -1.0), log_sum(logs[1, :count], 1.0), decided
        y[k] += 1.0


def _near_peak(
    rows: Floats,
    lo: Floats,
    hi: Floats,
    y: Floats,
    x: Floats,
    model: AffineModel,
    side: int,
    level: float,
) -> float:
    """Bound the realizations from below by those of a box around `y` that is inside the region."""
    m = len(lo)
    centre, first, last = zeros(m), zeros(m), zeros(m)
    for k in range(m):
        centre[k] = min(hi[k], max(lo[k], np.floor(y[k] + 0.5)))
        curvature = (model.tangent[k] / 3.0) ** 2 + 1e-30
        for i in range(m):
            curvature += model.deviations[i, k] ** 2 / x[i]
        # Jensen's bound on a Gaussian is best at ±√3 standard deviations.
        radius = np.floor(np.sqrt(3.0 / curvature) + 0.5)
        first[k], last[k] = max(lo[k], centre[k] - radius), min(hi[k], centre[k] + radius)
    for r in range(len(rows)):
        row = rows[r]
        if cuts(row, centre, centre):
            return -inf
        value = extent(row, centre, centre)[0]
        _, least, most = extent(row, first, last)
        up = min(1.0, (row[HIGH] - row[MARGIN] - value) / max(most - value, 0.5))
        down = min(1.0, (value - row[LOW] - row[MARGIN]) / max(value - least, 0.5))
        for k in range(m):
            if row[k] != 0.0:
                back, forth = (down, up) if row[k] > 0.0 else (up, down)
                first[k] = centre[k] - np.floor(back * (centre[k] - first[k]))
                last[k] = centre[k] + np.floor(forth * (last[k] - centre[k]))
    if not is_inside(rows, first, last):
        return -inf
    small = expand(rows, first, last, x)
    return at_least(small) if side == ANY or side_of(rows, small, level) == side else -inf
