"""The realizations below a level of G on a small box, line by line.

Along a line on which G is monotone, find the last point below the level. From there down the terms
fall geometrically, at a rate that the slopes of G confine.
"""

from math import inf

import numpy as np
from flint import arb

from maxgent.enumerate.methods.enclose.elementary import ERROR, exp, log
from maxgent.enumerate.methods.enclose.model import AffineModel, entropy_error
from maxgent.enumerate.methods.enclose.rows import LOG_PRIOR, extent
from maxgent.enumerate.runtime.compiler import Floats, Ints, zeros
from maxgent.exact.numbers.balls import FIRST_BITS, precision

_SCALE, _DEEP = 512.0, 8.0
with precision(FIRST_BITS):
    _DECAY = np.cumprod([1.0] + [float(arb(-1 / _SCALE).exp())] * int(_SCALE * _DEEP))
"""Entry j is e^(−j/_SCALE), up to 2j roundings."""


def sum_by_lines(
    rows: Floats,
    lo: Floats,
    hi: Floats,
    model: AffineModel,
    slopes: Floats,
    level: float,
    line: int,
) -> tuple[float, float]:
    """Enclose ln Σ #ν over the box's points with G < `level`, given ν ≥ 0 on all of it.

    G must be monotone along the axis `line`, and the chord of S vary by less than 100 on the box.
    The upper end holds for any part of the box, the lower end for a box inside the region.
    """
    m, width, chord = len(lo), model.width, model.chord
    # Lines are taken in rows along the next longest axis, each from its end at which G is lower.
    across, sense = line, 1 if slopes[0, line] > 0.0 else -1
    for k in range(m):
        if k != line and (across == line or width[k] > width[across]):
            across = k
    lines, last = int(width[across]) + 1 if across != line else 1, int(width[line])
    low, high = max(slopes[0, line], -slopes[1, line]), max(-slopes[0, line], slopes[1, line])
    tails = _tails(last, sense * chord[line], low, high)
    start = 0 if sense > 0 else last
    terms, places = _terms(rows, lo, hi)
    # The terms of G that change within a row come first.
    strides, moving, still = zeros((m + 1, m + 1), 0), 0, m
    for i in range(m + 1):
        if rows[i, line] != 0.0 or rows[i, across] != 0.0:
            row, moving = moving, moving + 1
        else:
            row, still = still, still - 1
        for k in range(m):
            strides[row, k] = int(rows[i, k])
        strides[row, m] = places[i] + int(extent(rows[i], lo, lo)[0]) + start * strides[row, line]
        strides[row, line] *= sense

    n = extent(rows[m], lo, hi)[2]
    error = entropy_error(rows, n, abs(level))
    steps_per_depth, drift = 2.0 / (low + high), 0.5 * (slopes[0, across] + slopes[1, across])
    lower, upper, growth, exponent = 0.0, 0.0, exp(chord[across]), chord[line] * start
    position, guess = zeros(m), 0.0
    while True:
        # Each depth is level − G, or up to 2·`error` more.
        base = level + error
        for i in range(moving, m + 1):
            base -= terms[strides[i, m]]
        weight = exp(exponent)
        for j in range(lines):
            t = int(min(max(guess - j * drift * steps_per_depth, 0.0), last))
            depth = base
            for i in range(moving):
                depth -= terms[
                    np.uint64(strides[i, m] + j * strides[i, across] + t * strides[i, line])
                ]
            if j == 0:
                guess = t + depth * steps_per_depth
            while (depth <= 0.0 and t > 0) or (depth > low and t < last):
                other, deeper = t + 1 if depth > 0.0 else t - 1, base
                for i in range(moving):
                    deeper -= terms[
                        np.uint64(strides[i, m] + j * strides[i, across] + other * strides[i, line])
                    ]
                if other > t and deeper <= 0.0:
                    break
                t, depth = other, deeper
            if depth > 0.0:
                top = weight * (
                    _DECAY[np.uint64(depth * _SCALE)] if depth < _DEEP else exp(-min(depth, 300.0))
                )
                upper += top * tails[t, 1]
                if 2.0 * error < depth < 300.0:
                    lower += top * tails[t, 0]
            weight *= growth
        k = 0
        while k < m:
            if k != line and k != across:
                move = 1.0 if position[k] < width[k] else -width[k]
                position[k] += move
                exponent += move * chord[k]
                guess -= move * 0.5 * (slopes[0, k] + slopes[1, k]) * steps_per_depth
                for i in range(m + 1):
                    strides[i, m] += int(move) * strides[i, k]
                if move > 0.0:
                    break
            k += 1
        if k == m:
            break

    # All terms are positive and there are at most 2¹⁵. Each is a product of inexact factors, and
    # `exponent` is a sum of at most 2¹⁶ numbers with partial sums below 100.
    rounding = 2.0 * model.rounding + 2.0 * error + ERROR * 2.0**20
    floor = level + chord[m] - model.chord_below - rounding - 1.0 / _SCALE
    return (
        floor + log(lower) if lower > 0.0 else -inf,
        level + chord[m] + log(upper) + model.chord_above + rounding if upper > 0.0 else -inf,
    )


def _terms(rows: Floats, lo: Floats, hi: Floats) -> tuple[Floats, Ints]:
    """Tabulate each νᵢ ln(qᵢ/νᵢ) and n ln n on the box; that of row i at x is at places[i] + x."""
    m = len(lo)
    places, size = zeros(m + 1, 0), 0
    for i in range(m + 1):
        _, least, most = extent(rows[i], lo, hi)
        places[i] = size - int(least)
        size += int(most - least) + 1
    terms = zeros(size)
    for i in range(m + 1):
        _, least, most = extent(rows[i], lo, hi)
        for x in range(int(least), int(most) + 1):
            terms[places[i] + x] = (x if i == m else -x) * (
                log(max(float(x), 1.0)) - rows[i, LOG_PRIOR]
            )
    return terms, places


def _tails(last: int, chord: float, low: float, high: float) -> Floats:
    """Bound Σ e^(tilt·s + G(s) − G(t)) over s ≤ t from below and above, for each t ≤ `last`."""
    tails = zeros((last + 1, 2))
    fast, slow, growth = exp(-high), exp(-low), exp(chord)
    weight, least, most = 1.0, 0.0, 0.0
    for t in range(last + 1):
        least, most = weight + fast * least, weight + slow * most
        tails[t, 0], tails[t, 1] = least, most
        weight *= growth
    return tails
