"""Users' bounds, against the built-in theorems, sums over listed points, and mpmath."""

import math
import pickle
import shlex
from fractions import Fraction as F
from itertools import islice, product

import mpmath
import pytest

import maxgent
from maxgent import BoundCase, InputError, Verdict
from maxgent.exact.numbers.balls import precision
from maxgent.formats.problems import load
from maxgent.formats.user_bounds import load_bounds
from maxgent.functions import exp, gamma, pi
from maxgent.verify.bounds.bound import TextBound
from maxgent.verify.bounds.claim import BoundClaim
from maxgent.verify.case import Case
from maxgent.verify.sampling import samples

HOLDS, FAILS, SILENT, OPEN = Verdict
ABOVE_ONE = " if min(x[i] for i in 1..m) > 1"
FRONT = "(m + 1) * gamma(m/2) * exp(-m/12) / (2 * pi^(m/2))"
THEOREM_4_1 = f"ratio > {FRONT} * C2 * C4 / C3 * exp(eta * g_star)"
SPELT_OUT = f"""
c2 = sqrt(s_star) * prod(chi[i] / sqrt(x[i] + 1) for i in 1..m)
c3 = (sqrt(m) + sqrt(s2 + 2))^(m + 1) - (sqrt(m) + sqrt(s1))^(m + 1)
c4 = exp(-(sum(1/(x[i] - 1) for i in 1..m) - m/(s_star/m - 1))/2)
ratio > {FRONT}  # the prefactor
    * c2 * c4 / c3 * exp(eta * g_star) {ABOVE_ONE}
"""
THEOREM_5_1 = (
    f"ratio > {FRONT} * C2 * C4 / C3_prime * exp(gamma_star * theta^2 * s1 - lambda_star * delta)"
)


def theorem_4_1(case: BoundCase):
    m = case.m
    front = (m + 1) * gamma(F(m, 2)) * exp(F(-m, 12)) / (2 * pi() ** (m / 2))
    return case.ratio > front * case.C2 * case.C4 / case.C3 * exp(case.eta * case.g_star)


def check(bound, problem="balls", **options):
    return maxgent.verify(problem, bound=bound, **(options or {"eta": 0.1}))["bound-1"]


def close(a, b):
    return a is b is None or abs(a - b) < F(1, 10**25)


def test_the_theorems_as_typed_give_the_built_in_numbers():
    applied = 0
    for k, sample in enumerate(islice(samples(7, max_variables=4, size=6), 28)):
        result = maxgent.verify(
            sample.problem,
            scale=F(2 + k % 3, 2),
            delta=F(k % 2, 10),
            eta=0.1,
            theta=0.3,
            claim=["theorem-4.1", "theorem-5.1"],
            bound=[THEOREM_4_1, SPELT_OUT, theorem_4_1, THEOREM_5_1],
        )
        first, second, *typed = result.checks
        for own, built_in in zip(typed, [first] * 3 + [second], strict=True):
            assert (own.verdict, own.vacuous) == (built_in.verdict, built_in.vacuous)
            for name in ("log10_actual", "log10_bound", "slack"):
                assert close(getattr(own, name), getattr(built_in, name))
        applied += first.slack is not None
    assert applied >= 15


