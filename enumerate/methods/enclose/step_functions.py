"""Step functions that bound, from above and below, a sum that depends on a depth t.

Bin j covers the depths in (j·step, (j + 1)·step]. The sum is 0 before the first bin, and past the
last bin it decays as e^−t. All arithmetic here adds and multiplies positive numbers.
"""

from maxgent.enumerate.methods.enclose.elementary import exp
from maxgent.enumerate.runtime.compiler import Floats

BINS = 512
SHAPE = 6, 2 * BINS + 16
TINY = 2.0**-200
"""Values below this are not trusted, which takes care of underflow."""
UPPER, LOWER = 0, 1
"""The rows of `bins`. Two more hold them as they were before a pass, and two are scratch."""


def decay(x: float, direction: float) -> float:
    """Return e^−x, or where that is tiny a bound on it from above (1) or below (−1)."""
    if x < 100.0:
        return exp(-x)
    return 2.0**-144 if direction > 0.0 else 0.0


def extend(bins: Floats, size: int, longer: int, step: float) -> None:
    """Fill in the bins from `size` up to `longer`."""
    slow, fast = decay(step, 1.0), decay(step, -1.0)
    top, bottom = bins[UPPER, size - 1], bins[LOWER, size - 1]
    for j in range(size, longer):
        top = max(top * slow, TINY)
        bottom = bottom * fast if bottom > TINY else 0.0
        bins[UPPER, j], bins[LOWER, j] = top, bottom


def coarsen(bins: Floats, size: int, step: float) -> int:
    """Join the bins in pairs, and return their new number."""
    extend(bins, size, size + 2, step)
    for j in range(size // 2 + 1):
        bins[UPPER, j] = max(bins[UPPER, 2 * j], bins[UPPER, 2 * j + 1])
        bins[LOWER, j] = min(bins[LOWER, 2 * j], bins[LOWER, 2 * j + 1])
    return size // 2 + 1


def begin_pass(bins: Floats, size: int) -> None:
    """Set the step functions aside, to be added back as shifted copies."""
    for row in (UPPER, LOWER):
        new, old = bins[row], bins[row + 2]
        for j in range(size):
            old[j], new[j] = new[j], 0.0


def add_copy(bins: Floats, size: int, first: int, last: int, most: float, least: float) -> None:
    """Add a copy shifted by `first` to `last` bins, of a weight from `least` to `most`."""
    window, size = last - first + 1, size - first
    for row, sign, weight, start in ((UPPER, 1.0, most, 0), (LOWER, -1.0, -least, window - 1)):
        # Row 4 gets the largest sign·value over a window that doubles, and ends at each bin.
        old, now, then = bins[row + 2], bins[4], bins[5]
        for j in range(size):
            now[j] = sign * old[j]
        covered = 1
        while covered < min(window, size):
            jump = min(covered, window - covered)
            now, then = then, now
            for j in range(jump):
                now[j] = then[j]
            ahead, target = then[jump:], now[jump:]
            for j in range(size - jump):
                target[j] = ahead[j] if ahead[j] > then[j] else then[j]
            covered += jump
        source, target = now[start:], bins[row, first + start :]
        for j in range(size - start):
            target[j] += weight * source[j]
