"""Cutting the stored lines of a linked join by its links, eight at a time.

A link leaves a line the steps t with |step|·t ≤ bound − first, or with −t if the link falls along
it. Both sides are kept divided by |step|, so the *slack* of a link is one subtraction.
docs/walk.md proves that its floor is exact.
"""

import math

from maxgent.enumerate.methods.walk.lanes import Lanes, add, floor, load, smaller, store, subtract
from maxgent.enumerate.methods.walk.links import TILT, Links, Stored
from maxgent.enumerate.methods.walk.selection import append, every_like, not_negative, total
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints, Loops
from maxgent.enumerate.runtime.compiler import inlined


@inlined
def store_links(
    loops: Loops, side: Stored, links: Links, row: int, line: int, low: int, count: int, tilted: int
) -> None:
    """Give a line its lane in a block, and lower that block's lane in its group."""
    own, group = side.starts[line >> 3] * LANES, side.starts[line >> 6] * LANES
    last = own + links.end * LANES
    # A new block and a new group are empty in every lane.
    for lane in range(0 if line & 7 else LANES):
        side.blocks[last + lane] = -1
    for place in range(0 if line & 63 else links.end * LANES):
        side.groups[group + place] = math.inf
    lane, group = line & 7, group + (line >> 3 & 7)
    for j in range(links.end):
        first = tilted if j == TILT else loops.at[links.right_at[j]] + low * links.right_step[j]
        least, place = min(first, first + (count - 1) * links.right_step[j]), group + j * LANES
        side.blocks[own + j * LANES + lane] = first * links.inverse[j]
        side.groups[place] = min(side.groups[place], least * links.inverse[j])
    side.blocks[last + lane], side.blocks[last + LANES + lane] = count - 1, row


@inlined
def cut_lines(side: Stored, links: Links, lines: int, first: int, starts: bool) -> tuple[int, int]:
    """List the `ends` of the lines that the links from `first` on leave points of.

    Return how many lines and points those are. Without `starts`, no link may fall.
    """
    zero, one, groups = (
        every_like(side.bounds, 0.0),
        every_like(side.bounds, 1.0),
        (lines + 63) >> 6,
    )
    _least_slack(side, side.groups, side.starts, groups, first, links.end, side.ahead)
    for place in range(groups):
        side.lanes[place] = not_negative(load(side.ahead, place * LANES))
    blocks = _pack(side, side.starts, groups, side.open, 0)
    _least_slack(side, side.blocks, side.open, blocks, first, links.falling, side.ahead)
    if starts:
        _least_slack(side, side.blocks, side.open, blocks, links.falling, links.end, side.behind)
    points, minus_one = zero, every_like(side.bounds, -1.0)
    for place in range(blocks):
        own, lane = (side.open[place] + links.end) * LANES, place * LANES
        last = span = floor(smaller(load(side.ahead, lane), load(side.blocks, own)))
        row = load(side.blocks, own + LANES)
        if starts:
            before = smaller(floor(load(side.behind, lane)), zero)
            span = add(last, before)
            store(side.behind, lane, subtract(row, before))
        store(side.ahead, lane, add(row, add(last, one)))
        side.lanes[place] = not_negative(span)
        points = subtract(points, smaller(subtract(minus_one, span), zero))
    if starts:
        _pack(side, side.behind, blocks, side.ends, 0)
    return _pack(side, side.ahead, blocks, side.ends, side.capacity), total(points)


@inlined
def _pack(side: Stored, values: Floats | Ints, count: int, out: Ints, start: int) -> int:
    """List the chosen `lanes` of some vectors, and return their number. Eight zeros follow.

    This is a pass of its own, since loads may have to wait until each store knows its place.
    """
    end = start
    for place in range(count):
        end = append(out, end, load(values, place * LANES), side.lanes[place], side.selections)
    append(out, end, every_like(side.bounds, 0.0), 255, side.selections)
    return end - start


@inlined
def _least_slack(
    side: Stored, table: Floats, starts: Ints, count: int, first: int, end: int, out: Floats
) -> None:
    """Write the least slack of the links from `first` up to `end`, in some blocks or groups.

    Short passes, of four links each, let the processor work on many blocks at once.
    """
    for j in range(first, max(end, first + 1), 4):
        a, b = _bound(side, j, end), _bound(side, j + 1, end)
        c, d = _bound(side, j + 2, end), _bound(side, j + 3, end)
        for place in range(count):
            row = (starts[place] + j) * LANES
            slack = load(out, place * LANES) if j > first else every_like(side.bounds, math.inf)
            slack = _lowered(_lowered(slack, a, table, row), b, table, row + LANES)
            slack = _lowered(_lowered(slack, c, table, row + 2 * LANES), d, table, row + 3 * LANES)
            store(out, place * LANES, slack)


@inlined
def _bound(side: Stored, link: int, end: int) -> Lanes:
    """Past the end it is ∞, so that whatever entry is read for it lowers no slack."""
    return every_like(side.bounds, side.bounds[link] if link < end else math.inf)


@inlined
def _lowered(slack: Lanes, bound: Lanes, table: Floats, index: int) -> Lanes:
    return smaller(subtract(bound, load(table, index)), slack)
