"""Every route of the walk against the brute force."""

import itertools
from dataclasses import replace
from fractions import Fraction

import brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_regions import query_on
from walks import every_plan, walked

from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods import walk
from maxgent.enumerate.methods.walk import compiled, launch, plain, runs
from maxgent.enumerate.methods.walk.nest import Nest, Order
from maxgent.enumerate.methods.walk.plan import Plan
from maxgent.enumerate.methods.walk.shape import shape_of
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.lp.polytope import analyse
from maxgent.exact.optimum import maximize
from maxgent.exact.problem import Problem
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit

kinds = st.sampled_from([EntropySplit, DistanceSplit, None])


def query_of(problem, delta=0, kind=None, level=None, **options):
    split = kind and kind(maximize(problem), Fraction(level))
    return query_on(region_of(problem, Fraction(delta)), split, **options)


def assert_right(counts, query, points):
    assert brute.reported(counts) == brute.tallies(points, query.statistic)
    if query.by_sum:
        assert list(counts.groups) == sorted({sum(nu) for nu in points})
        for n, part in counts.groups.items():
            expected = brute.tallies([nu for nu in points if sum(nu) == n], query.statistic)
            assert brute.reported(part) == expected


@given(brute.problems(top=5), brute.deltas, st.booleans())
def test_region_is_the_printed_set(problem, delta, all_sums):
    polytope = analyse(problem)
    points = brute.problem_points(polytope.problem, delta, 6)
    if not all_sums:
        points = [nu for nu in points if polytope.s1 <= sum(nu) < polytope.s2 + 1]
    assert brute.region_points(region_of(problem, delta, all_sums=all_sums)) == points


@settings(max_examples=300)
@given(brute.problems(), brute.deltas, kinds, brute.levels, st.booleans())
def test_counts_and_points(problem, delta, kind, level, by_sum):
    query = query_of(problem, delta, kind, level, by_sum=by_sum)
    points = brute.region_points(query.region)
    assert_right(walk.METHOD.count(query, Control()), query, points)
    in_a = brute.side_test(query.statistic) if kind else lambda nu: True
    assert sorted(runs.points(query)) == [(nu, in_a(nu)) for nu in points]


@settings(max_examples=150)
@given(brute.problems(5, 5), brute.deltas, kinds, brute.levels, st.booleans())
def test_every_plan_gives_the_same_counts(problem, delta, kind, level, by_sum):
    query = query_of(problem, delta, kind, level, by_sum=by_sum)
    points, answers = brute.region_points(query.region), []
    for plan in every_plan(query):
        if not plan.nest.order.right:
            answers.append(walked(plain, query, plan, Control()))
        if plan.nest.fits_machine:
            answers.append(walked(compiled, query, plan, Control()))
    assert answers or not points
    if answers:
        assert_right(answers[0], query, points)
        assert all(answer == answers[0] for answer in answers)


TIED = [
    ("a + b + c + d + e = 15", DistanceSplit, "4/15"),
    ("a + b + c + d <= 12", DistanceSplit, "1/3"),
    ("a <= 6; b <= 6; c <= 6; d <= 6", EntropySplit, "1/6"),
    ("r + g <= 8; g + b <= 12; u <= 5; v + w = 6", DistanceSplit, "1/4"),
]


@pytest.mark.parametrize(("text", "kind", "level"), TIED)
@pytest.mark.parametrize("certified", [True, False])
def test_ties_with_little_room(text, kind, level, certified, monkeypatch):
    """A right side comes in parts, and doubts overflow their buffer."""
    monkeypatch.setattr(launch, "RIGHT_BYTES", 1000)
    monkeypatch.setattr(launch, "_FIRST_UNDECIDED", 0)
    if not certified:
        monkeypatch.setattr(DistanceSplit, "zero_within", lambda self, distance: False)
    query = query_of(Problem.from_text(text), 0, kind, level)
    expected = brute.tallies(brute.region_points(query.region), query.statistic)
    nudged = kind(
        query.statistic.optimum, query.statistic.optimum.m * Fraction(-1, 10**9) + Fraction(level)
    )
    assert brute.tallies(brute.region_points(query.region), nudged) != expected
    plans = list(every_plan(query))
    assert any(plan.nest.order.right for plan in plans)
    for plan in plans:
        assert brute.reported(walked(compiled, query, plan, Control())) == expected


