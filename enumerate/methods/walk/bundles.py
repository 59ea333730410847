"""The weights on a join's left line, from products that neighbouring lines share.

A *bundle* is a set of the line's factors that the next loop out moves just as a shift along the
line would. The product of their weights is the same sequence on each line, so it is kept.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.walk.lanes import every, load, multiply, store
from maxgent.enumerate.methods.walk.native import aligned
from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.products import Tables, Work, locate_factors, modulus_at
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints, Loops
from maxgent.enumerate.runtime.compiler import inlined

_MOST_BYTES = 24 * 2**20


class Bundles(NamedTuple):
    """The kept products. Bundle b has the `members` from `first[b]` up to `first[b + 1]`.

    A line moves the first member by 1 or −1. A *position* counts its steps across its range.
    """

    number: int  # 0 if the line takes its weights straight from the tables
    first: Ints
    members: Ints  # forms
    origins: Ints  # each member's value at position 0, when the products were made
    held: Ints  # for each bundle, the start and stop of the positions that have their product
    span: int  # bounds the positions
    size: int  # `rows` has this many for each vector of primes in turn: ones, then each bundle
    rows: Floats


def bundles_for(nest: Nest, tables: Tables) -> Bundles:
    """Return bundles that hold nothing yet."""
    found, primes, forms = nest.order.bundles, tables.primes, nest.loops(padded=True).factor_form
    ranges = [nest.shape.factors[bundle[0]] for bundle in found]
    span = max((factor.high - factor.low + 1 for factor in ranges), default=0)
    if not 0 < 8 * primes * span * len(found) <= _MOST_BYTES:
        found, span = [], 0
    size, rows = 1 + span * len(found), tables.rows
    if found:
        rows = aligned(size * primes)
        np.reshape(rows, (-1, size, LANES))[:, 0] = 1
    members = np.array([forms[j] for bundle in found for j in bundle], np.int64)
    first = np.array([0, *accumulate(map(len, found))], np.int64)
    held = np.zeros(2 * len(found), np.int64)
    return Bundles(len(found), first, members, np.zeros_like(members), held, span, size, rows)


@inlined
def locate_bundles(
    loops: Loops, tables: Tables, work: Work, bundles: Bundles, loop: int, low: int, count: int
) -> int:
    """Do as `locate_factors` does, for `count` points from `low` and for `bundles.rows`."""
    if not bundles.number:
        return locate_factors(loops, tables, work, loop)
    row = loop * loops.forms
    work.offsets[2] = work.offsets[3] = 0
    for bundle in range(bundles.number):
        form = bundles.members[bundles.first[bundle]]
        value, rising = loops.at[row + form], loops.step[row + form] > 0
        shift = value - loops.low[form] if rising else loops.high[form] - value
        start, stop = bundles.held[2 * bundle], bundles.held[2 * bundle + 1]
        for member in range(bundles.first[bundle], bundles.first[bundle + 1]):
            form = bundles.members[member]
            origin = loops.at[row + form] - shift * loops.step[row + form]
            if origin != bundles.origins[member]:
                bundles.origins[member], stop = origin, start
        if start == stop:
            start = stop = low + shift
        # Positions in a gap between two lines are within every member's range, as those lines are.
        position, end = min(start, low + shift), max(stop, low + shift + count)
        bundles.held[2 * bundle], bundles.held[2 * bundle + 1] = position, end
        position = stop if position == start else position
        while position < end:
            _fill(loops, tables, bundles, row, bundle, position)
            position = stop if position + 1 == start else position + 1
        work.offsets[2 * bundle] = (1 + bundle * bundles.span + shift) * LANES
        work.offsets[2 * bundle + 1] = LANES
    return max(2, bundles.number)


@inlined
def _fill(
    loops: Loops, tables: Tables, bundles: Bundles, row: int, bundle: int, position: int
) -> None:
    for lane in range(0, tables.primes, LANES):
        modulus, product = modulus_at(tables, lane), every(1.0)
        for member in range(bundles.first[bundle], bundles.first[bundle + 1]):
            form = bundles.members[member]
            value = bundles.origins[member] + position * loops.step[row + form]
            weight = load(tables.rows, (value + tables.shift[form]) * tables.primes + lane)
            first = member == bundles.first[bundle]
            product = weight if first else multiply(product, weight, modulus)
        index = lane * bundles.size + (1 + bundle * bundles.span + position) * LANES
        store(bundles.rows, index, product)
