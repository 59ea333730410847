"""`marginals`: each route against the others and against SciPy, and what it writes."""

import csv
import io
import pickle
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import arb
from mpmath import mp
from scipy import stats

import maxgent
from maxgent.enumerate.probability import marginal, slices
from maxgent.enumerate.probability.at_once import AtOnce
from maxgent.enumerate.probability.distribution import Tabulated
from maxgent.enumerate.probability.share import Goal, weighings
from maxgent.enumerate.probability.slices import Slices
from maxgent.enumerate.result import Tally
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import precision
from maxgent.exact.numbers.enclosure import Enclosure

DIE = "a + b + c + d = 12; b + 2c + 3d = 21"


def table(n):
    rows = f"a + b + c = {3 * n}; d + e + f = {7 * n}"
    return f"{rows}; a + d = {2 * n}; b + e = {3 * n}"


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
@pytest.mark.parametrize(
    ("problem", "prior", "law"),
    [
        ("a + b + c = 100000", "1,2,4", stats.binom(100000, 1 / 7)),
        ("a + b = 5000", "1,2000", stats.binom(5000, 1 / 2001)),
        (table(300), None, stats.hypergeom(3000, 900, 600)),
    ],
)
def test_formulas_agree_with_scipy(problem, prior, law, level):
    result = maxgent.marginals(problem, prior=prior, level=level)
    found = result.marginals["a"]
    assert result.methods == ("formula",)
    assert (found.least, found.most) == law.support()
    assert (float(found.mean), float(found.sd)) == pytest.approx((law.mean(), law.std()))
    assert found.central == law.interval(level)
    assert float(found[found.central[0]]) == pytest.approx(law.pmf(found.central[0]))


def test_formulas_agree_with_the_walk():
    quick, walked = (maxgent.marginals(table(2), exact=True, method=m) for m in ("auto", "walk"))
    assert (quick.methods, walked.methods) == (("formula",), ("walk",))
    assert quick.to_csv() == walked.to_csv()


def test_a_tail_that_equals_its_limit_is_left_out():
    assert maxgent.marginals("a + b = 3", level="3/4").marginals["a"].central == (1, 2)


def test_exchangeable_variables_share_one_sum(monkeypatch):
    summed = []
    original = marginal._summed
    monkeypatch.setattr(marginal, "_summed", lambda *a: summed.append(a[2]) or original(*a))
    problem = "a + b + c + d + e = 12; a <= 4; b <= 4; c <= 4; d <= 4; e <= 5"
    maxgent.marginals(problem, prior="1,1,2,1,1")
    assert summed == [0, 2, 4]


@pytest.fixture
def by_slices(monkeypatch):
    """Return the answer of one grouped sum, and make later calls go value by value."""
    expected = maxgent.marginals(DIE, prior="1,2,1,3", exact=True, method="walk")
    monkeypatch.setattr(marginal, "_QUICK_SECONDS", -1)
    monkeypatch.setattr(AtOnce, "able", False)
    monkeypatch.setattr(Slices, "plan", lambda *_, every: (-1, "series"))
    return expected


def test_value_by_value_gives_the_same(by_slices):
    assert maxgent.marginals(DIE, prior="1,2,1,3", exact=True).to_csv() == by_slices.to_csv()


@pytest.mark.parametrize("exact", [True, False])
def test_far_values_are_left_until_they_are_asked_for(by_slices, monkeypatch, exact):
    def blurred(*arguments):
        for counts in weighings(*arguments):
            if counts.all.weight:
                with precision(128):
                    bounds = Enclosure.of(counts.all.log() + arb(0, 1e-8))
                counts = replace(counts, all=Tally(log_bounds=bounds))
            yield counts

    problem = "a + b + c = 300; b + 2c = 270"
    truth = maxgent.marginals(problem, method="walk")
    if not exact:
        monkeypatch.setattr(slices, "weighings", blurred)
    result = pickle.loads(pickle.dumps(maxgent.marginals(problem)))
    assert result.exit_status == 0
    for name, expected in truth.marginals.items():
        found = result.marginals[name]
        assert 0 < found.mean.width < found.mean.lower / 10**6
        assert expected.mean.exact in found.mean
        assert expected.variance.exact in found.variance
        assert (found.least, found.most) == (expected.least, expected.most)
        assert found.central == expected.central
    assert list(result.marginals["b"]) == list(range(0, 271, 2))
    assert truth.marginals["b"][2].exact in result.marginals["b"][2]


