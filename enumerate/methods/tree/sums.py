"""The values of a free sum n that matter, with a proved bound on the weight of the others.

n! is log-convex. Over a long range its tilted factor is heavy at both ends, and light where the
points are, so that a tree must keep far more. Over a short range it is nearly level.
"""

import math
from dataclasses import replace

from flint import arb

from maxgent.enumerate.methods.tree.equations import Equations, Unknown
from maxgent.enumerate.methods.tree.leaves import Leaves, leaves_of
from maxgent.enumerate.methods.tree.tilt import Tilt, tilt_of
from maxgent.enumerate.query import Query
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.weight import SUM

_BOUND_CUTOFF = 4


def trough(equations: Equations, tilt: Tilt) -> float:
    """Return how far, in nats, the factor of a free sum lies below a Gaussian at its mean."""
    for j, unknown in enumerate(equations.unknowns):
        if unknown.index == SUM:
            logs = tilt.log_factors[j]
            place = min(max(round(tilt.means[j]) - unknown.values.start, 0), len(logs) - 1)
            return max(0.0, -float(logs[place]) - math.log(2 * math.pi * tilt.variances[j] + 1) / 2)
    return 0


class Sums:
    """The range of n in sections, each with its own tilt. The query has no statistic."""

    def __init__(self, query: Query, equations: Equations) -> None:
        self._query, self._equations = query, equations
        [self._every] = [u.values for u in equations.unknowns if u.index == SUM]
        self._logs: dict[range, float] = {}
        """For each section, a float near the logarithm of the bound that its tilt proves."""

    def narrowed(self, cutoff: int) -> tuple[Equations, Tilt]:
        """Return the equations without the sums that weigh under 2^−cutoff, and their tilt."""
        return self._tilted(self._split(cutoff)[0])

    def leaves(self, cutoff: int) -> Leaves:
        """Return the leaves of those equations. The other sums count as dropped."""
        kept, others = self._split(cutoff)
        leaves = leaves_of(self._query, *self._tilted(kept), cutoff)
        with precision(FIRST_BITS):
            dropped = arb(0)
            for section in others:
                own = leaves_of(self._query, *self._tilted(section), _BOUND_CUTOFF)
                dropped += own.mass * (own.log_scale - leaves.log_scale).exp()
            return replace(leaves, dropped=leaves.dropped + dropped)

    def _split(self, cutoff: int) -> tuple[range, list[range]]:
        """Halve the heaviest section until the rest are light. Return the span of the heavy."""
        sections, heavy, level = [self._every], list[range](), -math.inf
        while sections and self._log(section := max(sections, key=self._log)) >= level:
            sections.remove(section)
            inside = heavy and min(h[0] for h in heavy) < section[0] < max(h[0] for h in heavy)
            if inside or len(section) ** 2 <= 4 * section[0] + 16:
                heavy.append(section)
                level = max(level, self._log(section) - cutoff * math.log(2))
            else:
                sections += section[: len(section) // 2], section[len(section) // 2 :]
        kept = range(min(h.start for h in heavy), max(h.stop for h in heavy))
        return kept, [section for section in sections if section[0] not in kept]

    def _log(self, section: range) -> float:
        if section not in self._logs:
            equations, tilt = self._tilted(section)
            self._logs[section] = float(tilt.log_totals.sum() - tilt.multipliers @ equations.sums)
        return self._logs[section]

    def _tilted(self, section: range) -> tuple[Equations, Tilt]:
        unknowns = [
            Unknown(SUM, section) if u.index == SUM else u for u in self._equations.unknowns
        ]
        equations = replace(self._equations, unknowns=unknowns)
        return equations, tilt_of(self._query, equations)
