"""The compiled walk by lines: each line splits into runs, and each run is summed at once."""

from maxgent.enumerate.walk.compiler import inlined, kernel, pointers
from maxgent.enumerate.walk.lanes import add, every, load, multiply, reduce, subtract
from maxgent.enumerate.walk.steps import (
    LANES,
    Filter,
    Ints,
    Loops,
    advance,
    excess_at,
    inside_run,
    limits,
    list_lines,
    piece_end,
)
from maxgent.enumerate.walk.weights import (
    Tables,
    Work,
    add_points,
    add_weight,
    aim,
    doubt,
    first_cell,
    modulus_at,
    weigh,
    weight_at,
)


@kernel
def lines_into(loops: Loops, test: Filter, fresh: bool, out: Ints, most: int) -> tuple[int, bool]:
    """Run `list_lines`, compiled."""
    return list_lines(pointers(loops), pointers(test), fresh, out, most)


@kernel
def count_lines(nest: Loops, split: Filter, batch: Tables, out: Work, unit: int) -> None:
    """Add a shard's points and residues to `out`. `unit` is the line's variable, or -1."""
    loops, test, tables, work = pointers(nest), pointers(split), pointers(batch), pointers(out)
    level, fresh, stale = loops.depth - 1, True, 0
    while not work.stop[0]:
        moved = advance(loops, test, 0, level, fresh)
        if moved < 0:
            return
        fresh, stale = False, min(stale, moved)
        low, high = limits(loops, level)
        if low > high:
            continue
        weigh(loops, tables, work, stale, level)
        stale, cell = level, first_cell(loops, work, loops.home[loops.variables])
        factors = aim(loops, tables, work, level) if unit < 0 else 0
        while low <= high:
            end = piece_end(loops, test, low, high) + 1
            start, stop, doubted = inside_run(loops, test, low, end - 1)
            if doubted:
                _record_doubts(loops, test, work, low, start)
                _record_doubts(loops, test, work, stop, end)
            while low < end:
                in_a = start <= low < stop
                until = stop if in_a else start if low < start else end
                add_points(work, cell + in_a, until - low)
                if unit < 0:
                    _add_run(tables, work, level, factors, cell + in_a, low, until)
                else:
                    _add_unit_run(loops, tables, work, unit, cell + in_a, low, until)
                low = until


@inlined
def _record_doubts(loops: Loops, test: Filter, work: Work, start: int, stop: int) -> None:
    """Record the points of a run, counted in B, that may be in A."""
    level = loops.depth - 1
    for t in range(start, stop):
        if excess_at(loops, test, level, t) <= test.clear:
            loops.t[level] = t
            doubt(loops, work)


@inlined
def _add_run(
    tables: Tables, work: Work, level: int, factors: int, cell: int, start: int, stop: int
) -> None:
    for lane in range(0, tables.primes, LANES):
        modulus, total = modulus_at(tables, lane), every(0.0)
        for t in range(start, stop):
            total = add(total, weight_at(tables, work, factors, t, lane, modulus))
            if t & 7 == 7:  # nine residues of ¾p stay below 2^53
                total = reduce(total, modulus)
        outer = load(work.products, level * tables.primes + lane)
        add_weight(tables, work, cell, lane, outer, reduce(total, modulus), modulus)


@inlined
def _add_unit_run(
    loops: Loops, tables: Tables, work: Work, unit: int, cell: int, start: int, stop: int
) -> None:
    """With k = n − ν fixed, n!/ν! is the difference of n!/((ν − 1)!·(k + 1)) from ν to ν + 1."""
    level, primes, rows = loops.depth - 1, tables.primes, tables.rows
    own, total = loops.place[unit], loops.place[loops.variables]
    nu, n = loops.at[level * loops.forms + own], loops.at[level * loops.forms + total]
    inverse = (n - nu + tables.inverse) * primes
    below = (nu - 1 + tables.shift[own] + start) * primes
    above = (n + tables.shift[total] + start) * primes
    length = (stop - start) * primes
    for lane in range(0, primes, LANES):
        modulus, last = modulus_at(tables, lane), length + lane
        difference = subtract(
            multiply(load(rows, above + last), load(rows, below + last), modulus),
            multiply(load(rows, above + lane), load(rows, below + lane), modulus),
        )
        outer = load(work.products, level * primes + lane)
        outer = multiply(outer, load(rows, inverse + lane), modulus)
        add_weight(tables, work, cell, lane, outer, difference, modulus)
