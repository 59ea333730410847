"""Every route and every tree must be right, not only the one that the estimates choose."""

from collections import Counter
from dataclasses import replace
from itertools import product
from math import comb, factorial, prod
from operator import mul
from random import Random

import pytest
from brute import multinomial, region_points
from hypothesis import event, given, settings
from hypothesis import strategies as st
from small_regions import dice, region, regions, table

from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.methods.series import elimination, laurent, trees, words
from maxgent.enumerate.methods.series.job import Job
from maxgent.enumerate.methods.series.margins import by_margins
from maxgent.enumerate.methods.series.nodes import Builder
from maxgent.enumerate.methods.series.partial_fractions import by_partial_fractions
from maxgent.enumerate.methods.series.routes import routes
from maxgent.enumerate.methods.series.system import system_of
from maxgent.enumerate.methods.series.words import by_power
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.problem import Problem

WATCH = Stopwatch(Control(), "test")


def added(job, pairs):
    sums = Counter()
    for n, count in pairs:
        sums[n * job.by_sum] += count
    return {n: count for n, count in sums.items() if count}


def expected(job):
    def weight(nu):
        return multinomial(nu) * prod(map(pow, job.rates, nu)) if job.weighted else 1

    return added(job, ((sum(nu), weight(nu)) for nu in region_points(job.region)))


def check_routes(given_region):
    narrow, names = tightened(given_region), set()
    prior = (3, 1, 2, 3, 7, 1)[: len(given_region.variables)]
    for weighted, by_sum in product((False, True), repeat=2) if narrow else ():
        for rates in {(), prior} if weighted else [()]:
            job = Job(narrow, weighted, by_sum, rates)
            truth = expected(job)
            for route in routes(job):
                assert added(job, route.run(WATCH)) == truth, (route.name, job)
                names.add(route.name)
    return names


@settings(max_examples=150)
@given(regions(most_bands=1) | regions(most_bands=2))
def test_every_route_matches_brute_force(region):
    check_routes(region)


@pytest.mark.parametrize(
    ("name", "example"),
    [
        ("power", dice(5, 19)),
        ("power", region([9] * 3, ((-2, 0, 5), 3, 8), n=(4, 9))),
        ("streams", region([4, 9, 3], ((-2, 1, 5), 3, 8), lower=(1, 0, 1), n=(4, 9))),
        ("paths", region([9, 2, 5], ((2, 3, 1), None, 17), ((1, 0, 3), 4, 15))),
        ("rational function", dice(5, 19)),
        ("partial fractions", region([4, 9, 3, 9], ((-2, 1, 5, 1), 3, 8), lower=(1, 0, 1, 0))),
        ("rational function", region([4, 9, 3], ((-2, 1, 5), 3, 8), lower=(1, 0, 1), n=(4, 9))),
        ("margins", replace(table([4, 5], [3, 3, 3]), n1=9, n2=9)),
        ("factors", table([4, 5], [3, 3, 3])),
        ("factors", table([3, 3], [2, 2, 2], slack=1)),
    ],
)
def test_special_routes_apply(name, example):
    assert name in check_routes(example)


@pytest.mark.parametrize("seed", range(12))
def test_paths_leave_each_state_room_for_its_count(seed):
    """Counts of many bytes, in states side by side, against the other routes."""
    draw, m = Random(seed).randint, 2 + seed % 5
    rows = [([draw(seed % 2, 4) for _ in range(m)], draw(0, 9), draw(15, 40)) for _ in range(3)]
    narrow = tightened(region([40] * m, *rows[: 2 + seed % 2]))
    for job in (Job(narrow, False, False), Job(narrow, True, False, (250, 1, 3, 9, 1, 70)[:m])):
        found = {route.name: added(job, route.run(WATCH)) for route in routes(job)}
        assert found["paths"] == found["elimination"]


@st.composite
def tables(draw):
    """A table of 0 and 1, or with free cells; some margins are ranges, and some cells are cut."""
    rows, columns, top = draw(st.sampled_from([(3, 4, 1), (4, 3, 1), (2, 3, 2), (3, 2, 2)]))
    cells = draw(st.permutations(list(product(range(rows), range(columns)))))
    random, loose = Random(draw(st.integers())), draw(st.sampled_from([0, None, 1]))
    inside = [random.randint(0, top) for _ in cells]
    bands, slack = [], st.sampled_from([0, 1, 2, 0, 0, 1, 0, -1])
    for axis, size in enumerate((rows, columns)):
        for k in range(size - draw(st.integers(0, 1)) * axis):
            line = [int(cell[axis] == k) for cell in cells]
            value = sum(map(mul, line, inside))
            below, above = (draw(slack), draw(slack)) if axis == loose else (0, 0)
            bands.append((line, value - below, value + above))
    upper = [1 if top == 1 else 4] * len(cells)
    upper[0] -= draw(st.sampled_from([0, 0, 0, 1]))
    return region(upper, *bands, n=(sum(inside),) * 2)


@settings(max_examples=300)
@given(tables(), st.booleans())
def test_margins_match_brute_force(region, weighted):
    if (narrow := tightened(region)) and (route := by_margins(job := Job(narrow, weighted, False))):
        event("the route applies")
        assert added(job, route.run(WATCH)) == expected(job)


