"""Weights as residues inside a kernel: tables of factorials, products and totals."""

from typing import NamedTuple

import maxgent.enumerate.methods.walk.vector_steps  # noqa: F401
from maxgent.enumerate.methods.walk.lanes import (
    Lanes,
    Modulus,
    every,
    load,
    muladd,
    multiply,
    store,
)
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints, Loops
from maxgent.enumerate.runtime.compiler import inlined, kernel, pointers

LIMB_BITS = 60


class Tables(NamedTuple):
    """One batch of primes. A row of `rows` holds one residue for each; row 0 is all ones."""

    primes: int
    negated: Floats
    reciprocals: Floats
    rows: Floats
    shift: Ints  # a factor's weight is in row (value of its form) + shift[form]
    inverse: int  # 1/(n − ν + 1) is in row (n's form) − (ν's form) + inverse, for a unit line


class Work(NamedTuple):
    """What one call of a kernel writes. A subset is 2·slot for B, and 2·slot + 1 for A."""

    grouped: int  # 1 for a slot for each value of loop 1, 0 for a single one
    first_group: int  # the least value of loop 1
    products: Floats  # row k: the product of the weights that are settled before loop k
    sums: Floats  # a row for each subset
    points: Ints  # two limbs for each subset
    offsets: Ints  # where each factor of the current line has its weight, and its stride
    undecided: Ints  # how many points the filter could not place, then their loop values
    most_undecided: int
    stop: Ints  # another thread sets this to end the call


@inlined
def modulus_at(tables: Tables, lane: int) -> Modulus:
    """Return the primes of one vector."""
    return load(tables.negated, lane), load(tables.reciprocals, lane)


@inlined
def weigh(loops: Loops, tables: Tables, work: Work, top: int, bottom: int) -> None:
    """Bring `products` up to date after loops `top` up to `bottom` have moved."""
    primes, products = tables.primes, work.products
    for loop in range(top, bottom):
        source, target = loop * primes, (loop + 1) * primes
        for form in range(loops.first[loop], loops.factors_end[loop]):
            index = (loops.at[(loop + 1) * loops.forms + form] + tables.shift[form]) * primes
            for lane in range(0, primes, LANES):
                before, weight = load(products, source + lane), load(tables.rows, index + lane)
                store(products, target + lane, multiply(before, weight, modulus_at(tables, lane)))
            source = target
        for lane in range(0, primes if source < target else 0, LANES):
            store(products, target + lane, load(products, source + lane))


@inlined
def locate_factors(loops: Loops, tables: Tables, work: Work, loop: int) -> int:
    """Set `offsets` for the line of a loop, and return its number of factors, at least 2."""
    row, count = loop * loops.forms, 0
    for form in range(loops.first[loop], loops.factors_end[loop]):
        work.offsets[2 * count] = (loops.at[row + form] + tables.shift[form]) * tables.primes
        work.offsets[2 * count + 1] = loops.step[row + form] * tables.primes
        count += 1
    while count < 2:
        work.offsets[2 * count] = work.offsets[2 * count + 1] = 0
        count += 1
    return count


@inlined
def product_at(
    tables: Tables, work: Work, factors: int, t: int, lane: int, modulus: Modulus
) -> Lanes:
    """Return the product of the weights that the located line moves, at `t`."""
    offsets = work.offsets
    product = multiply(
        load(tables.rows, offsets[0] + t * offsets[1] + lane),
        load(tables.rows, offsets[2] + t * offsets[3] + lane),
        modulus,
    )
    for j in range(2, factors):
        weight = load(tables.rows, offsets[2 * j] + t * offsets[2 * j + 1] + lane)
        product = multiply(product, weight, modulus)
    return product


@inlined
def first_subset(work: Work, t: int) -> int:
    """Return the subset of B where loop 1 stands at `t`."""
    return 2 * (t - work.first_group) * work.grouped


@inlined
def add_weight(
    tables: Tables, work: Work, subset: int, lane: int, a: Lanes, b: Lanes, modulus: Modulus
) -> None:
    """Add a·b to a subset."""
    index = subset * tables.primes + lane
    store(work.sums, index, muladd(a, b, load(work.sums, index), modulus))


@inlined
def add_points(work: Work, subset: int, points: int) -> None:
    """Add up to 2^62 points to a subset."""
    low = work.points[2 * subset] + points
    if low >> LIMB_BITS:
        work.points[2 * subset + 1] += low >> LIMB_BITS
        low &= (1 << LIMB_BITS) - 1
    work.points[2 * subset] = low


@inlined
def record_undecided(loops: Loops, work: Work) -> int:
    """Record the cursor as a point for the exact test; return where, or 0 if the list is full."""
    work.undecided[0] += 1
    if work.undecided[0] > work.most_undecided:
        return 0
    record = 1 + (work.undecided[0] - 1) * loops.depth
    for loop in range(loops.depth):
        work.undecided[record + loop] = loops.t[loop]
    return record


@kernel
def fill_products(given: Tables, row: int, count: int, value: int, step: int) -> None:
    """Write 1 in `row`, then `count` more rows by `step`, each the last times a moving `value`."""
    tables = pointers(given)
    primes = tables.primes
    for lane in range(0, primes, LANES):
        store(tables.rows, row * primes + lane, every(1.0))
    for i in range(count):
        index, factor = (row + i * step) * primes, every(float(value + i * step))
        for lane in range(0, primes, LANES):
            product = multiply(load(tables.rows, index + lane), factor, modulus_at(tables, lane))
            store(tables.rows, index + step * primes + lane, product)


@kernel
def scale_by_powers(given: Tables, row: int, count: int, step: int) -> None:
    """Multiply the k-th of `count` rows, from `row` on by `step`, by row 0 to the power k."""
    tables = pointers(given)
    primes = tables.primes
    for lane in range(0, primes, LANES):
        modulus, power = modulus_at(tables, lane), every(1.0)
        for i in range(count):
            index = (row + i * step) * primes + lane
            store(tables.rows, index, multiply(load(tables.rows, index), power, modulus))
            power = multiply(power, load(tables.rows, lane), modulus)


@kernel
def fill_inverses(given: Tables, row: int, count: int, value: int) -> None:
    """Turn rising `fill_products`, with the last row inverted, into 1/value, 1/(value + 1) …"""
    tables = pointers(given)
    primes, last = tables.primes, (row + count) * tables.primes
    for i in range(count - 1, -1, -1):
        index, factor = (row + i) * primes, every(float(value + i))
        for lane in range(0, primes, LANES):
            modulus, inverse = modulus_at(tables, lane), load(tables.rows, last + lane)
            product = multiply(load(tables.rows, index + lane), inverse, modulus)
            store(tables.rows, index + lane, product)
            store(tables.rows, last + lane, multiply(inverse, factor, modulus))
