import pickle
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

from maxgent.exact.errors import InputError
from maxgent.exact.lp.polytope import analyse
from maxgent.exact.numbers.rational import rational
from maxgent.exact.problem import Problem, Row, examples

EXPECTED = Problem(("x1", "x2"), (Row((1, 1), 4, True), Row((F(1, 10), F(-5, 2)), F(3, 10))))


@pytest.mark.parametrize(
    "kind",
    [
        list,
        tuple,
        np.array,
        lambda data: np.array(data, dtype=np.float32),
        lambda data: np.array(data, dtype=str),
        lambda data: np.vectorize(lambda entry: Decimal(str(entry)))(data),
        sympy.Matrix,
        lambda data: sympy.Matrix(data).applyfunc(lambda entry: sympy.Rational(str(entry))),
    ],
)
def test_matrices_of_every_kind_mean_their_decimals(kind):
    problem = Problem.from_matrices(
        A_eq=kind([[1, 1]]), b_eq=kind([4]), A_ub=kind([[0.1, -2.5], [-1, 0]]), b_ub=kind([0.3, 0])
    )
    assert problem == EXPECTED
    assert {type(a.numerator) for row in problem.rows for a in row.coefficients} == {int}


def test_a_float_and_its_binary_value_stay_apart():
    (row,) = Problem.from_matrices(A_ub=[[0.1, F(0.1)]], b_ub=[1]).rows
    assert row.coefficients == (F(1, 10), F(3602879701896397, 2**55))


def test_an_incidence_matrix_and_symbols():
    problem = Problem.from_matrices(
        A_ub=np.eye(2, dtype=bool), b_ub=[[3, 4]], variables=sympy.symbols("p q")
    )
    assert problem == Problem.from_text("p <= 3; q <= 4")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "no constraints"),
        ({"A_eq": [[1]]}, "A_eq has 1 rows, but b_eq has 0"),
        ({"b_ub": [1]}, "A_ub has 0 rows"),
        ({"A_ub": [1, 2], "b_ub": [1, 2]}, r"A_ub\[0\] must be a list"),
        ({"A_ub": ["12"], "b_ub": [1]}, r"A_ub\[0\] must be a list"),
        ({"A_ub": [[1]], "b_ub": 1}, "b_ub must be a list"),
        ({"A_ub": [[1], [1, 2]], "b_ub": [1, 2]}, r"A_ub\[1\] has 2 coefficients for 1"),
        ({"A_ub": [[1, np.nan]], "b_ub": [1]}, r"A_ub\[0\]\[1\]=nan is not a number"),
        ({"A_ub": [[1, True]], "b_ub": [1]}, "True is not a number"),
        ({"A_ub": [[[1]]], "b_ub": [1]}, "must be a number, not list"),
        ({"A_ub": [[sympy.sqrt(2)]], "b_ub": [1]}, "is not a number"),
        ({"A_ub": [[1]], "b_ub": [np.inf]}, r"b_ub\[0\]=inf"),
        ({"A_ub": [[1]] * 4, "b_ub": [[1, 2], [3, 4]]}, "must be a vector"),
        ({"A_ub": [[]], "b_ub": [1]}, "no variables"),
        ({"A_ub": [[1, 1]], "b_ub": [1], "variables": "xy"}, "variables must be a list"),
        ({"A_ub": [[1, 1]], "b_ub": [1], "variables": ["x"]}, "2 coefficients for 1"),
        ({"A_ub": [[1, 1]], "b_ub": [1], "variables": ["x", "x"]}, "named 2 times"),
        ({"A_ub": [[1]], "b_ub": [1], "variables": [["x"]]}, "must be a name"),
        ({"A_ub": [[1]], "b_ub": [1], "variables": ["\ud800"]}, "not valid Unicode"),
    ],
)
def test_bad_matrices(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Problem.from_matrices(**arguments)


def test_a_problem_built_directly_is_made_exact_and_checked():
    problem = Problem(["x"], [Row([0.1], "1/3")], 2)
    assert hash(problem) == hash(Problem(("x",), (Row((F(1, 10),), F(1, 3)),), F(2)))
    assert pickle.loads(pickle.dumps(problem)) == problem
    for arguments in [(["x"], [Row([1, 2], 3)]), (["x"], [([1], 3)]), (["x"], [], -1), ([""], [])]:
        with pytest.raises(InputError):
            Problem(*arguments)


def test_beta_scales_with_b():
    problem = Problem.from_text("x - y = 0; x + y <= 10; x >= 3")
    assert problem.betas == (3, 10, 3)
    assert problem.scaled("5/2").betas == (F(15, 2), 25, F(15, 2))
    assert Problem.from_text("beta: 1/2; x = y; x <= 4").scaled(4).betas == (2, 16)
    with pytest.raises(InputError, match="scale=0 must be positive"):
        problem.scaled(0)


def test_display():
    problem = Problem.from_text('"<b>" - y/2 >= 1/3')
    assert str(problem) == 'variables: "<b>", y\n-"<b>" + 0.5 y <= -1/3'
    assert "<b>" not in problem._repr_html_()
    large = Problem.from_matrices(A_ub=np.eye(50), b_ub=[1] * 50)
    assert repr(large) == "<Problem with 50 variables and 50 rows>"
    assert "11 more rows" in large._repr_html_()


@pytest.mark.parametrize(
    ("name", "m", "s1", "s2"),
    [
        ("balls", 3, 4, 10),
        ("network", 6, F(51, 2), F(75, 2)),
        ("cities", 12, 139, 390),
        ("die", 6, 20, 20),
        ("table", 9, 60, 60),
        ("knapsack", 5, 0, F(200, 3)),
    ],
)
def test_examples(name, m, s1, s2):
    polytope = analyse(examples.example(name))
    assert (len(polytope.problem.variables), polytope.s1, polytope.s2) == (m, s1, s2)


def test_cities_loses_its_diagonal(cli):
    solution = cli("solve", "cities", "--json").json
    assert solution["removed"] == ["v11", "v22", "v33", "v44"]
    assert solution["theta_inf"]["exact"] == "59/3"


def test_an_unknown_example_lists_the_others():
    with pytest.raises(InputError, match="balls, cities, die"):
        examples.example("../balls")


@pytest.mark.parametrize("value", ["", "1/0", "1/2/3", "0x10", "1_0", "1,5", "nan", "٣", None, 1j])
def test_not_a_rational(value):
    with pytest.raises(InputError, match=r"^delta="):
        rational(value, "delta")


@pytest.mark.parametrize("separator", ["\n", "\r\n", "; "])
def test_a_negative_bound_opens_as_release_0_1_0_wrote_it(separator):
    lines = ['variables: x, "a;b"', "beta: 1.5", 'x + 1/3 "a;b" <= 4', "x >= -1"]
    stored = Problem.from_text(separator.join(lines) + "\n")
    assert [(r.coefficients, r.bound) for r in stored.rows][1:] == [((-1, 0), 1)]
    for typed in (lines[1:], [*lines[:3], "-1 <= x"]):
        with pytest.raises(InputError, match="two readings"):
            Problem.from_text(separator.join(typed))
