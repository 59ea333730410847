"""Candidate orders of loops, and a search among them by estimated cost."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from operator import itemgetter

from flint import fmpz_mat

from maxgent.enumerate.methods.walk.cost import Prices, node_counts
from maxgent.enumerate.methods.walk.metric import Metric
from maxgent.enumerate.methods.walk.nest import Order
from maxgent.enumerate.methods.walk.shape import Shape
from maxgent.exact import deadline
from maxgent.exact.lattice import Vector, dot, reduced, separate

Cost = Callable[[Order, Sequence[float]], float]
"""Seconds for an order, given the mean number of steps of each loop."""

_SECONDS_A_TRIAL = 4e-4
_SHARE_FOR_SEARCH = 0.03
_MOST_FRUITLESS_TRIALS = 400
_MOST_SECONDS = 3


class Orders:
    """Orders whose inner loops span `lattice`, inside the loops `outer`."""

    def __init__(
        self,
        shape: Shape,
        lattice: Sequence[Vector],
        outer: Sequence[Vector],
        known_seconds: float = math.inf,
    ) -> None:
        """Searching takes a small share of `known_seconds`, the cost of some order in hand."""
        self._known_seconds = known_seconds
        self._shape, self._lattice, self._outer = shape, lattice, outer
        self._m = len(shape.origin)
        self._forms = fmpz_mat([form.coefficients for form in shape.forms])
        self._metric = Metric(shape)

    def price(self, order: Order, cost: Cost) -> float:
        """Estimate the cost of an order from the metric alone."""
        widths = self._metric.widths(order.vectors[:0:-1])
        return cost(order, [1.0, *reversed(widths)])

    def lines(self, cost: Cost) -> Order:
        """Return a cheap order that is not a join.

        Short vectors move few factors, and a unit vector sums in closed form, but vectors that
        follow the region make longer loops with fewer dead ends. So mixtures of both are tried.
        """
        sparse = self._metric.by_width(self._lattice)
        best = Order.lines([*sparse, *self._outer], self._m)
        if not self._worth(self.price(best, cost), 2 + self._m**2 // 10):
            return best
        firsts = sorted(self._lattice, key=lambda vector: self._metric.widths([vector]))[-3:]
        firsts += [vector for vector in sparse if sum(map(abs, vector)) == 1][:2]
        candidates = [best]
        for first in dict.fromkeys(firsts):
            deadline.check("planning the walk")
            chain = self._metric.by_width(self._lattice, [first])
            for kept in {0, 1, 2, len(chain)}:
                outward = self._metric.extended(chain[:kept], self._lattice)
                candidates.append(Order.lines([*outward, *self._outer], self._m))
        return min(candidates, key=lambda order: self.price(order, cost))

    def join(self, cost: Cost, to_beat: float) -> Order | None:
        """Search the sets of variables for the right side of a cheap join."""
        size = math.prod(self._metric.widths([*self._lattice, *self._outer]))

        @cache
        def rough(subset: frozenset[int]) -> float:
            left, right = self._sides(subset)
            if not left or not right:
                return math.inf
            widths = self._metric.widths([*right, *left])
            order = self._joined([], left, right)
            return cost(order, [max(1, size / math.prod(widths)), *reversed(widths)])

        tried: dict[frozenset[int], float] = {}
        last_gain = 0
        for subset in self._subsets(tried):
            fruitless = len(tried) - last_gain >= _MOST_FRUITLESS_TRIALS
            if fruitless or not self._worth(to_beat, len(tried) + 1):
                break
            deadline.check("planning the walk")
            tried[subset] = rough(subset)
            if (hoped := 4 * tried[subset] + 0.5) < 0.9 * to_beat:
                to_beat, last_gain = hoped, len(tried)
        finalists = [s for s in sorted(tried, key=rough)[:3] if rough(s) < math.inf]
        orders = [order for subset in finalists for order in self.joins(subset)]
        return min(orders, key=lambda order: self.price(order, cost), default=None)

    def linked(self, prices: Prices) -> tuple[float, Order] | None:
        """Return a cheap linked join and its cost. The right side takes the longest loops."""
        best, subset = None, frozenset[int]()
        for vector in self._metric.by_width(self._lattice):
            deadline.check("planning the walk")
            subset |= {j for j in range(self._m) if vector[j]}
            if order := next(self.joins(subset, linked=True), None):
                seconds = self._linked_price(order, prices)
                if best and seconds > 1.2 * best[0]:
                    break
                best = min(best or (seconds, order), (seconds, order), key=itemgetter(0))
        return best

    def _linked_price(self, order: Order, prices: Prices) -> float:
        vectors, left, right = order.vectors, order.left, order.right
        pairs = [1.0, *reversed(self._metric.widths(vectors[:0:-1]))]
        swapped = *vectors[1:left], *vectors[right:], *vectors[left:right]
        own = self._metric.widths(swapped[::-1])[right - left :][: len(vectors) - right]
        widths = [*pairs[:right], *reversed(own)]
        # A polytope casts a larger shadow than its ellipsoid does.
        widths[1] *= 2
        widths[left] *= 2
        widths[right] *= 3
        links = sum(
            order.both_sides_move([dot(form.coefficients, vector) for vector in vectors])
            for form in self._shape.forms[self._m + 1 :]
        )
        lines = 2 * math.prod(pairs[:-1])
        return prices.linked_seconds(order, node_counts(order, widths), links, lines)

    def _worth(self, seconds: float, trials: int) -> bool:
        allowed = min(_SHARE_FOR_SEARCH * min(seconds, self._known_seconds), _MOST_SECONDS)
        return trials * _SECONDS_A_TRIAL * (1 + self._m / 20) ** 2 < allowed

    def _subsets(self, tried: dict[frozenset[int], float]) -> Iterator[frozenset[int]]:
        """Yield likely sets first, then the neighbours of the best so far, then all the rest."""
        m, everything = self._m, frozenset(range(self._m))
        chain = self._metric.by_width(self._lattice)
        supports = [frozenset(j for j in range(m) if vector[j]) for vector in chain]
        seeds = [frozenset[int]().union(*supports[:k]) for k in range(1, len(chain))]
        seeds.sort(key=lambda subset: abs(2 * len(subset) + 1 - m))
        seeds += [frozenset(range(k)) for k in range(m // 2, 0, -1)]
        seeds += [frozenset(j for j in range(m) if f.coefficients[j]) for f in self._shape.forms]
        for seed in seeds:
            yield from (subset for subset in (seed, everything - seed) if subset not in tried)
        expanded: set[frozenset[int]] = set()
        while len(expanded) < len(tried):
            centre = min(tried.keys() - expanded, key=lambda s: (tried[s], sorted(s)))
            expanded.add(centre)
            swaps = [pair for pair in combinations(range(m), 2) if len(centre & {*pair}) == 1]
            for change in [*combinations(range(m), 1), *swaps]:
                if (subset := centre ^ {*change}) not in tried:
                    yield subset

    def _sides(
        self, subset: frozenset[int], *, linked: bool = False
    ) -> tuple[list[Vector], list[Vector]]:
        """Return (left, right): right moves only `subset`, and left no form that right moves.

        In a `linked` join, the left side may move any form that is no factor.
        """
        forms = [form.coefficients for form in self._shape.forms]
        right = separate(self._lattice, [forms[j] for j in range(self._m) if j not in subset])[1]
        if not right:
            return [], []
        steps = (self._forms * fmpz_mat(right).transpose()).tolist()
        moved = [form for form, step in zip(forms, steps, strict=True) if any(step)]
        if linked:
            moved = [form for form in moved if form in forms[: self._m + 1]]
        return reduced(separate(self._lattice, moved)[1]), reduced(right)

    def joins(self, subset: frozenset[int], *, linked: bool = False) -> Iterator[Order]:
        """Yield joins whose right side moves only the variables in `subset`."""
        metric, (left, right) = self._metric, self._sides(subset, linked=linked)
        if not left or not right:
            return
        shared = metric.extended([*right, *left], self._lattice)[len(left) + len(right) :]
        shared += self._outer
        yield self._joined(shared, metric.by_width(left), metric.by_width(right))
        yield self._joined(shared, metric.extended([], left), metric.extended([], right))

    def _joined(self, shared: list[Vector], left: list[Vector], right: list[Vector]) -> Order:
        vectors = ((0,) * self._m, *reversed([*right, *left, *shared]))
        return Order(vectors, 1 + len(shared), 1 + len(shared) + len(left))
