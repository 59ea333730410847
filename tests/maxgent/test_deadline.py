"""The time limit covers every step. The clock here counts looks at it, so no test is timed."""

import itertools
import json
import math
import pickle
import threading

import pytest
from walks import HUGE

import maxgent
from maxgent import progress
from maxgent.enumerate import choose
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods.barvinok import program
from maxgent.enumerate.methods.walk import driver, residues
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact import deadline
from maxgent.exact.deadline import Deadline, OutOfTime
from maxgent.exact.lp import LinearProgram, tableau
from maxgent.exact.weight import Unit
from maxgent.formats.problems import load

TABLE = """sum(x[i,j] for j in 1..5) = 1000*i for i in 1..5
sum(x[i,j] for i in 1..5) = 3000 for j in 1..5"""


@pytest.fixture
def looks(monkeypatch):
    """Let each look at the clock take `step` seconds, and count the looks."""

    def install(step):
        counter = itertools.count()
        monkeypatch.setattr(deadline, "monotonic", lambda: step * next(counter))
        return counter

    return install


@pytest.mark.parametrize(
    "arguments",
    [
        ("count", "--eta", "0.05"),
        ("count", "--points-only", "--method", "walk"),
        ("count", "--method", "series"),
        ("solve",),
        ("verify", "--theta", "0.1"),
        ("threshold", "--eta", "0.05", "--delta", "0.01", "--epsilon", "0.1", "--true"),
        ("tightness", "--eta", "0.05"),
        ("fixtures make", "--eta", "0.05"),
    ],
)
def test_set_up_ends_at_the_time_limit(cli, looks, arguments, tmp_path):
    verb, *options = arguments
    options += ["--out", tmp_path / "fixture.json"] * verb.startswith("fixtures")
    # No two cases share a problem, or its cached optimum.
    problem = (
        f"a + 2b + 3c <= {1000 + sum(map(ord, ''.join(arguments)))}; a + d + e <= 800; b + e >= 9"
    )
    counter = looks(1)
    outcome = cli(*verb.split(), problem, *options, "--time-limit", 2)
    assert outcome.status == 3
    assert "time limit of 2 seconds" in outcome.err + outcome.out
    assert next(counter) < 40


def test_a_deadline_travels_as_the_time_that_remains(looks):
    looks(1)
    assert 90 < pickle.loads(pickle.dumps(Deadline.after(100))).remaining() < 100
    assert pickle.loads(pickle.dumps(Deadline())).remaining() == math.inf


def test_writing_many_sums_ends_at_the_deadline():
    result = maxgent.count("x + y <= 9", by_sum=True)
    with deadline.enforced(Deadline.after(0)):
        for write in (result.to_json, result.tables):
            with pytest.raises(OutOfTime, match="writing the result"):
                write()


def test_a_vector_too_long_for_the_time_left_keeps_its_logarithm():
    result = maxgent.count("x + y + z = 99999999", eta=0.01, time_limit=10, width=1e300)
    assert result.nu_star_realizations is None
    log10 = float(result.to_json()["nu_star_log10_realizations"]["lower"])
    assert log10 == pytest.approx((math.lgamma(1e8) - 3 * math.lgamma(33333334)) / math.log(10))


@pytest.mark.parametrize(
    ("text", "hopeless"),
    [
        ("x[i] + x[i+1] <= 20 for i in 1..199", True),
        ("sum(x[i,j] for j in 1..12) = 99 for i in 1..12", True),
        ("sum(x[i] for i in 1..200) <= 2", False),
        ("x[i] <= x[i+1] for i in 1..199; x[200] <= 2", False),
        ("x[i] <= 1 for i in 1..200; sum(x[i] for i in 1..200) >= 198", False),
    ],
)
def test_a_hopeless_walk_is_not_planned(text, hopeless, monkeypatch):
    monkeypatch.setattr(driver, "plan_for", lambda query, joins: None)
    seconds = driver.seconds(Query(region_of(load(text), 0)), Control())
    assert seconds > 1e7 if hopeless else seconds == 0


def test_a_large_program_needs_no_tableau(monkeypatch):
    problem = load("x[i] + x[i+1] <= 7 for i in 1..100")
    monkeypatch.delattr(tableau.Tableau, "jump")
    # The 51 variables with odd numbers share no row, and the others pair up with them.
    assert LinearProgram(problem.rows, 101).maximize([1] * 101).value == 51 * 7


