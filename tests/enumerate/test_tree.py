"""The tree's bounds against a brute force in fractions, by every route through it."""

import math
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fractions import Fraction
from unittest.mock import patch

import fraction_shares
import pytest
from brute import multinomial, region_points
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from small_regions import assert_contains, region, regions, table

from maxgent.enumerate import choose
from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods.tree import METHOD, grids, leaves, lists, planned, refine, workers
from maxgent.enumerate.methods.tree.layout import TooLarge
from maxgent.enumerate.methods.tree.refine import grown
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.errors import InputError
from maxgent.exact.optimum import maximize
from maxgent.exact.problem import Problem
from maxgent.exact.statistic import SUM, Statistic
from maxgent.exact.statistic.tails import TAILS
from maxgent.exact.weight import Multinomial, Unit, indexed
from maxgent.formats.problems import load

COMPILED = [(workers, "MOST_VECTORISED", -1)]
ROUTES = {
    "numpy": [],
    "compiled": COMPILED,
    "grids": [
        *COMPILED,
        (grids, "QUICK_SECONDS", 0),
        (grids, "PATIENCE", 0),
        (grids, "_SHORT", 0),
        (grids, "_TRIAL_BITS", 60),
    ],
    "wide": [(leaves, "DEEPEST_DOUBLE", 0)],
}


def answers(query, route="numpy", cutoff=None, control=None):
    """Every answer by one route. A small `cutoff` leaves out values that matter, at first."""
    start = refine.refinements
    with ExitStack() as stack:
        for setting in ROUTES[route]:
            stack.enter_context(patch.object(*setting))
        if cutoff:
            shallow = lambda q, plan, c: start(q, replace(plan, cutoff=cutoff), c)  # noqa: E731
            stack.enter_context(patch.object(refine, "refinements", shallow))
        return list(METHOD.answers(query, control or Control()))


def assert_tight(tally, digits):
    if tally.log_bounds is not None:
        assert not tally.maybe_empty
        assert tally.log_bounds.width < 0.41 * 10**-digits


def check(query, weighted, in_b, route, cutoff=None):
    """Each answer must contain the truth, and the last must have the digits."""
    whole = sum(weighted.values())
    tail = sum(weight for nu, weight in weighted.items() if in_b and in_b(nu))
    found = answers(query, route, cutoff)
    for counts in found:
        assert_contains(counts.all, whole)
        if in_b:
            assert_contains(counts.b, tail)
            assert_contains(counts.a, whole - tail)
    assert_tight(found[-1].all, query.digits)
    if in_b:
        assert_tight(found[-1].b, query.digits)


def weighed(region, prior):
    return {nu: multinomial(nu) * math.prod(map(pow, prior, nu)) for nu in region_points(region)}


@dataclass(frozen=True)
class Scores(Statistic):
    """Σ ln(score of each count) − ln(level), or the same without logarithms: never convex."""

    scores: tuple[tuple[int, ...], ...]
    level: int
    logarithms: bool
    ties_in_a: bool

    def score(self, index, count):
        row = self.scores[index % len(self.scores)]
        return row[count % len(row)]

    def value(self, nu):
        return (math.prod if self.logarithms else sum)(self.score(*entry) for entry in indexed(nu))

    def term(self, index, count):
        score, level = self.score(index, count), self.level if index == SUM else None
        if self.logarithms:
            return (arb(score) / (level or 1)).log()
        return arb(score - (level or 0)) / 3

    def sign(self, nu):
        return (self.value(nu) > self.level) - (self.value(nu) < self.level)

    def identity(self):
        return {"scores": self.scores}

    def kind(self, index):
        return index % len(self.scores)

    @property
    def denominator(self):
        return None if self.logarithms else 3


PRIORS = st.sampled_from(
    [Fraction(1), Fraction(1), Fraction(2), Fraction(1, 3), Fraction(1, 10**9)]
)
SCORES = st.lists(
    st.lists(st.integers(1, 40), min_size=2, max_size=9).map(tuple), min_size=1, max_size=3
)
CUTOFFS = st.sampled_from([None, None, 3, 12])


def moderate(region):
    return all(abs(a) < 100 for band in region.bands for a in band.coefficients)


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=60)
@given(regions().filter(moderate), st.data())
def test_any_region_and_statistic(route, region, data):
    prior = tuple(data.draw(PRIORS) for _ in region.variables)
    weighted, cutoff = weighed(region, prior), data.draw(CUTOFFS)
    query = Query(region, None, Multinomial(prior), digits=data.draw(st.integers(1, 9)))
    check(query, weighted, None, route, cutoff)
    scores = Scores(tuple(data.draw(SCORES)), 1, data.draw(st.booleans()), data.draw(st.booleans()))
    level = scores.value(data.draw(st.sampled_from(list(weighted)))) if weighted else 1
    scores = replace(scores, level=level)
    in_b = lambda nu: scores.value(nu) >= level + scores.ties_in_a  # noqa: E731
    check(replace(query, statistic=scores), weighted, in_b, route, cutoff)


