"""The join whose sides share rows, against the brute force and the walk by lines."""

import itertools
import math
import random
from dataclasses import replace
from fractions import Fraction

import brute
import numpy as np
import pytest
from walks import Memory, by_axes, query_of, walked

from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods import walk
from maxgent.enumerate.methods.walk import compiled, launch, plain
from maxgent.enumerate.methods.walk.census import sampled_widths
from maxgent.enumerate.methods.walk.cost import SINGLE_LIMIT
from maxgent.enumerate.methods.walk.links import stored_for
from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.orders import Orders
from maxgent.enumerate.methods.walk.plan import Plan, plan_for
from maxgent.enumerate.methods.walk.projection import relaxed
from maxgent.enumerate.methods.walk.shape import shape_of
from maxgent.enumerate.methods.walk.survey import surveyed_widths
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.snapshot import Snapshot
from maxgent.exact.lattice import dot
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.exact.weight import Multinomial

FAR_OUT = "a >= 200; b >= 200; c >= 200; d >= 200; 3a + b + 2c + d <= 1450; a + 2b + c + 3d <= 1445"


def dense(seed, m, rows, low, high, bound, cap):
    draw = random.Random(seed).randint
    sums = [" + ".join(f"{draw(low, high)} x{i}" for i in range(m)) for _ in range(rows)]
    lines = [f"{terms} <= {bound + draw(0, bound // 8)}".replace("+ -", "- ") for terms in sums]
    return "; ".join([*lines, " + ".join(f"x{i}" for i in range(m)) + f" <= {cap}"])


def assert_linked_plans_are_right(query):
    expected = brute.tallies(brute.region_points(query.region), query.statistic)
    plans = list(linked_plans(query))
    assert plans
    for plan in plans:
        assert brute.reported(walked(compiled, query, plan)) == expected


def linked_plans(query):
    shape = shape_of(query.region)
    orders = Orders(shape, shape.basis, [])
    for size in range(1, len(shape.basis) - 1):
        for order in orders.joins(frozenset(range(size)), linked=True):
            if (nest := Nest(shape, order)).links and nest.fits_machine:
                yield Plan(nest, sampled_widths(nest), True, 0.02)


@pytest.mark.parametrize("kind", [EntropySplit, DistanceSplit, None])
@pytest.mark.parametrize(
    "text",
    [
        dense(1, 5, 3, 1, 9, 40, 9),
        dense(2, 5, 4, -4, 5, 12, 8),
        dense(3, 4, 11, -6, 7, 30, 12),
        dense(4, 5, 2, 0, 2, 9, 8),
        dense(5, 4, 3, 9000, 19000, 150000, 14),
        dense(9, 4, 5, -(10**12), 3 * 10**12, 10**13, 14),
        "9 <= a + 2b + 3c + d <= 17; 2 <= 3a - b + 2c - d <= 11",
    ],
)
def test_against_the_brute_force(text, kind):
    assert_linked_plans_are_right(query_of(text, kind, "1/4"))


@pytest.mark.parametrize("room", [1000, 40_000, 2**24])
@pytest.mark.parametrize(
    ("text", "kind", "level", "prior"),
    [
        (dense(6, 6, 3, 1, 9, 80, 30), EntropySplit, "1/10", None),
        (dense(7, 5, 3, -3, 5, 40, 26), DistanceSplit, "1/3", None),
        (dense(8, 5, 2, 1, 4, 50, 40), EntropySplit, "1/3", (1, 2, 3, 5, 89)),
        (
            FAR_OUT,
            None,
            None,
            None,
        ),
    ],
)
def test_many_groups_parts_and_primes(text, kind, level, prior, room, monkeypatch):
    monkeypatch.setattr(launch, "RIGHT_BYTES", room)
    weight = Multinomial(prior and tuple(Fraction(q, sum(prior)) for q in prior))
    query = replace(query_of(text, kind, level), weight=weight)
    expected = walked(plain, query, plan_for(query, joins=False))
    for plan in list(linked_plans(query))[::2]:
        assert walked(compiled, query, plan) == expected


@pytest.mark.parametrize("kind", [EntropySplit, DistanceSplit])
def test_side_a_alone(kind):
    query = query_of(dense(6, 6, 3, 1, 9, 80, 30), kind, "1/4")
    expected = walked(plain, query, plan_for(query, joins=False))
    assert expected.a.points
    for plan in linked_plans(query):
        counts = walked(compiled, replace(query, only_a=True), plan)
        assert (counts.a, counts.b.points) == (expected.a, 0)


