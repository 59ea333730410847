"""A nest walked a chunk of nodes at a time, so that short loops cost no more than long ones.

Each step is one tight loop over the chunk, with no branch on the data.
"""

import math
from typing import NamedTuple

import numpy as np

from maxgent.enumerate.methods.walk.lanes import (
    add,
    every,
    floor,
    fma,
    load,
    multiply,
    store,
    subtract,
    times,
)
from maxgent.enumerate.methods.walk.native import aligned
from maxgent.enumerate.methods.walk.products import Tables, modulus_at
from maxgent.enumerate.methods.walk.steps import LANES, Filter, Floats, Ints, Loops, shard_key
from maxgent.enumerate.methods.walk.vector_steps import narrowed
from maxgent.enumerate.runtime.compiler import inlined

A_ROW, SEARCH_ROW, _SCRATCH_ROWS = 13, 20, 22
"""The rows of `runs`. A line has up to four runs in B and two in A, of three numbers each."""
_MOST_VECTORS = 16
_MOST_BYTES = 16 * 2**20


class Chunks(NamedTuple):
    """Up to `capacity` nodes for each loop k: nodes at which the loops outside k are fixed.

    Arrays have a row of `capacity` entries for each k. Their floats are all whole numbers.
    """

    capacity: int
    ramp: Floats  # 0, 1, … 7
    moved: Ints  # for each loop in turn, the forms that it must carry; all others are constant
    first_moved: Ints  # where each loop's forms start in `moved`
    size: Ints
    cursor: Ints  # the first node that may have children left
    values: Floats  # row k·forms + f is form f
    low: Floats  # what is left of the node's loop
    high: Floats
    parent: Floats
    t: Floats  # the value of loop k − 1
    excess: Ints
    weights: Floats  # a row of residues for each node: the product of its settled weights
    runs: Ints  # three lists: the runs in B, the runs in A, and the lines still to be searched


