"""`count --checkpoint`, with real files, signals and processes."""

import errno
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from brute import multinomial
from walks import HUGE

import maxgent
from maxgent.enumerate.methods.walk import driver, saving
from maxgent.exact.errors import InputError, Undecided
from maxgent.formats.checkpoint import checksum

NETWORK = ("network", "--scale", "3", "--delta", "0.05", "--eta", "0.05")
EAGER = """
import time
from maxgent import cli
from maxgent.enumerate.methods.walk import driver, saving
from maxgent.formats.checkpoint import Checkpoint
# Every step is saved, however slow the disk, and stays long enough to be seen.
saving.PAUSE, saving._MOST_SHARE, save = 0, 1e9, Checkpoint.save
Checkpoint.save = lambda self, snapshot: (save(self, snapshot), time.sleep(0.15))
driver._WORTH_CUTTING = 1e99  # long rows stay in Python
cli.run()
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "walk.json"


@pytest.fixture
def sample(file):
    """A copy of a frozen checkpoint, three of seven shards into `NETWORK`. Never regenerate it."""
    return shutil.copyfile(Path(__file__).with_name("checkpoint-format-1-join.json"), file)


def start(*arguments, **settings):
    command = [sys.executable, "-c", EAGER, "count", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, **pipes | settings)


def wait_for_progress(process, file):
    while True:
        assert process.poll() is None, process.communicate()
        state = json.loads(file.read_text())["walk"] if file.exists() else None
        if state and (state["done"] or len(state["primes"]) > 200):
            return
        time.sleep(0.01)


def resealed(file, change):
    data = json.loads(file.read_text())
    del data["sha256"]
    change(data)
    file.write_text(json.dumps(data | {"sha256": checksum(data)}))


def test_format_1_resumes_a_join(cli, sample):
    outcome = cli("count", *NETWORK, "--checkpoint", sample, "--json")
    assert "resuming with 3 of 7 shards done" in outcome.err
    assert [(outcome.json[s]["points"], outcome.json[s]["realizations"]) for s in "AB"] == [
        ("64540", "480224960818347030610297389442968336054465737812900109283065664"),
        ("66995", "78900676273143242774360870440592220595266572605392875638812"),
    ]


def test_format_1_resumes_within_a_shard(file):
    shutil.copyfile(Path(__file__).with_name("checkpoint-format-1-residues.json"), file)
    resumed = maxgent.count("x + y <= 8000", eta=0.01, checkpoint=file)
    assert (resumed.all.points, resumed.all.realizations) == (8001 * 8002 // 2, 2**8001 - 1)
    assert resumed.B == maxgent.count("x + y <= 8000", eta=0.01).B


def test_format_2_resumes_within_shorter_rows(file):
    shutil.copyfile(Path(__file__).with_name("checkpoint-format-2-long-rows.json"), file)
    resumed = maxgent.count(HUGE, checkpoint=file).all
    assert (resumed.points, resumed.realizations) == (math.comb(63, 4), (4**60 - 1) // 3)


def test_format_2_resumes_with_a_prior_and_a_tail(file):
    shutil.copyfile(Path(__file__).with_name("checkpoint-format-2-prior.json"), file)
    observed, prior = (30, 12, 9, 9), [Fraction(1, k) for k in (2, 4, 8, 8)]

    def pearson(nu):
        return sum(k * k / q for k, q in zip(nu, prior, strict=True))

    points = [(*nu, 60 - sum(nu)) for nu in product(range(61), repeat=3) if sum(nu) <= 60]
    level = pearson(observed)
    tail = sum(
        multinomial(nu) * math.prod(map(pow, prior, nu)) for nu in points if pearson(nu) >= level
    )
    options = {"statistic": "chi2", "exact": True, "checkpoint": file}
    assert maxgent.pvalue(observed=observed, prior=prior, **options).p_value.exact == tail


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    ("problem", "points", "realizations"),
    [("x + y <= 80000", 80001 * 80002 // 2, 2**80001 - 1), (HUGE, 595665, (4**60 - 1) // 3)],
    ids=["compiled", "python"],
)
def test_a_stopped_process_resumes(file, stop, problem, points, realizations):
    with start(problem, "--threads", 1, "--checkpoint", file) as process:
        wait_for_progress(process, file)
        process.send_signal(stop)
        out, err = process.communicate()
    assert (process.returncode, out) == (130 if stop == signal.SIGINT else -stop, "")
    assert "Traceback" not in err
    assert json.loads(file.read_text())["walk"]
    resumed = maxgent.count(problem, threads=3, checkpoint=file).all
    assert (resumed.points, resumed.realizations) == (points, realizations)


def test_ctrl_c_during_the_first_compile(tmp_path):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with start("x + y + z <= 3000", "--eta", 0.01, "--method", "walk", env=cold) as process:
        assert any("compiling" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not list(tmp_path.rglob("*.kernel"))


def test_ctrl_c_ends_a_process_that_cannot_raise_it():
    script = """
import signal, time
from maxgent import cli
def stuck():
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.raise_signal(signal.SIGINT)
    time.sleep(60)
