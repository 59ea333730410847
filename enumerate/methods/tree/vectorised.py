"""The work of `kernels.py` in NumPy, for steps too small to be worth compiling.

Weights are doubles here, and no key is rounded. A state and a key are sorted together as the real
and imaginary parts of a complex number.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.methods.tree.layout import (
    BEYOND,
    SIEVE_STRIDE,
    Floats,
    Ints,
    Join,
    Lists,
    Pairing,
    Part,
    Sieve,
    Summary,
    TooLarge,
    Weights,
)
from maxgent.enumerate.runtime import arrays

_LONGEST = 12 * 10**6


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Do as `arrays.ranges` does, within the limit on memory."""
    if lengths.sum() > _LONGEST:
        raise TooLarge("one state has too many entries")
    return arrays.ranges(starts, lengths)


def pairs(pairing: Pairing, states: Ints) -> tuple[Ints, Ints, Ints]:
    """Return for each pair of `states` the place of its state among them, and its two parts."""
    first = pairing.first[states]
    owners, candidates = ranges(first, pairing.last[states] - first)
    b = pairing.lookup[pairing.places[states][owners] - pairing.offsets[candidates]]
    found = np.flatnonzero(b >= 0)
    return owners[found], pairing.members[candidates[found]], b[found].astype(np.int64)


