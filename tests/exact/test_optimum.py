"""x* and what follows from it, against closed forms and against mpmath."""

import pickle
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from optimum_oracle import check, degenerate_problem

from maxgent.exact.errors import InputError, Undecided
from maxgent.exact.numbers.balls import ball, precision
from maxgent.exact.numbers.logarithms import log_sign
from maxgent.exact.optimum import face, matrices, maximize, partition
from maxgent.exact.optimum.root import Root
from maxgent.exact.optimum.steps import Imprecise
from maxgent.exact.optimum.system import Guess, System
from maxgent.exact.problem import Problem
from maxgent.exact.problem.examples import example
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit


def optimum_of(text):
    return maximize(Problem.from_text(text))


def mean_problem(values, total, mean):
    names = [f"x{j}" for j in range(len(values))]
    weighted = " + ".join(f"{value}*{name}" for value, name in zip(values, names, strict=True))
    return optimum_of(f"{' + '.join(names)} = {total}; {weighted} = {total * mean}")


def test_random_degenerate_problems_agree_with_mpmath():
    for seed in range(300):
        random = Random(seed)
        if (optimum := maximize(degenerate_problem(random))).m > 1:
            check(optimum, random)


@pytest.mark.parametrize("first", [0, 250, 500, 950, 1180, 1300])
def test_coefficients_eighteen_orders_of_magnitude_apart(first):
    wide = (-1000, -7, -1, 0, 0, 0, 0, 1, 1, 3, 50, 1000, 10**6, 10**12, Fraction(1, 10**6))
    for seed in range(first, first + 30):
        optimum = maximize(degenerate_problem(Random(seed), 9, wide))
        assert sum(optimum.nu_star) == optimum.n_star
        with precision(400):
            rows, x, multipliers = optimum.problem.rows, optimum.x, optimum.multipliers
            for row, multiplier in zip(rows, multipliers, strict=True):
                slack = ball(row.bound) - sum(map(arb.__mul__, x, map(ball, row.coefficients)))
                assert slack.contains(0) if row.equality else not (slack < 0 or multiplier < 0)
                assert abs(slack * multiplier) < 1e-50
            for j, chi in enumerate(optimum.chi):
                pairs = zip(rows, multipliers, strict=True)
                assert (
                    abs(sum(ball(row.coefficients[j]) * v for row, v in pairs) + chi.log()) < 1e-50
                )


@pytest.mark.parametrize("bits", [2, 30, 53, 200, 1000, 12000])
def test_example_2_1_is_enclosed_tightly_at_any_precision(bits):
    optimum = maximize(example("balls"))
    with precision(bits):
        found = [*optimum.x, optimum.s]
    with precision(bits + 200):
        s = 5 + arb(13).sqrt()
        for value, truth in zip(found, [s - 6, 10 - s, s - 4, s], strict=True):
            assert value.contains(truth)
            assert value.rel_accuracy_bits() >= bits - 6


def test_a_guess_far_from_the_root_is_not_accepted():
    system = System(Problem.from_text("x + 2y = 3"))
    with precision(128), pytest.raises(Imprecise):
        Root(system, Guess({0: arb(40)}, arb(0), careful=False))


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("r + g = 3; g + b <= 4", (2, 1, 3)),
        ("x - y = 1; x + y = 4", ("5/2", "3/2")),
        ("x + y = 4; 2x + 2y = 8; x + y <= 4; x + y >= 4", (2, 2)),
        ("x <= 1e12; y <= 1", (10**12, 1)),
        ("x <= 1e400; y <= 1e-400", (10**400, "1e-400")),
        ("x + y = 4; x <= 2 - 1e-300", (2 - Fraction("1e-300"), 2 + Fraction("1e-300"))),
        ("x + y = 4; x <= 2 + 1e-300", (2, 2)),
        ("2 <= x <= 5", (5,)),
        ("x + y + z = 0", ()),
        ("a + b = 3; c + d = 7; a + c = 4; u + 2v + 7w = 5", ("6/5", "9/5", "14/5", "21/5")),
    ],
)
def test_rational_entries_are_exact(text, x):
    found = optimum_of(text).x_exact
    assert found[: len(x)] == tuple(map(Fraction, x))
    assert not any(found[len(x) :])


def test_an_entry_with_three_hundred_million_leading_zeros():
    optimum = optimum_of("x + y + 1e9 z = 5")
    assert optimum.sign([1, 0, 0], Fraction(-5, 2)) == -1
    assert (optimum.n_star, optimum.nu_star) == (5, (3, 2, 0))
    with precision(128):
        assert abs(optimum.chi[2].log() / arb(2).log() + 10**9) < 1e-20


