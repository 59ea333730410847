"""The compiled loops. Each is compiled for doubles and, when a tail needs them, for wide numbers.

Weights are only multiplied and added, and all are positive, so counting the operations bounds
the error. An index is made unsigned where that spares the test for a negative one.
"""

from typing import Any

import numpy as np

from maxgent.enumerate.methods.tree.layout import (
    BEYOND,
    BINS_PER_ENTRY,
    NO_SCRATCH,
    SIEVE_STRIDE,
    Ints,
    Join,
    Lists,
    Pairing,
    Part,
    Scratch,
    Sieve,
    Summary,
    Weights,
)
from maxgent.enumerate.runtime.compiler import kernel, rolled, twin

_UP, _DOWN, _TOP, _BOTTOM = 2.0**256, 2.0**-256, 2.0**128, 2.0**-128
_CACHED_BINS = 2**14
_ONE = np.uint64(1)


def times(x: Any, y: Any) -> Any:
    """Multiply two weights, with one rounding."""
    return x * y


def plus(x: Any, y: Any) -> Any:
    """Add two weights, with one rounding."""
    return x + y


def _wide_times(x: Any, y: Any) -> Any:
    m, e = x.real * y.real, x.imag + y.imag
    if m < _BOTTOM:
        return complex(m * _UP, e - 1)
    return complex(m * _DOWN, e + 1) if m >= _TOP else complex(m, e)


def _wide_plus(x: Any, y: Any) -> Any:
    if x.real == 0 or (y.real != 0 and x.imag < y.imag):
        x, y = y, x
    # Two steps of the exponent apart, y is below 2⁻²⁵⁶ of x: to leave it out is a rounding.
    gap = x.imag - y.imag
    m = x.real + (y.real if gap == 0 else y.real * _DOWN if gap == 1 else 0.0)
    return complex(m * _DOWN, x.imag + 1) if m >= _TOP else complex(m, x.imag)


twin(times, _wide_times, complex)
twin(plus, _wide_plus, complex)


@kernel
def summarise(pairing: Pairing, a: Summary, b: Summary, out: Summary, low: int, high: int) -> None:
    """Fill `out`, whose totals are 0, for the states from `low` to before `high`."""
    for s in range(low, high):
        least, most, total, place = BEYOND, 0, out.total[s], pairing.places[s]
        for p in range(np.uint64(pairing.first[s]), np.uint64(pairing.last[s])):
            found = pairing.lookup[np.uint64(place - pairing.offsets[p])]
            if found >= 0:
                i, j = np.uint64(pairing.members[p]), np.uint64(found)
                least = min(least, a.least[i] + b.least[j])
                most = max(most, a.most[i] + b.most[j])
                total = plus(total, times(a.total[i], b.total[j]))
        out.least[s], out.most[s], out.total[s] = least, most, total


@kernel
def raise_caps(
    pairing: Pairing, a: Ints, b: Ints, caps: Ints, a_caps: Ints, b_caps: Ints, states: Ints
) -> None:
    """Raise the caps of the parts to what `states` need. `a` and `b` are their least keys."""
    for s in states:
        cap, place = caps[s], pairing.places[s]
        for p in range(np.uint64(pairing.first[s]), np.uint64(pairing.last[s])):
            found = pairing.lookup[np.uint64(place - pairing.offsets[p])]
            if found >= 0:
                i, j = np.uint64(pairing.members[p]), np.uint64(found)
                a_caps[i] = max(a_caps[i], cap - b[j])
                b_caps[j] = max(b_caps[j], cap - a[i])


@kernel
def spread(pairing: Pairing, outer: Weights, a: Part, b: Part, low: int, high: int) -> None:
    """Pass the outer weights of the states from `low` to before `high` on to their parts."""
    for s in range(low, high):
        weight, place = outer[s], pairing.places[s]
        for p in range(np.uint64(pairing.first[s]), np.uint64(pairing.last[s])):
            found = pairing.lookup[np.uint64(place - pairing.offsets[p])]
            if found >= 0:
                i, j = np.uint64(pairing.members[p]), np.uint64(found)
                a.outer[i] = plus(a.outer[i], times(weight, b.total[j]))
                b.outer[j] = plus(b.outer[j], times(weight, a.total[i]))