@pytest.mark.parametrize(
    "text",
    [
        "x + y <= 4000; x >= 1990; y >= 1985",
        "x + y + z = 9000; 2990 <= x <= 3010; 1000 <= y <= 1030",
        "x + y = 5000",
        "3x + 2y - z = 2000; 700 <= x <= 712; 500 <= y <= 511; 10 <= w <= 25; w + x <= 725",
    ],
)
@pytest.mark.parametrize("kind", [EntropySplit, DistanceSplit])
def test_many_primes_and_threads(text, kind):
    query = query_of(Problem.from_text(text), 0, kind, "1/5000")
    plans = list(every_plan(query))
    expected = walked(plain, query, plans[0], Control())
    assert expected.a.points
    assert expected.b.points
    for plan, threads in zip(plans, itertools.cycle([1, 3])):
        assert walked(compiled, query, plan, Control(threads=threads)) == expected


def test_points_past_64_bits():
    query = query_of(Problem.from_text("x <= 1e14; y <= 3e5"), points_only=True)
    for plan in every_plan(query):
        if plan.nest.order.unit == 0 and not plan.nest.order.right:
            break
    else:
        shape = shape_of(query.region)
        plan = Plan(Nest(shape, Order.lines([(1, 0), (0, 1)], 2)), [1, 3e5, 1e14], True, 0.01)
    assert walked(compiled, query, plan, Control()).all.points == (10**14 + 1) * 300001


@pytest.mark.parametrize("compile_", [False, True])
def test_batches_list_every_point_once(compile_, monkeypatch):
    query = query_of(Problem.from_text("a <= 6; b <= 6; c <= 6"), 0, EntropySplit, "1/6")
    plan = replace(next(every_plan(query)), compiled=compile_)
    monkeypatch.setattr(runs, "plan_for", lambda query, joins: plan)
    monkeypatch.setattr(runs, "_COMPILED_LINES", 8)
    found = [
        (tuple((start + t * batch.direction).tolist()), bool(side))
        for batch in runs.batches(query)
        for start, length, side in zip(*batch[1:], strict=True)
        for t in range(length)
    ]
    in_a = brute.side_test(query.statistic)
    assert sorted(found) == [(nu, in_a(nu)) for nu in brute.region_points(query.region)]


@pytest.mark.parametrize(
    ("text", "kind", "level", "in_a"),
    [
        # 2·|x − n/2| ≤ ϑn, with a tie at each end.
        ("x + y = 1e30", DistanceSplit, Fraction(1, 10), 10**29 + 1),
        ("x + y = 1e30", DistanceSplit, Fraction(1, 10) - Fraction(1, 10**90), 10**29 - 1),
        # G = G* = 0, so the whole line ties.
        ("x <= 1e12", EntropySplit, Fraction(1, 10), 10**12 + 1),
        # G* − G(n/2 + d) is 2d²/n, and 2d² ≤ 10⁴·ln 2 up to d = 58.
        ("x + y = 1e30", EntropySplit, Fraction(1, 10**56), 117),
        ("x + y = 1e30", EntropySplit, Fraction(1, 10**90), 1),
        # G = 0 on the whole line, and G* is just above 0.
        ("x <= 1e20; y <= 1e-20", EntropySplit, Fraction(1, 2), 0),
    ],
)
def test_a_close_call_does_not_walk_its_whole_line(text, kind, level, in_a):
    query = query_of(Problem.from_text(text), 0, kind, level, points_only=True)
    assert walk.METHOD.count(query, Control()).a.points == in_a


@pytest.mark.parametrize("nudge", [-1, 1])
@pytest.mark.parametrize(
    ("text", "level"), [("a + b + c + d = 12", "1/3"), ("a + b + c <= 11", "2/3")]
)
def test_a_long_theta_beside_a_face_leaves_no_doubt(text, level, nudge, monkeypatch):
    theta = Fraction(level) + Fraction(nudge, 10**20)
    query = query_of(Problem.from_text(text), 0, DistanceSplit, theta)
    expected = brute.tallies(brute.region_points(query.region), query.statistic)
    monkeypatch.setattr(DistanceSplit, "in_a", None)
    for plan in every_plan(query):
        assert brute.reported(walked(compiled, query, plan, Control())) == expected


def test_long_steps():
    counts = walk.METHOD.count(query_of(Problem.from_text("1009x + 997y = 4000000")), Control())
    points = [(x, (4000000 - 1009 * x) // 997) for x in range(3965) if 1009 * x % 997 == 36]
    assert brute.reported(counts) == brute.tallies(points)