def entries(join: Join, owners: Ints, a: Ints, b: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each choice of an entry from both lists of a pair, `BEYOND` too, after its owner."""
    pair, i = ranges(join.a.start[a], join.a.end[a] - join.a.start[a] + 1)
    row, j = ranges(join.b.start[b][pair], (join.b.end[b] - join.b.start[b] + 1)[pair])
    return owners[pair][row], i[row], j


def labels(owners: Ints, keys: Ints) -> NDArray[np.complex128]:
    """Return numbers that sort by owner and then by key."""
    both = np.empty(len(owners), np.complex128)
    both.real, both.imag = owners, keys
    return both


def summarise(pairing: Pairing, a: Summary, b: Summary) -> Summary:
    """Return the summary of every state."""
    count = len(pairing.first)
    owners, i, j = pairs(pairing, np.arange(count))
    least, most = np.full(count, BEYOND), np.zeros(count, np.int64)
    np.maximum.at(most, owners, a.most[i] + b.most[j])
    np.minimum.at(least, owners, a.least[i] + b.least[j])
    return Summary(least, most, np.bincount(owners, a.total[i] * b.total[j], count).astype(float))


def raise_caps(
    pairing: Pairing, a: Ints, b: Ints, caps: Ints, a_caps: Ints, b_caps: Ints, states: Ints
) -> None:
    """Raise the caps of the parts to what `states` need. `a` and `b` are their least keys."""
    owners, i, j = pairs(pairing, states)
    cap = caps[states][owners]
    np.maximum.at(a_caps, i, cap - b[j])
    np.maximum.at(b_caps, j, cap - a[i])


def spread(pairing: Pairing, outer: Weights, a: Part, b: Part, low: int, high: int) -> None:
    """Pass the outer weights of the states from `low` to before `high` on to their parts."""
    owners, i, j = pairs(pairing, np.arange(low, high))
    a.outer[:] += np.bincount(i, outer[low + owners] * b.total[j], len(a.outer))
    b.outer[:] += np.bincount(j, outer[low + owners] * a.total[i], len(b.outer))


def _products(join: Join, states: Ints) -> tuple[Ints, Ints, Floats, Floats, int]:
    """Return the owners, keys and weights below the caps, the weight beyond, and the roundings."""
    owners, a, b = pairs(join.pairing, states)
    caps = join.caps[states]
    near = join.a.least[a] + join.b.least[b] < caps[owners]
    far = join.a.total[a] * join.b.total[b] * ~near
    within, i, j = entries(join, owners[near], a[near], b[near])
    keys, weights = join.a.keys[i] + join.b.keys[j], join.a.weights[i] * join.b.weights[j]
    below = keys < caps[within]
    beyond: Any = np.bincount(owners, far, len(states))
    beyond = beyond + np.bincount(within, weights * ~below, len(states))
    roundings = np.bincount(owners).max(initial=0) + 2 * np.bincount(within).max(initial=0)
    return within[below], keys[below], weights[below], beyond, int(roundings)


def _merged(join: Join, states: Ints) -> tuple[Ints, Ints, Floats, Floats, int]:
    """Return the owners, keys, weights and tails of the lists of `states`, and the roundings."""
    owners, keys, weights, beyond, roundings = _products(join, states)
    owners = np.concatenate([owners, np.arange(len(states))])
    keys = np.concatenate([keys, np.full(len(states), BEYOND)])
    order = labels(owners, keys).argsort(kind="stable")
    owners, keys, weights = owners[order], keys[order], np.concatenate([weights, beyond])[order]
    new = np.ones(len(keys), np.bool_)
    new[1:] = (keys[1:] != keys[:-1]) | (owners[1:] != owners[:-1])
    owners, keys, weights = owners[new], keys[new], np.add.reduceat(weights, np.flatnonzero(new))
    # Differences of one running sum would cancel, so the tails are summed by doubling.
    tails, step = weights.copy(), 1
    while (same := owners[step:] == owners[:-step]).any():
        tails[:-step] += tails[step:] * same
        step *= 2
    return owners, keys, weights, tails, roundings


def store(join: Join, states: Ints, out: Lists, at: int) -> tuple[int, int]:
    """Write the lists of `states` from `at`. Return where they stop, and the roundings."""
    _, keys, weights, tails, roundings = _merged(join, states)
    stop, ends = at + len(keys), np.flatnonzero(keys == BEYOND)
    starts = np.concatenate([[0], ends[:-1] + 1])
    out.keys[at:stop], out.weights[at:stop], out.tails[at:stop] = keys, weights, tails
    out.start[states], out.end[states] = at + starts, at + ends
    out.least[states], out.total[states] = keys[starts], tails[starts]
    return stop, roundings


def meet(
    held: Join, streamed: Join, states: tuple[Ints, Ints], surely: int, possibly: int
) -> tuple[Floats, Floats, int]:
    """Weigh the points through each pair of `states`: those surely in B, and those that may be."""
    owners, keys, _, tails, roundings = _merged(held, states[0])
    sorted_labels, count = labels(owners, keys), len(states[0])
    totals = tails[owners.searchsorted(np.arange(count))]
    owners, own_keys, weights, beyond, more = _products(streamed, states[1])
    sure = sorted_labels.searchsorted(labels(owners, surely - own_keys))
    possible = sure.copy()
    near = np.flatnonzero(keys[sure - 1] >= possibly - own_keys)
    possible[near] = sorted_labels.searchsorted(labels(owners[near], possibly - own_keys[near]))
    lower, upper = (
        np.bincount(owners, weights * tails[found], count) + beyond * totals
        for found in (sure, possible)
    )
    return lower, upper, roundings + more


def slots(sieve: Sieve, owners: Ints, keys: Ints) -> Ints:
    """Return the marks that decide whether each key of an owner passes."""
    return ((keys >> sieve.shift) + owners * SIEVE_STRIDE) & (len(sieve.marks) - 1)


def passes(sieve: Sieve, owners: Ints, keys: Ints) -> Ints:
    """Return the places of the keys that pass."""
    return np.flatnonzero(sieve.marks[slots(sieve, owners, keys)])


def sift(join: Join, states: Ints, sieve: Sieve) -> tuple[Ints, ...]:
    """List the keys below the cap that pass.

    Return their owners, the keys, and then the state and the entry of each of the two parts.
    """
    owners, a, b = pairs(join.pairing, states)
    caps = join.caps[states][owners]
    near = np.flatnonzero(join.a.least[a] + join.b.least[b] < caps)
    pair, i, j = entries(join, near, a[near], b[near])
    keys = join.a.keys[i] + join.b.keys[j]
    kept = np.flatnonzero(keys < caps[pair])
    pair = pair[kept := kept[passes(sieve, owners[pair[kept]], keys[kept])]]
    return owners[pair], keys[kept], a[pair], i[kept], b[pair], j[kept]
