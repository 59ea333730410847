"""The choice of method, subtraction and the cross-check."""

import math
from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_regions import query_on
from sympy.utilities.iterables import multiset_permutations

import maxgent
from maxgent.enumerate import choose
from maxgent.enumerate.cross_check import cross_check
from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods import subtraction, walk
from maxgent.enumerate.methods.series import driver as series_driver
from maxgent.enumerate.methods.walk import driver, long_rows, ties
from maxgent.enumerate.probability.ensemble import TAILS
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.lattice import dot
from maxgent.exact.optimum import maximize
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.formats.problems import load

KNAPSACK = "3a + 5b + 7c + 11d + 13e + 17f <= 100"


@settings(max_examples=120)
@given(
    brute.problems(),
    brute.deltas,
    st.sampled_from([EntropySplit, DistanceSplit]),
    brute.levels,
    st.booleans(),
)
def test_subtraction_loses_no_point_of_a(problem, delta, kind, level, by_sum):
    query = query_on(region_of(problem, delta), kind(maximize(problem), level), by_sum=by_sum)
    with patch.object(subtraction, "_worth_a_box", lambda *_: True):
        counts = subtraction.METHOD.count(query, Control())
    assert subtraction.METHOD.count(query, Control()) == counts
    points = brute.region_points(query.region)
    assert brute.reported(counts) == brute.tallies(points, query.statistic)
    for n in {sum(nu) for nu in points if by_sum}:
        layer = [nu for nu in points if sum(nu) == n]
        assert brute.reported(counts.groups[n]) == brute.tallies(layer, query.statistic)


def test_subtraction_narrows_the_walk():
    problem = load("x <= 40; y <= 40; z <= 40")
    query = Query(region_of(problem, 0), EntropySplit(maximize(problem), Fraction(1, 50)))
    in_a = list(filter(brute.side_test(query.statistic), brute.region_points(query.region)))
    narrowed = subtraction.around_a(query).region
    assert narrowed.lower == tuple(map(min, zip(*in_a, strict=True)))


@given(brute.problems(), brute.deltas, st.sampled_from([3, 50, 2**44]))
def test_the_bulk_and_slabs_part_the_region(problem, delta, most):
    region = region_of(problem, delta)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long_rows, "_MOST_VALUE", most)
        pieces = list(long_rows.bulk_and_slabs(region))
    found = [nu for piece in pieces for nu in brute.region_points(piece)]
    assert sorted(found) == brute.region_points(region)


@pytest.mark.parametrize("by_sum", [False, True])
def test_long_coefficients_at_compiled_speed(by_sum, monkeypatch):
    """The long row has the same integer points as the short one, face included."""
    monkeypatch.setattr(driver, "_WORTH_CUTTING", 0)
    long = f"{2**70 + 1}a + {2**70}b + {2**71}c + {2**70}d + {2**70}e <= {2**70 * 60}"
    problem = load(long)
    query = Query(region_of(problem, 0), EntropySplit(maximize(problem), Fraction(1, 9)))
    query = query_on(query.region, query.statistic, by_sum=by_sum)
    same = replace(query.region, bands=(Band((1001, 1000, 2000, 1000, 1000), None, 60000),))
    assert len(driver._parts(query, Control(), True)) > 1
    assert walk.METHOD.count(query, Control()) == walk.METHOD.count(
        replace(query, region=same), Control()
    )


def test_auto_names_its_method():
    assert maxgent.count("balls", eta=0.1).method == "walk"
    assert maxgent.count("cities").method == "series"
    problem = load(KNAPSACK, scale=60)
    query = Query(region_of(problem, 0), EntropySplit(maximize(problem), Fraction(1, 100)))
    assert choose.cheapest(query)[1].name == "walk+series"


def test_subtraction_is_weighed_against_a_walk_of_seconds():
    problem = load("a + b + c + d + e = 1000")
    query = Query(region_of(problem, 0), EntropySplit(maximize(problem), Fraction(3, 1000)))
    assert choose.cheapest(query, Control(threads=2))[1].name == "walk+series"


def test_a_job_of_years_is_enclosed_and_says_so(cli):
    outcome = cli("count", "cities", "--scale", 100, "--eta", 0.01, "--width", "1e300", "--json")
    assert (outcome.status, outcome.json["method"]) == (0, "enclose")
    assert "years" in outcome.err
    assert "realizations" not in outcome.json["B"]


