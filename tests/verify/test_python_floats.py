"""Plain floats inside a Python bound. On `balls` at η = 0.1, #B is 1267 and n* is 9."""

# ruff: noqa: SIM300

import functools
import linecache
import math
from fractions import Fraction

import numpy as np
import pytest

import maxgent
from maxgent import InputError, Verdict
from maxgent.verify.bounds import recompile

HALF = 0.5


def verdict(bound):
    return maxgent.verify("balls", eta=0.1, bound=bound)["bound-1"].verdict


def nearly_one(n):
    return 1 - HALF**n


@functools.cache
def remembered(n):
    return remembered(n - 1) + 0.5**n if n else 0


def accumulated(case):
    total = {"sum": 0.0}
    for i in range(1, 80):
        total["sum"] += 2**-i
    return total["sum"]


class Factor:
    base = 0.5

    def __call__(self, case):
        return 1 - self.base**99

    @property
    def rest(self):
        return 1 - self.base**99


class Stored(Factor):
    def __init__(self, n):
        super().__init__()
        self.__value = 1 - 0.5**n

    def value(self):
        return self.__value

    @functools.cached_property
    def kept(self):
        return self.rest * (1 - 0.5**98)


BELOW_ONE = {
    "power": lambda case: 1 - 0.5 ** (10 * case.n_star),
    "folded": lambda case: 1 - 1e-20,
    "folded integers": lambda case: 1 - 1 / 10**20,
    "length": lambda case: 1 - len(case.x) ** -50,
    "global": lambda case: nearly_one(99),
    "map": lambda case: max(map(nearly_one, [1, 99])),
    "cache": lambda case: remembered(70),
    "loop": accumulated,
    "object": Factor(),
    "property": lambda case: Factor().rest,
    "cached property": lambda case: Stored(1).kept,
    "constructor": lambda case: Stored(99).value(),
    "partial": functools.partial(lambda tiny, case: 1 - tiny, 1e-30),
    "fraction": lambda case: Fraction(1, 2) ** Fraction(1, 10**20),
    "builtins": lambda case: sum([1, -pow(2, -99)]),
}


@pytest.mark.parametrize("name", BELOW_ONE)
def test_a_factor_that_floats_round_to_one_is_below_one(name):
    factor = BELOW_ONE[name]
    assert factor(type("Plain", (), {"n_star": 9, "x": "rgb"})) == 1
    assert verdict(lambda case: case.B <= 1267 * factor(case)) is Verdict.FAILS
    assert verdict(lambda case: case.B > 1267 * factor(case)) is Verdict.HOLDS


@pytest.mark.parametrize(
    "one",
    [
        lambda case: 0.1 * 3 + 0.7,
        lambda case: 1 / 49 * 49,
        lambda case: math.sqrt(0.25) * math.gamma(3),
        lambda case: int(0.5 * case.m) * round(case.m // 2.5) * int(len(case.x) / 2.9),
        lambda case: math.ceil(math.log2(2)) * math.floor(4 / 3) * (1 // 0.1 - 9),
        lambda case: len("%d" % case.m) * len([0] * 1) * np.sum([0.5, 0.5]),  # noqa: UP031
    ],
)
def test_ties_stay_exact(one):
    assert verdict(lambda case: [case.B <= 1267 * one(case), case.B >= 1267 * one(case)]) is (
        Verdict.HOLDS
    )


@pytest.mark.parametrize(
    "rounded",
    [
        lambda: 1 - math.exp(-50),
        lambda: math.tanh(50),
        lambda: np.tanh(50),
        lambda: -math.expm1(-50),
        lambda: math.sqrt(10**40 + 1),
        lambda: math.pi / math.pi,
    ],
)
def test_a_rounded_float_is_refused_however_short(rounded):
    with pytest.raises(InputError, match="looks rounded"):
        verdict(lambda case: case.B <= 1267 * rounded())


def test_a_file_is_exact_outside_its_function_too(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("K = 1 - 0.5**60\ndef bound(case):\n    return case.B <= 1267 * K\n")
    assert verdict(str(path)) is Verdict.FAILS


def test_a_file_keeps_its_annotations_and_patterns(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from __future__ import annotations\n"
        "import fractions, math\n"
        "def bound(case: maxgent.BoundCase):\n"
        "    assert bound.__annotations__ == {'case': 'maxgent.BoundCase'}\n"
        "    match fractions.Fraction(1267):\n"
        "        case math.inf: return None\n"
        "        case fractions.Fraction(numerator=b): return case.B <= b * (1 - 0.5**60)\n"
    )
    assert verdict(str(path)) is Verdict.FAILS


def test_an_installed_bound_is_exact_throughout_its_package(tmp_path, monkeypatch):
    monkeypatch.setattr(recompile, "_LIBRARIES", (str(tmp_path),))

    def install(module, source, **names):
        (path := tmp_path / f"{module}.py").write_text(source)
        names["__name__"] = module
        exec(compile(source, str(path), "exec"), names)
        return names["f"]

    factor = install("mine.factors", "def f(n):\n    return 1 - 0.5**n\n")
    bound = install("mine.bounds", "def f(c):\n    return c.B <= 1267 * g(99)\n", g=factor)
    assert verdict(bound) is Verdict.FAILS


def test_a_function_with_no_source():
    assert verdict(eval("lambda c: c.B <= 1267 * (1 - 0.5 ** (10 * c.n_star))")) is Verdict.FAILS


def test_a_notebook_cell_runs_statement_by_statement(monkeypatch):
    cell = "import math\nbound = lambda c: c.B <= math.floor(1267.5) * (1 - 1e-20)\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, cell.splitlines(True), "<cell>"))
    names = {"math": math}
    exec(compile(cell.removeprefix("import math"), "<cell>", "exec"), names)
    assert verdict(names["bound"]) is Verdict.FAILS


def test_a_source_that_changed_after_its_import_is_not_used(tmp_path):
    path, names = tmp_path / "edited.py", {}
    exec(compile("bound = lambda c: c.B <= 1267\n", str(path), "exec"), names)
    path.write_text("bound = lambda c: c.B <= 1266\n")
    assert verdict(names["bound"]) is Verdict.HOLDS
