"""Sums of realizations over a box, from sums of the exponential of an affine form.

Such a sum is a product of geometric series, and its terms make a measure under which the
coordinates are independent. What is left is the mean of e^−Q under that measure.
"""

from math import inf

import numpy as np

from maxgent.enumerate.methods.enclose.elementary import exp, geometric, log
from maxgent.enumerate.methods.enclose.model import AffineModel, greatest_q, rounding_bound, span
from maxgent.enumerate.methods.enclose.rows import HIGH, LOW, extent
from maxgent.enumerate.runtime.compiler import Floats, copy_of, zeros


def _tilted(
    model: AffineModel, form: Floats, weights: Floats, direction: float
) -> tuple[float, float]:
    """Return ln Σ e^(form + chord), and bound the mean of Σ weights[i]·uᵢ²: 1 is from above."""
    m = len(weights)
    means, variances, mass = zeros(m), zeros(m), form[m] + model.chord[m]
    for k in range(m):
        part, means[k], variances[k] = geometric(form[k] + model.chord[k], model.width[k])
        mass += part
    if model.rounding > 2.0**-6:
        # The first-order analysis of the moments' errors needs them to be small.
        return mass, greatest_q(model, weights) if direction > 0.0 else 0.0
    total = 0.0
    for i in range(m):
        mean, variance = model.deviations[i, m], 0.0
        for k in range(m):
            mean += model.deviations[i, k] * means[k]
            variance += model.deviations[i, k] ** 2 * variances[k]
        root = np.sqrt(mean * mean + variance) * (1.0 + direction * 8.0 * model.rounding)
        total += weights[i] * max(root + direction * model.deviation_errors[i], 0.0) ** 2
    return mass, total


def at_least(model: AffineModel) -> float:
    """Bound ln Σ #ν from below on a box inside the region, by Jensen's inequality."""
    mass, mean_q = _tilted(model, model.tangent, model.q_above, 1.0)
    return mass - mean_q - model.chord_below - model.rounding if mean_q < inf else -inf


def penalized(
    rows: Floats, lo: Floats, hi: Floats, model: AffineModel, multipliers: Floats
) -> tuple[Floats, float]:
    """Return tangent + Σ multiplier·slack, at least the tangent on the region, and its error."""
    form, magnitude = copy_of(model.tangent), 0.0
    for r in range(len(rows)):
        if abs(multipliers[r]) > 0.0:
            corner, least, most = extent(rows[r], lo, hi)
            slack = (rows[r, HIGH] if multipliers[r] > 0.0 else rows[r, LOW]) - corner
            form[-1] += multipliers[r] * slack
            for k in range(len(lo)):
                form[k] -= multipliers[r] * rows[r, k]
            magnitude += abs(multipliers[r]) * (abs(slack) + most - least)
    return form, model.rounding + rounding_bound(rows, magnitude)


def at_most(model: AffineModel, above: Floats, rounding: float) -> float:
    """Bound ln Σ #ν from above on the region's points, where `above` + `rounding` ≥ the tangent."""
    mass, mean_q = _tilted(model, above, model.q_below, -1.0)
    # e^−Q lies under its chord from 0 to any bound on Q. The floors keep rounding errors small.
    top = max(greatest_q(model, model.q_below), 2.0**-6)
    saved = min(mean_q / top * (1.0 - exp(-top)), 0.9) * (1.0 - 2.0**-30)
    return mass + log(1.0 - saved) + model.chord_above + rounding


def by_multinomial_theorem(model: AffineModel, above: Floats) -> float:
    """Bound ln Σ #ν by the form `above` the tangent, given that Σ #ν·χ^ν = 1 for each sum n."""
    return float(span(above, model.width)[1] + log(max(model.sums, 1.0)))
