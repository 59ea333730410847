"""A region as an ellipsoid, in floats. It guides the choice of loops and decides nothing."""

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from maxgent.enumerate.methods.walk.shape import Shape
from maxgent.exact.lattice import Vector, complement, dot, reduced, shortened

Floats = NDArray[np.float64]

_HUGE = 10**60


def floats(vectors: Sequence[Sequence[int]]) -> Floats:
    """Convert integers, cutting off those that a float cannot hold."""
    clipped: Floats = np.array(vectors, object).clip(-_HUGE, _HUGE).astype(float)
    return clipped


class Metric:
    """The Hessian of the logarithmic barrier at the region's analytic centre.

    A lattice vector of length ℓ in this metric fits into the region about e/ℓ times: that is
    exact for the volume of a large simplex, and within 4% for an interval.
    """

    def __init__(self, shape: Shape) -> None:
        normals, below, above = [], [], []
        for form in shape.forms:
            if form.low < form.high:
                size, value = max(map(abs, form.coefficients)), dot(form.coefficients, shape.origin)
                normals.append([a / size for a in form.coefficients])
                # Half a unit more on each side gives even a flat region an interior.
                half = max(1 / (2 * size), 1e-9)
                below.append(_quotient(value - form.low, size) + half)
                above.append(_quotient(form.high - value, size) + half)
        rows = np.vstack([normals, np.negative(normals)])
        directions = np.linalg.qr(floats(shape.basis).T)[0]
        slack = _central_slack(rows @ directions, np.array(below + above))
        self._root: Floats = np.transpose(np.linalg.qr(rows / slack[:, None], mode="r"))

    def widths(self, vectors: Sequence[Vector]) -> list[float]:
        """Estimate how many steps each vector takes, with those before it as inner loops."""
        if not vectors:
            return []
        lengths = np.abs(np.diag(np.linalg.qr((floats(vectors) @ self._root).T, mode="r")))
        return [math.e / max(float(length), 1e-60) for length in lengths]

    def by_width(self, vectors: Sequence[Vector], inner: Sequence[Vector] = ()) -> list[Vector]:
        """Order `vectors` outward from `inner`, taking the longest loop that is left each time."""
        chosen = list(inner)
        pool = [*inner, *(vector for vector in vectors if vector not in inner)]
        images = floats(pool) @ self._root
        for place in range(len(pool)):
            lengths = np.einsum("ij,ij->i", images, images)
            best = 0 if place < len(inner) else int(np.argmin(lengths))
            vector, image = pool.pop(best), images[best]
            if place >= len(inner):
                chosen.append(vector)
            images = np.delete(images, best, axis=0)
            images -= np.outer(images @ image, image) / max(float(lengths[best]), 1e-300)
        return chosen

    def extended(self, inner: Sequence[Vector], basis: Sequence[Vector]) -> list[Vector]:
        """Complete `inner` to a basis of the lattice, with the longest loops first, by LLL."""
        outer = complement(basis, inner)
        if len(outer) > 1:
            outer = reduced(outer, self._integer_root(), modulo=inner)
        return [*inner, *shortened(outer, inner)]

    def _integer_root(self) -> fmpz_mat:
        """Round the metric to integers; the identity beside it keeps it definite."""
        scaled = self._root * (2.0**50 / np.abs(self._root).max())
        return fmpz_mat(np.hstack([scaled, np.eye(len(scaled))]).astype(np.int64).tolist())


def _quotient(top: int, bottom: int) -> float:
    return max(-_HUGE * bottom, min(_HUGE * bottom, top)) / bottom


def _central_slack(rows: Floats, offsets: Floats) -> Floats:
    """Centre rows·y + offsets > 0 by Newton's method, from a start that borrows slack."""
    loan = np.maximum(0, np.sort(np.abs(offsets))[len(offsets) // 2] / 4 - offsets)
    slack: Floats = offsets + loan
    for _ in range(60):
        scaled, owed = rows / slack[:, None], loan / slack
        change = scaled @ np.linalg.lstsq(scaled, 1 + owed)[0] - owed
        step = min(1.0, 0.7 / max(-float(change.min()), 1e-9))
        slack, loan = np.maximum(slack * (1 + step * change), 1e-12), loan * (1 - step)
        if np.abs(change).max() < 0.05:
            break
    return slack