def test_every_name_has_its_value():
    """x* of 'a + b + c = 12; a <= 3' is (3, 4.5, 4.5), and the multipliers are ln(8/3), ln(3/2)."""
    log, root = mpmath.log, mpmath.sqrt
    c2 = root(12) * (1 / 4) / 2 * (3 / 8) ** 2 / 5.5
    c3 = (root(3) + root(14)) ** 4 - (root(3) + root(12)) ** 4
    c4 = mpmath.exp(-(1 / 2 + 2 / 3.5 - 1) / 2)
    values = {
        "m + 10*d + 100*c + 1000*n_star": 12223,
        "s_star + s1*s2": 156,
        "g_star": 3 * log(4) + 9 * log(8 / 3),
        "lambda_star": 12 * log(8 / 3) + 3 * log(3 / 2),
        "gamma_star": log(5 / 3) / (4 * (1 - 2 * 3 / 8)),
        "theta_inf + delta + eta": 3.25,
        "x[1] + chi[2] + q[3]": 3 + 3 / 8 + 1 / 3,
        "prod(nu[i] for i in 1..m) + max(nu_i for i in 1..m if i != 2)": None,
        "C0": mpmath.exp(-1 / 4) / (2 * mpmath.pi) * c2 * c4,
        "C1": root(2 * mpmath.pi) / (root(8) * mpmath.gamma(1.5)) / 2 * c3,
        "C2": c2,
        "C3": c3,
        "C4": c4,
        "binomial(7, 2) - 2^-1 + min(e, pi, 4) * max(1, 2m)": 20.5 + 6 * mpmath.e,
        r"\frac{\eta}{2} + \sum_{i=1}^{m} x_{i}^2": 1 / 8 + 49.5,
    }
    problem = "a + b + c = 6; a <= 1.5"
    nu = [*maxgent.solve(problem, scale=2).nu_star.values()]
    result = maxgent.verify(problem, scale=2, eta=0.25, bound=[f"A <= {v}" for v in values])
    for found, (text, value) in zip(result.checks, values.items(), strict=True):
        expected = math.prod(nu) + max(nu[::2]) if value is None else value
        assert 10 ** float(found.log10_bound) == pytest.approx(float(expected)), text


@pytest.mark.parametrize(
    ("problem", "delta", "d"),
    [("balls", 0, 2), ("balls", 0.1, 3), ("x + y <= 4; x + y >= 4; z <= 1", 0, 2), ("table", 0, 4)],
)
def test_the_dimension(problem, delta, d):
    assert check(f"nu_star >= 1 if d = {d}", problem, delta=delta).verdict is HOLDS


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        # At η = 0.1, #A = 1204, #B = 1267 and #ν* = 504.
        ("ratio >= 504/1267", HOLDS),
        ("ratio > 504/1267", FAILS),
        ("ratio >= 504/1267 + 10^-3000", FAILS),
        ("ratio >= 504/1267 * 3^5000 / 3^5000", HOLDS),
        ("A = 1204", HOLDS),
        ("A = 1205", FAILS),
        ("1266 < B <= sqrt(1267^2)", HOLDS),
        ("1268 >= B >= 1268", FAILS),
        ("B <= nu_star * 1267/504", HOLDS),
        ("nu_star = gamma(n_star + 1) / prod(gamma(nu[i] + 1) for i in 1..m)", HOLDS),
        ("ln(B) <= 7.15", HOLDS),
        ("ln(B) <= 7.14", FAILS),
        ("B >= 1264 + k for k in 1..m", HOLDS),
        ("B >= 1265 + k for k in 1..m", FAILS),
        (r"B \le \sqrt{\binom{1267}{1}^2} \cdot \Gamma(2), if m >= 2", HOLDS),
        ("B >= -1", HOLDS),
        ("B <= 0", FAILS),
        ("B <= exp(10^15)", HOLDS),
        ("B <= exp(ln(1267))", OPEN),
        ("B <= m^m^m^m^m", OPEN),
        ("B <= sum(1 for i in 1..10^9)", OPEN),
        ("B <= 1 if m > 3 or d = 1", SILENT),
        ("B <= ln(1 - m)", SILENT),
        ("B <= 1/(m - 3)", SILENT),
        ("B <= x[4]", SILENT),
        ("B <= ln(m - 3) if m > 3", SILENT),
    ],
)
def test_verdicts_and_exact_ties(bound, verdict):
    assert check(bound).verdict is verdict


def test_an_empty_b():
    bounds = ["ratio >= 10^100", "ratio <= 10^100", "B <= 0", "B > 0", "B >= m"]
    result = maxgent.verify("x + y = 2; x >= 1; y >= 1", theta=1, bound=bounds)
    assert [c.verdict for c in result.checks] == [HOLDS, FAILS, HOLDS, FAILS, FAILS]


