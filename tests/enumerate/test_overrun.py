"""A count that overruns its estimate gives way. The methods here only move a clock."""

import math

import pytest

from maxgent.enumerate import choose
from maxgent.enumerate.choose import automatic, overrun, ranking
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.method import Detached, Method
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts, Tally
from maxgent.enumerate.runtime import progress
from maxgent.enumerate.runtime.control import Control
from maxgent.exact import deadline
from maxgent.exact.errors import InputError, Undecided
from maxgent.formats.problems import load


class Timed(Method):
    option = None

    def __init__(self, name, estimated, needed, paced=False):
        self.name, self.estimated, self.needed, self.paced = name, estimated, needed, paced

    def takes_weight(self, weight):
        return True

    def estimate(self, query, control, to_beat):
        return self.estimated

    def run(self, query, control):
        if self.needed is None:
            raise InputError("out of memory")
        stopwatch, steps = progress.Stopwatch(control, self.name), round(8 * self.needed)
        for step in range(1, steps + 1):
            self.now[0] += 1 / 8
            stopwatch.tick(step / steps if self.paced else None)
        yield Counts(self.name, Tally(1, 1))


class Apart(Detached, Timed):
    open = False

    def steps(self, query, report):
        end, self.open = self.now[0] + (self.needed or 1), True
        try:
            while self.now[0] < end:
                yield None
            if self.needed is None:
                raise Undecided("it crashed")
            yield Counts(self.name, Tally(1, 1))
        finally:
            self.open = False


@pytest.fixture
def race(monkeypatch):
    """Return the method that answers, and the seconds that pass."""
    now = [0.0]
    monkeypatch.setattr(Timed, "now", now, raising=False)
    monkeypatch.setattr(deadline.clock, "_state", (0.0, None))
    monkeypatch.setattr("maxgent.enumerate.method.sleep", lambda _: now.append(now.pop() + 1 / 8))
    for module in (progress, deadline):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])

    def run(*entrants, limit=math.inf, threads=2, slowdown=1):
        for name in ("thread_time", "process_time"):
            monkeypatch.setattr(overrun, name, lambda: now[0] / slowdown)
        for module in (automatic, ranking):
            monkeypatch.setattr(module, "methods", lambda: {m.name: m for m in entrants})
        counts = choose.count(
            Query(region_of(load("balls"), 0)), Control(threads=threads).within(limit)
        )
        return counts.method, now[0]

    return run


def test_a_bad_pace_shows_after_a_second(race):
    assert race(Timed("a", 2, 400, paced=True), Timed("b", 5, 5)) == ("b", 6.125)


def test_a_count_with_no_pace_runs_for_longer_than_the_runner_up_should(race):
    assert race(Timed("a", 2, 400), Timed("b", 5, 5)) == ("b", 12.625)


def test_a_late_count_goes_on_if_its_rest_is_not_much_slower(race):
    assert race(Timed("a", 1, 12, paced=True), Timed("b", 5, 5)) == ("a", 12)


def test_a_count_within_twice_its_estimate_is_left_alone(race):
    assert race(Timed("a", 4, 8), Timed("b", 5, 1)) == ("a", 8)


def test_load_is_not_taken_for_a_bad_estimate(race):
    assert race(Timed("a", 1, 12, paced=True), Timed("b", 2, 24), slowdown=12) == ("a", 12)


def test_the_runner_up_must_fit_the_time_limit(race):
    with pytest.raises(Undecided, match="a did not finish"):
        race(Timed("a", 1, 400, paced=True), Timed("b", 20, 20), limit=10)


@pytest.mark.parametrize("paced", [False, True])
def test_two_bad_estimates_cost_a_small_factor(race, paced):
    winner, seconds = race(Timed("a", 1, 60, paced), Timed("b", 2, 10**6, paced))
    assert winner == "a"
    assert seconds < (1.1 if paced else 5) * 60


def test_a_runner_up_that_fails_hands_back(race):
    assert race(Timed("a", 1, 20, paced=True), Timed("b", 2, None)) == ("a", 21.125)


def test_a_short_estimate_does_not_hide_a_hopeless_pace(race):
    with pytest.raises(Undecided, match="a would need about 10 hours more"):
        race(Timed("a", 2, 36_000, paced=True))
    assert Timed.now[0] < 11


@pytest.mark.parametrize("estimated", [1, 10])
@pytest.mark.parametrize(
    ("needed", "outcome"), [(2, ("apart", 2)), (50, ("a", 4)), (None, ("a", 4))]
)
def test_close_estimates_run_side_by_side(race, estimated, needed, outcome):
    apart = Apart("apart", estimated, needed)
    assert race(Timed("a", 3, 4), apart) == outcome
    assert not apart.open


def test_one_thread_runs_one_method(race):
    assert race(Timed("a", 3, 4), Apart("apart", 10, 2), threads=1) == ("a", 4)


def test_the_other_process_takes_over_from_a_count_that_fails(race):
    assert race(Timed("a", 3, None), Apart("apart", 1, 2)) == ("apart", 2)
