"""What an edge multiplies the points and the weight of a path by."""

from collections.abc import Callable
from functools import lru_cache
from math import comb
from typing import TypeAlias

import gmpy2
import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.methods.orbits.graph import Graph, Ints
from maxgent.enumerate.query import Query
from maxgent.exact.weight import Multinomial

Longs: TypeAlias = NDArray[np.object_]
"""Python's integers."""


class Factors:
    """A path's weight is its realizations, times Π rateᵢ^νᵢ, times d^(n2 − n).

    d is the denominator of the prior. So all weights are integers, `scale` times too large.
    """

    def __init__(self, query: Query, graph: Graph) -> None:
        self._graph, weight = graph, query.weight
        self.weighted = isinstance(weight, Multinomial)
        self._denominator = weight.cleared_prior[1] if isinstance(weight, Multinomial) else 1
        self._most = int(graph.sums.max())
        self.scale: int = self._denominator**self._most

    def of(self, layer: int, edges: Ints) -> list[Longs | None]:
        """Return the factors of the points and, if wanted, of the weight. `None` is all 1."""
        graph = self._graph
        if layer == len(graph.layers):
            powers = [self._denominator ** (self._most - n) for n in graph.sums[edges].tolist()]
            return [None, np.array(powers, object)][: 1 + self.weighted]
        own = graph.layers[layer]
        source, choice, value = own.source[edges], own.choice[edges], own.step.value
        ways = None if value is None else tabulated(comb, own.left[source], choice)
        if not self.weighted:
            return [ways]
        rate = graph.symmetry.classes[own.step.place].traits.rate

        def words(before: int, chosen: int) -> int:
            """Weigh the ways to insert the new letters into a word of length `before`."""
            times, letters = (chosen, 1) if value is None else (value, chosen)
            return int(gmpy2.comb(before + times * letters, before) * _words(times, letters, rate))

        weights = tabulated(words, own.sums[source], choice)
        return [ways, weights if ways is None else weights * ways]


@lru_cache(maxsize=2**12)
def _words(times: int, letters: int, rate: int) -> int:
    """Weigh the words in which each of some letters occurs equally often."""
    length = times * letters
    found: int = gmpy2.fac(length) // gmpy2.fac(times) ** letters * gmpy2.mpz(rate) ** length
    return found


def tabulated(
    function: Callable[[int, int], int], first: NDArray[np.integer], second: NDArray[np.integer]
) -> Longs:
    """Apply `function` once for each distinct pair."""
    base = int(second.max()) + 1
    pairs, numbers = np.unique(first.astype(np.int64) * base + second, return_inverse=True)
    values = map(function, (pairs // base).tolist(), (pairs % base).tolist())
    return np.fromiter(values, object, len(pairs))[numbers]
