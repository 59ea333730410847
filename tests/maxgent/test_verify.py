import pickle
import shlex
from fractions import Fraction
from math import log10
from time import monotonic

import pytest

import maxgent
from maxgent.enumerate import choose
from maxgent.exact import deadline
from maxgent.exact.errors import InputError
from maxgent.verify.registry import claims


def verdicts(outcome):
    return {check["claim"]: check["verdict"] for check in outcome.json["checks"]}


@pytest.mark.parametrize(
    ("case", "bound"),
    [
        ("balls --eta 0.1", -5.3167330199),
        ("balls --scale 10 --delta 0.05 --theta 0.2", -9.2296011901),
        ("'x <= 10; y <= 10' --eta 0.1", -3.1358632904),
        ("'x + y = 20' --theta 0.2", -3.8663475736),
        ("network --scale 3 --delta 0.05 --eta 0.05", -13.3352033478),
        ("network --scale 3 --delta 0.05 --theta 0.15", -19.4766438493),
    ],
)
def test_the_bounds_have_their_reference_values(cli, case, bound):
    outcome = cli("verify", *shlex.split(case), "--json")
    theorem, lemma = outcome.json["checks"]
    assert (outcome.status, theorem["verdict"], lemma["verdict"]) == (0, "holds", "holds")
    assert float(theorem["log10_bound"]["lower"]) == pytest.approx(bound, abs=1e-9)
    assert theorem["vacuous"]


def test_the_table_shows_truth_bound_and_slack(cli):
    check = maxgent.verify("balls", eta=0.1)["theorem-4.1"]
    assert float(check.log10_actual) == pytest.approx(log10(504 / 1267))
    assert float(check.slack) == pytest.approx(log10(504 / 1267) + 5.3167330199)
    line = cli("verify", "balls", "--eta", 0.1).out.splitlines()[1]
    assert line.split()[:6] == [
        *("theorem-4.1", "holds", "(vacuous)"),
        *("10^-0.400346…", "10^-5.31673…", "4.91638…"),
    ]


def test_enclosures_decide_beyond_counting_and_contain_the_exact_ratio():
    options = {"scale": 3, "delta": 0.05, "eta": 0.05}
    exact, enclosed = (
        maxgent.verify("network", method=method, **options)["theorem-4.1"]
        for method in ("walk", "enclose")
    )
    assert (enclosed.verdict.value, "enclosed" in enclosed.reason) == ("holds", True)
    assert enclosed.log10_actual.lower <= exact.log10_actual.lower <= enclosed.log10_actual.upper
    far = maxgent.verify("network", scale=3448, delta=1e-4, theta=0.05, epsilon=1e-15)
    assert {check.verdict.value for check in far.checks} == {"holds"}


def test_a_bound_above_one_is_not_vacuous():
    check = maxgent.verify("x + y = 400", eta=0.1)["theorem-4.1"]
    assert (check.verdict.value, check.vacuous) == ("holds", False)


def test_parameters_choose_the_claims(cli):
    outcome = cli("verify", "balls", "--eta", 0.1, "--theta", 0.3, "--epsilon", 0.01, "--json")
    assert outcome.status == 1
    assert verdicts(outcome) == {
        "theorem-4.1": "holds",
        "statement-4.6": "fails",
        "theorem-5.1": "holds",
        "statement-5.3": "fails",
        "lemma-2.1": "holds",
    }


def test_claims_repeat_take_commas_and_come_once(cli):
    named = ("--claim", "lemma-3.1, Lemma 2.1", "--claim", "lemma-3.1")
    assert len(cli("verify", "balls", *named, "--json").json["checks"]) == 2


def test_the_api_takes_no_claim_and_any_case_and_refuses_a_number():
    assert maxgent.verify("balls", claim=None) == maxgent.verify("balls")
    assert len(maxgent.verify("balls", claim="ALL").checks) == len(claims())
    with pytest.raises(InputError, match=r"claim=4\.1 is unknown"):
        maxgent.verify("balls", claim=4.1)


def test_all_leaves_out_what_lacks_a_parameter(cli):
    outcome = cli("verify", "balls", "--claim", "all", "--json")
    found = verdicts(outcome)
    assert (outcome.status, list(found)) == (0, list(claims()))
    assert (found["theorem-4.1"], found["lemma-3.1"]) == ("not-applicable", "holds")


def test_a_ratio_of_exactly_one_over_epsilon_holds():
    def check(epsilon):
        return maxgent.verify("balls", eta=0.1, epsilon=epsilon)["statement-4.6"]

    assert check("1267/504").slack.exact == 0
    assert check(f"{1267 * 10**80 - 1}/{504 * 10**80}").verdict.value == "fails"


@pytest.mark.parametrize(
    ("epsilon", "power"), [("1e-9", 9), ("1e-400", 400), (f"1.{'23' * 30}e-7", None)]
)
def test_a_power_of_ten_is_exact_and_replays_briefly(epsilon, power):
    check = maxgent.verify("balls", eta=0.1, epsilon=epsilon)["statement-4.6"]
    assert check.log10_bound.exact == power
    words = shlex.split(check.replay)
    written = words[words.index("--epsilon") + 1]
    assert Fraction(written) == Fraction(epsilon)
    assert written == epsilon or power != 9


