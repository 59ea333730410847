"""The right side R of a join: its points, their total weight, and their order by excess."""

from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.walk.dot_products import MOST_TERMS
from maxgent.enumerate.methods.walk.lanes import add, every, load, multiply, reduce, store, subtract
from maxgent.enumerate.methods.walk.native import aligned
from maxgent.enumerate.methods.walk.nest import Order
from maxgent.enumerate.methods.walk.products import (
    Tables,
    Work,
    locate_factors,
    modulus_at,
    product_at,
    record_undecided,
    weigh,
)
from maxgent.enumerate.methods.walk.steps import (
    LANES,
    Filter,
    Floats,
    Ints,
    Loops,
    enter,
    excess_at,
)
from maxgent.enumerate.runtime.compiler import inlined

STRETCH = MOST_TERMS
"""Points of a left line that are ranked at a time."""

_LINE_FIELDS = 4


class RightPart(NamedTuple):
    """Room for up to `capacity` points of R. A larger R is taken in several parts.

    Each line has a range of places, which it uses as a ring: when the line slides, the points that
    enter take the places of those that leave.
    """

    left: int
    right: int
    steady: int  # the shared loops from this one on move no factor of R
    capacity: int
    found: Ints  # the excess of the point in each place
    line: Ints  # its line
    t: Ints  # its value of the innermost loop
    lines: Ints  # for each: first place, length, least t, its index in the ring, the outer loops
    weights: Floats  # `capacity` rows for each vector of primes in turn
    total: Floats
    order: Ints  # the places by rising excess
    excess: Ints  # their excess
    running: Floats  # row i: the total weight of the first i of them, for each vector in turn
    buckets: Ints  # where each equal slice of the range of excess starts among them
    ranks: Ints  # for each point of a stretch of L
    first_lane: Ints  # of the vector that the stretch begins with
    stretch: Floats  # products of their weights, for one vector of primes


def right_part(order: Order, primes: int, room: int) -> RightPart:
    """Allocate about `room` bytes."""
    fields = _LINE_FIELDS + len(order.vectors) - order.right - 1
    size = room // (8 * (2 * max(primes, LANES) + fields + 7)) | 1

    def integers(count: int) -> Ints:
        return np.zeros(count, np.int64)

    return RightPart(
        left=order.left,
        right=order.right,
        steady=order.steady,
        capacity=size,
        found=integers(size),
        line=integers(size),
        t=integers(size),
        lines=integers(size * fields),
        weights=aligned(size * primes),
        total=aligned(primes),
        order=integers(size + 8),
        excess=integers(size),
        running=aligned((size + 8) * primes),
        buckets=integers(2 * size + 2),
        ranks=integers(STRETCH),
        first_lane=integers(1),
        stretch=aligned(STRETCH * LANES),
    )


@inlined
def collect(
    loops: Loops,
    test: Filter,
    tables: Tables,
    work: Work,
    part: RightPart,
    line: int,
    known: bool,
    place: int,
    low: int,
    count: int,
) -> bool:
    """Lay `count` points of the innermost line from `place` on. Tell whether it only slid.

    A line slides if its record is `known`, and has the same outer loops, place and length. Only the
    points that enter are then weighed, and `total` follows them.
    """
    last, lines = loops.depth - 1, part.lines
    record = line * (_LINE_FIELDS + last - part.right)
    move, turn = low - lines[record + 2], lines[record + 3]
    slid = known and lines[record] == place and lines[record + 1] == count and 2 * abs(move) < count
    for k in range(last - part.right):
        slid = slid and lines[record + _LINE_FIELDS + k] == loops.t[part.right + k]
        lines[record + _LINE_FIELDS + k] = loops.t[part.right + k]
    lines[record], lines[record + 1], lines[record + 2] = place, count, low
    if not slid:
        lines[record + 3] = 0
        _lay(loops, test, tables, work, part, line, place, low, count)
        return False
    for step in range(abs(move)):
        if move > 0:
            t, index = low + count - move + step, place + turn
            turn = turn + 1 if turn + 1 < count else 0
        else:
            turn = turn - 1 if turn else count - 1
            t, index = low - move - 1 - step, place + turn
        loops.t[last] = part.t[index] = t
        enter(loops, test, last)
        weigh(loops, tables, work, last, last + 1)
        part.found[index] = loops.excess[last + 1]
        for lane in range(0, tables.primes, LANES):
            row = lane * part.capacity + index * LANES
            weight = load(work.products, (last + 1) * tables.primes + lane)
            total = add(load(part.total, lane), subtract(weight, load(part.weights, row)))
            store(part.total, lane, reduce(total, modulus_at(tables, lane)))
            store(part.weights, row, weight)
    lines[record + 3] = turn
    return True