@pytest.mark.parametrize("finished", [0, 1, 4, 8])
def test_an_early_end_encloses_the_truth(by_slices, monkeypatch, finished):
    calls = iter(range(99))

    def limited(*arguments):
        if next(calls) >= finished:
            raise Undecided("out of time")
        return weighings(*arguments)

    monkeypatch.setattr(slices, "weighings", limited)
    result = maxgent.marginals(DIE, prior="1,2,1,3", of="b")
    found, truth = result.marginals["b"], by_slices.marginals["b"]
    assert (result.exit_status, result.shortfall) == (3, "out of time")
    assert truth.mean.exact in found.mean
    assert truth.variance.exact in found.variance
    assert all(p.exact in found[k] for k, p in truth.items())
    assert found.central[0] <= truth.central[0] <= truth.central[1] <= found.central[1]
    assert finished < 8 or found.mean.width < 1


def test_json_csv_and_plot(cli, tmp_path):
    problem = maxgent.Problem.from_matrices(
        A_eq=[[1, 1, 0], [0, 0, 1]], b_eq=[2, 0], variables=["=a", "b", "z"]
    )
    result = pickle.loads(
        pickle.dumps(maxgent.marginals(problem, exact=True, csv=tmp_path / "m.csv"))
    )
    rows = list(csv.reader(io.StringIO((tmp_path / "m.csv").read_text())))
    assert rows[:2] == [
        ["variable", "count", "lower", "upper", "exact"],
        ["'=a", "0", "0.25", "0.25", "1/4"],
    ]
    assert rows[-1] == ["z", "0", "1", "1", "1"]
    assert len(result.figure().axes) == 3
    found = cli("marginals", "balls", "--of", "g,r", "--plot", tmp_path / "m.svg", "--json").json
    assert list(found["marginals"]) == ["g", "r"]
    g = found["marginals"]["g"]
    assert (g["least"], g["most"]) == (0, 4)
    assert sum(Fraction(entry["probability"]["exact"]) for entry in g["distribution"]) == 1
    assert "<svg" in (tmp_path / "m.svg").read_text()
    assert cli("marginals", "a + b = 1", "--csv").out.splitlines()[1] == "a,0,0.5,0.5"


def test_a_very_wide_distribution_gets_an_interval_that_is_barely_too_wide():
    found = maxgent.marginals("a + b = 1e14", prior="1,3").marginals["a"]
    reach = stats.norm.ppf(0.975) * float(found.sd)
    for end, way in zip(found.central, (-1, 1), strict=True):
        assert -2 < way * (end - found.mean.exact) - reach < float(found.sd) / 500


@pytest.mark.parametrize(
    ("n", "tail"), [(10**30, Fraction(1, 40)), (10**5, Fraction(1, 10**300))], ids=["huge", "far"]
)
def test_a_rare_outcome_gets_the_narrowest_central_interval(n, tail):
    result = maxgent.marginals(f"a + b = {n}", prior=[1, n - 1], level=1 - 2 * tail)
    with mp.workdps(400):
        terms = [mp.binomial(n, k) * (1 - mp.mpf(1) / n) ** n / (n - 1) ** k for k in range(200)]
        last = next(
            k for k in range(200) if 1 - sum(terms[: k + 1]) <= mp.mpf(1) / tail.denominator
        )
    assert [each.central for each in result.marginals.values()] == [(0, last), (n - last, n)]


def test_a_wide_probability_misses_the_goal_even_if_the_moments_meet_it():
    far = Tally(log_bounds=Enclosure(Fraction(-101), Fraction(-100)))
    whole = Tally(log_bounds=Enclosure(Fraction("0.69314718055"), Fraction("0.69314718056")))
    found = Tabulated({0: Tally(1, 1), 1: Tally(1, 1), 2: far}, whole, 6)
    assert all(moment.width < 1e-9 for moment in found.moments())
    assert not found.meets(Goal())


def test_of_takes_none_for_all_and_refuses_a_number():
    assert list(maxgent.marginals("a + b = 2", of=None).marginals) == ["a", "b"]
    with pytest.raises(maxgent.InputError, match="of=3 is not a variable"):
        maxgent.marginals("a + b = 2", of=3)
