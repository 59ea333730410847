"""The census of a nest in arrays: thousands of nodes in the time that Python needs for dozens.

Few nodes of a long nest hold most of its points, and a small sample misses them.
"""

from collections.abc import Sequence

import numpy as np

from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods.walk.metric import Floats
from maxgent.enumerate.methods.walk.projection import last_loop
from maxgent.exact import deadline

_GOLDEN = (5**0.5 - 1) / 2
_MOST_INNER = 24
_MOST_ENTRIES = 2**22


def surveyed_widths(forms: Sequence[Band], left: int, right: int, sample: int) -> list[float]:
    """Return each loop's mean number of steps. Every value must be below 2^50 in size."""
    steps = np.array([form.coefficients for form in forms], float)
    ends = np.array([(form.low - 0.5, form.high + 0.5) for form in forms]).T
    owners = np.array([last_loop(form.coefficients) for form in forms])
    sample = max(16, min(sample, _MOST_ENTRIES // len(forms)))
    # Each node of the sample stands for a share of all those of its loop.
    nodes, shares = shared = np.zeros((1, steps.shape[1])), np.ones(1)
    widths = []
    for loop in range(steps.shape[1]):
        deadline.check("planning the walk")
        shared = (nodes, shares) if loop == left else shared
        nodes, shares = shared if loop == right else (nodes, shares)
        low, counts = _limits(steps[owners == loop], ends[:, owners == loop], nodes, loop)
        widths.append(float(shares @ counts))
        inner = (right if loop < right else steps.shape[1]) - 1 - loop
        nodes, shares = _children(nodes, shares, loop, low, counts, sample, inner)
    return widths


def _limits(steps: Floats, ends: Floats, nodes: Floats, loop: int) -> tuple[Floats, Floats]:
    """Return the first value of a loop at each node, and its number of steps."""
    step = np.where(steps[:, loop] == 0, 1, steps[:, loop])
    first, last = np.sort(ends / step, axis=0)[:, :, None]
    values = steps / step[:, None] @ nodes.T
    low, high = np.ceil((first - values).max(axis=0)), np.floor((last - values).min(axis=0))
    return low, np.maximum(0, high - low + 1)


def _children(
    nodes: Floats, shares: Floats, loop: int, low: Floats, counts: Floats, sample: int, inner: int
) -> tuple[Floats, Floats]:
    """Sample the children of some nodes, with `inner` loops still to come, and give their shares.

    A node with a long loop tends to have long loops inside, so it gets more than its share.
    """
    mass = shares * counts
    if counts.sum() <= sample:
        chances, size = counts, int(counts.sum())
    else:
        powers = np.array([0, 0.2, 0.5])[:, None] * min(inner, _MOST_INNER)
        tilted = mass * (counts / counts.max()) ** powers
        chances, size = (tilted / tilted.sum(axis=1)[:, None]).sum(axis=0), sample
    if not size:
        return nodes[:0], shares[:0]
    ends, strata = chances.cumsum(), np.arange(size)
    chosen = (strata + (0.5 + (strata + loop) * _GOLDEN) % 1) * (ends[-1] / size)
    parents = np.minimum(np.searchsorted(ends, chosen, side="right"), np.flatnonzero(chances)[-1])
    children, chance = nodes[parents], chances[parents]
    children[:, loop] = (low + counts)[parents] - np.ceil(
        (ends[parents] - chosen) / chance * counts[parents]
    )
    weights = mass[parents] / chance
    return children, weights / weights.sum()
