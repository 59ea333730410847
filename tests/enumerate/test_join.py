"""The join's short cuts against the plain walk, and its arithmetic at the proved bounds."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from walks import every_plan, query_of, walked

from maxgent.enumerate.methods.walk import bundles, compiled, join_kernel, launch, plain, right_side
from maxgent.enumerate.methods.walk.census import sampled_widths
from maxgent.enumerate.methods.walk.dot_products import (
    MOST_TERMS,
    plus_product,
    plus_residue,
    residue_of,
    sum_for,
)
from maxgent.enumerate.methods.walk.lanes import load, store
from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.plan import Plan
from maxgent.enumerate.methods.walk.products import Tables, modulus_at
from maxgent.enumerate.methods.walk.residues import Residues, _primes
from maxgent.enumerate.methods.walk.shape import shape_of
from maxgent.enumerate.runtime.compiler import kernel, pointers
from maxgent.enumerate.runtime.snapshot import Sharding, Snapshot
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.exact.weight import Multinomial

PRIMES = _primes(8, 1)


@kernel
def dot_and_sum(given, terms):
    """Rows 3i and 3i + 1 are multiplied, and row 3i + 2 is added. Rows 0 and 1 get the sums."""
    tables, products, residues = pointers(given), sum_for(terms), sum_for(0, terms)
    for row in range(0, 24 * terms, 24):
        products = plus_product(products, load(tables.rows, row), load(tables.rows, row + 8))
        residues = plus_residue(residues, load(tables.rows, row + 16))
    store(tables.rows, 0, residue_of(products, modulus_at(tables, 0)))
    store(tables.rows, 8, residue_of(residues, modulus_at(tables, 0)))


@pytest.mark.parametrize("terms", [0, 1, 7, MOST_TERMS])
def test_dot_products_are_exact_at_their_bounds(terms):
    draw = random.Random(terms).randint
    lanes = [
        lambda: (2**50, 2**52, 2**50),
        lambda: (-(2**50), 2**52, -(2**50)),
        lambda: (2**50 - 1, 2**52 - 1, 2**50 - 1),
        lambda: (1 - 2**50, 2**52 - 1, 1),
        # Halfway between two high parts, where the low part is largest.
        lambda: (2**50, 2**52 - 3, 0),
        lambda: (2**50, 2**52 - 1, -1),
        lambda: (draw(-3, 3), draw(-3, 3), draw(-3, 3)),
        lambda: (draw(-(2**50), 2**50), draw(-(2**52), 2**52), draw(-(2**50), 2**50)),
    ]
    values = [[lane() for _ in range(terms)] for lane in lanes]
    rows = np.zeros((terms + 1, 3, 8))
    rows[:terms] = np.array(values, float).reshape(8, terms, 3).transpose(1, 2, 0)
    primes = np.array(PRIMES, float)
    dot_and_sum(Tables(8, -primes, 1 / primes, rows.ravel(), np.zeros(1, np.int64), 0), terms)
    for p, lane, dot, total in zip(PRIMES, values, *rows[0, :2].tolist(), strict=True):
        assert max(abs(dot), abs(total)) < 0.6 * p
        assert Fraction(dot) % p == sum(a * b for a, b, _ in lane) % p
        assert Fraction(total) % p == sum(c for _, _, c in lane) % p


@kernel
def running_totals(given, scratch, count):
    right_side.accumulate(pointers(given), pointers(scratch), count, 0, 0)


def test_running_totals_stay_fit_for_a_dot_product():
    part, primes = right_side.right_part(NETWORK_LOOPS, 8, 10**6), np.array(PRIMES, float)
    weights = [int(0.65 * p) * (-1) ** lane for lane, p in enumerate(PRIMES)]
    part.weights[:8], count = weights, 1001
    tables = Tables(8, -primes, 1 / primes, primes, np.zeros(1, np.int64), 0)
    running_totals(tables, part, count)
    for i, row in enumerate(part.running.reshape(-1, 8)[: count + 1].tolist()):
        for p, weight, total in zip(PRIMES, weights, row, strict=True):
            assert abs(total * weight) <= 2**102
            assert Fraction(total) % p == i * weight % p


NETWORK = (
    "a + 0b + 0c + 0d + 0e + 0f >= 0; 14 <= a + d + f <= 16; 130 <= c + e + f <= 136; "
    "11 <= b + d + e <= 13; d <= 5; e <= 7; f <= 8"
)
NETWORK_LOOPS = Order(
    (
        (0, 0, 0, 0, 0, 0),
        (-1, 0, 0, 0, 0, 0),
        (1, 1, 0, 0, 0, 0),
        (0, -1, 0, 0, 1, 0),
        (-1, 1, 0, 0, -1, 1),
        (0, 0, 0, 1, 0, 0),
        (0, 0, 1, 0, 0, 0),
    ),
    4,
    5,
)


def joined(query, order, level=1, shards=1):
    shape = shape_of(query.region)
    nest = Nest(shape, order)
    start = Snapshot(
        {}, Sharding(shape.origin, order.vectors, level, shards, (order.left, order.right))
    )
    return walked(compiled, query, Plan(nest, sampled_widths(nest), True, 0.01), start=start)


def by_lines(query):
    return walked(plain, query, next(every_plan(query)))


def reversed_loop(order, loop):
    vectors = list(order.vectors)
    vectors[loop] = tuple(-step for step in vectors[loop])
    return replace(order, vectors=tuple(vectors))


def test_which_factors_are_kept():
    assert NETWORK_LOOPS.bundles == [[0, 5], [1, 4]]
    assert NETWORK_LOOPS.steady == 3
    skew = list(NETWORK_LOOPS.vectors)
    skew[3] = (1, 3, 0, 0, 2, 0)
    assert not replace(NETWORK_LOOPS, vectors=tuple(skew)).bundles
    assert replace(NETWORK_LOOPS, vectors=tuple(skew)).steady == 4


@pytest.mark.parametrize(
    ("kind", "level"), [(EntropySplit, "1/20"), (DistanceSplit, "1/25"), (None, None)]
)
def test_lines_slide_and_bundles_shift_either_way(kind, level, monkeypatch):
    query = query_of(NETWORK, kind, level)
    expected = by_lines(query)
    assert kind is None or min(expected.a.points, expected.b.points) > 1000
    for loop in range(3, 7):
        # Shards of the innermost shared loop make lines jump by several steps.
        for shards in (1, 2, 3, 5):
            assert joined(query, reversed_loop(NETWORK_LOOPS, loop), 3, shards) == expected
    monkeypatch.setattr(bundles, "_MOST_BYTES", 0)
    for room in (2000, 5000, 10**5):
        monkeypatch.setattr(launch, "RIGHT_BYTES", room)
        assert joined(query, NETWORK_LOOPS) == expected


def test_undecided_points_are_found_again_in_a_line_that_slid(monkeypatch):
    query = query_of(NETWORK, EntropySplit, "1/20")
    tight = launch.tabulated_filter

    def loose(nest, statistic):
        test = tight(nest, statistic)
        margin = int(np.abs(test.table).max()) >> 11
        return test._replace(a_up_to=-margin, b_above=margin)

    expected = by_lines(query)
    monkeypatch.setattr(launch, "tabulated_filter", loose)
    assert joined(query, NETWORK_LOOPS) == expected
    monkeypatch.setattr(EntropySplit, "in_a", lambda self, nu: False)
    assert joined(query, NETWORK_LOOPS).a.points < expected.a.points - 100


@pytest.mark.parametrize(
    ("text", "vectors", "count"),
    [
        (
            f"a + b + c = {2 * join_kernel.STRETCH + 50}; c <= 2; 300 <= d <= 311",
            [(1, 0, -1, 0), (1, -1, 0, 0)],
            0,
        ),
        ("a + b + c = 60; a - c = 4; d <= 9", [(1, -2, 1, 0)], 1),
    ],
    ids=["several stretches", "one bundle"],
)
def test_other_left_lines(text, vectors, count):
    query = query_of(text, EntropySplit, "1/50")
    order = Order(((0, 0, 0, 0), *vectors, (0, 0, 0, 1)), len(vectors), len(vectors) + 1)
    assert len(order.bundles) == count
    expected = by_lines(query)
    assert expected.a.points
    assert expected.b.points
    assert joined(query, order, 0) == expected


@pytest.mark.parametrize("prior", [None, tuple(Fraction(k, 12) for k in (2, 6, 3, 1))])
def test_the_divisor_divides_every_weight(prior):
    query = query_of("300 <= x + y <= 301; 900 <= y + z <= 901; 280 <= y + w <= 281; y <= 100")
    query = replace(query, weight=Multinomial(prior)) if prior else query
    lines, *others = every_plan(query)
    join = next(plan for plan in others if plan.nest.order.right)
    points = product((300, 301), range(101), (900, 901), (280, 281))
    weights = [query.weight.of((s - y, y, t - y, u - y)) for s, y, t, u in points]
    by_ranges, residues = Residues(query, lines.nest), Residues(query, join.nest)
    assert residues._divisor > by_ranges._divisor > 2**100
    assert math.gcd(*(int(weight * residues.scale) for weight in weights)) % residues._divisor == 0
    for plan in (lines, join):
        assert walked(compiled, query, plan).all.weight == sum(weights)
