"""An affine model of ln #ν on a box, with bounds on what it leaves out.

With s(x) = ln x! − x ln x + x, for any probability vector χ > 0,

    ln #ν = G(ν) + S(ν),    G(ν) = Σ νᵢ ln(qᵢ/χᵢ) − Q(ν),    S(ν) = s(n) − Σ s(νᵢ).

Q = Σ νᵢ ln(νᵢ/nχᵢ) − νᵢ + nχᵢ lies between Σ uᵢ²/(2(2nχᵢ + νᵢ)/3) and Σ uᵢ²/(nχᵢ + min(nχᵢ, νᵢ)),
where uᵢ = νᵢ − nχᵢ. The function s rises and is concave, so it lies just above its chords.
"""

from math import inf
from typing import NamedTuple

from maxgent.enumerate.methods.enclose.elementary import ERROR, log, stirling
from maxgent.enumerate.methods.enclose.rows import HIGH, LOG_PRIOR, LOW, extent, largest_log_prior
from maxgent.enumerate.runtime.compiler import Floats, zeros


class AffineModel(NamedTuple):
    """Affine forms in t = y − lo, each with its constant last. They hold on the region's points."""

    width: Floats
    tangent: Floats
    """Σ νᵢ ln(qᵢ/χᵢ), which is at least G."""
    chord: Floats
    """S lies between this − `chord_below` and this + `chord_above`."""
    chord_below: float
    chord_above: float
    deviations: Floats
    """The forms uᵢ, each within `deviation_errors[i]` of the truth."""
    deviation_errors: Floats
    q_below: Floats
    q_above: Floats
    """Q lies between Σ soft[i]·uᵢ² and Σ stiff[i]·uᵢ²."""
    sums: float
    """How many values n can take."""
    rounding: float
    """A bound on the rounding error of any sum of these forms, and of `geometric` on them."""


def span(form: Floats, width: Floats) -> tuple[float, float]:
    """Return the least and the greatest value of an affine form on the box."""
    least = most = form[-1]
    for k in range(len(width)):
        least += min(form[k] * width[k], 0.0)
        most += max(form[k] * width[k], 0.0)
    return least, most


def rounding_bound(rows: Floats, magnitude: float) -> float:
    """Bound the rounding error of a sum over the region, whose terms add up to `magnitude` in size.

    No term goes through more than 3·rows + 16 roundings and a few elementary functions.
    """
    return ERROR * (len(rows) + 16) * (magnitude + 16.0)


def entropy_error(rows: Floats, n: float, others: float) -> float:
    """Bound the rounding error of G at a sum up to `n`, plus terms of total size `others`."""
    return rounding_bound(rows, n * (2.0 * log(n + 1.0) + largest_log_prior(rows)) + others)


def expand(rows: Floats, lo: Floats, hi: Floats, x: Floats) -> AffineModel:
    """Build the model around χ = x/Σx, for any x > 0."""
    m = len(lo)
    width, tangent, chord = zeros(m), zeros(m + 1), zeros(m + 1)
    deviations, deviation_errors, q_below, q_above = (
        zeros((m, m + 1)),
        zeros(m),
        zeros(m),
        zeros(m),
    )
    total = 0.0
    for k in range(m):
        width[k] = hi[k] - lo[k]
        total += x[k]
    n, n_least, n_most = extent(rows[m], lo, hi)
    n_size = abs(n) + n_most - n_least
    n_least, n_most = max(n_least, rows[m, LOW]), min(n_most, rows[m, HIGH])
    above = _add_chord(chord, rows[m], n, n_least, n_most, 1.0)
    below, magnitude = 0.0, n_size
    for i in range(m):
        row, share, cost = rows[i], x[i] / total, log(total / x[i])
        count, least, most = extent(row, lo, hi)
        size = abs(count) + most - least
        magnitude += (size + 1.0) * (cost + abs(row[LOG_PRIOR]) + 1.0)
        cost += row[LOG_PRIOR]
        least, most = max(least, row[LOW]), min(most, row[HIGH])
        below += _add_chord(chord, row, count, least, most, -1.0)
        for k in range(m):
            tangent[k] += cost * row[k]
            deviations[i, k] = row[k] - share * rows[m, k]
        tangent[m] += cost * count
        deviations[i, m] = count - share * n
        deviation_errors[i] = rounding_bound(rows, size + n_size)
        q_below[i] = 1.5 / max(2.0 * share * n_most + most, 1.0)
        q_above[i] = 1.0 / (share * n_least + min(share * n_least, least)) if n_least > 0.0 else inf
    rounding = rounding_bound(rows, magnitude)
    return AffineModel(
        width,
        tangent,
        chord,
        below,
        above,
        deviations,
        deviation_errors,
        q_below,
        q_above,
        n_most - n_least + 1.0,
        rounding,
    )


def _add_chord(
    chord: Floats, row: Floats, corner: float, least: float, most: float, sign: float
) -> float:
    """Add `sign` times the chord of s from `least` to `most`; return how far s can lie above it."""
    first = stirling(least)
    rise = stirling(most) - first if most > least else 0.0
    slope = rise / max(most - least, 1.0)
    for k in range(len(chord) - 1):
        chord[k] += sign * slope * row[k]
    chord[-1] += sign * (first + slope * (corner - least))
    if most - least < 2.0:
        return 0.0
    # −s″(x) = 1/x − ψ′(x + 1) < 1/(2x²).
    return float(min(rise, ((most - least) / (4.0 * least)) ** 2))


def greatest_q(model: AffineModel, weights: Floats) -> float:
    """Bound Σ weights[i]·uᵢ² on the box from above."""
    total = 0.0
    for i in range(len(weights)):
        least, most = span(model.deviations[i], model.width)
        total += weights[i] * (max(most, -least) + model.deviation_errors[i]) ** 2
    return total * (1.0 + model.rounding)
