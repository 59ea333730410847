"""What the kernel of a linked join is told of its links, and its room for a right side."""

import math
from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.walk.cost import wide_links
from maxgent.enumerate.methods.walk.metric import floats
from maxgent.enumerate.methods.walk.native import aligned
from maxgent.enumerate.methods.walk.nest import Link, Nest
from maxgent.enumerate.methods.walk.residues import Residues
from maxgent.enumerate.methods.walk.selection import selections
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints
from maxgent.enumerate.query import Query

TILT = 0
"""The place of a condition that is tested as a link is. It passes each line that may reach A."""
_MOST_ROWS = 2**20
"""Keeps the rows of a right side, and its number of points, exact in float32."""
_MOST_TILT = 2**60


class Links(NamedTuple):
    """The links after `TILT` up to `end`, each as left part + right part ≤ `limit`.

    The right part rises or stays along the innermost loop, except in the links from `falling` on.
    """

    end: int
    falling: int
    only_a: int  # 1 leaves out side B
    left_at: Ints  # the index in `Loops.at` of the left part, where its line starts
    left_step: Ints  # its change in one step along that line
    right_at: Ints
    right_step: Ints
    limit: Ints
    inverse: Floats  # 1/|right_step|; for a step of 0, so large that any slack passes a whole line
    tilt: Ints  # a multiplier ≥ 0, in the filter's units


class Stored(NamedTuple):
    """Room for a right side of up to `capacity` rows. A larger one is taken in several parts.

    A line has a row for each point and one more. Eight lines make a *block*, and eight blocks a
    *group*, with one lane for each.
    """

    left: int
    right: int
    capacity: int
    stride: int  # the entries of a row of `running`: four, if the other four primes are the same
    running: Floats  # for each vector of primes and row: the weight of the line's earlier points
    excess: Ints  # of the row's point
    line: Ints  # the line of the row
    loops: Ints  # for each line, the loop values of the point that would be in row 0
    blocks: Floats  # each link's right part at the line's start; its steps; its first row
    groups: Floats  # the least of each link's right part in each block
    bounds: Floats  # the most that each link allows its right part. All these are times `inverse`
    open: Ints  # the starts of the blocks that the links may leave points of
    ends: Ints  # the first row of each line that they do; from `capacity` on, the row past its last
    ahead: Floats  # the least slack of the rising links, in each lane of the open blocks
    behind: Floats  # and that of the falling ones
    lanes: Ints  # the lanes that are kept, of each block or group
    starts: Ints  # the vector at which each block or group starts
    selections: Ints


def links_of(nest: Nest, query: Query, places: int) -> Links:
    """Describe the links of a nest, for a filter with that many places."""
    left, right = nest.order.right - 1, nest.depth - 1
    links = sorted(nest.links, key=lambda link: link.steps[right] < 0)
    steps = [link.steps[right] for link in links]
    least = query.statistic.least() if query.statistic else None
    return Links(
        end=1 + len(links),
        falling=1 + sum(step >= 0 for step in steps),
        only_a=int(query.only_a),
        left_at=[0, *(nest.index_at(link.left, left) for link in links)],
        left_step=[0, *(link.steps[left] for link in links)],
        right_at=[0, *(nest.index_at(link.right, right) for link in links)],
        right_step=[0, *steps],
        limit=[0, *(link.limit for link in links)],
        inverse=[1.0, *(1 / abs(step) if step else 4.0 * _MOST_ROWS for step in steps)],
        tilt=[0, *_tilt(nest, links, least, places)],
    )


def _tilt(
    nest: Nest, links: list[Link], least: tuple[list[float], list[float]] | None, places: int
) -> list[int]:
    """Guess the links' Lagrange multipliers by least squares. Any ≥ 0 give a true bound."""
    if least is None:
        return [0] * len(links)
    (point, slope), forms = map(np.array, least), nest.shape.forms
    normals, ends = (
        floats([f.coefficients for f in forms]),
        floats([(f.low, f.high) for f in forms]),
    )
    slack = np.abs(ends - (normals @ point)[:, None]).min(axis=1)
    root = np.sqrt(point)
    system = np.vstack([normals.T * root[:, None], np.diag(slack)])
    found = np.linalg.lstsq(system, np.concatenate([-slope * root, 0 * slack]))[0]
    tilt = [max(0, int(math.ldexp(link.sign * found[link.form], places))) for link in links]
    size = sum(multiplier * link.size for multiplier, link in zip(tilt, links, strict=True))
    return [multiplier // (1 + size // _MOST_TILT) for multiplier in tilt]


def stored_for(nest: Nest, residues: Residues, size: int) -> Stored:
    """Allocate about `size` bytes, of which only those in use become resident."""
    primes = residues.width
    levels, links = nest.depth - nest.order.right, 1 + len(nest.links)
    capacity = max(2 * LANES, min(_MOST_ROWS, size // (8 * (primes + 3) + 4 * levels + 4 * links)))
    lines = capacity // 2 + LANES**2
    kind = np.float64 if wide_links(nest) else np.float32
    return Stored(
        left=nest.order.left,
        right=nest.order.right,
        capacity=capacity,
        stride=LANES // 2 if residues.repeats else LANES,
        running=aligned(capacity * primes),
        excess=np.zeros(capacity + LANES, np.int64),
        line=np.zeros(capacity, np.int32),
        loops=np.zeros(lines * levels, np.int64),
        blocks=aligned(lines * (links + 2)).view(kind),
        groups=aligned(lines * (links + 2) // LANES + 4 * LANES).view(kind),
        bounds=np.zeros(links + 4, kind),
        open=np.zeros(lines, np.int32),
        ends=np.zeros(2 * capacity, np.int32),
        ahead=aligned(lines).view(kind),
        behind=aligned(lines).view(kind),
        lanes=np.zeros(lines // LANES, np.int32),
        starts=np.arange(lines // LANES, dtype=np.int32) * (links + 2),
        selections=selections(),
    )