def test_an_enclosure_decides_both_directions():
    options = {"scale": 60, "eta": 0.1}
    truth = int(check("ratio >= 1", **options).log10_actual.lower)
    bounds = [f"ratio {sign} 10^{truth + step}" for sign in (">=", "<=") for step in (-3, 4)]
    result = maxgent.verify("balls", bound=bounds, method="enclose", **options)
    assert [c.verdict for c in result.checks] == [HOLDS, FAILS, FAILS, HOLDS]
    assert "enclosed" in result["bound-2"].reason


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        ("ratio >= exp(eta*gstar)", "column 18: 'gstar' is no name .* did you mean 'g_star'"),
        ("ratio >= exp(eta*G*)", "column 18: a star is a product"),
        ("ratio >= 1 when m >= 2", "did you mean 'if'"),
        ("a = {0}m{1}; b = {0}a{1}; B >= b".format("ln(1 + " * 40, ")" * 40), "nested operations"),
        ("ratio >= 1/n", "did you mean 'n_star'"),
        ("ratio >= log(m)", "did you mean 'ln'"),
        ("ratoi >= 1", "did you mean 'ratio'"),
        ("ratio >= m(m + 1)", r"m\*\("),
        ("ratio >= m * ln(-1)", "column 14: a negative number has no logarithm"),
        ("ratio >= 9^9^9^9", "past the limit"),
        ("ratio >= m + 1/0", "division by zero"),
        ("ratio >= 1/2m", "ambiguous"),
        ("ratio >= e^2m", "ambiguous"),
        ("ratio * m >= 1", "must stand alone"),
        ("B <= A/10", "must stand alone"),
        ("ratio >= 1 >= m", "between two bounds"),
        ("ratio >= x[i]", "for i in 1..m"),
        ("ratio >= x[0]", "count from 1"),
        ("ratio >= sum(x[m] for m in 1..2)", "has a meaning"),
        ("ratio >= binomial(m)", "two arguments"),
        ("ratio >= 1; ratio <= 2", "one inequality"),
        ("ratio >= __import__('os')", "no function"),
        ("ratio >= theta", "needs --theta"),
        ("ratio >= theta * eta", "both eta and theta"),
        ("probability <= 1", "needs --at-least and --statistic"),
        ("agarwal", "agrawal"),
        ("", "expected a bound"),
        (3, "not int"),
        (lambda case: case.ratio >= math.exp(case.g_star), "maxgent.functions"),
        (lambda case: case.ratio >= math.pi, "looks rounded"),
        (lambda case: (1 if case.B == 0 else 2) <= case.A, "B is not known"),
        (lambda case: (1 if case.B else 2) <= case.A, "B is not known"),
        (lambda case: len({case.g_star, +case.C1}) <= case.A, "a set or a dict"),
        (lambda case: 0 <= case.ratio <= 1, "list of several"),
        (lambda case: case.g_star, "return an inequality"),
        (lambda case: case.ratio >= case.gstar, "AttributeError at line"),
        (lambda case: [case.A >= 1, case.B >= 1], "several subjects"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_refusals(bound, cause):
    with pytest.raises(InputError, match=cause):
        check(bound)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"eta": 0.1, "theta": 0.1, "bound": "ratio >= 1"}, "exactly one"),
        ({"eta": 0.1, "prior": "1,2,3", "bound": "ratio >= 1"}, "takes no --prior"),
        ({"eta": 0.1, "statistic": "g"}, "need a --bound"),
        ({"at_least": 1, "statistic": "l1", "bound": "agrawal"}, "written for the statistic g"),
        ({"at_least": 1, "delta": 0.1, "bound": "agrawal"}, "takes no --delta"),
    ],
)
def test_no_option_is_ignored(options, cause):
    with pytest.raises(InputError, match=cause):
        maxgent.verify("balls", **options)


