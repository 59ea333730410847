"""The compiled linked join: a join whose sides L and R move some of the same rows, the links.

The lines of R are stored once, with running totals of their weights. A point of L then cuts eight
lines at a time by the links, and adds a line's weight with no multiplication.
"""

from maxgent.enumerate.methods.walk.cutting import cut_lines, store_links
from maxgent.enumerate.methods.walk.lanes import (
    Lanes,
    Modulus,
    add,
    every,
    load,
    load_halves,
    multiply,
    reduce,
    store,
    subtract,
)
from maxgent.enumerate.methods.walk.links import TILT, Links, Stored
from maxgent.enumerate.methods.walk.products import (
    Tables,
    Work,
    add_points,
    add_weight,
    first_subset,
    locate_factors,
    modulus_at,
    product_at,
    record_undecided,
    weigh,
)
from maxgent.enumerate.methods.walk.selection import at_most, size_of
from maxgent.enumerate.methods.walk.steps import LANES, Filter, Loops, advance, excess_at, limits
from maxgent.enumerate.runtime.compiler import inlined, kernel, pointers, rolled

_MARGIN = 2**42
"""Exceeds what float32 can lose of two tilted excesses, by more than the length of any line."""
_ABOVE_ALL = 2**62


@kernel
@rolled
def count_linked(
    nest: Loops, split: Filter, batch: Tables, out: Work, scratch: Stored, rows: Links
) -> None:
    """Add a shard's points and residues to `out`."""
    loops, test, tables, work = pointers(nest), pointers(split), pointers(batch), pointers(out)
    side, links = pointers(scratch), pointers(rows)
    left, right, last, fresh = side.left, side.right, loops.depth - 1, True
    while not work.stop[0] and advance(loops, test, 0, left, fresh) >= 0:
        for form in range(loops.first[right], loops.forms):
            loops.at[right * loops.forms + form] = loops.at[left * loops.forms + form]
        size, lines, low, high, lowest = 0, 0, 1, 0, _ABOVE_ALL
        fresh, more, begin = False, True, True
        while more and not work.stop[0]:
            if low > high:
                moved = advance(loops, test, right, last, begin)
                more, begin = moved >= 0, False
                if more:
                    weigh(loops, tables, work, moved, last)
                    low, high = limits(loops, last)
            else:
                most = min(high + 1 - low, side.capacity - 1 - size)
                count, tilted = _store_excess(loops, test, side, links, size, lines, low, most)
                store_links(loops, side, links, size, lines, low, count, tilted)
                _store_weights(loops, tables, work, side, size, low, count)
                size, lines, low = size + count + 1, lines + 1, low + count
                lowest = min(lowest, tilted)
            if size >= side.capacity - 1 or (size and not more):
                _pair(loops, test, tables, work, side, links, lines, lowest)
                size, lines, lowest = 0, 0, _ABOVE_ALL


@inlined
def _store_excess(
    loops: Loops, test: Filter, side: Stored, links: Links, row: int, line: int, low: int, most: int
) -> tuple[int, int]:
    """Store up to `most` points, as far as their computed excess first falls and then rises.

    Return their number, and their least tilted excess.
    """
    if not test.active:
        return most, 0
    last, width = loops.depth - 1, loops.depth - side.right
    tilt, slope = 0, 0
    for j in range(TILT + 1, links.end):
        tilt += links.tilt[j] * (loops.at[links.right_at[j]] + low * links.right_step[j])
        slope += links.tilt[j] * links.right_step[j]
    count, before, tilted, risen = 0, _ABOVE_ALL, _ABOVE_ALL, False
    while count < most:
        excess = excess_at(loops, test, last, low + count)
        if risen and excess < before:
            break
        side.excess[row + count], side.line[row + count] = excess, line
        risen, before = risen | (excess > before), excess
        count, tilted = count + 1, min(tilted, excess + tilt + count * slope)
    loops.t[last] = low - row
    for k in range(width):
        side.loops[line * width + k] = loops.t[side.right + k]
    return count, tilted


@inlined
def _store_weights(
    loops: Loops, tables: Tables, work: Work, side: Stored, row: int, low: int, count: int
) -> None:
    last = loops.depth - 1
    factors = locate_factors(loops, tables, work, last)
    for lane in range(0, tables.primes, LANES):
        modulus, outer = modulus_at(tables, lane), load(work.products, last * tables.primes + lane)
        place, total = lane * side.capacity + row * side.stride, every(0.0)
        store(side.running, place, total)
        for i in range(count):
            weight = product_at(tables, work, factors, low + i, lane, modulus)
            total = reduce(add(total, multiply(weight, outer, modulus)), modulus)
            store(side.running, place + (i + 1) * side.stride, total)


