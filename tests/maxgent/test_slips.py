"""The slips that a new user makes each get a message that names the cause."""

import unicodedata
from pathlib import Path

import pytest

import maxgent

FILES = {
    "seen.csv": "group,cured,same\ndrug,12,5\nplacebo,4,9\n",
    "strict.csv": "x + y < 3\n",
    "rising.csv": "outcome,lower,upper\n1,0.4,0.5\n2,0.8,0.9\n3,1,1\n",
    "unnamed.csv": "name,weight\n,1\n,2\n,3\n",
    "broken.PY": "import math\ndef bound(case)\n",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("count seen.csv", "maxgent: seen.csv holds neither constraints nor a header"),
        ("count strict.csv", "a strict < is not allowed"),
        ("between rising.csv", "pass --cumulative"),
        ("solve balls --prior unnamed.csv", "several labels are empty"),
        ("verify balls --eta 0.1 --bound broken.PY", "broken.PY: line 2 is not Python"),
        ("tightness balls --eta 0.1 --scales 1-5", "such as 1:5"),
    ],
)
def test_a_refusal_names_the_cause(cli, command, cause):
    status, _, message = cli(*command.split())
    assert status == 2
    assert cause in message


def test_constraints_without_quotes(cli, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli("count", "x", "+", "y", "=", "3")
    assert "put constraints in quotes" in capsys.readouterr().err


def test_contradictory_rows_show_no_range_of_sums(cli):
    assert "no count vector meets" in cli("count", "x + y = 3; x >= 4").out


def test_a_label_matches_however_its_accents_are_stored(cli):
    prior = unicodedata.normalize("NFD", "Rome=1,Köln=3")
    found = cli("solve", "Köln + Rome = 4", "--prior", prior, "--json").json
    assert found["nu_star"] == {"Köln": 3, "Rome": 1}


def test_a_label_cannot_break_a_table(cli):
    Path("odd.csv").write_text('outcome,upper\n"a\nb",0.25\n\x1b[31mc,1\n', encoding="utf-8")
    assert [line.split()[0] for line in cli("between", "odd.csv").out.splitlines()[1:3]] == [
        "a",
        "\\x1b[31mc",
    ]


def test_a_list_of_constraints_is_a_problem():
    found = maxgent.count(["x + y = 3", "x <= 1"])
    assert (found.all.points, found.all.realizations) == (2, 1 + 3)
    assert "x + y = 3; x <= 1" in found.run.command


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: maxgent.solve("balls", csv=True), "csv=True must name a file"),
        (lambda: maxgent.hunt(4.1), "the nearest are theorem-4.1"),
        (lambda: maxgent.between({"a": (0, 1)}, payoff=3), "must name one of the columns"),
        (lambda: maxgent.fixtures.make(count=1.5), "must be a whole number"),
        (lambda: maxgent.fixtures.make(count=1, out=5), "out=5 must name a file"),
        (lambda: maxgent.fixtures.check(5), "path=5 must name a file"),
        (lambda: maxgent.fixtures.load(tag=5), "tag=5 is unknown"),
        (lambda: maxgent.Problem.from_text(["x <= 1"]), "text, not list"),
        (lambda: maxgent.Bounds({"a": (0, 1)}), "one Marginal for each"),
        (lambda: maxgent.count("balls", method=["walk"]), "is not one of auto, .*gaussian"),
    ],
    ids=["csv", "claim", "payoff", "count", "out", "path", "tag", "text", "marginals", "method"],
)
def test_an_argument_of_another_type(call, cause):
    with pytest.raises(maxgent.InputError, match=cause):
        call()