def test_a_function_may_branch_and_gets_the_precision_it_needs():
    def bound(case):
        if case.g_star + F(1, 10**100) > case.g_star and case.x[0] > 2:
            return [case.B >= 1267, 1267 * exp(F(1, 10**80)) > case.B]
        return None

    assert check(bound).verdict is HOLDS
    assert check(bound, "x + y = 2").verdict is SILENT


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        (lambda case: not case.delta and case.eta and case.g_star, HOLDS),
        (lambda case: case.delta == 0.0 and case.s1 != case.s2, HOLDS),
        (lambda case: case.g_star == case.g_star + F(1, 10**100), SILENT),
        (lambda case: sum(case.x) == case.s_star, OPEN),
        (lambda case: case.m / 7 == F(3, 7) and 1 - 2 ** -(20 * case.m) < 1, HOLDS),
        (lambda case: [*range(case.m // 2 + case.m % 2)] == [0, 1], HOLDS),
        (lambda case: (math.floor(case.m / 2), math.ceil(case.m / 2 + pi())) == (1, 5), HOLDS),
    ],
)
def test_a_function_branches_only_on_what_is_proved(condition, verdict):
    def bound(case):
        return case.B >= 0 if condition(case) else None

    assert check(bound, "x + 2y + 5z <= 17").verdict is verdict


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        (lambda case: case.probability <= 2 ** (1 - case.n_star), HOLDS),
        (lambda case: case.probability < 2 * 2 ** -sum(case.nu), FAILS),
        (lambda case: case.probability <= 2 * 0.5**case.n_star, HOLDS),
        (lambda case: case.probability <= 2 * math.pow(0.5, case.n_star), OPEN),
    ],
)
def test_a_power_below_the_least_float_is_not_zero(bound, verdict):
    """The tail is two of the 2^1200 sequences."""
    assert check(bound, "x + y = 1200", statistic="l1", at_least=1200).verdict is verdict


def test_a_failure_replays_from_text_and_from_a_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("# a guess\nk = 2  # of mine\nratio >=\n  \\frac{k}{2}\n")
    (tmp_path / "mine.py").write_text(
        "def weak(case):\n    return case.ratio >= 0\n"
        "def strong(case):\n    return case.ratio >= 1\n"
    )
    bounds = ["--bound", "mine.txt", "--bound", "mine.py:strong", "--bound", "mine.py:weak"]
    outcome = cli("verify", "balls", "--eta", "0.1", *bounds, "--json")
    *failed, last = outcome.json["checks"]
    assert (outcome.status, last["claim"], last["verdict"]) == (1, "bound-3", "holds")
    for failure in failed:
        assert failure["witness"]["b_realizations"] == "1267"
        (again,) = cli(*shlex.split(failure["replay"])[1:], "--json").json["checks"]
        assert again | {"claim": failure["claim"]} == failure
    assert "one of weak, strong" in cli("verify", "balls", "--bound", "mine.py").err


def test_a_claim_pickles():
    claim = pickle.loads(pickle.dumps(BoundClaim.of("bound-1", TextBound("B = 1267"))))
    case = Case(maxgent.Problem.from_text("r + g = 4; g + b <= 6"), eta=F(1, 10))
    assert claim.decide(case).verdict is HOLDS


def listed_tail(n, q, statistic, level):
    """Sum the tail over every count vector, in fractions. The levels used tie with no g."""
    q, total = [F(a, sum(q)) for a in q], 0
    for nu in product(range(n + 1), repeat=len(q)):
        if sum(nu) == n:
            pairs = [(k, n * p) for k, p in zip(nu, q, strict=True)]
            value = {
                "g": 2 * sum(k * math.log(k / e) for k, e in pairs if k),
                "chi2": sum((k - e) ** 2 / e for k, e in pairs),
                "l1": sum(abs(k - e) for k, e in pairs),
            }[statistic]
            weight = math.prod(p**k / math.factorial(k) for k, p in zip(nu, q, strict=True))
            total += math.factorial(n) * weight * (value >= level)
    return total


@pytest.mark.parametrize("statistic", ["g", "chi2", "l1"])
def test_a_probability_is_decided_to_the_tie(statistic, cli):
    p = listed_tail(12, (1, 2, 3), statistic, 4)
    bounds = [f"probability <= {p}", f"probability < {p}", "probability <= t + q[3] if x[3] = 6"]
    options = {"statistic": statistic, "at_least": 4, "prior": (1, 2, 3)}
    tied, strict, vacuous = maxgent.verify("a + b + c = 12", bound=bounds, **options).checks
    assert (tied.verdict, tied.slack.exact, strict.verdict) == (HOLDS, 0, FAILS)
    assert strict.witness == {"probability": p}
    assert vacuous.vacuous
    assert float(vacuous.log10_bound) == pytest.approx(math.log10(4.5))
    assert cli(*shlex.split(strict.replay)[1:]).status == 1