def test_an_empty_b_holds(cli):
    outcome = cli("verify", "x = 5; y = 3", "--eta", 0.5, "--epsilon", 1e-9, "--json")
    assert set(verdicts(outcome).values()) == {"holds"}
    assert outcome.json["checks"][0]["log10_actual"] is None


def test_nu_star_on_the_far_side_fails_the_statement():
    check = maxgent.verify("x + y = 3", eta=0.01, epsilon=100)["statement-4.6"]
    assert (check.verdict.value, check.reason) == ("fails", "ν* = (1, 2) is in B")


def test_an_entry_of_one_names_the_scale_that_would_do():
    check = maxgent.verify("r + g = 3; g + b <= 4", theta="1/3")["theorem-5.1"]
    assert check.verdict.value == "not-applicable"
    assert "x*[g] = 1; scale 2 would do" in check.reason


def test_a_scale_exactly_at_the_threshold_is_under_test():
    options = {"delta": "1/1000", "eta": 0.5, "epsilon": 0.1, "claim": "theorem-4.2"}
    assert maxgent.verify("x + y = 6", scale="1000/3", **options).checks[0].verdict.value == "holds"
    assert "below ĉ = 1000/3" in maxgent.verify("x + y = 6", scale=333, **options).checks[0].reason


def test_a_set_past_every_method_is_undecided_and_spares_the_other_claims(cli):
    case = ("x + y + z = 1e30; x <= 1e29", "--theta", 0.1)
    outcome = cli("verify", *case, "--claim", "theorem-5.1,lemma-5.1", "--json")
    assert (outcome.status, list(verdicts(outcome).values())) == (3, ["undecided", "holds"])


def test_forced_zeros_are_named(cli):
    assert "Forced to 0: z." in cli("verify", "x + y + z = 6; z <= 0").out


def test_a_file_of_bounds_gets_abbas_claims_and_replays(cli, tmp_path):
    path = tmp_path / "my bounds.csv"
    path.write_text("outcome,lower,upper\na,0,1\nb,0,0.25\nc,0,1\nd,1,1\n")
    outcome = cli("verify", path, "--cumulative", "--json")
    [failed] = [check for check in outcome.json["checks"] if check["verdict"] == "fails"]
    assert (outcome.status, failed["claim"]) == (1, "abbas-reduction-43")
    assert cli(*shlex.split(failed["replay"])[1:]).status == 1
    scaled = cli("verify", path, "--cumulative", "--scale", 16, "--eta", 0.1, "--json")
    assert verdicts(scaled) == {"theorem-4.1": "holds", "lemma-2.1": "holds"}


def test_bounds_name_their_forced_zeros_and_replay_with_beta(cli, tmp_path):
    path = tmp_path / "bounds.csv"
    path.write_text("outcome,lower,upper\na,0,1\nb,0,0\nc,0,1\n")
    case = ("verify", path, "--scale", 8, "--eta", 0.1, "--epsilon", 0.01, "--json")
    assert cli(*case).json["removed"] == ["p2"]
    assert "--beta 3" in cli(*case, "--beta", 3).json["checks"][1]["replay"]


@pytest.mark.parametrize(("spent", "second"), [(400, [600]), (1000, [])])
def test_all_counts_share_the_time_limit(monkeypatch, spent, second):
    limits, count = [], choose.refinements

    def slow(request, control, method):
        limits.append(round(control.remaining(), -2))
        return count(request, control, method)

    monkeypatch.setattr(choose, "refinements", slow)
    monkeypatch.setattr(deadline, "monotonic", lambda: monotonic() + spent * len(limits))
    result = maxgent.verify("balls", eta=0.1, theta=0.2, time_limit=1000)
    assert (limits, result.exit_status) == ([1000, *second], 0 if second else 3)
    assert result["lemma-2.1"].verdict.value == "holds"


def test_results_pickle():
    result = maxgent.verify("balls", eta=0.1, epsilon=0.01)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "a problem is needed"),
        ("balls --claim theorem-4.1", "theorem-4.1 needs --eta"),
        ("balls --claim theorem-41", "theorem-4.1"),
        ("balls --claim ,", "claim= is unknown"),
        ("--x 1,2 --claim lemma-3.1", "needs a problem"),
        ("--x 1,two", "x=two"),
        ("balls --epsilon 0.1", "--epsilon needs"),
        ("balls --eta 0.1 --epsilon 0", "epsilon=0"),
        ("balls --eta=-1", "eta=-1"),
        ("balls --delta=-1", "delta=-1"),
        ("balls --zeta 0", "zeta=0"),
        ("balls --method guess", "method=guess"),
        ("balls --cumulative", "spreadsheet"),
        ("'x - y = 1'", "unbounded"),
        ("'x + y = 3; x + y = 4' --eta 0.1", "infeasible"),
    ],
)
def test_bad_input_is_refused(cli, arguments, message):
    outcome = cli("verify", *shlex.split(arguments))
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
