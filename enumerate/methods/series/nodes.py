"""The nodes of an elimination tree, each with an estimate of its table.

A node stands for some of the pools. Its table maps the states of the rows that other pools still
enter to a polynomial, whose exponent is the partial sum of one more row, the inner row. The spans
are exact and decide the count. The floats only steer the choice of the tree.
"""

from dataclasses import dataclass, field
from math import log2, prod

from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods.series.job import size, within_memory
from maxgent.enumerate.methods.series.laurent import (
    addition_seconds,
    product_seconds,
    storage_bytes,
)
from maxgent.enumerate.methods.series.pools import factorial_bits
from maxgent.enumerate.methods.series.ranges import range_under
from maxgent.enumerate.methods.series.system import Span, System, independent
from maxgent.exact import deadline

_NO_INNER = Span(0, 0, 0, 0, 1, 0)
_MOST_POOLS_FOR_RANK = 30
_OCCUPIED = 0.35


@dataclass(eq=False)
class Node:
    """One pool, or the join of two nodes."""

    members: tuple[int, ...]
    mask: int
    keys: dict[int, Span]
    """The rows of the state, in its order."""
    closing: dict[int, Span]
    """The rows whose last pools meet here."""
    inner: Span
    children: tuple["Node", ...] = ()
    sweep: bool = False
    """The second child is one variable without weights, and is added by running sums."""
    equalities: tuple[int, ...] = ()
    values: dict[int, float] = field(default_factory=dict)
    """About how many states each key row has."""
    states: float = 1
    pairs: float = 0
    length: float = 1
    bits: float = 1
    seconds: float = 0
    """For this node and all below it."""

    @property
    def memory(self) -> float:
        """Estimate the bytes of the table."""
        return self.states * storage_bytes(self.length, self.bits)


