"""The compiled walk by lines: each line splits into runs, and each run is summed at once."""

from maxgent.enumerate.methods.walk.chunks import A_ROW, SEARCH_ROW, Chunks, next_chunk, trace
from maxgent.enumerate.methods.walk.lanes import add, every, load, multiply, reduce, subtract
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
)
from maxgent.enumerate.methods.walk.steps import (
    LANES,
    Filter,
    Ints,
    Loops,
    convex_end,
    excess_at,
    inside_run,
    list_lines,
)
from maxgent.enumerate.runtime.compiler import inlined, kernel, pointers, rolled


@kernel
def lines_into(loops: Loops, test: Filter, fresh: bool, out: Ints, most: int) -> tuple[int, bool]:
    """Run `list_lines`, compiled."""
    return list_lines(pointers(loops), pointers(test), fresh, out, most)


@kernel
@rolled
def count_lines(
    nest: Loops, split: Filter, batch: Tables, out: Work, scratch: Chunks, unit: int
) -> None:
    """Add a shard's points and residues to `out`. `unit` is the line's variable, or -1."""
    loops, test, tables, work = pointers(nest), pointers(split), pointers(batch), pointers(out)
    nodes, fresh = pointers(scratch), True
    while not work.stop[0]:
        size, fresh = next_chunk(loops, test, tables, nodes, fresh), False
        if not size:
            return
        in_b, in_a, mixed = _classify(loops, test, nodes, unit, size)
        first_a, first_mixed = A_ROW * nodes.capacity, SEARCH_ROW * nodes.capacity
        for place in range(first_mixed, mixed):
            node = nodes.runs[place]
            low, high = _visit(loops, nodes, node)
            while low <= high:
                end = convex_end(loops, test, low, high) + 1
                start, stop, unsettled = inside_run(loops, test, low, end - 1)
                if unsettled:
                    trace(loops, nodes, loops.depth - 1, node)
                    _record_undecided(loops, test, work, low, start)
                    _record_undecided(loops, test, work, stop, end)
                in_b = _listed(nodes, in_b, node, low, start, True)
                in_a = _listed(nodes, in_a, node, start, stop, True)
                in_b = _listed(nodes, in_b, node, stop, end, True)
                low = end
        for side in range(2):
            begin, end = (first_a, in_a) if side else (0, in_b)
            if unit < 0:
                _add_runs(loops, tables, work, nodes, side, begin, end)
            else:
                _add_unit_runs(loops, tables, work, nodes, unit, side, begin, end)


@inlined
def _listed(nodes: Chunks, place: int, node: int, start: int, stop: int, wanted: bool) -> int:
    """Append a run to a list if it is wanted and has a point; return the list's new end."""
    nodes.runs[place], nodes.runs[place + 1], nodes.runs[place + 2] = node, start, stop
    return place + 3 * (wanted & (start < stop))


@inlined
def _classify(
    loops: Loops, test: Filter, nodes: Chunks, unit: int, size: int
) -> tuple[int, int, int]:
    """List as runs the lines that lie wholly in B or in A, and list the rest to be searched.

    On a unit line the true excess falls to the valley and then rises. So it is least beside the
    valley, and greatest at an end.
    """
    loop, capacity, table = loops.depth - 1, nodes.capacity, test.table
    in_b, in_a, mixed = 0, A_ROW * capacity, SEARCH_ROW * capacity
    own = (loop * loops.forms + loops.factor_form[max(unit, 0)]) * capacity
    total = (loop * loops.forms + loops.factor_form[loops.variables]) * capacity
    turns = test.valley < loops.high[loops.factor_form[max(unit, 0)]]
    for node in range(size):
        low, high = int(nodes.low[loop * capacity + node]), int(nodes.high[loop * capacity + node])
        all_a, all_b = not test.active, False
        if test.has_valley and unit >= 0:
            # An empty line reads row 0, which is there.
            some, base = low <= high, nodes.excess[loop * capacity + node]
            nu, n = int(nodes.values[own + node]) * some, int(nodes.values[total + node]) * some
            first, last = low * some, high * some
            least = at_last = table[nu + last] + table[n + last]
            if turns:
                before = max(first, min(last, test.valley - nu))
                after = min(before + 1, last)
                least = table[nu + before] + table[n + before]
                least = min(least, table[nu + after] + table[n + after])
            all_b = base + least > test.b_above
            if not all_b:
                all_a = base + max(table[nu + first] + table[n + first], at_last) <= test.a_up_to
        in_a = _listed(nodes, in_a, node, low, high + 1, all_a)
        in_b = _listed(nodes, in_b, node, low, high + 1, all_b)
        nodes.runs[mixed] = node
        mixed += (low <= high) & (not all_a) & (not all_b)
    return in_b, in_a, mixed