def test_points_beyond_reach_are_undecided(cli):
    outcome = cli("count", "cities", "--scale", 100, "--eta", 0.01, "--points-only")
    assert outcome.status == 3
    assert "years" in outcome.err


def test_exact_realizations_have_a_limit(cli):
    outcome = cli("count", "x + y = 1e9", "--method", "walk")
    assert outcome.status == 2
    assert "100,000,000" in outcome.err
    assert maxgent.count("x + y = 1e9", points_only=True).all.points == 10**9 + 1


@pytest.mark.parametrize("split", [{}, {"theta": 0.2}, {"eta": 0.1}])
def test_cross_check_covers_the_realizations(split):
    result = maxgent.count("balls", scale=3, cross_check=True, **split)
    agreed = " ".join(result.cross_check)
    assert result.method not in agreed
    assert ("enclose, as intervals only: A.realizations within" in agreed) == ("eta" in split)
    assert "all.points" in agreed
    assert ("B.realizations" in agreed) == bool(split)


def test_cross_check_fails_loudly(cli, monkeypatch):
    honest = series_driver.count

    def off_by_one(query, control):
        counts = honest(query, control)
        return replace(counts, all=replace(counts.all, points=counts.all.points + 1))

    monkeypatch.setattr(series_driver, "count", off_by_one)
    outcome = cli("count", "balls", "--cross-check")
    assert outcome.status == 1
    assert "all.points: walk gives 25 and series gives 26" in outcome.err


def test_cross_check_holds_a_side_against_its_enclosure():
    problem = load("balls")
    query = Query(region_of(problem, 0), EntropySplit(maximize(problem), Fraction(1, 10)))
    wrong = replace(choose.count(query), a=Tally(3, 1404), b=Tally(22, 1067))
    with pytest.raises(maxgent.Disagreement, match="do not meet"):
        cross_check(query, wrong, Control())


def test_many_variables_are_counted_without_planning_a_walk(monkeypatch):
    monkeypatch.delattr("maxgent.enumerate.methods.walk.driver.seconds")
    problem = maxgent.Problem.from_matrices(A_ub=[[1] * 300], b_ub=[40])
    counts = choose.count(Query(region_of(problem, 0)))
    assert counts.all.points == math.comb(340, 40)
    assert counts.all.weight == sum(300**n for n in range(41))


def test_boxes_are_spared_where_they_cannot_add_to_an_enclosure(monkeypatch):
    monkeypatch.delattr("maxgent.enumerate.methods.enclose.sides.refine")
    rows = "sum(x[i,j] for j in 1..8) = 800 for i in 1..8;"
    rows += "sum(x[i,j] for i in 1..8) = 800 for j in 1..8"
    log10 = maxgent.count(rows, method="enclose", width="1.000001").all.log10_realizations
    closed_form = (math.factorial(6400) // math.factorial(800) ** 8) ** 2
    assert log10.lower < math.log10(closed_form) < log10.upper


@pytest.mark.parametrize(
    ("text", "observed"),
    [
        ("a + b + c + d + e + f + g = 22", (0, 1, 2, 3, 4, 6, 6)),
        (
            "sum(x[i,j] for j in 1..4) = 5 for i in 1..3; x[1,1] + x[2,1] + x[3,1] = 3;"
            "sum(x[i,j] for i in 1..3) = 4 for j in 2..4",
            (2, 0, 1, 2, 0, 3, 1, 1, 1, 1, 2, 1),
        ),
    ],
    ids=["fit", "table"],
)
def test_the_walk_is_priced_with_its_ties(text, observed):
    problem = load(text)
    query = Query(region_of(problem, 0), TAILS["mass"](maximize(problem), observed))
    bands = query.region.bands
    shuffles = [
        nu
        for nu in multiset_permutations(observed)
        if all(band.lower == dot(band.coefficients, nu) for band in bands)
    ]
    assert 1 <= ties.tie_seconds(query) / ties._SECONDS_A_TIE / len(shuffles) < 4


def test_a_walk_far_behind_a_quick_rival_is_not_planned(monkeypatch):
    monkeypatch.delattr(driver, "plan_for")
    query = Query(region_of(load("sum(i * x[i] for i in 1..9) <= 30000"), 0))
    assert walk.METHOD.estimate(query, Control(), 1) > 1e6
