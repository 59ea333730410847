"""Where the realizations of a box are concentrated. This only proposes: no bound rests on it."""

import numpy as np

from maxgent.enumerate.methods.enclose.elementary import log
from maxgent.enumerate.methods.enclose.rows import HIGH, LOG_PRIOR, LOW, counts_at, extent
from maxgent.enumerate.runtime.compiler import Floats, zeros


def peak(rows: Floats, lo: Floats, hi: Floats) -> tuple[Floats, Floats, Floats]:
    """Maximize G(ν + ½) + Σ ln(slack + ½) by a primal-dual interior point method.

    Weights decay geometrically away from a binding constraint, and a barrier of weight 1 keeps the
    point at the mean of that decay. Return y, a positive ν and a multiplier for each row: positive
    for its HIGH, negative for its LOW. They grow without limit if the box misses the region.
    """
    m = len(lo)
    y = zeros(m)
    for k in range(m):
        y[k] = 0.5 * (lo[k] + hi[k])
    x = counts_at(rows, y)
    normals, limits, slack, signed_rows = _inequalities(rows, lo, hi)
    barrier = 1.0
    for i in range(m):
        _, least, most = extent(rows[i], lo, hi)
        x[i] = max(x[i] + 0.5, 0.1 * (most - least))
        barrier = max(barrier, 0.2 * (most - least))
    count = len(limits)
    dual_value, slack_step, dual_step = zeros(count), zeros(count), zeros(count)
    for c in range(count):
        dual_value[c] = barrier / slack[c]
    system, dy, dx = zeros((m, m)), zeros(m), zeros(m)

    for _ in range(60):
        barrier = 0.0
        for c in range(count):
            barrier += dual_value[c] * slack[c]
        barrier = max(1.0, 0.1 * barrier / count)
        total, missing = 0.0, 0.0
        for i in range(m):
            dx[i] = extent(rows[i], y, y)[0] + 0.5 - x[i]
            total += x[i]
            missing += dx[i]
        for k in range(m):
            dy[k] = 0.0
            for j in range(m):
                system[k, j] = 0.0
        for i in range(m):
            gradient = log(total / x[i]) + rows[i, LOG_PRIOR] - dx[i] / x[i] + missing / total
            _add(system, dy, rows[i], 1.0 / x[i], gradient)
        _add(system, dy, rows[m], -1.0 / total, 0.0)
        for c in range(count):
            slack_step[c] = limits[c] - slack[c] - _dot(normals[c], y)
            curvature = dual_value[c] / slack[c]
            _add(system, dy, normals[c], curvature, curvature * slack_step[c] - barrier / slack[c])
        for k in range(m):
            if lo[k] == hi[k]:
                system[k, k] = 1e200
        decrement = _solve(system, dy)
        if not decrement < 1e100:
            break

        primal_damping, dual_damping = 1.0, 1.0
        for i in range(m):
            dx[i] += _dot(rows[i], dy)
            primal_damping = max(primal_damping, -dx[i] / (0.9 * x[i]))
        for c in range(count):
            slack_step[c] -= _dot(normals[c], dy)
            dual_step[c] = (barrier - dual_value[c] * slack_step[c]) / slack[c] - dual_value[c]
            primal_damping = max(primal_damping, -slack_step[c] / (0.98 * slack[c]))
            dual_damping = max(dual_damping, -dual_step[c] / (0.98 * dual_value[c]))
        for k in range(m):
            y[k] += dy[k] / primal_damping
            x[k] += dx[k] / primal_damping
        for c in range(count):
            slack[c] += slack_step[c] / primal_damping
            dual_value[c] += dual_step[c] / dual_damping
        if (
            barrier == 1.0 and primal_damping == 1.0 and dual_damping == 1.0 and decrement < 0.1
        ) or primal_damping > 1e6:
            break

    multipliers = zeros(len(rows))
    for c in range(count):
        if signed_rows[c] != 0.0:
            multipliers[int(abs(signed_rows[c])) - 1] += np.sign(signed_rows[c]) * dual_value[c]
    for i in range(m):
        # The model holds for any x that is positive and finite.
        x[i] = x[i] - 0.5 if 0.75 < x[i] < 1e30 else 0.25
    return y, x, multipliers


def _inequalities(rows: Floats, lo: Floats, hi: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """List the box's faces and the rows that cut it as normals·y ≤ limits, half a step outside.

    With them come a first slack, and ±(row + 1) for a row's upper or lower limit or 0 for a face.
    """
    m = len(lo)
    most = 2 * (m + len(rows))
    normals, limits, slack, signed_rows = (
        zeros((most, m)),
        zeros(most),
        zeros(most),
        zeros(most),
    )
    count = 0
    for sign in (1.0, -1.0):
        for k in range(m):
            normals[count, k] = sign
            limits[count] = (hi[k] if sign > 0.0 else -lo[k]) + 0.5
            slack[count] = 0.5 * (hi[k] - lo[k] + 1.0)
            count += 1
        for r in range(len(rows)):
            corner, least, greatest = extent(rows[r], lo, hi)
            limit = rows[r, HIGH] if sign > 0.0 else rows[r, LOW]
            if sign * limit < max(sign * least, sign * greatest):
                for k in range(m):
                    normals[count, k] = sign * rows[r, k]
                limits[count] = sign * (limit - corner) + _dot(normals[count], lo) + 0.5
                middle = sign * (limit - 0.5 * (least + greatest)) + 0.5
                slack[count] = max(middle, 0.25 * (greatest - least))
                signed_rows[count] = sign * (r + 1)
                count += 1
    return normals[:count], limits[:count], slack[:count], signed_rows[:count]


def _dot(row: Floats, y: Floats) -> float:
    total = 0.0
    for k in range(len(y)):
        total += row[k] * y[k]
    return total


def _add(system: Floats, right: Floats, row: Floats, curvature: float, gradient: float) -> None:
    """Add stiffness·row·rowᵀ to the lower triangle of `system`, and pull·row to `right`."""
    for k in range(len(right)):
        if row[k] != 0.0:
            right[k] += gradient * row[k]
            for j in range(k + 1):
                system[k, j] += curvature * row[k] * row[j]


def _solve(system: Floats, right: Floats) -> float:
    """Overwrite `right` with the solution, by Cholesky's method; return their inner product."""
    m = len(right)
    decrement = 0.0
    for k in range(m):
        floor = 1e-14 * abs(system[k, k]) + 1e-30
        for j in range(k + 1):
            entry = system[k, j]
            for i in range(j):
                entry -= system[k, i] * system[j, i]
            system[k, j] = entry / system[j, j] if j < k else np.sqrt(max(entry, floor))
        for j in range(k):
            right[k] -= system[k, j] * right[j]
        right[k] /= system[k, k]
        decrement += right[k] * right[k]
    for k in range(m - 1, -1, -1):
        for j in range(k + 1, m):
            right[k] -= system[j, k] * right[j]
        right[k] /= system[k, k]
    return decrement
