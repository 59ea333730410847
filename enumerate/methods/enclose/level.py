"""How a box lies against a level of G, and the realizations of its points below that level."""

from math import inf

from maxgent.enumerate.methods.enclose.doubling import sum_by_doubling
from maxgent.enumerate.methods.enclose.elementary import geometric, log
from maxgent.enumerate.methods.enclose.lines import sum_by_lines
from maxgent.enumerate.methods.enclose.model import AffineModel, greatest_q, rounding_bound, span
from maxgent.enumerate.methods.enclose.rows import LOG_PRIOR, extent
from maxgent.enumerate.runtime.compiler import Floats, zeros

ANY, BELOW, ABOVE = 0, -1, 1
"""The points that count: all, those with G < level, or those with G ≥ level."""

_MOST_LINES = 2.0**15
_LEAST_SLOPE = 2.0**-10


def side_of(rows: Floats, model: AffineModel, level: float) -> int:
    """Return BELOW or ABOVE if the region's points in the box are all on that side, else ANY."""
    least, most = span(model.tangent, model.width)
    rounding = model.rounding + rounding_bound(rows, abs(level))
    if most + rounding < level:
        return BELOW
    return ABOVE if least - greatest_q(model, model.q_above) - rounding > level else ANY


def slopes_of(rows: Floats, lo: Floats, hi: Floats, looseness: Floats) -> Floats:
    """Enclose the change of G over one step along each axis, between points with ν ≥ 0.

    It is the mean of Σ (∂νᵢ/∂y)·ln(nqᵢ/νᵢ) over the step. The rows are its lower and upper ends.
    `looseness` gets each coordinate's share in the width of the intervals.
    """
    m = len(lo)
    forms, width, ends = zeros((m, m + 1)), zeros(m), zeros((2, m))
    for k in range(m):
        width[k] = hi[k] - lo[k]
    for i in range(m + 1):
        row = rows[i]
        corner, least, most = extent(row, lo, hi)
        first, rate = -1.0, 0.0
        # The mean of ln between two integers is at least −1.
        gap = log(max(most, 1.0)) + 1.0
        if least > 0.0:
            # ln lies above its chord by at most (most − least)²/(8·least²), and less than its rise.
            first = log(least)
            rate = (log(most) - first) / max(most - least, 1.0)
            gap = min((most - least) ** 2 / (8.0 * least * least), rate * (most - least))
        for k in range(m):
            if row[k] != 0.0 and width[k] > 0.0:
                factor = row[k] if i == m else -row[k]
                for j in range(m):
                    forms[k, j] += factor * rate * row[j]
                forms[k, m] += factor * (first + rate * (corner - least) - row[LOG_PRIOR])
                error = rounding_bound(rows, (64.0 + abs(row[LOG_PRIOR])) * abs(factor))
                ends[0, k] += min(factor, 0.0) * gap - error
                ends[1, k] += max(factor, 0.0) * gap + error
                looseness[k] += gap * abs(row[k]) * width[k] / (most - least)
    for k in range(m):
        least, most = span(forms[k], width)
        ends[0, k] += least
        ends[1, k] += most
        for j in range(m):
            looseness[j] += abs(forms[k, j]) * width[j]
    return ends


def below_level(
    rows: Floats, lo: Floats, hi: Floats, model: AffineModel, level: float, looseness: Floats
) -> tuple[float, float, float]:
    """Enclose ln Σ #ν over the points with G < level, and give the effort that it took.

    The lower end needs the box inside the region.
    """
    m, width, slopes = len(lo), model.width, slopes_of(rows, lo, hi, looseness)
    upper = level + _crude_bound(model, slopes) + rounding_bound(rows, abs(level))
    points, uncertainty, rise, values = 1.0, 0.0, 1.0, 0.0
    for k in range(m):
        _, least, most = extent(rows[k], lo, hi)
        if least < 0.0:
            return -inf, upper, 1.0
        values += most - least
        points *= width[k] + 1.0
        uncertainty += (slopes[1, k] - slopes[0, k]) * width[k]
        rise += max(slopes[1, k], -slopes[0, k]) * width[k]

    # `loss` estimates the logarithmic width that doubling would leave. Started from a point, each
    # pass adds some of the slopes' uncertainty. Started from a line, the last point below the
    # level is placed only to within one step, which costs that step's rise.
    least_loss, fewest_lines = 1.25 * log(points) * uncertainty / rise, _MOST_LINES
    start = line = -1
    for k in range(m):
        low, high = max(slopes[0, k], -slopes[1, k]), max(slopes[1, k], -slopes[0, k])
        if low < _LEAST_SLOPE or width[k] == 0.0:
            continue
        spread = geometric(-low, width[k])[0] - geometric(-high, width[k])[0]
        loss = high + spread + (uncertainty + 4.0) / (low * width[k])
        if loss < least_loss:
            least_loss, start = loss, k
        lines = points / (width[k] + 1.0) + values
        if spread < 0.25 and lines < fewest_lines:
            fewest_lines, line = lines, k

    least, most = span(model.chord, width)
    if line >= 0 and most - least < 100.0:
        lower, closer = sum_by_lines(rows, lo, hi, model, slopes, level, line)
        return lower, min(upper, closer), 1.0 + fewest_lines / 1000.0
    if least_loss > 12.0:
        return -inf, upper, 1.0
    lower, closer = sum_by_doubling(rows, lo, model, slopes, level, start)
    return lower, min(upper, closer), 2.0


def _crude_bound(model: AffineModel, slopes: Floats) -> float:
    """Bound ln Σ #ν·e^−level: each term is below e^S, and they fall along a monotone line."""
    total, saved = model.chord[-1] + model.chord_above, 0.0
    for k in range(len(model.width)):
        width, low = model.width[k], max(slopes[0, k], -slopes[1, k], 0.0)
        mass = geometric(model.chord[k], width)[0]
        total += mass
        saved = max(saved, mass - geometric(-low, width)[0] - max(model.chord[k] * width, 0.0))
    return float(total - saved + 3.0 * model.rounding)