def test_ties_go_to_the_exact_test(monkeypatch):
    monkeypatch.setattr(DistanceSplit, "zero_within", lambda self, distance: False)
    monkeypatch.setattr(launch, "_FIRST_UNDECIDED", 0)
    text = "a + b + c + d <= 12; 2a + b + 3c + d <= 25"
    query, nudged = (query_of(text, DistanceSplit, level) for level in ("1/3", "0.3333"))
    points = brute.region_points(query.region)
    expected = brute.tallies(points, query.statistic)
    assert expected != brute.tallies(points, nudged.statistic)
    for plan in linked_plans(query):
        assert brute.reported(walked(compiled, query, plan)) == expected


def test_a_slack_in_float32_has_the_exact_floor():
    """Rooms and parts up to the limit, whose difference is just at or below a multiple."""
    draw = np.random.default_rng(0).integers
    step, part = draw(1, 2 ** draw(1, 20, 10**6)), draw(-(2**20), 2**20, 10**6)
    room = draw(2**20, SINGLE_LIMIT - abs(part)) * draw(0, 2, 10**6).choose([-1, 1])
    room -= (room - part) % step + draw(0, 2, 10**6)
    slack = ((room + 0.5) * (1 / step)).astype("f4") - (part * (1 / step)).astype("f4")
    within = abs(room) + abs(part) <= SINGLE_LIMIT
    assert (np.floor(slack) == (room - part) // step)[within].all()


def test_links_past_float32_keep_every_unit():
    text = f"{2**30}a + {2**30}b + {2**30 + 1}c + {2**30}d <= {2**33 + 3}; a + b + c + d <= 14"
    assert_linked_plans_are_right(query_of(text, EntropySplit, "1/4"))


def test_a_stored_join_whose_sides_share_a_factor_is_walked_by_lines():
    query = query_of(dense(1, 5, 3, 1, 9, 40, 9), EntropySplit, "1/4")
    store = Memory(Snapshot({}, by_axes(query, 1, 3, (2, 4))))
    counts = walk.METHOD.count(query, Control(checkpoint=store))
    assert brute.reported(counts) == brute.tallies(
        brute.region_points(query.region), query.statistic
    )


def test_a_survey_that_holds_every_node_counts_the_points():
    query = query_of(dense(2, 5, 4, -4, 5, 12, 8))
    nest = plan_for(query, joins=False).nest
    widths = surveyed_widths(nest.forms, 0, 0, 10**4)
    assert np.prod(widths) == pytest.approx(len(brute.region_points(query.region)))


def test_a_survey_finds_the_crowded_corner_of_a_long_nest():
    nest = plan_for(query_of(" + ".join(f"x{i}" for i in range(30)) + " <= 20"), joins=False).nest
    assert 0.5 < np.prod(surveyed_widths(nest.forms, 0, 0, 1000)) / math.comb(50, 20) < 2


def test_a_relaxed_row_loses_no_point():
    draw = random.Random(0).randint
    box = [*itertools.product(range(-3, 5), range(6), range(-4, 1))]
    for _ in range(200):
        row = Band(tuple(draw(-999, 999) for _ in range(3)), -(10**5), draw(-999, 999))
        loose = relaxed(row, draw(2, 300), (-3, 0, -4), (4, 5, 0))
        kept = [dot(loose.coefficients, t) for t in box if dot(row.coefficients, t) <= row.high]
        assert all(loose.low <= value <= loose.high for value in kept)
        assert max(map(abs, loose.coefficients)) <= 500


@pytest.mark.parametrize("scale", [1, 10**8])
def test_a_right_side_of_very_short_lines_stays_in_its_room(scale, monkeypatch):
    """Such lines fill the most blocks and groups. Long coefficients double the size of those."""
    margins = []

    def with_margin(array):
        wide = np.concatenate([array, np.full(1000, 77, array.dtype)])
        margins.append(wide[len(array) :])
        return wide[: len(array)]

    def stored(nest, residues, _):
        side = stored_for(nest, residues, 2**19)
        return side._make(with_margin(x) if isinstance(x, np.ndarray) else x for x in side)

    monkeypatch.setattr(launch, "stored_for", stored)
    query = query_of(dense(1, 18, 1, 10 * scale, 12 * scale, 50 * scale, 5))
    shape = shape_of(query.region)
    nest = Nest(
        shape, next(Orders(shape, shape.basis, []).joins(frozenset(range(16)), linked=True))
    )
    counts = walked(compiled, query, Plan(nest, sampled_widths(nest), True, 0.001))
    assert margins
    assert all((margin == 77).all() for margin in margins)
    assert counts == walked(plain, query, plan_for(query, joins=False))