cli.main = stuck
cli.run()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 130


def test_the_api_works_after_ctrl_c():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 1)
        with pytest.raises(KeyboardInterrupt):
            maxgent.count("network", scale=200, delta=0.01, eta=0.05, method="walk")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    again = maxgent.count("x + y = 70").all
    assert (again.points, again.realizations) == (71, 2**70)
    assert maxgent.count("x + y <= 30000", method="walk").all.realizations == 2**30001 - 1


def test_the_time_limit_saves(file, monkeypatch):
    monkeypatch.setattr(saving, "PAUSE", 1000)
    monkeypatch.setattr(driver, "_WORTH_CUTTING", 1e99)
    problem = HUGE.replace(str(2**64 * 60), str(2**64 * 150))
    with pytest.raises(Undecided, match="run it again to resume"):
        maxgent.count(problem, points_only=True, checkpoint=file, time_limit=1e-6)
    assert json.loads(file.read_text())["walk"]["done"] > 0


@pytest.mark.parametrize(
    "arguments", [("balls", "--theta", "1/3", "--by-sum"), ("3x + 5y = 7",), ("x + y + z = 0",)]
)
def test_a_finished_checkpoint_answers_at_once(cli, file, arguments, monkeypatch):
    expected = cli("count", *arguments, "--method", "walk", "--json").answer
    assert cli("count", *arguments, "--checkpoint", file, "--json").answer == expected
    written = file.stat().st_ino, file.read_bytes()
    monkeypatch.delattr(driver, "plan_for")
    monkeypatch.delattr(driver, "plan_along")
    assert cli("count", *arguments, "--checkpoint", file, "--json").answer == expected
    assert (file.stat().st_ino, file.read_bytes()) == written


def assert_refused(cli, file, message, arguments=NETWORK):
    before = file.read_bytes()
    outcome = cli("count", *arguments, "--checkpoint", file)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "difference"),
    [
        ((*NETWORK, "--scale", "4"), "rows"),
        ((*NETWORK, "--delta", "0.051"), "delta"),
        ((*NETWORK, "--eta", "0.06"), "eta"),
        ((*NETWORK[:-2], "--theta", "0.05"), "eta, theta"),
        ((*NETWORK, "--beta", "2"), "beta"),
        ((*NETWORK, "--all-sums"), "all_sums"),
        ((*NETWORK, "--by-sum"), "by_sum"),
        ((*NETWORK, "--points-only"), "points_only"),
        (("balls",), "variables"),
    ],
)
def test_another_count_is_refused(cli, sample, arguments, difference):
    assert_refused(cli, sample, f"differs in {difference}", arguments)


def test_damage_is_refused(cli, sample):
    good = sample.read_bytes()
    for place in range(0, len(good) - 1, 37):
        for bad in (good[:place], good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :]):
            sample.write_bytes(bad)
            assert_refused(cli, sample, "It was left as it is")


@pytest.mark.parametrize(
    "change",
    [{"level": 4}, {"done": 8}, {"shards": 0, "done": 0}, {"join": [4, 9]}, {"origin": ["1"]}],
)
def test_impossible_shards_are_refused(cli, sample, change):
    resealed(sample, lambda data: data["walk"].update(change))
    assert_refused(cli, sample, "is damaged")


def test_a_newer_format_is_refused(cli, sample):
    resealed(sample, lambda data: data.update(format=3))
    assert_refused(cli, sample, "needs a newer maxgent")


@pytest.mark.parametrize("content", [b"", b"x + y <= 4\n", b'{"format": 1}', b"\xff\x00"])
def test_any_other_file_is_refused(cli, file, content):
    file.write_bytes(content)
    assert_refused(cli, file, "is not a checkpoint")


def test_a_bad_path_is_refused_before_the_work(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "missing" / "walk.json", tmp_path, tmp_path / "pipe", "", "-", 3):
        with pytest.raises(InputError, match=r"cannot write|not a regular file|must name a file"):
            maxgent.count(HUGE, scale=100, checkpoint=path)


def test_a_full_disk_keeps_the_last_checkpoint(cli, sample, monkeypatch):
    sync, room = os.fsync, iter(range(2))

    def filling(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        patch.setattr(saving, "PAUSE", 0)
        patch.setattr(saving, "_MOST_SHARE", 1e9)
        outcome = cli("count", *NETWORK, "--checkpoint", sample)
    assert outcome.status == 2
    assert "No space left" in outcome.err
    assert list(sample.parent.iterdir()) == [sample]
    outcome = cli("count", *NETWORK, "--checkpoint", sample, "--json")
    assert "resuming with 4 of 7" in outcome.err
    assert outcome.json["A"]["points"] == "64540"


def test_closed_pipes_lose_no_work(sample):
    reader, writer = os.pipe()
    os.close(reader)
    with start(*NETWORK, "--checkpoint", sample, stdout=writer, stderr=writer) as process:
        os.close(writer)
    assert process.returncode == 141
    assert json.loads(sample.read_text())["walk"] is None