def _scan(join: Join, s: int, pairs: Ints, zero: Any) -> tuple[int, Any, int, int, int]:
    """List the pairs of state s that have a key below its cap.

    Return twice their number, the weight of the other pairs, bounds on the keys below the cap,
    and a bound on the number of those keys.
    """
    pairing, a, b, cap = join.pairing, join.a, join.b, join.caps[s]
    count, beyond, low, high, entries = 0, zero, cap - 1, -BEYOND, 0
    for p in range(np.uint64(pairing.first[s]), np.uint64(pairing.last[s])):
        found = pairing.lookup[np.uint64(pairing.places[s] - pairing.offsets[p])]
        if found >= 0:
            i, j = np.uint64(pairing.members[p]), np.uint64(found)
            least = a.least[i] + b.least[j]
            if least >= cap:
                beyond = plus(beyond, times(a.total[i], b.total[j]))
                continue
            pairs[count], pairs[count + 1] = i, j
            count, low = count + 2, min(low, least)
            if high < cap:
                high = max(high, a.keys[a.end[i] - 1] + b.keys[b.end[j] - 1])
            entries += (a.end[i] - a.start[i]) * (b.end[j] - b.start[j])
    return count, beyond, low, max(low, min(high, cap - 1)), entries


def _entries_below(join: Join, cap: int, pairs: Ints, count: int) -> int:
    """Count the keys below the cap, with their repeats."""
    a, b, entries = join.a, join.b, 0
    for p in range(0, count, 2):
        first, j = b.start[pairs[p + 1]], b.end[pairs[p + 1]]
        for i in range(a.start[pairs[p]], a.end[pairs[p]]):
            low = first
            while low < j:
                middle = (low + j) >> 1
                if a.keys[i] + b.keys[middle] < cap:
                    low = middle + 1
                else:
                    j = middle
            if j == first:
                break
            entries += j - first
    return entries


def _chain_shift(span: int, bins: int) -> int:
    shift = 0
    while span >> shift >= bins:
        shift += 1
    return shift


def _spread(
    join: Join, cap: int, count: int, scratch: Scratch, grid: tuple[int, int, int], chained: bool
) -> Any:
    """Add each key below the cap to its bin, and return the weight of the others.

    `grid` is the least key, the shift and the number of bins. If `chained`, each bin keeps its
    distinct keys in a rising chain instead. The weight is negative if the links run out.
    """
    base, shift, size = grid
    bins, heads, links = scratch.bins, scratch.heads, scratch.links
    for place in range(size + 1):
        bins[place] = 0
    if chained:
        for place in range(size + 1):
            heads[place] = 0
    beyond, used = bins[0], 1
    for p in range(0, count, 2):
        short, long, u, v = join.a, join.b, scratch.pairs[p], scratch.pairs[p + 1]
        if short.end[u] - short.start[u] > long.end[v] - long.start[v]:
            short, long, u, v = long, short, v, u
        keys, weights, first = long.keys, long.weights, np.uint64(long.start[v])
        i, least = short.start[u], long.least[v]
        while short.keys[i] + least < cap:
            limit, offset, weight = cap - short.keys[i], short.keys[i] - base, short.weights[i]
            j = first
            if chained:
                if used + long.end[v] - long.start[v] > len(links):
                    return bins[0] - 1
                while keys[j] < limit:
                    key, product = keys[j] + offset, times(weight, weights[j])
                    k = np.uint64(key >> shift)
                    before, link = np.uint32(0), np.uint32(heads[k])
                    while scratch.keys[link] < key:
                        before, link = link, np.uint32(links[link])
                    if scratch.keys[link] == key:
                        scratch.weights[link] = plus(scratch.weights[link], product)
                    else:
                        scratch.keys[used], scratch.weights[used], links[used] = key, product, link
                        if before:
                            links[before] = used
                        else:
                            heads[k] = used
                        used += 1
                    j += _ONE
            elif long.steps[v] == shift:
                length = min(long.end[v] - long.start[v], ((limit - 1 - least) >> shift) + 1)
                k = np.uint64((least + offset) >> shift)
                for step in range(np.uint64(length)):
                    bins[k + step] = plus(bins[k + step], times(weight, weights[first + step]))
                j += np.uint64(length)
            else:
                while keys[j] < limit:
                    k = np.uint64((keys[j] + offset) >> shift)
                    bins[k] = plus(bins[k], times(weight, weights[j]))
                    j += _ONE
            beyond = plus(beyond, times(weight, long.tails[j]))
            i += 1
        beyond = plus(beyond, times(short.tails[i], long.total[v]))
    return beyond