@inlined
def _pair(
    loops: Loops,
    test: Filter,
    tables: Tables,
    work: Work,
    side: Stored,
    links: Links,
    lines: int,
    lowest: int,
) -> None:
    """Pair every point of L with the stored lines. All pairs go to B, and those in A move over."""
    loop, fresh, stale = side.right - 1, True, 0
    subset, primes = first_subset(work, loops.t[1]) + 1 - test.active, tables.primes
    while not work.stop[0]:
        moved = advance(loops, test, side.left, loop, fresh)
        if moved < 0:
            return
        fresh, stale = False, min(stale, moved)
        low, high = limits(loops, loop)
        if low > high:
            continue
        weigh(loops, tables, work, stale, loop)
        stale, factors = loop, locate_factors(loops, tables, work, loop)
        for t in range(low, high + 1):
            own = excess_at(loops, test, loop, t) if test.active else 0
            budget = test.b_above - own
            for j in range(TILT + 1, links.end):
                room = links.limit[j] - loops.at[links.left_at[j]] - t * links.left_step[j]
                side.bounds[j] = (room + 0.5) * links.inverse[j]
                budget += links.tilt[j] * room
            side.bounds[TILT], loops.t[loop] = budget + _MARGIN, t
            for in_a in range(links.only_a, 1 + (test.active & (lowest <= budget))):
                starts = in_a == 1 or links.falling < links.end
                count, points = cut_lines(side, links, lines, TILT + 1 - in_a, starts)
                if in_a:
                    points = _keep_a(loops, test, work, side, count, own)
                if in_a > links.only_a:
                    add_points(work, subset, -points)
                add_points(work, subset + in_a, points)
                for lane in range(0, primes if points else 0, LANES):
                    modulus = modulus_at(tables, lane)
                    total = _total(side, lane, count, starts, modulus)
                    weight = product_at(tables, work, factors, t, lane, modulus)
                    weight = multiply(weight, load(work.products, loop * primes + lane), modulus)
                    add_weight(tables, work, subset + in_a, lane, weight, total, modulus)
                    if in_a > links.only_a:
                        total = subtract(every(0.0), total)
                        add_weight(tables, work, subset, lane, weight, total, modulus)


@inlined
def _keep_a(loops: Loops, test: Filter, work: Work, side: Stored, count: int, own: int) -> int:
    """Narrow the listed lines to their points in A, and count those. Record the undecided ones."""
    inside, doubtful, points = test.a_up_to - own, test.b_above - own, 0
    for place in range(count):
        start, end, found = side.ends[place], side.ends[side.capacity + place], 0
        for row in range(start, end, LANES):
            within = (1 << min(LANES, end - row)) - 1
            in_a = at_most(side.excess, row, inside) & within
            undecided = at_most(side.excess, row, doubtful) & within & ~in_a
            if undecided:
                _record_undecided(loops, work, side, row, undecided)
            # The points in A are one run, since the line's excess only falls and then rises.
            start += (found == 0) * size_of(~in_a & (in_a - 1) & within)
            found += size_of(in_a)
        side.ends[place], side.ends[side.capacity + place] = start, start + found
        points += found
    return points


@inlined
def _record_undecided(loops: Loops, work: Work, side: Stored, first: int, lanes: int) -> None:
    width = loops.depth - side.right
    for row in range(first, first + LANES):
        record = record_undecided(loops, work) if lanes >> (row - first) & 1 else 0
        if record:
            for k in range(width):
                work.undecided[record + side.right + k] = side.loops[side.line[row] * width + k]
            work.undecided[record + loops.depth - 1] += row


@inlined
def _total(side: Stored, lane: int, count: int, starts: bool, modulus: Modulus) -> Lanes:
    """Return the weight of the listed lines for one vector of primes, within 1.1p of 0.

    The zeros that end each list are row 0, which holds no weight.
    """
    table, found = lane * side.capacity, every(0.0)
    for first in range(0 if starts else side.capacity, 2 * side.capacity, side.capacity):
        total = every(0.0)
        for place in range(first, first + count, 8):
            eight = add(_four(side, table, place), _four(side, table, place + 4))
            total = add(total, reduce(eight, modulus))
            if place & 56 == 56:
                total = reduce(total, modulus)
        found = subtract(reduce(total, modulus), found)
    if side.stride < LANES:
        spare = side.capacity * side.stride + LANES
        store(side.running, spare, found)
        found = reduce(add(found, load_halves(side.running, spare + side.stride, spare)), modulus)
    return found


@inlined
def _four(side: Stored, table: int, place: int) -> Lanes:
    running, ends, half = side.running, side.ends, LANES // 2
    if side.stride == half:
        return add(
            load_halves(running, ends[place] * half, ends[place + 1] * half),
            load_halves(running, ends[place + 2] * half, ends[place + 3] * half),
        )
    return add(
        add(
            load(running, table + ends[place] * LANES),
            load(running, table + ends[place + 1] * LANES),
        ),
        add(
            load(running, table + ends[place + 2] * LANES),
            load(running, table + ends[place + 3] * LANES),
        ),
    )