@inlined
def _visit(loops: Loops, nodes: Chunks, node: int) -> tuple[int, int]:
    """Put the cursor on a line, as far as `steps` needs it, and return the line's ends."""
    loop = loops.depth - 1
    row, index = loop * loops.forms, loop * nodes.capacity + node
    for form in range(row + loops.first[loop], row + loops.factors_end[loop]):
        loops.at[form] = int(nodes.values[form * nodes.capacity + node])
    loops.excess[loop] = nodes.excess[index]
    return int(nodes.low[index]), int(nodes.high[index])


@inlined
def _record_undecided(loops: Loops, test: Filter, work: Work, start: int, stop: int) -> None:
    """Record the points of a run, counted in B, that may be in A."""
    loop = loops.depth - 1
    for t in range(start, stop):
        if excess_at(loops, test, loop, t) <= test.b_above:
            loops.t[loop] = t
            record_undecided(loops, work)


@inlined
def _add_runs(
    loops: Loops, tables: Tables, work: Work, nodes: Chunks, side: int, begin: int, end: int
) -> None:
    """Sum each run of a list point by point."""
    loop, primes = loops.depth - 1, tables.primes
    for place in range(begin, end, 3):
        node, start, stop = nodes.runs[place], nodes.runs[place + 1], nodes.runs[place + 2]
        subset = side + (first_subset(work, _outermost(loops, nodes, node)) if work.grouped else 0)
        add_points(work, subset, stop - start)
        _visit(loops, nodes, node)
        factors = locate_factors(loops, tables, work, loop)
        for lane in range(0, primes, LANES):
            modulus, total = modulus_at(tables, lane), every(0.0)
            for t in range(start, stop):
                total = add(total, product_at(tables, work, factors, t, lane, modulus))
                if t & 7 == 7:  # nine residues of ¾p stay below 2^53
                    total = reduce(total, modulus)
            outer = load(nodes.weights, (loop * nodes.capacity + node) * primes + lane)
            add_weight(tables, work, subset, lane, outer, reduce(total, modulus), modulus)


@inlined
def _outermost(loops: Loops, nodes: Chunks, node: int) -> int:
    """Return where loop 1 stands on a line."""
    for loop in range(loops.depth - 1, 2, -1):
        node = int(nodes.parent[loop * nodes.capacity + node])
    return int(nodes.t[2 * nodes.capacity + node])


@inlined
def _add_unit_runs(
    loops: Loops,
    tables: Tables,
    work: Work,
    nodes: Chunks,
    unit: int,
    subset: int,
    begin: int,
    end: int,
) -> None:
    """With k = n − ν fixed, n!/ν! is the difference of n!/((ν − 1)!·(k + 1)) from ν to ν + 1."""
    loop, primes, rows, runs = loops.depth - 1, tables.primes, tables.rows, nodes.runs
    own, total = loops.factor_form[unit], loops.factor_form[loops.variables]
    below, above = tables.shift[own] - 1, tables.shift[total]
    own, total = (
        (loop * loops.forms + own) * nodes.capacity,
        (loop * loops.forms + total) * nodes.capacity,
    )
    points = 0
    for place in range(begin, end, 3):
        points += runs[place + 2] - runs[place + 1]
    add_points(work, subset, points)
    for lane in range(0, primes, LANES):
        modulus, found, terms = modulus_at(tables, lane), every(0.0), 0
        for place in range(begin, end, 3):
            node, start, stop = runs[place], runs[place + 1], runs[place + 2]
            nu, n = int(nodes.values[own + node]), int(nodes.values[total + node])
            lower, upper = (nu + below) * primes + lane, (n + above) * primes + lane
            start, stop = start * primes, stop * primes
            difference = multiply(load(rows, upper + stop), load(rows, lower + stop), modulus)
            if rows[lower + start]:  # only 1/(−1)! is 0, and most runs start there
                before = multiply(load(rows, upper + start), load(rows, lower + start), modulus)
                difference = subtract(difference, before)
            outer = load(nodes.weights, (loop * nodes.capacity + node) * primes + lane)
            outer = multiply(outer, load(rows, (n - nu + tables.inverse) * primes + lane), modulus)
            # A product is within 0.65p of 0, so this one is below 0.65p·1.3p < p².
            found, terms = add(found, multiply(outer, difference, modulus)), terms + 1
            if terms & 7 == 0:
                found = reduce(found, modulus)
        add_weight(tables, work, subset, lane, reduce(found, modulus), every(1.0), modulus)