@kernel
@rolled
def store(
    join: Join, states: Ints, step: int, scratch: Scratch, out: Lists, cursor: Ints
) -> tuple[int, int]:
    """Write the lists of `states`, with keys rounded down by less than 2^step, or not at all.

    `cursor` holds where to write, where to stop, and the most roundings of a state so far.
    Return how many states are done and, if not all, the room that the next needs or `NO_SCRATCH`.
    """
    bins, at = scratch.bins, cursor[0]
    for done in range(len(states)):
        s = states[done]
        bins[0] = 0
        count, beyond, low, high, entries = _scan(join, s, scratch.pairs, bins[0])
        base, shift = low >> step << step, step
        size = ((high - base) >> shift) + 1
        room, chained = size, size > min(BINS_PER_ENTRY * entries, len(bins) - 1)
        if chained:
            entries = _entries_below(join, join.caps[s], scratch.pairs, count)
            room = min(entries, len(bins))
            base, shift = low, _chain_shift(high - low, min(2 * entries + 1, len(bins) - 1))
            size = ((high - base) >> shift) + 1
        if at + room >= cursor[1]:
            return done, room + 1
        more = _spread(join, join.caps[s], count, scratch, (base, shift, size), chained)
        if more.real < 0:
            return done, NO_SCRATCH
        first, filled = at, 0
        if not chained:
            for k in range(size):
                filled += bins[k].real > 0
        dense = 3 * filled > size
        for k in range(size):
            if chained:
                link = scratch.heads[k]
                while link:
                    out.keys[at], out.weights[at] = base + scratch.keys[link], scratch.weights[link]
                    at, link = at + 1, scratch.links[link]
            elif dense or bins[k].real > 0:
                out.keys[at], out.weights[at] = base + (k << shift), bins[k]
                at += 1
        tail = plus(beyond, more)
        out.keys[at], out.weights[at], out.tails[at] = BEYOND, tail, tail
        for k in range(at - 1, first - 1, -1):
            tail = plus(tail, out.weights[k])
            out.tails[k] = tail
        out.start[s], out.end[s], out.steps[s] = first, at, shift if dense else -1
        out.least[s], out.total[s] = out.keys[first], tail
        at += 1
        cursor[0], cursor[2] = at, max(cursor[2], 2 * entries + count + size)
    return len(states), 0