class Builder:
    """Makes the nodes of one system for one choice of the inner row."""

    def __init__(self, system: System, inner: int | None) -> None:
        self.system, self.inner = system, inner
        self.slopes = (0,) * len(system.pools) if inner is None else system.rows[inner].coefficients
        self.leaves = [self._leaf(i) for i in range(len(system.pools))]
        self.joins: dict[tuple[Node, Node], Node] = {}

    def join(self, x: Node, y: Node) -> Node:
        """Return the cheapest way to join two nodes."""
        if (x, y) not in self.joins:
            deadline.check("planning the series")
            self.joins[x, y] = self.joins[y, x] = self._join(x, y)
        return self.joins[x, y]

    def _frame(self, members: tuple[int, ...], mask: int, spans: dict[int, Span]) -> Node:
        inner = _NO_INNER if self.inner is None else spans.pop(self.inner)
        closed = [r for r in spans if r != self.system.kept and not self.system.supports[r] & ~mask]
        # The narrowest row goes first, since it leaves the fewest entries for the others.
        closed.sort(key=lambda r: spans[r].high - spans[r].low)
        closing = {row: spans.pop(row) for row in closed}
        return Node(members, mask, spans, closing, inner)

    def _span(self, row: int, box: tuple[int, int], reached: tuple[int, int]) -> Span:
        return self.system.span(row, box, reached, row not in (self.inner, self.system.kept))

    def _leaf(self, i: int) -> Node:
        deadline.check("planning the series")
        pool, spans = self.system.pools[i], {}
        for r, row in enumerate(self.system.rows):
            a = row.coefficients[i]
            if a or r == self.inner:
                box = min(a * pool.lower, a * pool.upper), max(a * pool.lower, a * pool.upper)
                spans[r] = self._span(r, box, box)
        node = self._frame((i,), 1 << i, spans)
        count = size(pool.upper - pool.lower + 1)
        for r, span in node.keys.items():
            node.values[r] = min(
                count, size(_width(span) // abs(self.system.rows[r].coefficients[i]) + 1)
            )
        node.states = max(node.values.values(), default=1)
        node.length = 1 + (count / node.states - 1) * size(abs(self.slopes[i])) * bool(
            self.slopes[i]
        )
        node.bits = 0.2 + 0.8 * pool.bits(self.system.weighted)
        work = count * 1e-6 * (1 + len(spans)) + node.states * (3e-6 + node.length * 1e-7)
        memory = node.memory + 100 * count + 8 * node.length
        node.seconds = within_memory(pool.seconds(self.system.weighted) + work, memory)
        return node

    def _join(self, x: Node, y: Node) -> Node:
        spans = {}
        inner = {} if self.inner is None else {self.inner: (x.inner, y.inner)}
        shared = {r: (x.keys.get(r, _NO_INNER), y.keys.get(r, _NO_INNER)) for r in x.keys | y.keys}
        for r, (p, q) in (shared | inner).items():
            box = p.least + q.least, p.most + q.most
            spans[r] = self._span(r, box, (p.low + q.low, p.high + q.high))
        node = self._frame(x.members + y.members, x.mask | y.mask, spans)
        fixed = [r for r in node.closing if self.system.rows[r].low == self.system.rows[r].high]
        node.equalities = (*x.equalities, *y.equalities, *fixed)
        if self.inner is not None and len(node.members) <= _MOST_POOLS_FOR_RANK:
            self._narrow_inner(node)
        self._estimate(node, x, y)
        return node

    def _narrow_inner(self, node: Node) -> None:
        """Use the rows that close here to shorten the polynomials."""
        pools = [self.system.pools[i] for i in node.members]
        lower, upper = [pool.lower for pool in pools], [pool.upper for pool in pools]
        for r in node.closing:
            row = self.system.rows[r]
            row = Band(tuple(row.coefficients[i] for i in node.members), row.low, row.high)
            low, high = range_under([self.slopes[i] for i in node.members], row, lower, upper)
            node.inner = node.inner._replace(
                low=max(node.inner.low, low), high=min(node.inner.high, high)
            )

    def _estimate(self, node: Node, x: Node, y: Node) -> None:
        """Fill in the size of the table, and choose how it is computed."""
        alive = 1.0
        for r, span in node.keys.items():
            p, q = x.keys.get(r, _NO_INNER), y.keys.get(r, _NO_INNER)
            node.values[r] = min(size(_width(span) + 1), x.values.get(r, 1) * y.values.get(r, 1))
            if r in x.keys and r in y.keys:
                reached = size(p.high - p.low + q.high - q.low + 1)
                alive = min(alive, size(span.high - span.low + 1) / reached)
        meeting = prod(_meeting(node, x, y))
        matches = max(1, min(x.states * y.states * meeting, 1e30))
        free, spread = self._free_rows(node)
        node.states = max(1, min(prod(node.values[r] for r in free), matches * alive))
        grown = x.length + y.length + self._stride(node) * (matches * alive / node.states - 1) - 1
        node.length = (
            max(1, min(size(node.inner.high - node.inner.low + 1), grown)) if spread else 1
        )
        if self.system.weighted:
            by_sum = self.inner is not None and self.inner == self.system.kept
            most = node.inner.high if by_sum else self.system.most_sum
            node.bits = min(x.bits + y.bits, 1 + 0.9 * factorial_bits(most))
        else:
            terms = max(1, matches * x.length * y.length / (node.states * node.length))
            node.bits = x.bits + y.bits - 1 + log2(terms)
        options = []
        for left, right in ((x, y), (y, x)):
            options.append((*self._pairing(node, left, right, matches, alive), False, left, right))
            pool = self.system.pools[right.members[0]]
            if not self.system.weighted and not right.children and pool.single and right.keys:
                options.append((*self._sweeping(node, left, right), True, left, right))
        seconds, node.pairs, node.sweep, left, right = min(options, key=lambda option: option[0])
        node.children = left, right
        node.seconds = (
            x.seconds + y.seconds + within_memory(seconds, x.memory + y.memory + node.memory)
        )

    def _stride(self, node: Node) -> float:
        """Estimate how much longer a polynomial gets with each further term."""
        return size(max(abs(self.slopes[i]) for i in node.members[-_MOST_POOLS_FOR_RANK:]))

    def _free_rows(self, node: Node) -> tuple[list[int], bool]:
        """Find key rows that determine the others, and whether they leave the inner row free."""
        keys = sorted(node.keys, key=node.values.__getitem__)
        # A row with merged states does not determine its partial sum.
        merged = [r for r in keys if node.keys[r].settled < node.keys[r].settled_high]
        plain = [r for r in keys if r not in merged]
        if len(node.members) > _MOST_POOLS_FOR_RANK or not (plain or node.equalities):
            return keys, True
        forms = [self.system.rows[r].coefficients for r in (*node.equalities, *plain)]
        vectors = [tuple(form[i] for i in node.members) for form in (*forms, self.slopes)]
        *new, spread = independent(vectors)[len(node.equalities) :]
        return [r for r, free in zip(plain, new, strict=True) if free] + merged, spread

    def _pairing(
        self, node: Node, left: Node, right: Node, matches: float, alive: float
    ) -> tuple[float, float]:
        """Estimate the seconds and the products of a join by window sums and pairs."""
        # Each closing row turns entries into window sums: one for each partial sum on the left.
        needs, share, sums, waiting = 1.0, 1.0, 0.0, dict(right.values)
        for r, meeting in zip(node.closing, _meeting(node, left, right), strict=True):
            del waiting[r]
            needs, share = min(left.states, needs * left.values[r]), share * meeting
            sums += needs * min(right.states * share, prod(waiting.values()))
        pairs = min(matches, left.states * min(right.states, prod(waiting.values())))
        length = min(
            size(right.inner.high - right.inner.low + 1),
            right.length + self._stride(right) * (matches / pairs - 1),
        )
        new_sums = sums if pairs < matches else 0
        products = pairs * alive
        seconds = (
            (left.states + right.states) * (2e-6 + 2e-6 * len(node.closing))
            + sums * 2e-6
            + (new_sums + right.states * bool(new_sums)) * addition_seconds(length, right.bits)
            + pairs * 3e-7
            + products * product_seconds((left.length, length), (left.bits, right.bits))
            + products * 2 * addition_seconds(left.length + length, left.bits + right.bits)
            + node.states * (4e-6 + 2 * addition_seconds(node.length, node.bits))
        )
        # Rows are seldom independent, so where several close, most of those sums are empty.
        inequalities = sum(row not in node.equalities for row in node.closing)
        seconds *= _OCCUPIED ** min(2, max(0, inequalities - 1))
        memory = 20 * products + 200 * sums + new_sums * storage_bytes(length, right.bits)
        return within_memory(seconds, memory), products

    def _sweeping(self, node: Node, left: Node, right: Node) -> tuple[float, float]:
        """Estimate the seconds of a join by running sums, which forms no product."""
        pool = self.system.pools[right.members[0]]
        count = size(pool.upper - pool.lower + 1)
        widths = prod(size(span.high - span.low + 1) for span in node.closing.values())
        merging = any(span.settled < span.settled_high for span in node.keys.values())
        steps = left.states * count if merging else min(left.states * count, node.states * widths)
        # The running sum is clipped only afterwards, so it is as long as what went into it.
        length = size(left.inner.high - left.inner.low + right.inner.most - right.inner.least)
        length = node.length * max(1, length / size(node.inner.high - node.inner.low + 1) / 2)
        step = 4e-6 + 4 * addition_seconds(length, node.bits)
        return (left.states + steps) * step, 0


def _meeting(node: Node, x: Node, y: Node) -> list[float]:
    """Estimate, for each closing row, the part of all pairs of states that meets it."""
    return [
        min(1, size(span.high - span.low + 1) / max(x.values[r], y.values[r]))
        for r, span in node.closing.items()
    ]


def _width(span: Span) -> int:
    """Count the states of a span, less one."""
    return span.high - span.low - max(0, span.settled_high - span.settled)
