import pickle
import shlex
from fractions import Fraction
from math import factorial, inf, prod

import pytest

from maxgent import InputError, Problem, hunt
from maxgent.verify.case import Case
from maxgent.verify.hunt import batch
from maxgent.verify.hunt.shrink import shrink
from maxgent.verify.registry import claims, lookup
from maxgent.verify.verdict import Verdict

REFUTED = {
    "proposition-3.4": 1,
    "theorem-5.2": 1,
    "theorem-5.3": 0,
    "theorem-4.2": 0,
    "inequality-4.26": 0,
    "proposition-2.1": 0,
    "abbas-reduction-43": 0,
    "abbas-proposition-4": 0,
}
"""Each with a seed that is quick. benchmarks/hunts.py tries others."""


@pytest.mark.parametrize(("claim", "seed"), REFUTED.items())
def test_a_false_claim_is_refuted_and_the_printed_command_replays_it(cli, claim, seed):
    outcome = cli("hunt", claim, "--seed", seed, "--cases", 2000, "--json")
    assert (outcome.status, outcome.json["found"]) == (1, True)
    program, *arguments = shlex.split(outcome.json["witness"]["replay"])
    replayed = cli(*arguments, "--json")
    assert (program, replayed.status) == ("maxgent", 1)
    (check,) = replayed.json["checks"]
    assert (check["claim"], check["verdict"]) == (claim, "fails")
    assert check["witness"] == outcome.json["witness"]["witness"]


def test_plain_integers_confirm_a_find():
    case = hunt("theorem-5.2", seed=1, cases=2000).witness.case
    (row,) = case.problem.rows
    assert (row.coefficients, row.equality) == ((1, 1), True)
    n = int(row.bound * case.scale)
    assert n == row.bound * case.scale

    def realizations(k):
        return factorial(n) // prod(map(factorial, (k, n - k)))

    far = sum(realizations(k) for k in range(n + 1) if abs(2 * k - n) > n * case.theta)
    assert realizations(n // 2) * case.epsilon < far


@pytest.mark.parametrize("claim", claims())
def test_every_claim_can_be_hunted(claim):
    result = hunt(claim, cases=8, max_variables=3, seed=3)
    assert result.found or result.effort.cases == 8
    believed = f"{claim}-repaired" not in claims() and not claim.startswith("statement")
    assert not (believed and result.found)


def test_without_a_find_it_reports_the_effort_and_a_case_that_replays(cli):
    outcome = cli("hunt", "theorem-4.1", "--cases", 90, "--max-variables", 3, "--json")
    report = outcome.json
    assert (outcome.status, report["found"], report["witness"]) == (0, False, None)
    assert report["cases"] == 90 > report["applicable"] >= report["holds"] > 45
    (check,) = cli(*shlex.split(report["tightest"]["replay"])[1:], "--json").json["checks"]
    assert (check["verdict"], check["slack"]) == ("holds", report["tightest"]["slack"])


@pytest.fixture
def tried(monkeypatch):
    """The cases that hunts decide, with their checks."""
    seen, attempt = [], batch.attempt

    def recording(claim, case):
        seen.append((case, attempt(claim, case)))
        return seen[-1][1]

    monkeypatch.setattr(batch, "attempt", recording)
    return seen


def test_limits_only_cut_the_sequence_and_seeds_change_it(tried):
    def sequence(**options):
        tried.clear()
        hunt("inequality-4.11", **options)
        return [case for case, _ in tried]

    longer = sequence(seed=7, cases=130)
    assert sequence(seed=7, cases=100, time_limit=1000) == longer[:100]
    assert sequence(seed=8, cases=5) != longer[:5]


def test_the_descent_beats_the_random_cases(tried):
    effort = batch.run(batch.Batch("inequality-4.11", 0, 0, 200, 200, inf, 4))
    slacks = [check.slack.upper if check.slack else inf for _, check in tried]
    assert effort.tightest.check.slack.upper == min(slacks[50:]) < min(slacks[:50])


def test_a_threshold_theorem_is_tried_at_and_just_above_its_threshold(tried):
    claim = lookup("theorem-4.2-repaired")
    hunt(claim.id, cases=40, max_variables=2)
    gaps = [case.scale - claim.threshold(case).upper for case, _ in tried]
    assert 0 <= min(gaps) < Fraction(1, 10**5)
    assert max(gaps) <= 2
    assert {case.scale.denominator == 1 for case, _ in tried} == {True, False}


def test_shrinking_drops_what_the_failure_does_not_need():
    claim = lookup("proposition-3.4")
    problem = Problem.from_text("x1 = 35/6; x2 = 4/3; 7 x1 + 13/11 x2 <= 977/3")
    small = shrink(claim, Case(problem, delta=Fraction(37, 1000)), 60)
    assert claim.decide(small).verdict is Verdict.FAILS
    assert (len(small.problem.rows), small.delta) in ((1, 0), (2, 0))


def test_a_batch_and_its_answer_pickle():
    task = batch.Batch("theorem-5.1", 1, 0, 20, 20, inf, 2)
    effort = pickle.loads(pickle.dumps(batch.run(pickle.loads(pickle.dumps(task)))))
    assert effort.tightest
    assert effort == batch.run(task)


def test_a_hunt_that_decides_nothing_is_undecided(cli):
    outcome = cli("hunt", "theorem-4.1", "--time-limit", "1e-9")
    assert outcome.status == 3
    assert "no proof" in outcome.out


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ("theorem-5.9", {}, "the nearest are"),
        ("lemma-2.1", {"cases": 0}, "cases=0"),
        ("lemma-2.1", {"cases": "many"}, "cases=many"),
        ("lemma-2.1", {"seed": 0.5}, "seed=0.5"),
        ("lemma-2.1", {"max_variables": 1}, "max_variables=1"),
        ("lemma-2.1", {"max_variables": 10**6}, "max_variables=1000000"),
        ("lemma-2.1", {"time_limit": -1}, "time_limit=-1"),
    ],
)
def test_bad_options_are_refused(claim, options, message):
    with pytest.raises(InputError, match=message):
        hunt(claim, **options)