def test_coefficients_past_the_range_of_floats():
    # χ = (t, t^K) with K = 1e400, so that s*(t + K·t^K) = K.
    optimum = optimum_of("x + 1e400 y = 1e400")
    with precision(3000):
        x, y = optimum.chi
        assert abs(y.log() - 10**400 * x.log()) < 1e-100
        assert abs(optimum.s * (x / 10**400 + y) - 1) < 1e-100


def test_rows_that_differ_only_in_tiny_entries():
    optimum = optimum_of("x + y + 1e6 u + 2e6 v = 5; x + y + 1000001 u + 1999997 v = 5")
    assert optimum.value([0, 0, 1, -3]) == 0
    with precision(128):
        # Stationary along u = 3v: 3 ln χ_u + ln χ_v = 5e6 ln χ_x, with χ_x all but 1/2.
        chi = optimum.chi
        assert abs(3 * chi[2].log() + chi[3].log() + 5 * 10**6 * arb(2).log()) < 1e-20


def test_a_form_must_leave_out_the_forced_zeros():
    with pytest.raises(InputError, match="3 coefficients for the 2 variables"):
        optimum_of("x + y + z = 6; z <= 0").sign([1, 0, 0], -3)


def test_a_tie_by_symmetry_between_irrational_entries():
    optimum = optimum_of("a + 2b + 90z = 7; c + 2d + 90z = 7")
    assert optimum.sign([1, 0, 0, -1, 0]) == 0
    assert optimum.floor([0, 1, 0, 0, -1], 3) == 3
    assert optimum.x_exact == (None,) * 5


def test_a_tie_that_only_the_number_field_explains():
    # χ = (t, t³, t⁴) with t² + t = 1, and then t = 2t³ + t⁴.
    optimum = optimum_of("x + 3y + 4z = 10")
    assert optimum.value([1, -2, -1]) == 0
    assert optimum.value([1, 0, 0]) is None
    assert optimum_of("x + 3y + 4z = 10; x <= 2y + z").binding == (0, 1)
    assert optimum_of("x + 3y + 4z = 10; x <= 2y + z + 1e-500").binding == (0,)
    nudged = optimum_of("x + 3y + 4z = 10; x <= 2y + z - 1e-500")
    with precision(2000):
        assert 0 < nudged.multipliers[1] < arb("1e-499")


def test_a_tie_without_a_proof_is_undecided(monkeypatch):
    monkeypatch.setattr(face, "prove_algebraic", lambda *arguments: None)
    with pytest.raises(Undecided):
        optimum_of("p + 3q + 4r = 11").sign([1, -2, -1])


def test_a_redundant_row_can_lower_lambda():
    # The first two rows alone need λ = (ln 2, ln 2); the third attains the least possible, G*.
    optimum = optimum_of("x + 2y = 6; y >= 2; x + y <= 4")
    with precision(128):
        assert abs(optimum.big_lambda - 4 * arb(2).log()) < 1e-30
        assert abs(optimum_of("x + 2y = 6; y >= 2").big_lambda - 8 * arb(2).log()) < 1e-30


def test_scaling_and_pickling_keep_the_answers():
    problem = example("network")
    scaled, direct = maximize(problem).scaled("1000/29"), maximize(problem.scaled("1000/29"))
    for other in (direct, pickle.loads(pickle.dumps(scaled))):
        assert (other.problem, other.theta_inf, other.s2) == (scaled.problem, 100, scaled.s2)
        assert other.nu_star == scaled.nu_star
        with precision(200):
            assert abs(other.big_lambda - scaled.big_lambda) < 1e-50


def test_nu_star_at_a_scale_of_a_thousand_digits():
    with mp.workdps(1100):
        assert maximize(example("balls")).scaled(10**1000).n_star == int(
            mp.ceil((5 + mp.sqrt(13)) * 10**1000)
        )