@kernel
@rolled
def meet(
    held: Join,
    streamed: Join,
    states: tuple[Ints, Ints],
    levels: tuple[int, int, int],
    scratch: Scratch,
    out: tuple[Weights, Weights],
) -> int:
    """Weigh the points through each pair of `states`: those surely in B, and those that may be.

    `levels` holds the least sum of keys that is surely in B, the least that may be, and the step
    of the grid. `out` starts as 0. Return the most roundings of a pair, or `NO_SCRATCH`.
    """
    surely, possibly, step = levels
    bins, heads, links, roundings = scratch.bins, scratch.heads, scratch.links, 0
    others = scratch.pairs[len(scratch.pairs) // 2 :]
    for place in range(len(states[0])):
        s, t, zero = states[0][place], states[1][place], out[0][place]
        count, beyond, low, high, entries = _scan(held, s, scratch.pairs, zero)
        other_count, outside, _, _, lookups = _scan(streamed, t, others, zero)
        base, shift = low >> step << step, step
        size = ((high - base) >> shift) + 1
        chained = size > min(BINS_PER_ENTRY * (entries + lookups), len(bins) - 1)
        if chained:
            entries = _entries_below(held, held.caps[s], scratch.pairs, count)
            wanted = max(2 * entries + 1, min(lookups // 4, _CACHED_BINS))
            base, shift = low, _chain_shift(high - low, min(wanted, len(bins) - 1))
            size = ((high - base) >> shift) + 1
        more = _spread(held, held.caps[s], count, scratch, (base, shift, size), chained)
        if more.real < 0:
            return NO_SCRATCH
        # From here a bin holds its own weight and that of all greater keys.
        tail = bins[size] = plus(beyond, more)
        for k in range(size - 1, -1, -1):
            if chained:
                link = heads[k]
                while link:
                    tail, link = plus(tail, scratch.weights[link]), links[link]
            else:
                tail = plus(tail, bins[k])
            bins[k] = tail
        cap, sure, possible, top = streamed.caps[t], zero, zero, size << shift
        for p in range(0, other_count, 2):
            short, long, u, v = streamed.a, streamed.b, others[p], others[p + 1]
            if short.end[u] - short.start[u] > long.end[v] - long.start[v]:
                short, long, u, v = long, short, v, u
            keys, weights, i = long.keys, long.weights, short.start[u]
            while short.keys[i] + long.least[v] < cap:
                limit, j = cap - short.keys[i], np.uint64(long.start[v])
                upper, lower = surely - base - short.keys[i], possibly - base - short.keys[i]
                run_sure, run_possible = zero, zero
                if chained:
                    while keys[j] < limit:
                        above, below = upper - keys[j], lower - keys[j]
                        k = min(max(below, 0), top) >> shift
                        last = min(max(above, 0), top - 1) >> shift
                        inside, doubtful = bins[np.uint64(last + 1)], zero
                        while k <= last:
                            link = np.uint32(heads[np.uint64(k)])
                            while link:
                                if scratch.keys[link] >= above:
                                    inside = plus(inside, scratch.weights[link])
                                elif scratch.keys[link] >= below:
                                    doubtful = plus(doubtful, scratch.weights[link])
                                link = np.uint32(links[link])
                            k += 1
                        run_sure = plus(run_sure, times(weights[j], inside))
                        run_possible = plus(run_possible, times(weights[j], plus(inside, doubtful)))
                        j += _ONE
                else:
                    upper += (1 << shift) - 1
                    while keys[j] < limit:
                        inside = bins[np.uint64(min(max(upper - keys[j], 0), top) >> shift)]
                        wider = bins[np.uint64(min(max(lower - keys[j], 0), top) >> shift)]
                        run_sure = plus(run_sure, times(weights[j], inside))
                        run_possible = plus(run_possible, times(weights[j], wider))
                        j += _ONE
                sure = plus(sure, times(short.weights[i], run_sure))
                possible = plus(possible, times(short.weights[i], run_possible))
                outside = plus(outside, times(short.weights[i], long.tails[j]))
                i += 1
            outside = plus(outside, times(short.tails[i], long.total[v]))
        outside = times(outside, tail)
        out[0][place], out[1][place] = plus(sure, outside), plus(possible, outside)
        roundings = max(roundings, 3 * entries + count + size + 2 * lookups + other_count)
    return roundings


@kernel
@rolled
def sift(join: Join, states: Ints, sieve: Sieve, out: Ints) -> int:
    """Write what `vectorised.sift` returns, as far as `out` has room. Return how much there is."""
    pairing, a, b, mask, count = join.pairing, join.a, join.b, len(sieve.marks) - 1, 0
    for owner in range(len(states)):
        s = states[owner]
        cap, place = join.caps[s], pairing.places[s]
        for p in range(np.uint64(pairing.first[s]), np.uint64(pairing.last[s])):
            found = pairing.lookup[np.uint64(place - pairing.offsets[p])]
            u, v = np.uint64(pairing.members[p]), np.uint64(found)
            if found < 0 or a.least[u] + b.least[v] >= cap:
                continue
            for i in range(np.uint64(a.start[u]), np.uint64(a.end[u])):
                j, own = np.uint64(b.start[v]), a.keys[i]
                while own + b.keys[j] < cap:
                    key = own + b.keys[j]
                    if sieve.marks[np.uint64(((key >> sieve.shift) + owner * SIEVE_STRIDE) & mask)]:
                        if count < out.shape[1]:
                            out[0, count], out[1, count], out[2, count] = owner, key, u
                            out[3, count], out[4, count], out[5, count] = i, v, j
                        count += 1
                    j += _ONE
    return count
