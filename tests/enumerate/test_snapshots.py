"""What a snapshot means, and that a walk resumes from every one of them."""

from collections import Counter
from dataclasses import replace
from itertools import product
from math import factorial, prod

import brute
import pytest
from walks import Memory, by_axes, query_of, walked

from maxgent.enumerate.methods import walk
from maxgent.enumerate.methods.walk import accumulator, compiled, plain, residues, saving, sharding
from maxgent.enumerate.methods.walk.plan import plan_for
from maxgent.enumerate.runtime import progress
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.snapshot import Snapshot
from maxgent.exact import deadline
from maxgent.exact.errors import Undecided
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit

# Each total needs several batches of primes. With narrow ranges the kernel sums smaller integers.
WIDE = ("x <= 2; y <= 500; 498 <= z <= 500", EntropySplit, "1/50")
TIES = ("x <= 1; y + z <= 1200; 599 <= z <= 601; y >= 380", DistanceSplit, "1/500")
NARROW = ("8960 <= x <= 9000; 8970 <= y <= 9000; 8999 <= z <= 9000", EntropySplit, "1/1000")


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """Save after every unit, with eight primes a batch."""
    monkeypatch.setattr(saving, "PAUSE", 0)
    monkeypatch.setattr(saving, "_MOST_SHARE", 1e9)
    monkeypatch.setattr(residues, "vectors_per_batch", lambda vectors, rows: min(vectors, 1))


def doubt_ties(monkeypatch):
    """Act as a release with another filter, which leaves ties to the exact test."""
    monkeypatch.setattr(DistanceSplit, "zero_within", lambda self, distance: False)


def run(query, start, module=compiled):
    store, plan = Memory(), sharding.plan_along(query, start.sharding)
    return walked(module, query, plan, Control(checkpoint=store, threads=2), start), store.saved


def shard_of(t, level, shards):
    """The formula of docs/long-runs.md."""
    return sum(t[k] * 1_000_003 ** (level - k) for k in range(level + 1)) % shards


def sizes_by_shard(query, level, shards):
    region, in_a = query.region, brute.side_test(query.statistic)
    points, weights = [Counter() for _ in range(shards)], [Counter() for _ in range(shards)]
    for nu in product(*map(range, region.lower, [high + 1 for high in region.upper])):
        if nu in region:
            shard, cell = shard_of((0, *nu), level, shards), (sum(nu) * query.by_sum, in_a(nu))
            points[shard][cell] += 1
            weights[shard][cell] += factorial(sum(nu)) // prod(map(factorial, nu))
    return points, weights


@pytest.mark.parametrize(
    ("by_doubt", "module"), [(False, compiled), (True, compiled), (False, plain)]
)
def test_a_snapshot_holds_the_true_sizes_of_its_shards(by_doubt, module, monkeypatch):
    if by_doubt:
        doubt_ties(monkeypatch)
    query = query_of(*TIES)
    points, weights = sizes_by_shard(query, 2, 3)
    counts, saved = run(query, Snapshot({}, by_axes(query, 2, 3)), module)
    assert {s.done for s in saved} == {0, 1, 2, 3}
    assert any(s.residues for s in saved) == (module is compiled)
    for snapshot in saved:
        done = snapshot.done if snapshot.sharding else 3
        number, weight = sum(points[:done], Counter()), sum(weights[:done], Counter())
        assert snapshot.totals == {cell: (number[cell], weight[cell]) for cell in number}
        for p, column in snapshot.residues.items():
            assert column == {cell: total % p for cell, total in weights[done].items()}
    assert counts.a.weight == sum(w[0, True] for w in weights)


@pytest.mark.parametrize("case", [TIES, WIDE, NARROW])
def test_every_snapshot_resumes(case, monkeypatch):
    query = query_of(*case)
    start = Snapshot({}, by_axes(query, 2, 2))
    expected, saved = run(query, start)
    assert expected == run(query, start, plain)[0]
    assert sum(bool(s.residues) for s in saved) >= 2
    doubt_ties(monkeypatch)
    for snapshot in saved:
        counts, again = run(query, snapshot)
        assert counts == expected
        # Nothing is lost while the first batch runs again, and no stored batch is repeated.
        assert len(again[0].residues) >= len(snapshot.residues) - 8
        assert len(again) <= len(saved) - saved.index(snapshot) + 1


