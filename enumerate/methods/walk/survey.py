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
_MOST_ENTRIES = 2**22


def surveyed_widths(forms: Sequence[Band], left: int, right: int, sample: int) -> list[float]:
    """Return each loop's mean number of steps. Every value must be below 2^50 in size."""
    steps = np.array([form.coefficients for form in forms], float)
    ends = np.array([(form.low - 0.5, form.high + 0.5) for form in forms]).T
    owners = np.array([last_loop(form.coefficients) for form in forms])
    sample = max(16, min(sample, _MOST_ENTRIES // len(forms)))
    nodes = shared = np.zeros((1, steps.shape[1]))
    widths = []
    for loop in range(steps.shape[1]):
        deadline.check("planning the walk")
        shared = nodes if loop == left else shared
        nodes, own = shared if loop == right else nodes, owners == loop
        step = np.where(steps[own, loop] == 0, 1, steps[own, loop])
        first, last = np.sort(ends[:, own] / step, axis=0)[:, :, None]
        values = steps[own] / step[:, None] @ nodes.T
        low, high = np.ceil((first - values).max(axis=0)), np.floor((last - values).min(axis=0))
        counts = np.maximum(0, high - low + 1)
        widths.append(float(counts.sum()) / max(1, len(nodes)))
        nodes = _children(nodes, loop, low, counts, sample)
    return widths


def _children(nodes: Floats, loop: int, low: Floats, counts: Floats, sample: int) -> Floats:
    """Return one child from each of `sample` equal shares of them all."""
    total, ends = counts.sum(), counts.cumsum()
    strata = np.arange(min(total, sample))
    chosen = np.floor((strata + (strata + loop) * _GOLDEN % 1) * (total / max(1, len(strata))))
    parents = np.minimum(np.searchsorted(ends, chosen, side="right"), len(nodes) - 1)
    children: Floats = nodes[parents]
    children[:, loop] = (low + counts - ends)[parents] + chosen
    return children