def test_a_checkpointed_run_advances_under_any_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(residues, "vectors_per_batch", lambda vectors, rows: min(vectors, 1))
    monkeypatch.setattr("maxgent.enumerate.runtime.progress._PAUSE", 0)
    monkeypatch.setattr("maxgent.enumerate.methods.walk.sharding._FEWEST_TASKS", 2)
    file, states = tmp_path / "checkpoint", []
    while len(states) < 200:
        try:
            result = maxgent.count("x + y + z = 900", eta=0.01, checkpoint=file, time_limit=1e-9)
            break
        except OutOfTime:
            walk = json.loads(file.read_text())["walk"]
            states.append((walk["done"], len(walk["primes"])))
    assert states == sorted(set(states)) != []
    assert result.all.realizations == 3**900


def test_a_hopeless_checkpointed_run_has_no_overtime(tmp_path, looks):
    problem = "2a + 3b + 5c + 7d + 11e <= 10000000000000000000000"
    counter = looks(0.001)
    with pytest.raises(OutOfTime, match="too short to save anything new"):
        maxgent.count(problem, points_only=True, checkpoint=tmp_path / "file", time_limit=0.01)
    assert next(counter) < 10_000


def test_overtime_ends(looks, monkeypatch):
    monkeypatch.setattr("maxgent.enumerate.runtime.progress._PAUSE", 0)
    looks(1)
    stopwatch = Stopwatch(Control().within(2), "walk")
    stopwatch.unsaved = 0.25
    with pytest.raises(OutOfTime, match="too short to save anything new"):
        list(map(stopwatch.tick, [None] * 100))
    assert 22 <= deadline.monotonic() < 30


def test_set_up_under_a_checkpoint_ends_with_the_overtime(tmp_path, looks):
    looks(5)
    with pytest.raises(OutOfTime, match="a linear program did not finish"):
        maxgent.count("a + 2b <= 777; a + c <= 555", checkpoint=tmp_path / "file", time_limit=2)


def test_long_rows_are_cut_off_under_a_checkpoint(tmp_path, monkeypatch):
    """The snapshot names the rows of the bulk, so that any later release can resume it."""
    monkeypatch.setattr("maxgent.enumerate.runtime.progress._PAUSE", 0)
    monkeypatch.setattr(driver, "_WORTH_CUTTING", 0)
    problem, file = HUGE.replace(str(2**64 * 60), str(2**64 * 150)), tmp_path / "checkpoint"
    with pytest.raises(OutOfTime):
        maxgent.count(problem, checkpoint=file, time_limit=1e-9)
    stored = json.loads(file.read_text())
    assert stored["format"] == 2
    assert all(abs(int(a)) < 2**44 for row in stored["walk"]["within"] for a in row[2:])
    monkeypatch.delattr(driver, "bulk_and_slabs")
    resumed = maxgent.count(problem, checkpoint=file).all
    assert (resumed.points, resumed.realizations) == (math.comb(153, 4), (4**150 - 1) // 3)


def test_advice_says_how_to_install_barvinok(cli, monkeypatch):
    monkeypatch.setattr(program, "installed", lambda: None)
    outcome = cli("count", TABLE, "--points-only")
    assert outcome.status == 3
    assert "--method barvinok needs iscc on PATH" in outcome.err
    assert "pip install '.[barvinok]'" in outcome.err
    assert "--time-limit" not in outcome.err


def test_advice_names_no_method_that_has_just_run_out(cli, monkeypatch):
    def endless(program, sets):
        raise Deadline.after(4).missed("barvinok")

    monkeypatch.setattr(program, "installed", lambda: program.Program("iscc", (), ""))
    monkeypatch.setattr(program, "cardinalities", endless)
    query = Query(region_of(load(TABLE), 0), weight=Unit())
    assert choose.cheapest(query)[1].name == "barvinok"
    outcome = cli("count", TABLE, "--points-only")
    assert (outcome.status, "--method" in outcome.err) == (3, False)
    assert "raise --time-limit" in outcome.err


def test_progress_shows_during_a_long_step(capsys, monkeypatch):
    timers = []
    monkeypatch.setattr(threading.Timer, "start", lambda timer: timers.append(timer))
    with progress.reporting_to_stderr():
        progress.progress("planning")
        assert capsys.readouterr().err == ""
        monkeypatch.setattr(progress.time, "monotonic", lambda: math.inf)
        timers[0].function()
    assert capsys.readouterr().err == "planning\n"