def tail_query(region, prior, name, observed, digits=6):
    rows = [(b.coefficients, b.lower) for b in region.bands] + [((1,) * len(prior), sum(observed))]
    text = "; ".join(
        " + ".join(f"{a} {x}" for a, x in zip(row, region.variables, strict=True)) + f" = {value}"
        for row, value in rows
    )
    tail = TAILS[name](maximize(Problem.from_text(text), prior), tuple(observed))
    return Query(region, tail, Multinomial(prior), digits=digits)


def fit_query(observed, prior=None, name="mass", digits=6):
    n, prior = sum(observed), tuple(map(Fraction, prior or [1] * len(observed)))
    return tail_query(region([n] * len(observed), n=(n, n)), prior, name, observed, digits)


def table_query(rows, name="mass", digits=6):
    margins = [*map(sum, rows)], [*map(sum, zip(*rows, strict=True))]
    observed = [count for row in rows for count in row]
    cells = replace(table(*margins), n1=sum(observed), n2=sum(observed))
    return tail_query(cells, (Fraction(1),) * len(observed), name, observed, digits)


def extreme(name, weighted, e, observed):
    if name == "mass":
        return lambda nu: weighted[nu] <= weighted[observed]
    return lambda nu: fraction_shares.at_least(name, nu, e, observed)


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=30)
@given(
    st.lists(st.integers(0, 4), min_size=2, max_size=5).filter(sum),
    st.sampled_from(list(TAILS)),
    st.data(),
)
def test_goodness_of_fit(route, observed, name, data):
    prior, n = [data.draw(st.sampled_from([1, 1, 1, 2, 7])) for _ in observed], sum(observed)
    weighted = fraction_shares.weights([n], prior)
    e = [Fraction(n * q, sum(prior)) for q in prior]
    in_b = extreme(name, weighted, e, tuple(observed))
    check(fit_query(observed, prior, name), weighted, in_b, route, data.draw(CUTOFFS))


def tables(rows, columns):
    if len(rows) == 1:
        return [tuple(columns)]
    return [
        (*first, *rest)
        for first in fraction_shares.compositions(rows[0], len(columns))
        if min(left := [c - k for c, k in zip(columns, first, strict=True)]) >= 0
        for rest in tables(rows[1:], left)
    ]


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=25)
@given(
    st.sampled_from([(3, 3, 3), (2, 5, 3), (3, 4, 1), (4, 4, 1), (2, 2, 30)]),
    st.sampled_from(list(TAILS)),
    st.data(),
)
def test_tables(route, size, name, data):
    r, c, most = size
    rows = [[data.draw(st.integers(0, most)) for _ in range(c)] for _ in range(r)]
    for k in range(c):
        rows[k % r][k] = max(rows[k % r][k], 1)
    margins = [*map(sum, rows)], [*map(sum, zip(*rows, strict=True))]
    weighted = {nu: multinomial(nu) for nu in tables(*margins)}
    e = [Fraction(a * b, sum(margins[0])) for a in margins[0] for b in margins[1]]
    in_b = extreme(name, weighted, e, tuple(k for row in rows for k in row))
    check(table_query(rows, name), weighted, in_b, route, data.draw(CUTOFFS))


@pytest.mark.parametrize("observed", [(1000, 30, 20), (2400, 1, 0), (0, 0, 700)])
def test_tails_below_the_range_of_doubles(observed):
    """Under an equal prior, a far tail is three corners of the simplex."""
    n, rest = sum(observed), sum(observed) - max(observed)
    corner = [multinomial((n - s, k, s - k)) for s in range(2 * rest + 1) for k in range(s + 1)]
    tail = 3 * sum(weight for weight in corner if weight <= multinomial(observed))
    assert tail * 10**330 < 3**n
    counts = answers(fit_query(observed))[-1]
    assert_contains(counts.b, tail)
    assert_contains(counts.all, 3**n)
    assert_tight(counts.b, 6)


def assert_around(found, p, slack=1e-9):
    for counts in found:
        assert share(counts) > p * (1 - slack)
        low = counts.b.log_bounds.lower - counts.all.log_bounds.upper
        assert counts.b.maybe_empty or math.exp(low) < p * (1 + slack)


def share(counts):
    return math.exp(counts.b.log_bounds.upper - counts.all.log_bounds.lower)


@pytest.mark.parametrize(
    ("query", "p"),
    [
        (lambda: fit_query([174, 183, 131, 160, 174, 178]), 0.04331779101),
        (lambda: fit_query([19, 22, 22, 29, 15, 30, 25, 38], name="g"), 0.04683875553),
        (lambda: fit_query([7, 12, 11, 11, 14, 2, 5, 2, 7, 12, 7, 10], name="chi2"), 0.03717541130),
        (
            lambda: table_query([[24, 13, 20, 12], [16, 12, 19, 20], [15, 22, 11, 16]]),
            0.08786816985,
        ),
    ],
)
def test_values_from_other_programs_on_every_grid(query, p):
    found = answers(query(), "grids")
    assert len(found) > 3 or query().region.bands
    assert share(found[-1]) == pytest.approx(p, rel=1e-6)
    assert_around(found, p)


