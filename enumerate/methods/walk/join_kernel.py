"""The compiled join. Where the region is a product L × R, it costs |L| + |R| and not |L|·|R|.

The points of R are sorted by their part of the excess, with running totals of their weights. Each
point of L then finds, by one search, all the points of R that it pairs with in A. A product that
lies wholly in A or in B needs only the total of each side.
"""

from maxgent.enumerate.methods.walk.bundles import Bundles, locate_bundles
from maxgent.enumerate.methods.walk.dot_products import (
    Sum,
    plus_product,
    plus_residue,
    residue_of,
    sum_for,
)
from maxgent.enumerate.methods.walk.lanes import (
    Lanes,
    Modulus,
    load,
    muladd,
    multiply,
    store,
    subtract,
)
from maxgent.enumerate.methods.walk.products import (
    Tables,
    Work,
    add_points,
    add_weight,
    first_subset,
    modulus_at,
    weigh,
)
from maxgent.enumerate.methods.walk.right_side import (
    STRETCH,
    RightPart,
    accumulate,
    add_up,
    collect,
    extremes,
    rank_of,
    record_pairs,
    sort,
)
from maxgent.enumerate.methods.walk.steps import LANES, Filter, Floats, Loops, advance, limits
from maxgent.enumerate.runtime.compiler import inlined, kernel, not_inlined, pointers, rolled

_Factor = tuple[Floats, int, int]
"""Weights along a stretch: their array, the index of the first, and the stride."""

_Cuts = tuple[int, int, int, int]
"""(a, b, c, d): points before a and from d on pair with none of R in A, from b up to c with all."""


@kernel
@rolled
def count_join(
    nest: Loops, split: Filter, batch: Tables, out: Work, scratch: RightPart, kept: Bundles
) -> None:
    """Add a shard's points and residues to `out`."""
    loops, test, tables, work = pointers(nest), pointers(split), pointers(batch), pointers(out)
    part, bundles = pointers(scratch), pointers(kept)
    left, right, last = part.left, part.right, loops.depth - 1
    fresh, stale, known = True, 0, 0
    while not work.stop[0]:
        moved = advance(loops, test, 0, left, fresh)
        if moved < 0:
            return
        fresh, stale, known = False, min(stale, moved), known if moved >= part.steady else 0
        for form in range(loops.first[right], loops.forms):
            loops.at[right * loops.forms + form] = loops.at[left * loops.forms + form]
        size, lines, slid, low, high, behind, more, begin = 0, 0, 0, 1, 0, right, True, True
        while more:
            if low > high:
                moved = advance(loops, test, right, last, begin)
                more, begin = moved >= 0, False
                if more:
                    behind = min(behind, moved)
                    low, high = limits(loops, last)
            if low <= high:
                weigh(loops, tables, work, behind, last)
                count = min(high + 1 - low, part.capacity - size)
                if collect(loops, test, tables, work, part, lines, lines < known, size, low, count):
                    slid += 1
                behind, size, lines, low = last, size + count, lines + 1, low + count
            if size == part.capacity or (size and not more):
                if slid < max(lines, known):
                    add_up(tables, part, size)
                weigh(loops, tables, work, stale, left)
                _pair(loops, test, tables, work, part, bundles, size)
                stale, known, size, lines, slid = left, lines, 0, 0, 0


@inlined
def _pair(
    loops: Loops,
    test: Filter,
    tables: Tables,
    work: Work,
    part: RightPart,
    bundles: Bundles,
    size: int,
) -> None:
    """Pair every point of L with the points of R, which are sorted when first a line needs it."""
    loop, fresh, stale, scale = part.right - 1, True, part.left, -1
    subset = first_subset(work, loops.t[1])
    least, most = extremes(part.found, size)
    while not work.stop[0]:
        moved = advance(loops, test, part.left, loop, fresh)
        if moved < 0:
            return
        fresh, stale = False, min(stale, moved)
        low, high = limits(loops, loop)
        # Running totals that serve a single stretch can be dropped, so all vectors share one place.
        alone = loop == part.left and high - low < STRETCH
        while low <= high:
            weigh(loops, tables, work, stale, loop)
            stale, count = loop, min(high + 1 - low, STRETCH)
            lowest, highest = _excesses(loops, test, part, low, count)
            inside = count * size if highest + most <= test.a_up_to or not test.active else 0
            cuts, terms = (0, 0, 0, 0), 0
            if not inside and lowest + least <= test.b_above:
                if scale < 0:
                    scale, terms = sort(part, size, least, most), size
                inside, cuts, needed = _rank(loops, test, work, part, size, scale, low, count)
                terms = needed if alone else terms
            add_points(work, subset, count * size - inside)
            add_points(work, subset + 1, inside)
            factors = locate_bundles(loops, tables, work, bundles, loop, low, count)
            # Each stretch starts on the vector that the last ended on, which is still in the cache.
            part.first_lane[0] = tables.primes - LANES - part.first_lane[0]
            for step in range(0, tables.primes, LANES):
                lane = abs(part.first_lane[0] - step)
                modulus, start = modulus_at(tables, lane), 0 if alone else lane * (size + 8)
                if terms:
                    accumulate(tables, part, terms, lane, start)
                one, other = _two_factors(work, part, bundles, factors, low, count, lane, modulus)
                outer = load(work.products, loop * tables.primes + lane)
                total = load(part.total, lane)
                if 0 < inside < count * size:
                    in_a, in_b = _sides(part, one, other, cuts, count, start, total, modulus)
                    add_weight(tables, work, subset + 1, lane, outer, in_a, modulus)
                    add_weight(tables, work, subset, lane, outer, in_b, modulus)
                else:
                    own = residue_of(_dot(sum_for(count), one, other, 0, count), modulus)
                    whole = multiply(own, total, modulus)
                    add_weight(tables, work, subset + (inside > 0), lane, outer, whole, modulus)
            low += count