def test_a_tail_needs_a_fixed_whole_sum():
    for problem in ("balls", "x + y = 2.5", "2x + 2y + 2z = 8; x - y = 0.5"):
        assert check("weissman", problem, at_least=1).verdict is SILENT


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("method-of-types", math.comb(56, 6) * math.exp(-10)),
        ("agrawal", math.exp(-10) * (math.e * 10 / 6) ** 6),
        ("weissman", 126 * math.exp(-math.log(4 / 3) * 7 / 4 * 400 / 50)),
    ],
)
def test_the_bundled_bounds(name, value):
    assert bundled_value(name) == pytest.approx(value)


def test_guo_and_richardsons_bound_is_near_its_least():
    """The vignette of the authors' R package, multChernoff, prints the least over λ."""
    assert 0.304216 < bundled_value("guo-richardson") < 0.304216 * 1.02


def bundled_value(name):
    """Work a bound out for 7 outcomes, 50 draws and t = 20."""
    case = Case(load("sum(x[i] for i in 1..7) = 50"), at_least=F(20))
    with precision(128):
        (stated,) = load_bounds(name)["bound-1"].inequalities(BoundCase(case, set()))
    return float(stated.limit)


@pytest.mark.parametrize(
    ("bound", "problem", "exponent", "power"),
    [
        ("ratio >= exp(eta*g_star) / s_star^d", "x + y = 2", math.log(4) / 10, -1),
        (THEOREM_4_1, "x + y = 2", math.log(4) / 10, -1),
        (SPELT_OUT, "balls", 0.852992357265, -3),
        ("B <= binomial(n_star, n_star/2) + s_star^9", "x + y = 2", math.log(4), F(-1, 2)),
        ("B <= min(nu_star, 3^s2) * max(1, c)", "x + y = 2", math.log(4), F(1, 2)),
        ("B <= gamma(s_star)", "x + y = 2", None, None),
        ("B <= exp(sqrt(c))", "x + y = 2", None, None),
        ("B <= 1 - C4", "x + y = 2", None, None),
        ("B <= c^(n_star - s_star)", "balls", None, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_growth_in_the_scale(bound, problem, exponent, power):
    loaded = load(problem)
    law = TextBound(bound).growth(Case(loaded, eta=F(1, 10)))
    assert (law and (float(law[0]), law[1])) == (exponent and (pytest.approx(exponent), power))


def test_latex():
    assert TextBound("B <= 1e9999").latex() is None
    bound = TextBound("ratio >= exp(eta*g_star) / s_star^d * prod(chi[i] for i in 1..m) if m >= 2")
    assert bound.latex() == (
        r"\frac{\#\nu^{*}}{\#B} \ge \frac{e^{\eta G^{*}} \left(\prod_{1 \le i \le m} \chi^{*}_{i}"
        r"\right)}{\left(s^{*}\right)^{d}} \quad\mbox{for } m \ge 2"
    )


def test_a_fixture_holds_text_bounds_and_checks_them_again(tmp_path):
    file = tmp_path / "mine.json"
    options = {"eta": 0.1, "prior": (1, 2, 3), "statistic": "g", "at_least": 6}
    bounds = ["B <= 1", "agrawal"]
    (made,) = maxgent.fixtures.make("a + b + c = 12", bound=bounds, out=file, **options).fixtures
    *_, first, second = made["checks"]
    assert (first["bound"], first["verdict"], second["verdict"]) == ("B <= 1", "fails", "holds")
    assert "counterexample" not in made["tags"]
    truth = math.log10(listed_tail(12, (1, 2, 3), "g", 6))
    assert float(second["log10_actual"]["lower"]) == pytest.approx(truth)
    assert not maxgent.fixtures.check(file).differences

    file.write_text(file.read_text().replace("B <= 1", "B >= 1"))
    assert [d.computed for d in maxgent.fixtures.check(file).differences] == ["holds"]
    file.write_text(file.read_text().replace("B >= 1", "mine.py"))
    with pytest.raises(InputError, match="line 1, column"):
        maxgent.fixtures.check(file)
    with pytest.raises(InputError, match="give it as text"):
        maxgent.fixtures.make("balls", eta=0.1, bound=theorem_4_1)