def test_fifty_counts_in_a_box():
    for low, high, p in [(10, 30, 0.4123817631), (0, 21, 1.120587814e-23)]:
        box = region([high] * 50, lower=[low] * 50, n=(1000, 1000))
        bounds = METHOD.count(Query(box, digits=9)).all.log_bounds
        assert bounds.width < 4e-10
        assert math.exp(float(bounds) - 1000 * math.log(50)) == pytest.approx(p, rel=1e-9)


def test_the_deadline_leaves_the_bounds_reached():
    query = fit_query([8 + k % 7 for k in range(20)], range(20, 40), digits=3)
    found = []
    for counts in METHOD.answers(query, control := Control().within(1000)):
        found.append(counts)
        if not counts.b.maybe_empty and counts.b.log_bounds.width < 3:
            object.__setattr__(control.deadline, "end", 0)
    assert not found[-1].b.maybe_empty
    assert 1e-3 < found[-1].b.log_bounds.width < 3
    assert_tight(found[-1].all, 6)


def in_little_memory(query, room, route):
    start = lists.Lister.__init__

    def cramped(self, *arguments):
        start(self, *arguments)
        self._room = room

    with (
        patch.object(lists.Lister, "__init__", cramped),
        patch.object(lists, "_SLAB", 64),
        patch.object(workers, "_WORTH_THREADS", 0),
    ):
        return answers(query, route, control=Control(threads=2))


def test_little_memory_gives_coarser_grids():
    query = fit_query([13, 17, 15, 13, 16, 3, 4, 1, 5, 7, 3, 3], range(13, 1, -1), digits=1)
    found = in_little_memory(query, 12000, "grids")
    assert_around(found, share(answers(replace(query, digits=6), "compiled")[-1]), 1e-6)
    assert found[-1].b.log_bounds.width < 1


@pytest.mark.parametrize("room", [5000, 9000, 14000, 20000])
def test_little_memory_gives_batches_or_bounds(room):
    query = table_query([[24, 13, 20, 12], [16, 12, 19, 20], [15, 22, 11, 16]])
    found = in_little_memory(query, room, "compiled")
    assert_around(found, 0.08786816985)
    if room == 20000:
        assert_tight(found[-1].b, 6)


def test_many_threads_give_way_when_a_state_needs_their_space():
    query = fit_query([26, 17, 21, 19, 17], [6, 5, 4, 3, 2])
    with (
        patch.object(workers, "_SCRATCH_ENTRIES", 128),
        patch.object(
            workers.Workers, "halve", autospec=True, side_effect=workers.Workers.halve
        ) as halve,
    ):
        found = answers(query, "compiled", control=Control(threads=16))
    assert halve.called
    assert_around(found, 0.06213167667)
    assert_tight(found[-1].b, 6)


def test_terms_of_any_size():
    prior = (Fraction(1, 10**300), Fraction(1), Fraction(10**300))
    weighted = fraction_shares.weights([12], prior)
    e = [12 * q / sum(prior) for q in prior]
    check(
        fit_query([3, 4, 5], prior, "chi2"),
        weighted,
        extreme("chi2", weighted, e, (3, 4, 5)),
        "numpy",
    )


def test_small_jobs_load_no_kernel():
    script = "import sys, maxgent; r = maxgent.pvalue(observed=[5, 0, 17, 31, 47]); "
    script += "print(r.method, 'llvmlite' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "tree False\n"


def test_auto_goes_on_to_an_exact_method_if_ties_stay_open():
    query = fit_query([16, 12, 19, 24, 29])
    assert choose.count(query).method == "tree"
    with patch.object(grids.Tracer, "settle", side_effect=TooLarge):
        assert METHOD.count(query).b.log_bounds.width > 1e-4
        counts = choose.count(query)
    assert counts.b.weight / 5**100 == pytest.approx(0.06473752054)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"digits": None}, "no exact count"),
        ({"digits": 15}, "at most 9 digits"),
        ({"weight": Unit()}, "does not count points"),
        ({"grouping": (1, 0)}, "cannot group"),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(InputError, match=cause):
        METHOD.count(replace(Query(region([3, 3]), digits=6), **changes))


def test_the_shape_allows_for_all_values_of_a_slack():
    """Priced by its variance, a slack looks short, and this tree would have two million states."""
    region = region_of(load("cities"), 0)
    unit = tuple(int(name == "v14") for name in region.variables)
    query = Query(region.cut([Band(unit, 33, 33)]), digits=7, points=False)
    plan = planned(query, Control())
    assert grown(query, plan, plan.cutoff, Control())[0].states < 500_000
