"""The arrays that both the compiled kernels and their NumPy twins read and write.

A *node* of the tree is a set of unknowns. A *state* of a node is one value of its unknowns' part
of the left sides of the equations. A *key* is a partial sum of the statistic, as an integer.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maxgent.exact.errors import Undecided

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Weights: TypeAlias = NDArray[Any]
"""Doubles, or the wide numbers of `weights.py`."""

KEY_BITS = 51
"""Every sum of keys is below 2^KEY_BITS, and so exact in a double."""
BEYOND = 2**60
"""The key that ends each list. Its weight is that of the values which reach the state's cap."""
BINS_PER_ENTRY = 6
"""A histogram is quicker than chains while it has at most this many bins for each entry."""
NO_SCRATCH = -1
"""What a kernel returns when one state overfills the scratch."""
SIEVE_STRIDE = 40503


class TooLarge(Undecided):
    """A step needs more memory, or longer integers, than the method allows itself."""


class ScratchFull(TooLarge):
    """One state overfills a thread's scratch. Fewer threads have more each."""

    def __init__(self) -> None:
        super().__init__("one state has too many keys")


class Pairing(NamedTuple):
    """The pairs (a, b) of states of a node's two parts that add up to each state s of the node.

    For each p from `first[s]` to before `last[s]`, a is `members[p]`, and b is
    `lookup[places[s] - offsets[p]]` unless that is negative.
    """

    first: Ints
    last: Ints
    places: Ints
    members: Ints
    offsets: Ints
    lookup: NDArray[np.int32]


class Summary(NamedTuple):
    """For each state of a node, the extreme keys and total weight of the values that reach it."""

    least: Ints
    most: Ints
    total: Weights


class Part(NamedTuple):
    """For each state of a node's part, its total weight and the weight of what completes it."""

    total: Weights
    outer: Weights


class Lists(NamedTuple):
    """For each state s, its keys in rising order from `start[s]`, and `BEYOND` at `end[s]`."""

    start: Ints
    end: Ints
    steps: NDArray[np.int8]
    """k if a state's keys are consecutive multiples of 2^k, and otherwise −1."""
    least: Ints
    total: Weights
    keys: Ints
    weights: Weights
    tails: Weights
    """The sum of the weights from each entry to the end of its list."""


class Join(NamedTuple):
    """All that is needed to form the lists of a node."""

    pairing: Pairing
    a: Lists
    b: Lists
    caps: Ints
    """A key that reaches the cap of its state is in B, whatever the other unknowns are."""


class Scratch(NamedTuple):
    """The working space of one thread."""

    pairs: Ints
    bins: Weights
    heads: NDArray[np.int32]
    """The first link of each bin's chain. Link 0 has the key `BEYOND` and ends every chain."""
    links: NDArray[np.int32]
    keys: Ints
    weights: Weights


class Sieve(NamedTuple):
    """A quick test that turns away most keys which are not wanted, and none that is."""

    marks: NDArray[np.bool_]
    """Its length is a power of 2. A key's mark is given by `vectorised.slots`."""
    shift: int
