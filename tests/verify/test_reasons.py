"""A verdict's slack is that of the whole claim, and its reason says what was proved."""

from fractions import Fraction
from itertools import product

import pytest

import maxgent
from maxgent import Bounds, Marginal, Verdict
from maxgent.enumerate.methods import methods
from maxgent.verify.papers.abbas import claims as abbas

NETWORK = {"eta": 0.05, "delta": 0.0001, "epsilon": 1e-9}


def test_the_slacks_of_4_25_and_4_26_include_c2():
    # ϑ∞ = 2.9, so the printed c2 is 10^4/2.9. It is both ĉ and the largest term of (4.26).
    c2 = Fraction(10**5, 29)
    names = [f"inequality-4.{n}{ending}" for n in (25, 26) for ending in ("", "-repaired")]
    checks = maxgent.verify("network", **NETWORK, claim=names).checks
    assert [check.slack.exact for check in checks] == [0, None, 0, 0]
    assert checks[2].actual.exact == checks[2].bound.exact == c2
    # The repaired c2 is (1 + χ*max) times the printed one.
    x = [float(entry) for entry in maxgent.solve("network").x_star.values()]
    assert float(checks[1].slack) == pytest.approx(float(c2) * max(x) / sum(x))
    assert float(checks[1].slack) == pytest.approx(1458.86, abs=0.01)


@pytest.mark.parametrize("delta", ["1/10000", "1/200", "1/60", "1/10"])
def test_the_slack_of_4_26_is_its_bound_less_the_threshold(delta):
    options = NETWORK | {"delta": delta}
    (check,) = maxgent.verify("network", **options, claim="inequality-4.26-repaired").checks
    threshold = float(maxgent.threshold("network", **options).threshold)
    assert float(check.actual) == pytest.approx(threshold)
    assert float(check.slack) == pytest.approx(float(check.bound) - threshold)


@pytest.mark.parametrize("number", ["2.1", "2.1-repaired", "2.2", "5.1"])
def test_a_claim_about_any_vectors_names_those_tried(number):
    claim = f"proposition-{number}"
    # x* = (2, 1, 3) is ν* too, and Proposition 2.1 adds ζ to the largest entry.
    y = "(2, 1, 4)" if number.startswith("2.1") else "(2, 1, 3)"
    check = maxgent.verify("r + g = 3; g + b <= 4", claim=claim)[claim]
    assert f"only at x = (2, 1, 3) and y = {y}" in check.reason


def test_abbas_is_decided_for_every_concave_function():
    """On a grid, p serves every concave f exactly when each feasible point majorizes it."""
    grid = [q for q in product(range(15), repeat=3) if sum(q) == 14]
    verdicts = []
    # Under the last row the optimum is (8, 4, 2), a geometric sequence.
    for row in ("p1 <= 2", "p1 + p2 <= 4", "p1 - p2 >= 0", "p2 + 2 p3 = 8"):
        problem = maxgent.Problem.from_text(f"p1 + p2 + p3 = 14; {row}")
        p = [x.exact for x in maxgent.solve(problem).x_star.values()]
        inside = [q for q in grid if all(each.holds_at(q) for each in problem.rows)]
        least = all(max(q) >= max(p) and min(q) <= min(p) for q in inside)
        verdicts.append(verdict := abbas.invariant(problem, p).verdict)
        assert (verdict is Verdict.HOLDS) == least
    assert verdicts == [Verdict.HOLDS] * 3 + [Verdict.FAILS]
    bounds = Bounds((Marginal.of(["1/2", None, None], [None, "1/10", None]),))
    assert "every concave f" in maxgent.verify(bounds)["abbas-proposition-1"].reason


@pytest.mark.parametrize(
    ("options", "extent"),
    [
        ({"problem": "network", "scale": 10**6}, "no vector was tried, as n passes 1,000,000"),
        ({"problem": "x + y = 4000", "theta": 2}, "1,001 vectors were tried, of which 0 in B"),
    ],
)
def test_lemma_5_1_says_which_vectors_it_tried(options, extent):
    (check,) = maxgent.verify(**{"theta": 0.1} | options, claim="lemma-5.1").checks
    assert (check.verdict, check.slack) == (Verdict.HOLDS, None)
    assert check.reason == f"by weak duality and merging entries in D; {extent}"


def test_too_many_variables_are_named_as_the_cause(monkeypatch):
    """Here the limits are lowered to 3 variables, and no exact method is in reach."""
    for name in methods().keys() - {"walk", "enclose"}:
        monkeypatch.setattr(type(methods()[name]), "takes_weight", lambda *_: False)
    monkeypatch.setattr("maxgent.enumerate.methods.enclose.MOST_VARIABLES", 3)
    (check,) = maxgent.verify("die", scale=10**5, eta=0.05, claim="theorem-4.1").checks
    assert check.verdict is Verdict.UNDECIDED
    assert "enclose takes at most 3 variables" in check.reason
    assert "scale" not in check.reason