@pytest.mark.parametrize("change", ["batches", "primes", "doubts", "python"])
def test_another_release_resumes(change, monkeypatch):
    query = query_of("x <= 1; y + z <= 2000; 999 <= z <= 1001; y >= 380", *TIES[1:])
    with monkeypatch.context() as earlier:
        doubt_ties(earlier)
        expected, saved = run(query, Snapshot({}, by_axes(query, 1, 3)))
    snapshot = max((s for s in saved if s.done == 1), key=lambda s: len(s.residues))
    assert len(snapshot.residues) >= 16
    if change == "batches":
        monkeypatch.setattr(residues, "vectors_per_batch", lambda vectors, rows: 2)
    if change == "primes":
        primes = residues._primes
        monkeypatch.setattr(
            residues, "_primes", lambda count, other: primes(count + 11, other)[11:]
        )
    assert run(query, snapshot, plain if change == "python" else compiled)[0] == expected


@pytest.mark.parametrize("points_only", [False, True])
def test_sums_resume_one_by_one(points_only):
    query = query_of(*TIES, by_sum=True, points_only=points_only)
    loops = ((0, 0, 0), (0, 0, 1), (1, 0, -1), (0, 1, -1))
    start = Snapshot({}, replace(by_axes(query, 2, 2), vectors=loops))
    expected, saved = run(query, start)
    assert expected == walk.METHOD.count(query, Control())
    assert all(run(query, snapshot)[0] == expected for snapshot in saved)


@pytest.mark.parametrize(
    ("text", "is_product"),
    [("a + b <= 9; b + c <= 9; d <= 7; c + d <= 11", False), ("a + b + c <= 12; d <= 7", True)],
)
@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_stored_join_is_used_only_on_a_product(text, is_product, level):
    query = query_of(text, EntropySplit, "1/8")
    loops = ((0, 0, 0, 0), (0, 0, 0, 1), (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0))
    if is_product:
        loops = ((0, 0, 0, 0), (1, 0, 0, 0), (0, 1, -1, 0), (-1, 0, 1, 0), (0, 0, 0, 1))
    stored = replace(by_axes(query, level, 3, (2, 4)), vectors=loops)
    assert (
        sharding._is_join(sharding.shape_of(query.region), sharding.Order(loops, 2, 4))
        == is_product
    )
    expected = brute.tallies(brute.region_points(query.region), query.statistic)
    assert brute.reported(run(query, Snapshot({}, stored))[0]) == expected


def test_half_a_change_is_not_saved(monkeypatch):
    query, store = query_of(*WIDE), Memory()
    start = Snapshot({}, by_axes(query, 2, 3))
    expected, _ = run(query, start)

    def interrupted(self):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        reopen = accumulator.Accumulator._reopen
        patch.setattr(
            accumulator.Accumulator, "_reopen", lambda s: interrupted(s) if s._done else reopen(s)
        )
        plan = sharding.plan_along(query, start.sharding)
        with pytest.raises(KeyboardInterrupt):
            walked(compiled, query, plan, Control(checkpoint=store), start)
    assert store.saved[-1].done == 0
    assert run(query, store.saved[-1])[0] == expected


def test_the_time_limit_stops_a_single_long_line():
    query = query_of("x + y = 300000")
    with pytest.raises(Undecided, match="time limit"):
        walked(plain, query, plan_for(query), Control().within(0.05))


def test_time_left_and_the_limit_leave_out_the_compiler(monkeypatch):
    now, lines = [0.0], []
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    monkeypatch.setattr(deadline, "monotonic", lambda: now[0])
    monkeypatch.setattr(deadline.clock, "_state", (0.0, None))
    stopwatch = progress.Stopwatch(Control(progress=lines.append).within(10), "walk")
    stopwatch.tick(0.5)
    deadline.clock.pause()
    now[0] = 100
    stopwatch.tick(0.5)
    deadline.clock.resume()
    for now[0], done in ((103, 0.625), (105, 0.75)):
        stopwatch.tick(done)
    assert lines == ["walk: 50%", "walk: compiling", "walk: 62%", "walk: 75%, about 4 seconds left"]
    now[0] = 111
    with pytest.raises(Undecided, match=r"\(75% done\)"):
        stopwatch.tick(0.75)
