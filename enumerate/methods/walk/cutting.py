"""Cutting the stored lines of a linked join by its links, eight at a time.

A link leaves a line the steps t with |step|·t ≤ bound − first, or with −t if the link falls along
it. Both sides are kept divided by |step|, so the *slack* of a link is one subtraction.
docs/walk.md proves that its floor is exact.
"""

import math

from maxgent.enumerate.methods.walk.lanes import Lanes, add, floor, load, smaller, store, subtract
from maxgent.enumerate.methods.walk.links import LENGTH, Links, Stored
from maxgent.enumerate.methods.walk.selection import append, every_like, not_negative, total
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints, Loops
from maxgent.enumerate.runtime.compiler import inlined


@inlined
def store_links(
    loops: Loops, side: Stored, links: Links, row: int, line: int, low: int, count: int, tilted: int
) -> None:
    """Give a line its lane in a block, and lower that block's lane in its group."""
    own, group = side.starts[line >> 3] * LANES, side.starts[line >> 6] * LANES
    # A new block and a new group are empty in every lane.
    for lane in range(0 if line & 7 else LANES):
        side.blocks[own + LENGTH * LANES + lane] = 1
    for place in range(0 if line & 63 else links.end * LANES):
        side.groups[group + place] = math.inf
    own, group = own + (line & 7), group + (line >> 3 & 7)
    for j in range(links.end):
        first = loops.at[links.right_at[j]] + low * links.right_step[j]
        first = first if j > LENGTH else 1 - count if j == LENGTH else tilted
        least, place = min(first, first + (count - 1) * links.right_step[j]), group + j * LANES
        side.blocks[own + j * LANES] = first * links.inverse[j]
        side.groups[place] = min(side.groups[place], least * links.inverse[j])
    side.blocks[own + links.end * LANES] = row


@inlined
def cut_lines(side: Stored, links: Links, lines: int, first: int, starts: bool) -> tuple[int, int]:
    """List the `ends` of the lines that the links from `first` on leave points of.

    Return how many lines and points those are. Without `starts`, no link may fall.
    """
    zero, one, groups, blocks = (
        every_like(side.bounds, 0.0),
        every_like(side.bounds, 1.0),
        (lines + 63) >> 6,
        0,
    )
    _least_slack(side, side.groups, side.starts, groups, first, links.end, side.ahead)
    for place in range(0, groups * LANES, LANES):
        lanes = not_negative(load(side.ahead, place))
        blocks = append(side.open, blocks, load(side.starts, place), lanes, side.selections)
    _least_slack(side, side.blocks, side.open, blocks, first, links.falling, side.ahead)
    if starts:
        _least_slack(side, side.blocks, side.open, blocks, links.falling, links.end, side.behind)
    end, points = side.capacity, zero
    for place in range(blocks):
        row = load(side.blocks, (side.open[place] + links.end) * LANES)
        last = span = floor(load(side.ahead, place * LANES))
        if starts:
            before = smaller(floor(load(side.behind, place * LANES)), zero)
            span, start = add(last, before), subtract(row, before)
            append(side.ends, end - side.capacity, start, not_negative(span), side.selections)
        stop = add(row, add(last, one))
        end = append(side.ends, end, stop, not_negative(span), side.selections)
        points = subtract(points, smaller(subtract(every_like(side.bounds, -1.0), span), zero))
    # Row 0 holds no weight, so it fills up the last eight.
    append(side.ends, end - side.capacity, zero, 255, side.selections)
    append(side.ends, end, zero, 255, side.selections)
    return end - side.capacity, total(points)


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