@pytest.mark.parametrize(
    ("rows", "columns", "top", "points"),
    [
        ([3] * 8, [3] * 8, 1, 24046189440),
        ([3] * 10, [3] * 10, 1, 8302816499443200),
        ([1] * 12, [1] * 12, 1, factorial(12)),
        # MacMahon's count of 3 by 3 magic squares.
        ([20] * 3, [20] * 3, 20, comb(22, 2) + 3 * comb(23, 4)),
    ],
)
def test_exchangeable_columns_share_their_work(rows, columns, top, points):
    whole = table(rows, columns)
    bounded = tightened(replace(whole, upper=(top,) * len(whole.upper), n1=sum(rows), n2=sum(rows)))
    assert list(by_margins(Job(bounded, False, False)).run(WATCH)) == [(sum(rows), points)]


def test_a_table_with_a_bounded_cell_is_not_a_product():
    whole = table([4, 5], [3, 3, 3])
    bands = [(band.coefficients, band.lower, band.upper) for band in whole.bands]
    assert "factors" not in check_routes(region([1, *whole.upper[1:]], *bands))


@settings(max_examples=300)
@given(regions(), st.booleans(), st.booleans(), st.randoms(use_true_random=False))
def test_any_tree_and_inner_row_match_brute_force(region, weighted, by_sum, random):
    narrow = tightened(region)
    job = Job(narrow, weighted, by_sum)
    system = system_of(job) if narrow and narrow.variables else None
    if system is None:
        assert region_points(region) in ([], [()])
        return
    small = [r for r, row in enumerate(system.rows) if max(map(abs, row.coefficients)) < 100]
    builder = Builder(system, random.choice([*small, None]))
    nodes = list(builder.leaves)
    while len(nodes) > 1:
        random.shuffle(nodes)
        nodes.append(builder.join(nodes.pop(), nodes.pop()))
    for root in (nodes[0], trees._least_fill(builder)):
        assert added(job, elimination.sums_of(builder, root, WATCH)) == expected(job)


def test_a_product_in_blocks_is_the_product(monkeypatch):
    x, y = (laurent.laurent({k + shift: 3**k + k for k in range(400)}) for shift in (-7, 2))
    monkeypatch.setattr(laurent, "_BLOCK_BITS", 1000)
    assert laurent.product(x, y, 600, WATCH) == (-5, (x[1] * y[1]).truncate(606))


def test_no_polynomial_spans_a_huge_row():
    a = (10**400, 10**400 + 1, -3, 10**400)
    thin = region([5] * 4, (a, 7 * 10**400, 7 * 10**400), ((1, 2, 0, 1), None, 11))
    assert "elimination" in check_routes(thin)
    system = system_of(Job(tightened(thin), weighted=False, by_sum=False))
    huge = {r for r, row in enumerate(system.rows) if 10**400 in row.coefficients}
    assert huge
    assert huge.isdisjoint(trees._inner_rows(system))


def test_bounds_that_follow_from_one_bound_add_no_stream():
    text = "a + b + c + d + e + f = 100; a + 2b + 3c + 4d + 5e + 6f = 450; f <= 30"
    tight = tightened(region_of(Problem.from_text(text), 0))
    assert words._words(Job(tight, weighted=True, by_sum=False)).edges == [(5, 30)]


@settings(max_examples=60)
@given(
    st.lists(st.integers(-4, 7), min_size=2, max_size=6),
    st.integers(-30, 60),
    st.sampled_from([0, 3, 40, 400]),
    st.integers(0, 12),
)
def test_one_row_by_sum_matches_growing_every_word(coefficients, low, span, n1):
    m, n2 = len(coefficients), 30
    narrow = tightened(region([n2] * m, (tuple(coefficients), low, low + span), n=(n1, n2)))
    words, points = {0: Counter({0: 1})}, {n: Counter({0: n == 0}) for n in range(n2 + 1)}
    for n in range(1, n2 + 1):
        words[n] = Counter()
        for a, (r, count) in product(coefficients, words[n - 1].items()):
            words[n][r + a] += count
    for a, n in product(coefficients, range(1, n2 + 1)):
        points[n].update({r + a: count for r, count in points[n - 1].items()})
    for weighted, table_of in ((True, words), (False, points)) if narrow else ():
        job = Job(narrow, weighted, by_sum=True)
        inside = (
            (n, count)
            for n in range(n1, n2 + 1)
            for r, count in table_of[n].items()
            if low <= r <= low + span
        )
        route = (by_power if weighted else by_partial_fractions)(job)
        event(f"{weighted=}, route={bool(route)}")
        assert route or weighted
        assert not route or added(job, route.run(WATCH)) == added(job, inside)


@pytest.mark.parametrize("k", [15, 35])
def test_a_wide_table_has_counts_of_any_length(k):
    whole = table([k] * 3, [1] * k + [2] * k)
    bounded = tightened(replace(whole, upper=(1,) * 6 * k, n1=3 * k, n2=3 * k))
    # Each row is named by as many columns of 1 as it is left out by columns of 2.
    splits = [(a, b, k - a - b) for a in range(k + 1) for b in range(k + 1 - a)]
    points = sum(multinomial(split) ** 2 for split in splits)
    assert list(by_margins(Job(bounded, False, False)).run(WATCH)) == [(3 * k, points)]
