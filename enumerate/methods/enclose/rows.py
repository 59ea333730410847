"""A region in lattice coordinates y, as the kernels read it, and boxes lo ≤ y ≤ hi.

`rows` has a row for each linear form of y: first the entries of ν, then their sum n, then the
bands. Each row has the coefficients and then five more columns. All but the last are integers,
and no form passes 2⁵¹ on the first box, so that sums and products of them are exact.

The last column is ln qᵢ in the row of νᵢ, and else 0. Throughout the kernels, G stands for
G(ν) + Σ νᵢ ln qᵢ and #ν for the weight #ν·Π qᵢ^νᵢ. Without a prior, q is 1.
"""

import numpy as np

from maxgent.enumerate.methods.enclose.elementary import log
from maxgent.enumerate.runtime.compiler import Floats, zeros

OFFSET, LOW, HIGH, MARGIN, LOG_PRIOR = range(-5, 0)
"""A point is outside unless LOW ≤ OFFSET + form ≤ HIGH, and inside if MARGIN from both.

MARGIN is 0 unless the row lost low bits to fit a float. Between the two, the exact test decides.
"""


def extent(row: Floats, lo: Floats, hi: Floats) -> tuple[float, float, float]:
    """Return a form's value at the corner `lo`, and its least and greatest value on the box."""
    corner, down, up = row[OFFSET], 0.0, 0.0
    for k in range(len(lo)):
        corner += row[k] * lo[k]
        change = row[k] * (hi[k] - lo[k])
        down += min(change, 0.0)
        up += max(change, 0.0)
    return corner, corner + down, corner + up


def cuts(row: Floats, lo: Floats, hi: Floats) -> bool:
    """Tell whether a row may rule out some point of the box."""
    _, least, most = extent(row, lo, hi)
    return bool(least < row[LOW] + row[MARGIN] or most > row[HIGH] - row[MARGIN])


def is_inside(rows: Floats, lo: Floats, hi: Floats) -> bool:
    """Tell whether the whole box is proved to lie in the region."""
    for r in range(len(rows)):  # noqa: SIM110 (numba has no generator expressions)
        if cuts(rows[r], lo, hi):
            return False
    return True


def shrink(rows: Floats, lo: Floats, hi: Floats) -> bool:
    """Shrink the box in place without losing a point of the region; return False if it has none."""
    for _ in range(6):
        changed = False
        for r in range(len(rows)):
            row = rows[r]
            _, least, most = extent(row, lo, hi)
            if most < row[LOW] or least > row[HIGH]:
                return False
            if least >= row[LOW] and most <= row[HIGH]:
                continue
            for k in range(len(lo)):
                if row[k] == 0.0:
                    continue
                # Rounding can only lift a quotient onto the next integer, which loses no point.
                rise = np.floor((row[HIGH] - least) / abs(row[k]))
                fall = np.floor((most - row[LOW]) / abs(row[k]))
                if row[k] < 0.0:
                    rise, fall = fall, rise
                if min(rise, fall) < hi[k] - lo[k]:
                    lo[k], hi[k] = max(lo[k], hi[k] - fall), min(hi[k], lo[k] + rise)
                    changed = True
                    if lo[k] > hi[k]:
                        return False
        if not changed:
            break
    return True


def counts_at(rows: Floats, y: Floats) -> Floats:
    """Return ν at the real point `y`, lifted to stay positive: a place to expand ln #ν around."""
    x = zeros(len(y))
    for i in range(len(y)):
        x[i] = max(extent(rows[i], y, y)[0], 0.25)
    return x


def largest_log_prior(rows: Floats) -> float:
    """Return the greatest |ln qᵢ|."""
    largest = 0.0
    for r in range(len(rows)):
        largest = max(largest, abs(rows[r, LOG_PRIOR]))
    return largest


def entropy_at(rows: Floats, y: Floats) -> float:
    """Return G at a lattice point with ν ≥ 0."""
    total = 0.0
    for i in range(len(y) + 1):
        count = extent(rows[i], y, y)[0]
        if count > 0.0:
            total += (
                count * log(count) if i == len(y) else count * (rows[i, LOG_PRIOR] - log(count))
            )
    return total