@inlined
def _excesses(loops: Loops, test: Filter, part: RightPart, low: int, count: int) -> tuple[int, int]:
    """Write the excess of each point of a stretch in `ranks`. Return the least and the greatest."""
    if not test.active:
        return 0, 0
    loop = part.right - 1
    row = loop * loops.forms
    for i in range(count):
        part.ranks[i] = loops.excess[loop]
    for form in range(row + loops.first[loop], row + loops.factors_end[loop]):
        step = loops.step[form]
        value = loops.at[form] + low * step
        for i in range(count):
            part.ranks[i] += test.table[value + i * step]
    return extremes(part.ranks, count)


@inlined
def _rank(
    loops: Loops,
    test: Filter,
    work: Work,
    part: RightPart,
    size: int,
    scale: int,
    low: int,
    count: int,
) -> tuple[int, _Cuts, int]:
    """Turn each excess in `ranks` into a rank: the number of points of R that it pairs with in A.

    Return their sum, the cuts, and the highest rank outside the run from b up to c.
    """
    inside = needed = a = b = c = d = 0
    for i in range(count):
        own = part.ranks[i]
        rank = part.ranks[i] = rank_of(part, size, scale, test.a_up_to - own)
        if rank < size and part.excess[rank] + own <= test.b_above:
            loops.t[part.right - 1] = low + i
            record_pairs(loops, work, part, rank, size, test.b_above - own)
        if rank:
            if not inside:
                a = b = c = i
            if rank == size and (b == c or c == i):
                b, c = i if b == c else b, i + 1
            else:
                needed = max(needed, rank)
            inside, d = inside + rank, i + 1
    return inside, (a, b, c, d), needed


@inlined
def _two_factors(
    work: Work,
    part: RightPart,
    bundles: Bundles,
    factors: int,
    low: int,
    count: int,
    lane: int,
    modulus: Modulus,
) -> tuple[_Factor, _Factor]:
    """Multiply out all but the last factor of a stretch of the located line."""
    offsets, row = work.offsets, lane * bundles.size
    one = bundles.rows, row + offsets[0] + low * offsets[1], offsets[1]
    other = bundles.rows, row + offsets[2] + low * offsets[3], offsets[3]
    for j in range(4, 2 * factors, 2):
        for i in range(count):
            store(part.stretch, i * LANES, multiply(_at(one, i), _at(other, i), modulus))
        one = part.stretch, 0, LANES
        other = bundles.rows, row + offsets[j] + low * offsets[j + 1], offsets[j + 1]
    return one, other


@inlined
def _sides(
    part: RightPart,
    one: _Factor,
    other: _Factor,
    cuts: _Cuts,
    count: int,
    running: int,
    total: Lanes,
    modulus: Modulus,
) -> tuple[Lanes, Lanes]:
    """Return the weights of a ranked stretch's pairs in A and in B, the second within 1.2p."""
    a, b, c, d = cuts
    rest, paired = sum_for(a + count - d, b - a + d - c), sum_for(b - a + d - c)
    for end in range(2):
        rest = _dot(rest, one, other, d if end else 0, count if end else a)
        start, stop = (c, d) if end else (a, b)
        for i in range(start, stop):
            weight = multiply(_at(one, i), _at(other, i), modulus)
            store(part.stretch, i * LANES, weight)
            rest = plus_residue(rest, weight)
        for i in range(start, stop):
            partners = load(part.running, running + part.ranks[i] * LANES)
            paired = plus_product(paired, load(part.stretch, i * LANES), partners)
    full = residue_of(_dot(sum_for(c - b), one, other, b, c), modulus)
    in_a = residue_of(paired, modulus)
    in_b = subtract(multiply(residue_of(rest, modulus), total, modulus), in_a)
    return muladd(full, total, in_a, modulus), in_b


@inlined
def _at(factor: _Factor, i: int) -> Lanes:
    return load(factor[0], factor[1] + i * factor[2])


@not_inlined
def _dot(total: Sum, one: _Factor, other: _Factor, start: int, stop: int) -> Sum:
    for i in range(start, stop):
        total = plus_product(total, _at(one, i), _at(other, i))
    return total
