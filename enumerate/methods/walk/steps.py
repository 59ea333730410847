"""The steps through a nest, and the split of a line into A and B.

Python runs these functions on lists of integers of any size, and numba compiles the same source
for int64. So they use only integers, indexing and each other.
"""

from typing import NamedTuple, Protocol

LANES = 8
"""Numbers in one vector of a kernel."""


class Ints(Protocol):
    """A list, an array or a pointer."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


class Floats(Protocol):
    """A list, an array or a pointer."""

    def __getitem__(self, index: int, /) -> float: ...
    def __setitem__(self, index: int, value: float, /) -> None: ...


class Loops(NamedTuple):
    """A nest of `depth` loops over `forms` linear forms, sorted by the last loop that moves them.

    Loop k bounds forms `first[k]` up to `first[k + 1]`. Those below `factors_end[k]` are factors,
    and the last is the loop's own value.
    """

    depth: int
    forms: int
    variables: int
    first: Ints
    factors_end: Ints
    reach: Ints  # loop k moves no form from reach[k] on
    step: Ints  # [k·forms + f]: the change in form f for one step of loop k
    low: Ints  # the range of each form
    high: Ints
    ahead: Floats  # for kernels: half a unit past the end of the range that the form moves towards
    behind: Floats  # and past its other end
    inverse: Floats  # 1/step in the form's own loop
    factor_form: Ints  # each factor's form
    factor_at: Ints  # each factor's index in `at`, once the innermost loop is reached
    shard_loop: int  # the loop that keeps only the nodes of one shard, or -1
    shard: int
    shards: int
    at: Ints  # [k·forms + f]: form f, with the loops from k on at 0
    t: Ints  # where each loop stands
    end: Ints
    excess: Ints  # [k]: the filter's sum over the factors that are settled before loop k


class Filter(NamedTuple):
    """A fixed-point test: the *excess* of a point is a sum of one table entry for each factor.

    An excess up to `a_up_to` proves A, and one above `b_above` proves B. The true excess is convex
    along any line on which the row of n stays on one side of `kink`.
    """

    active: int  # 0 puts every point in A
    table: Ints
    places: int  # an entry is a term times 2^places
    a_up_to: int
    b_above: int
    error_bound: int  # bounds the error of an excess
    kink: int
    has_valley: int  # 0 if `valley` is not known
    valley: int  # along one variable, the true excess falls up to this row and rises from the next
    last_found: Ints  # where the last line had its valley and its two crossings


SHARD_MULTIPLIER = 1_000_003
MOST_SHARDS = 2**30


def limits(loops: Loops, loop: int) -> tuple[int, int]:
    """Return the first and last value of a loop, given the loops outside it."""
    row, own = loop * loops.forms, loops.first[loop + 1] - 1
    low, high = loops.low[own], loops.high[own]
    for form in range(loops.first[loop], own):
        step, value = loops.step[row + form], loops.at[row + form]
        below, above = value - loops.low[form], loops.high[form] - value
        if step < 0:
            step, below, above = -step, above, below
        if step:
            low, high = max(low, -(below // step)), min(high, above // step)
        elif below < 0 or above < 0:
            return 1, 0
    return low, high


def carry(loops: Loops, loop: int) -> None:
    """Carry the forms past a loop, at its current value."""
    row, t = loop * loops.forms, loops.t[loop]
    for index in range(row + loops.first[loop], row + loops.reach[loop]):
        loops.at[index + loops.forms] = loops.at[index] + t * loops.step[index]


def enter(loops: Loops, test: Filter, loop: int) -> None:
    """Carry the forms and the excess past a loop, at its current value."""
    carry(loops, loop)
    if test.active:
        loops.excess[loop + 1] = excess_at(loops, test, loop, loops.t[loop])


def advance(loops: Loops, test: Filter, top: int, bottom: int, fresh: bool) -> int:
    """Move loops `top` up to `bottom` to their first node if `fresh`, else to their next.

    Return the outermost loop that moved, or -1 at the end.
    """
    if top == bottom:
        return top if fresh else -1
    loop = moved = top if fresh else bottom - 1
    while loop >= top:
        if fresh:
            low, loops.end[loop] = limits(loops, loop)
            if loop == loops.shard_loop:
                low += (loops.shard - shard_key(loops) - low) % loops.shards
            loops.t[loop] = low
        else:
            loops.t[loop] += loops.shards if loop == loops.shard_loop else 1
        fresh = loops.t[loop] <= loops.end[loop]
        if fresh:
            enter(loops, test, loop)
            loop += 1
            if loop == bottom:
                return moved
        else:
            loop -= 1
            moved = min(moved, loop)
    return -1


def shard_key(loops: Loops) -> int:
    """Hash the loops outside `shard_loop`: a node is in shard (key + t) mod `shards`."""
    key = 0
    for loop in range(loops.shard_loop):
        key = (key + loops.t[loop]) % loops.shards * SHARD_MULTIPLIER % loops.shards
    return key


def excess_at(loops: Loops, test: Filter, loop: int, t: int) -> int:
    """Return the excess of the factors that are settled once loop `loop` stands at `t`."""
    row, total = loop * loops.forms, loops.excess[loop]
    for form in range(loops.first[loop], loops.factors_end[loop]):
        total += test.table[loops.at[row + form] + t * loops.step[row + form]]
    return total


def convex_end(loops: Loops, test: Filter, low: int, high: int) -> int:
    """Return how far from `low` the innermost line goes before n passes the kink."""
    index = (loops.depth - 1) * loops.forms + loops.factor_form[loops.variables]
    step = loops.step[index]
    to_kink = test.kink - loops.at[index] - low * step
    if step > 0 and 0 <= to_kink < (high - low) * step:
        return low + to_kink // step
    if step < 0 and (high - low) * step <= to_kink < 0:
        return low + (to_kink + 1) // step
    return high


def last_inside(loops: Loops, test: Filter, inside: int, outside: int, kind: int) -> int:
    """Return a t that passes a test while its neighbour towards `outside` does not.

    Kind 0 tests that the excess falls on reaching t; kinds 1 and 2 that t is proved to be in A. The
    search gallops from its last answer, since neighbouring lines are alike.
    """
    loop = loops.depth - 1
    stride = 1 if outside > inside else -1
    toward, probe = stride, test.last_found[kind]
    if (probe - inside) * toward <= 0:
        probe = inside + toward
    elif (outside - probe) * toward <= 0:
        probe = outside - toward
    while (outside - inside) * toward > 1:
        if (probe - inside) * toward <= 0 or (outside - probe) * toward <= 0:
            probe, stride = (inside + outside) >> 1, 0
        bar = test.a_up_to if kind else excess_at(loops, test, loop, probe - 1) - 1
        if excess_at(loops, test, loop, probe) <= bar:
            inside, probe = probe, probe + stride
        else:
            outside, probe = probe, probe - stride
        stride *= 2
    test.last_found[kind] = inside
    return inside


def inside_run(loops: Loops, test: Filter, low: int, high: int) -> tuple[int, int, bool]:
    """Split a convex stretch of the innermost line, as (start, stop, unsettled).

    Every t with start ≤ t < stop is in A. All others are in B, unless `unsettled`: then some
    need the exact test, and an empty range stands at the least computed excess.
    """
    if not test.active:
        return low, high + 1, False
    loop = loops.depth - 1
    at_high = excess_at(loops, test, loop, high)
    at_low = excess_at(loops, test, loop, low)
    start, last = low, high
    if at_low > test.a_up_to and at_high > test.a_up_to:
        valley = last_inside(loops, test, low, high + 1, 0)
        depth = excess_at(loops, test, loop, valley)
        if depth > test.a_up_to:
            # Beside the valley, the true excess falls by at most twice the error bound in a step.
            unsettled = depth <= test.b_above + 2 * test.error_bound * (high - low)
            start = valley if unsettled else low
            return start, start, unsettled
    else:
        valley = low if at_low <= test.a_up_to else high
    unsettled = False
    if at_low > test.a_up_to:
        start = last_inside(loops, test, valley, low, 1)
        unsettled = excess_at(loops, test, loop, start - 1) <= test.b_above
    if at_high > test.a_up_to:
        last = last_inside(loops, test, valley, high, 2)
        unsettled = unsettled or excess_at(loops, test, loop, last + 1) <= test.b_above
    return start, last + 1, unsettled


def list_lines(loops: Loops, test: Filter, fresh: bool, out: Ints, most: int) -> tuple[int, bool]:
    """Write up to `most` convex stretches; return their number, and whether more may follow.

    A record is the table row of each variable at the stretch's first point, its length, and
    `inside_run` counted from that point.
    """
    loop, m, count = loops.depth - 1, loops.variables, 0
    for _ in range(most // 2):
        if advance(loops, test, 0, loop, fresh) < 0:
            return count, False
        fresh = False
        low, high = limits(loops, loop)
        while low <= high:
            end = convex_end(loops, test, low, high)
            start, stop, unsettled = inside_run(loops, test, low, end)
            record = count * (m + 4)
            for j in range(m):
                step = loops.step[loop * loops.forms + loops.factor_form[j]]
                out[record + j] = loops.at[loops.factor_at[j]] + low * step
            out[record + m] = end + 1 - low
            out[record + m + 1] = start - low
            out[record + m + 2] = stop - low
            out[record + m + 3] = unsettled
            count += 1
            low = end + 1
    return count, True