def chunks_for(loops: Loops, primes: int) -> Chunks:
    """Allocate the chunks of a nest, holding its root."""
    depth, forms = loops.depth, loops.forms
    # An odd number of vectors keeps the rows of a chunk out of each other's cache sets.
    capacity = LANES * (min(_MOST_VECTORS, _MOST_BYTES // (8 * LANES * depth * forms)) | 1)
    values, weights = aligned(depth * forms * capacity), aligned(depth * capacity * primes)
    values.reshape(depth, forms, capacity)[:] = [[loops.at[form]] for form in range(forms)]
    weights[:primes] = 1
    steps = np.array(loops.step).reshape(depth, forms)
    needed = np.logical_or.accumulate(steps != 0)
    for loop in range(depth):
        needed[loop, : loops.first[loop]] = False
        needed[loop, loops.factors_end[loop] : loops.first[loop + 1]] = False
    return Chunks(
        capacity=capacity,
        ramp=np.arange(LANES, dtype=float),
        moved=np.flatnonzero(needed),
        first_moved=np.cumsum([0, *needed.sum(axis=1)]),
        size=aligned(depth, np.int64),
        cursor=aligned(depth, np.int64),
        values=values,
        low=aligned(depth * capacity),
        high=aligned(depth * capacity),
        parent=aligned(depth * capacity),
        t=aligned(depth * capacity),
        excess=aligned(depth * capacity, np.int64),
        weights=weights,
        runs=aligned(_SCRATCH_ROWS * capacity, np.int64),
    )


@inlined
def next_chunk(loops: Loops, test: Filter, tables: Tables, nodes: Chunks, fresh: bool) -> int:
    """Fill the innermost loop's chunk, and return its size. It is 0 only at the end."""
    last = loops.depth - 1
    loop = last - 1
    if fresh:
        loop = 0
        _open(loops, nodes, 0, 1)
    while 0 <= loop < last:
        size = _expand(loops, nodes, loop)
        if size:
            _settle(loops, test, tables, nodes, loop, size)
            _open(loops, nodes, loop + 1, size)
        loop += 1 if size else -1
    return nodes.size[last] if loop == last else 0


@inlined
def trace(loops: Loops, nodes: Chunks, loop: int, node: int) -> None:
    """Put the values of the loops outside a node into the cursor."""
    while loop:
        loops.t[loop - 1] = int(nodes.t[loop * nodes.capacity + node])
        loop, node = loop - 1, int(nodes.parent[loop * nodes.capacity + node])


@inlined
def _open(loops: Loops, nodes: Chunks, loop: int, size: int) -> None:
    """Bound the loop of each node in a new chunk."""
    nodes.size[loop], nodes.cursor[loop] = size, 0
    row = loop * nodes.capacity
    for node in range(0, size, LANES):
        bounds = every(math.inf), every(math.inf)
        for form in range(loops.first[loop], loops.first[loop + 1]):
            values = load(nodes.values, (loop * loops.forms + form) * nodes.capacity + node)
            ahead, behind = every(loops.ahead[form]), every(loops.behind[form])
            bounds = narrowed(bounds, values, ahead, behind, every(loops.inverse[form]))
        store(nodes.low, row + node, subtract(every(0.0), floor(bounds[0])))
        store(nodes.high, row + node, floor(bounds[1]))
    for node in range(size if loop == loops.shard_loop else 0):
        trace(loops, nodes, loop, node)
        low = int(nodes.low[row + node])
        nodes.low[row + node] = low + (loops.shard - shard_key(loops) - low) % loops.shards


@inlined
def _expand(loops: Loops, nodes: Chunks, loop: int) -> int:
    """Make the next chunk of children, eight at a time; those past a loop's end are overwritten."""
    capacity, size, node = nodes.capacity, 0, nodes.cursor[loop]
    stride = float(loops.shards if loop == loops.shard_loop else 1)
    ramp, row = times(load(nodes.ramp, 0), every(stride)), loop * capacity
    while node < nodes.size[loop] and size + LANES <= capacity:
        low, high = nodes.low[row + node], nodes.high[row + node]
        t = add(ramp, every(low))
        store(nodes.t, row + capacity + size, t)
        store(nodes.parent, row + capacity + size, every(float(node)))
        for place in range(nodes.first_moved[loop], nodes.first_moved[loop + 1]):
            form = nodes.moved[place]
            values = fma(
                t, every(float(loops.step[form])), every(nodes.values[form * capacity + node])
            )
            store(nodes.values, (form + loops.forms) * capacity + size, values)
        steps = int(high - low) + 1 if stride == 1 else math.floor((high - low) / stride) + 1
        if steps > LANES:
            size, nodes.low[row + node] = size + LANES, low + LANES * stride
        else:
            size, node = size + max(steps, 0), node + 1
    nodes.cursor[loop] = node
    return size


@inlined
def _settle(
    loops: Loops, test: Filter, tables: Tables, nodes: Chunks, loop: int, size: int
) -> None:
    """Give each new child its parent's excess and weight, with the factors that `loop` settles."""
    capacity, primes = nodes.capacity, tables.primes
    above, below = loop * capacity, (loop + 1) * capacity
    first, plain = loops.first[loop], loops.factors_end[loop]
    values = (loop + 1) * loops.forms * capacity
    # One pass for each factor, or one copy if there is none. The first pass reads the parents.
    for form in range(first, max(plain, first + 1)):
        row, inherit, settled = values + form * capacity, form == first, form < plain
        for node in range(size if test.active else 0):
            source = above + int(nodes.parent[below + node]) if inherit else below + node
            term = test.table[int(nodes.values[row + node])] if settled else 0
            nodes.excess[below + node] = nodes.excess[source] + term
        shift = tables.shift[form]
        for lane in range(0, primes, LANES):
            modulus = modulus_at(tables, lane)
            for node in range(size):
                source = above + int(nodes.parent[below + node]) if inherit else below + node
                weight = load(nodes.weights, source * primes + lane)
                if settled:
                    index = (int(nodes.values[row + node]) + shift) * primes + lane
                    weight = multiply(weight, load(tables.rows, index), modulus)
                store(nodes.weights, (below + node) * primes + lane, weight)
