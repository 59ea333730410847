"""What an order of loops costs. The constants are rough measurements, and only steer choices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.shape import Shape
from maxgent.enumerate.methods.walk.steps import LANES
from maxgent.enumerate.query import Query
from maxgent.exact.weight import Multinomial

PRIME_BITS = 50
SINGLE_LIMIT = 3 * 2**20
"""Links up to this size cut lines exactly in float32, and longer ones in float64."""
RIGHT_BYTES = 48 * 2**20
"""The room of one thread for the right side of a join."""
_MOST_VECTORS = 16
_TABLE_BYTES = 96 * 2**20
_HUGE = 1e100


def vectors_per_batch(vectors: int, table_rows: int) -> int:
    """Split the vectors of primes into equal batches, whose tables stay small."""
    most = max(1, min(_MOST_VECTORS, _TABLE_BYTES // (8 * LANES * table_rows)))
    return -(-vectors // -(-vectors // most)) if vectors else 0


def closed_runs(query: Query) -> bool:
    """Tell whether a run along one variable has a closed form, and so one step for any length."""
    return query.grouping is None and (query.points_only or query.weight == Multinomial())


def wide_links(nest: Nest) -> bool:
    """Tell whether a linked join must cut its lines in float64."""
    return any(link.size > SINGLE_LIMIT for link in nest.links)


def node_counts(order: Order, widths: Sequence[float]) -> list[float]:
    """Return how often the body of each loop runs."""

    def product(first: float, rest: Sequence[float]) -> list[float]:
        return list(accumulate(rest, lambda a, b: min(a * b, _HUGE), initial=first))[1:]

    outer = product(1, widths[: order.right or None])
    return outer + (product(outer[order.left - 1], widths[order.right :]) if order.right else [])


@dataclass(frozen=True)
class Prices:
    """The sizes in a query that the cost of a step depends on."""

    split: bool
    bits: float
    """Of a point's realizations, or 0 if only points are counted."""
    vectors: int
    table_rows: int
    closed_runs: bool

    @classmethod
    def of(cls, query: Query, shape: Shape) -> "Prices":
        """Estimate the sizes from the ranges of the factors."""
        rows = min(sum(f.high - f.low + 1 for f in shape.factors), int(_HUGE))
        if query.points_only:
            return cls(query.statistic is not None, 0, 0, rows, closed_runs(query))
        *variables, total = shape.factors
        middle = [min(f.low + f.high, int(_HUGE)) / 2 + 0.5 for f in variables]
        n, mass = min(total.high, _HUGE), sum(middle)
        bits = 1 + n * sum(x / mass * math.log2(mass / x) for x in middle)
        held = min(bits, 100 + rows * math.log2(n + 2))
        if isinstance(query.weight, Multinomial) and query.weight.prior:
            extra = n * max(query.weight.cleared_prior[0]).bit_length()
            bits, held = bits + extra, held + extra
        vectors = math.ceil(held / LANES / PRIME_BITS)
        return cls(query.statistic is not None, bits, vectors, rows, closed_runs(query))

    @property
    def _batches(self) -> int:
        vectors = self.vectors
        return -(-vectors // vectors_per_batch(vectors, self.table_rows)) if vectors else 1

    def _closed(self, order: Order) -> bool:
        return self.closed_runs and order.unit is not None

    def plain_seconds(self, order: Order, widths: Sequence[float]) -> float:
        """Estimate a walk in Python, which cannot join."""
        *outer, points = node_counts(order, widths)
        words = self.bits / 64
        line = 6e-6 + 6e-6 * self.split + 30e-9 * words * math.sqrt(words)
        point = 0.6e-6 + 3e-9 * words if self.bits and not self._closed(order) else 0
        return 2e-6 * sum(outer) + line * outer[-1] + point * points

    def kernel_seconds(self, order: Order, widths: Sequence[float]) -> float:
        """Estimate a compiled walk on one core, tables included."""
        nodes, vectors, batches = node_counts(order, widths), self.vectors, self._batches
        ends = {len(nodes) - 1, order.right - 1}
        nanoseconds = self.table_rows * (4.0 * vectors + 60 * self.split)
        for loop, factors in enumerate(_factors_settled(order)):
            lines = nodes[order.left - 1 if loop == order.right else loop - 1]
            if not order.right and loop not in ends:
                nanoseconds += nodes[loop] * (3 * batches + 1.2 * factors * vectors)
            elif not order.right and self._closed(order):
                nanoseconds += lines * ((2 + 6 * self.split) * batches + 3.5 * vectors)
            elif not order.right:
                nanoseconds += lines * (
                    (8 + (8 + 6 * factors) * self.split) * batches + 4 * vectors
                )
                nanoseconds += nodes[loop] * 0.9 * (factors - 1) * vectors
            elif loop not in ends:
                nanoseconds += nodes[loop] * (14 * batches + factors * vectors)
            elif loop == order.right - 1:
                # Bundles are multiplied out about once for each run of the next loop out.
                kept = max(2, len(order.bundles)) + factors / max(1, widths[loop - 1])
                products = max(0, (kept if order.bundles else factors) - 2)
                nanoseconds += lines * (20 * batches + 8 * vectors)
                nanoseconds += nodes[loop] * (2.5 * batches + (0.9 + products) * vectors)
            else:
                # Lines that can slide do so only while they keep their lengths.
                laid = (
                    0.3 + 1 / max(1.5, widths[order.left - 1]) if order.steady < order.left else 1
                )
                nanoseconds += lines * (15 * batches + 3 * vectors)
                nanoseconds += nodes[loop] * laid * (10 * batches + (1 + 0.7 * factors) * vectors)
                nanoseconds += nodes[order.left - 1] * 40 * batches
        return nanoseconds * 1e-9

    def linked_seconds(
        self, order: Order, nodes: Sequence[float], links: float, lines: float
    ) -> float:
        """Estimate a linked join from the nodes of its loops, and the lines of its pairs."""
        vectors, batches = self.vectors, self._batches
        shared, left, right = nodes[order.left - 1], nodes[order.right - 1], nodes[-1]
        right_lines = nodes[-2] if len(nodes) - order.right > 1 else shared
        parts = 1 + right / max(1, shared) * (vectors / batches + 1) * 64 // RIGHT_BYTES
        groups = left * right_lines / max(1, shared) / LANES**2
        each_batch = (0.9 + 0.15 * links) * lines + 2 * groups + 50 * right_lines + 5 * right
        each_batch += parts * (30 * left + 25 * sum(nodes[: order.right - 1]))
        each_vector = 1.2 * lines + 7 * parts * left + 7 * right + 4 * self.table_rows
        return 1e-9 * (batches * each_batch + vectors * each_vector)


def _factors_settled(order: Order) -> list[int]:
    """Count the factors that each loop is the last to move."""
    counts, seen = [], set[int]()
    for vector in reversed(order.vectors):
        moved = {j for j, step in enumerate((*vector, sum(vector))) if step}
        counts.append(len(moved - seen))
        seen |= moved
    return counts[::-1]