def test_beta_for_many_variables():
    assert mean_problem([j // 2 for j in range(80)], 1, 15).beta_exact == Fraction(1, 2)
    assert mean_problem([1] * 1001, 1, 1).beta_exact == Fraction(500, 1001)
    loose = mean_problem(range(60), 1, 25)
    assert not loose.beta_is_tight
    with precision(128):
        assert abs(loose.beta - 0.5) < 1e-8
        assert abs(loose.gamma - 0.5) < 1e-15


@pytest.mark.parametrize("most_sums", [partition.MOST_SUMS, 8])
def test_even_splits_against_every_split(monkeypatch, most_sums):
    monkeypatch.setattr(partition, "MOST_SUMS", most_sums)
    monkeypatch.setattr(partition, "_LEFT_AFTER_DIFFERENCING", 4)
    random = Random(3)
    for _ in range(150):
        top = random.choice([5, 100, 10**12])
        weights = [random.randint(1, top) ** 2 for _ in range(random.randint(2, 9))]
        splits = product((1, -1), repeat=len(weights))
        truth = min(abs(sum(s * w for s, w in zip(ss, weights, strict=True))) for ss in splits)
        least, signs = partition.even_split(weights)
        assert least <= truth <= partition.imbalance(weights, signs)
        assert partition.least_imbalance(weights) in (truth, None if most_sums == 8 else truth)


@pytest.mark.parametrize(
    ("terms", "sign"),
    [
        ([], 0),
        ([(Fraction(1, 2), 12), (-1, 2), (Fraction(1, 2), Fraction(1, 3)), (0, 0)], 0),
        ([(10**30, 6**50), (-(10**31), 2**5), (-(5 * 10**31), 3)], 0),
        ([(1, 10**500 + 1), (-500, 10)], 1),
        ([(2, 10**500), (-1, 10**500 + 1), (-1, 10**500 - 1)], 1),
        ([(19, 2), (-12, 3)], -1),
    ],
)
def test_signs_of_sums_of_logarithms(terms, sign):
    assert log_sign(terms) == sign


def test_entropy_ties_are_in_a():
    optimum, hair = optimum_of("x <= 10; y <= 10"), Fraction(1, 10**200)
    split = EntropySplit(optimum, Fraction(1, 10))
    inside = [nu for nu in product(range(11), repeat=2) if split.in_a(nu)]
    assert inside == [(9, 9), (9, 10), (10, 9), (10, 10)]
    assert not EntropySplit(optimum, Fraction(1, 10) - hair).in_a((9, 9))
    assert EntropySplit(optimum, Fraction(1)).in_a((0, 0))
    assert not EntropySplit(optimum, 1 - hair).in_a((0, 5))
    assert EntropySplit(optimum_of("x <= 3"), Fraction(1, 10)).in_a((0,))


def test_an_entropy_tie_at_an_irrational_optimum():
    # χ = (1/t, t⁴, t⁴, t⁵)/2 with t² + t = 1 meets both rows, so G* = 20 ln 2.
    optimum = optimum_of("a + b + c + d = 20; a = 4b + 4c + 5d")
    assert optimum.x_exact[0] is None
    assert EntropySplit(optimum, Fraction(1, 10)).in_a((9, 9, 0, 0))
    assert not EntropySplit(optimum, Fraction(1, 10) - Fraction(1, 10**99)).in_a((9, 9, 0, 0))


def test_distance_ties_are_in_a():
    optimum, hair = optimum_of("x + y = 20"), Fraction(1, 10**200)
    for theta, inside in [(Fraction(1, 5), range(8, 13)), (Fraction(1, 5) - hair, range(9, 12))]:
        split = DistanceSplit(optimum, theta)
        assert [k for k in range(21) if split.in_a((k, 20 - k))] == list(inside)
    # x* is irrational, but (3, 2, 3) exceeds it by exactly 1 on r + g = 4, and 2·1 = ϑ·8.
    balls = maximize(example("balls"))
    assert DistanceSplit(balls, Fraction(1, 4)).in_a((3, 2, 3))
    assert not DistanceSplit(balls, Fraction(1, 4) - hair).in_a((3, 2, 3))


@given(st.data())
def test_sparse_and_dense_products_hold_the_integer_ones(data):
    width, entries = data.draw(st.integers(1, 6)), st.integers(-3, 3)
    vectors = st.lists(entries, min_size=width, max_size=width)
    rows, x = data.draw(st.lists(vectors, min_size=1, max_size=4)), data.draw(vectors)
    y = [data.draw(entries) for _ in rows]
    columns = [[(i, arb(row[j])) for i, row in enumerate(rows) if row[j]] for j in range(width)]
    a = np.array(rows)
    for kind in matrices.Sparse, matrices.Dense:
        matrix = kind(columns, len(rows))
        assert matrix.times([*map(arb, x)]) == (a @ x).tolist()
        assert matrix.combination([*map(arb, y)]) == (y @ a).tolist()
        assert matrix.gram([*map(arb, x)]).tolist() == ((a * x) @ a.T).tolist()


def test_a_near_tie_from_tiny_entries_is_settled_by_balls(monkeypatch):
    monkeypatch.setattr(face.Face, "_learn", None)
    optimum = optimum_of("sum(i*x[i] for i in 1..500) <= 5000")
    # χ is zⁱ with z just above 1/2. Cut off at 500, its mean is 2 less about 500/2⁵⁰⁰.
    with mp.workprec(700):
        z = mp.findroot(lambda z: z * (1 - z**500) - (1 - z), 0.5)
        s = 5000 / mp.fsum(i * z**i for i in range(1, 501))
        assert optimum.n_star == mp.ceil(s) == 2501
        assert optimum.floors[:3] == tuple(int(mp.floor(s * z**i)) for i in (1, 2, 3))
    assert optimum.x_exact == (None,) * 500
