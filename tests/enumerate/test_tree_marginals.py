"""Marginals by one tree, and a narrowed sum, against a brute force and against exact counts."""

import pickle
from collections import Counter
from fractions import Fraction
from unittest.mock import patch

import pytest
from brute import region_points
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from small_regions import assert_contains, regions

import maxgent
from maxgent.enumerate import choose
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.geometry.witness import witness
from maxgent.enumerate.methods import tree
from maxgent.enumerate.methods.tree.bounds import Accounts
from maxgent.enumerate.methods.tree.marginals import marginals
from maxgent.enumerate.methods.tree.plan import Plan
from maxgent.enumerate.methods.tree.refine import grown
from maxgent.enumerate.probability import at_once, marginal
from maxgent.enumerate.probability.slices import Slices
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.errors import Undecided
from maxgent.exact.problem import Problem
from maxgent.exact.weight import Multinomial

ROUTES = {
    "numpy": ("workers.MOST_VECTORISED", 10**9),
    "compiled": ("workers.MOST_VECTORISED", -1),
    "wide": ("leaves.DEEPEST_DOUBLE", 0),
}
FREE_SUM = "3a + 2b + 5c <= 900; a + 2b >= 100; c <= 70"


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(regions(), st.data())
def test_each_value_has_its_weight(route, region, data):
    prior = [data.draw(st.sampled_from([1, 3, Fraction(1, 10**9)])) for _ in region.variables]
    query = Query(region, weight=Multinomial(tuple(map(Fraction, prior))), digits=6)
    small = all(abs(a) < 10**6 for band in region.bands for a in band.coefficients)
    assume(small and isinstance(tree.planned(query, Control()), Plan))
    with patch(f"{tree.__name__}.{ROUTES[route][0]}", ROUTES[route][1]):
        found = marginals(query, Control(), 0)
    for i in range(len(region.variables)):
        truth = Counter()
        for nu in region_points(region):
            truth[nu[i]] += query.weight.of(nu)
        assert_contains(found.whole, truth.total())
        for count, tally in found.of(i).items():
            assert_contains(tally, truth.pop(count))
        assert_contains(found.missing, truth.total())


@given(regions())
def test_a_witness_is_a_point_and_is_found_in_a_small_region(region):
    points = list(map(tuple, region_points(region)))
    assert witness(region) in (points or [None])


@pytest.mark.parametrize("cutoff", [3, 12, 25, 70])
def test_a_narrowed_sum_bounds_what_it_leaves_out(cutoff):
    query = Query(region_of(Problem.from_text(FREE_SUM), 0), digits=6)
    plan = tree.planned(query, Control())
    sums = {unknown.index: unknown.values for unknown in plan.sums.narrowed(cutoff)[0].unknowns}[-1]
    assert len(sums) < (query.region.n2 - query.region.n1) / 2
    accounts = Accounts(grown(query, plan, cutoff, Control())[0])
    exact = choose.count(Query(query.region, grouping=(1, 1, 1)), method="walk")
    assert_contains(accounts.counts(None).all, exact.all.weight)
    leaves = plan.sums.leaves(cutoff)
    with patch.object(plan.sums, "_split", lambda _: (sums, [])):
        beyond = leaves.dropped - plan.sums.leaves(cutoff).dropped
    outside = sum(group.all.weight for n, group in exact.groups.items() if n not in sums)
    assert outside > 0
    assert beyond * leaves.log_scale.exp() > outside


@pytest.mark.parametrize("every", [False, True], ids=["likely", "every"])
@pytest.mark.parametrize(
    ("problem", "prior"),
    [
        ("a + b + c = 300; b + 2c = 270", None),
        ("a + b + c + d = 150; 2b + 3c + 7d = 401", "1,2,1,3"),
        ("3a + 2b + 5c <= 300; a + 2b >= 30; c <= 20; d = 4", None),
        ("a + b + c = 90; a + 2b <= 100", "1,1e-40,2"),
    ],
    ids=["parity", "gaps", "free-sum", "rare"],
)
def test_the_verb_agrees_with_the_walk(problem, prior, every, monkeypatch):
    truth = maxgent.marginals(problem, prior=prior, method="walk").marginals
    # Far values are then worth more trees.
    monkeypatch.setattr(Slices, "plan", lambda *_, every: (1e9, "auto"))
    names = list(truth)[:2] if every else ()
    result = maxgent.marginals(problem, prior=prior, method="tree", of=names)
    assert (result.methods, result.exit_status) == (("tree",), 0)
    for name, found in pickle.loads(pickle.dumps(result)).marginals.items():
        exact = truth[name]
        assert (found.least, found.most, found.central) == (exact.least, exact.most, exact.central)
        for mine, theirs in (found.mean, exact.mean), (found.variance, exact.variance):
            assert theirs.exact in mine
            assert mine.width <= theirs.exact / 10**6
        for count in exact if every else (exact.least, exact.central[0], exact.most):
            assert exact[count].exact in found[count]
            assert found[count].width <= exact[count].exact / 10**6
        assert not every or list(found) == list(exact)


@pytest.mark.parametrize("fails", [False, True])
def test_auto_takes_a_quick_tree_and_goes_on_without_one_that_fails(fails, monkeypatch):
    def failing(*_):
        raise Undecided("too large")

    problem = "a + b + c = 30; b + 2c = 27"
    truth = maxgent.marginals(problem, method="walk").marginals
    monkeypatch.setattr(marginal, "_QUICK_SECONDS", -1)
    monkeypatch.setattr(at_once, "_PASSES", 1e-9)
    if fails:
        monkeypatch.setattr("maxgent.enumerate.methods.tree.marginals.marginals", failing)
    result = maxgent.marginals(problem)
    assert (result.methods == ("tree",), result.exit_status) == (not fails, 0)
    assert all(truth[name].mean.exact in each.mean for name, each in result.marginals.items())


def test_the_tree_takes_a_single_point():
    found = maxgent.marginals("a + b = 5; a - b = 1", method="tree").marginals
    assert [each.mean.exact for each in found.values()] == [3, 2]