@inlined
def _lay(
    loops: Loops,
    test: Filter,
    tables: Tables,
    work: Work,
    part: RightPart,
    line: int,
    place: int,
    low: int,
    count: int,
) -> None:
    last = loops.depth - 1
    for i in range(count):
        part.found[place + i] = excess_at(loops, test, last, low + i) if test.active else 0
        part.line[place + i], part.t[place + i] = line, low + i
    factors = locate_factors(loops, tables, work, last)
    for lane in range(0, tables.primes, LANES):
        modulus, outer = modulus_at(tables, lane), load(work.products, last * tables.primes + lane)
        for i in range(count):
            weight = product_at(tables, work, factors, low + i, lane, modulus)
            if last > part.right:
                weight = multiply(weight, outer, modulus)
            store(part.weights, lane * part.capacity + (place + i) * LANES, weight)


@inlined
def add_up(tables: Tables, part: RightPart, size: int) -> None:
    """Work out `total` afresh."""
    for lane in range(0, tables.primes, LANES):
        modulus, total = modulus_at(tables, lane), every(0.0)
        for start in range(0, size, 8):
            some = every(0.0)
            for i in range(start, min(start + 8, size)):
                some = add(some, load(part.weights, lane * part.capacity + i * LANES))
            total = reduce(add(total, some), modulus)
        store(part.total, lane, total)


@inlined
def extremes(values: Ints, count: int) -> tuple[int, int]:
    """Return the least and the greatest of the first `count` values."""
    least = most = values[0]
    for i in range(count):
        least, most = min(least, values[i]), max(most, values[i])
    return least, most


@inlined
def sort(part: RightPart, size: int, least: int, most: int) -> int:
    """Sort into at most 2·size buckets of width 2^scale, then each by Shell's method."""
    scale = 0
    for bit in range(5, -1, -1):
        if (most - least) >> (scale + (1 << bit) - 1) >= 2 * size:
            scale += 1 << bit
    buckets = ((most - least) >> scale) + 1
    for bucket in range(buckets + 2):
        part.buckets[bucket] = 0
    fullest = 0
    for i in range(size):
        bucket = ((part.found[i] - least) >> scale) + 2
        part.buckets[bucket] += 1
        fullest = max(fullest, part.buckets[bucket])
    for bucket in range(2, buckets + 2):
        part.buckets[bucket] += part.buckets[bucket - 1]
    for i in range(size):
        bucket = ((part.found[i] - least) >> scale) + 1
        place = part.buckets[bucket]
        part.excess[place], part.order[place] = part.found[i], i
        part.buckets[bucket] = place + 1
    gap = 1
    while 9 * gap < fullest:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, size):
            key, index, place = part.excess[i], part.order[i], i
            while place >= gap and part.excess[place - gap] > key:
                part.excess[place], part.order[place] = (
                    part.excess[place - gap],
                    part.order[place - gap],
                )
                place -= gap
            part.excess[place], part.order[place] = key, index
        gap //= 3
    return scale


@inlined
def accumulate(tables: Tables, part: RightPart, count: int, lane: int, start: int) -> None:
    """Write the running totals of one vector, from row 0 at `start` to row `count`, within 5.7p."""
    modulus, total = modulus_at(tables, lane), every(0.0)
    store(part.running, start, total)
    weights = lane * part.capacity
    # Whole eights spare the loop a branch. Past the last point `order` is stale but in range.
    for eight in range(0, count, 8):
        some = every(0.0)
        for i in range(8):
            some = add(some, load(part.weights, weights + part.order[eight + i] * LANES))
            store(part.running, start + (eight + i + 1) * LANES, add(total, some))
        total = reduce(add(total, some), modulus)


@inlined
def rank_of(part: RightPart, size: int, scale: int, budget: int) -> int:
    """Count the points of R whose excess is at most `budget`."""
    if budget < part.excess[0]:
        return 0
    if budget >= part.excess[size - 1]:
        return size
    bucket = (budget - part.excess[0]) >> scale
    low, high = part.buckets[bucket], part.buckets[bucket + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        within = part.excess[middle] <= budget
        low, high = (middle if within else low), (high if within else middle)
    return low + (part.excess[low] <= budget)


@inlined
def record_pairs(
    loops: Loops, work: Work, part: RightPart, rank: int, size: int, most: int
) -> None:
    """Record the pairs from `rank` on, counted in B, that may be in A."""
    outer = loops.depth - 1 - part.right
    while rank < size and part.excess[rank] <= most:
        record, place = record_undecided(loops, work), part.order[rank]
        if record:
            start = part.line[place] * (_LINE_FIELDS + outer) + _LINE_FIELDS
            for k in range(outer):
                work.undecided[record + part.right + k] = part.lines[start + k]
            work.undecided[record + loops.depth - 1] = part.t[place]
        rank += 1
