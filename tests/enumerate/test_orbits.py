"""Counts that share work between exchangeable variables and rows, against slower routes."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product
from operator import mul
from random import Random

import brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_regions import region, table

import maxgent
from maxgent.api.options.query import query_for
from maxgent.enumerate import choose
from maxgent.enumerate.geometry.binary import sum_decides
from maxgent.enumerate.methods import methods
from maxgent.enumerate.methods.orbits import METHOD, cost, driver, keys, lists
from maxgent.enumerate.methods.orbits.classes import symmetry_of, worth_trying
from maxgent.enumerate.query import Query
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.deadline import Deadline, OutOfTime
from maxgent.exact.numbers.balls import ball
from maxgent.exact.optimum import maximize
from maxgent.exact.statistic import SUM, Statistic
from maxgent.exact.statistic.tails import TAILS
from maxgent.exact.weight import Multinomial, Unit
from maxgent.formats.problems import load


@dataclass(frozen=True)
class Wavy(Statistic):
    """Thirds that rise and fall, with many ties. Only points of `where` may be tested exactly."""

    kinds: tuple[int, ...]
    level: int
    where: object
    promise: bool

    def thirds(self, index, count):
        return (
            -count - self.level if index == SUM else (count * count + self.kinds[index] * count) % 7
        )

    def excess(self, nu):
        return sum(map(self.thirds, range(len(nu)), nu)) + self.thirds(SUM, sum(nu))

    def term(self, index, count):
        return ball(Fraction(self.thirds(index, count), 3))

    def sign(self, nu):
        assert nu in self.where
        return (self.excess(nu) > 0) - (self.excess(nu) < 0)

    def identity(self):
        return {"wavy": self.level}

    def kind(self, index):
        return self.kinds[index]

    @property
    def denominator(self):
        return 3 if self.promise else None


class WavyTail(Wavy):
    ties_in_a = False


def columns_of(shape, random):
    """Return the coefficients of each variable of a region with some symmetry, and a bound."""
    if shape == "classes":
        sizes = random.choice([(6,), (3, 3), (4, 2), (3, 1, 2), (2, 2, 2)])
        rows = random.randint(0, 2)
        kinds = [[random.randint(-2, 3) for _ in range(rows)] for _ in sizes]
        return [
            column for column, k in zip(kinds, sizes, strict=True) for _ in range(k)
        ], random.choice([2, 2, 3])
    if shape == "graph":
        size, top = random.choice([(5, 1), (4, 3)])
        return [[int(v in edge) for v in range(size)] for edge in combinations(range(size), 2)], top
    if shape == "groups":
        return [[int(k == j) for j in range(2)] + [a] for k in range(2) for a in (1, 1, 1)], 3
    rows, columns, top = random.choice([(3, 3, 1), (2, 5, 1), (4, 3, 1), (2, 3, 2), (3, 2, 3)])
    if shape == "diagonal":
        rows, columns, top = random.choice([(4, 4, 1), (3, 3, 3)])
    cells = [c for c in product(range(rows), range(columns)) if shape == "table" or c[0] != c[1]]
    return [[int(k in (i, rows + j)) for k in range(rows + columns)] for i, j in cells], top


def symmetric_query(seed, shape):
    """Now and then a bound, a width, the prior or the statistic breaks the symmetry."""
    random = Random(seed)
    columns, top = columns_of(shape, random)
    random.shuffle(columns)
    m = len(columns)

    def nearly(usual, other):
        odd = random.choice([0, 0, 0, 1, m // 2])
        return tuple([other] * odd + [usual] * (m - odd))

    lower, upper = nearly(0, 1), nearly(top, max(1, top - 1))[::-1]
    inside = [*map(random.randint, lower, upper)]
    below, above = random.choice([(0, 0), (0, 0), (99, 0), (0, 99), (1, 1), (99, 1)])
    bands = []
    for row in zip(*columns, strict=True):
        value, scale = sum(map(mul, row, inside)), random.choice([1, 1, 2])
        ends = value - below - (random.random() < 0.1), value + above
        bands.append(([scale * a for a in row], *(scale * end for end in ends)))
    random.shuffle(bands)
    n = random.choice([None, (sum(inside),) * 2, (sum(inside) - 1, sum(inside) + 1)])
    where = region(upper, *bands, lower=lower, n=n)
    wavy = random.choice([Wavy, WavyTail])(nearly(0, 1), 0, where, random.random() < 0.3)
    statistic = random.choice([None, *[replace(wavy, level=wavy.excess(inside))] * 5])
    prior = Multinomial(nearly(Fraction(2, 3), Fraction(5)))
    weight = random.choice([Multinomial(), Unit(), prior])
    return Query(where, statistic, weight, random.choice([None, None, None, (1,) * m]))


@settings(max_examples=100)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["classes", "table", "graph", "diagonal", "groups"]),
    st.sampled_from([60, 60, 13]),
)
def test_orbits_match_a_brute_force(seed, shape, bits):
    query, expected = symmetric_query(seed, shape), Counter()
    for nu in brute.region_points(query.region):
        wavy = query.statistic
        side = "all" if wavy is None else "AB"[wavy.excess(nu) >= wavy.ties_in_a]
        expected[query.group_of(nu), side, "points"] += 1
        if not query.points_only:
            powers = math.prod(map(pow, query.weight.prior or (), nu))
            expected[query.group_of(nu), side, "weight"] += brute.multinomial(nu) * powers
    with pytest.MonkeyPatch.context() as patch:
        # Coarse keys leave many paths to the exact test, and short chunks have many seams.
        patch.setattr(keys, "_MOST_BITS", bits)
        patch.setattr(lists, "_CHUNK", 2**16 if bits == 60 else 9)
        counts = METHOD.count(query)
    found = {
        (group, side, field): getattr(tally, field)
        for group, part in (counts.groups or {0: counts}).items()
        for side, tally in part.sets().items()
        for field in ("points", "weight")
        if getattr(tally, field) and (side == "all") == (query.statistic is None)
    }
    assert found == expected


def added(names, a=1):
    return " + ".join(f"{a} {name}" for name in names)


def asked(text, delta=0, eta=None, theta=None):
    return query_for(maxgent.Problem.from_text(text), delta, eta, theta, False)


SQUARE = (
    "sum(x[i,j] for j in 1..{0}) = {1} for i in 1..{0}; "
    "sum(x[i,j] for i in 1..{0}) = {1} for j in 1..{0}"
)


@pytest.mark.parametrize("split", [{"eta": "0.1"}, {"eta": "1/2"}, {"theta": "0.5"}], ids=str)
@pytest.mark.parametrize(
    ("text", "delta"),
    [
        (f"{added('abcd')} = 16", 0),
        (f"{added('abcde')} <= 9", "0.2"),
        (f"{added('abc', 2)} + {added('def', 3)} <= 25", 0),
        (f"{added('abc')} <= 4; {added('def')} <= 7; a, b, c, d, e, f <= 3", 0),
        (f"{added('abc')} = 6; {added('def')} + {added('gh', 2)} <= 5", 0),
        (SQUARE.format(3, 6), 0),
        (SQUARE.format(4, 2), 0),
    ],
    ids=["sum", "bounded sum", "knapsack", "caps", "rational in part", "3x3", "4x4"],
)
def test_orbits_match_the_walk(text, delta, split):
    query = asked(text, delta, **split)
    assert worth_trying(query)
    assert METHOD.count(query) == replace(methods()["walk"].count(query), method="orbits")


@pytest.mark.parametrize("name", TAILS)
def test_the_ties_of_a_test_statistic_match_the_walk(name):
    problem = maxgent.Problem.from_text(SQUARE.format(3, 6))
    tail = TAILS[name](maximize(problem), (4, 1, 1, 0, 3, 3, 2, 2, 2))
    query = replace(asked(SQUARE.format(3, 6)), statistic=tail)
    assert METHOD.count(query) == replace(methods()["walk"].count(query), method="orbits")


def test_twenty_variables_match_a_list_of_partitions():
    def partitions(n, most, parts):
        if not n:
            yield (0,) * parts
        for first in range(1, min(n, most) + 1) if parts else ():
            yield from ((first, *rest) for rest in partitions(n - first, first, parts - 1))

    query = asked("sum(x[i] for i in 1..20) = 24", eta="0.2")
    in_a, points, weight = brute.side_test(query.statistic), 0, 0
    for nu in filter(in_a, partitions(24, 24, 20)):
        orbit = brute.multinomial(list(Counter(nu).values()))
        points, weight = points + orbit, weight + orbit * brute.multinomial(nu)
    counts = choose.count(query)
    assert (counts.method, counts.a.points, counts.a.weight) == ("orbits", points, weight)
    assert (counts.all.points, counts.all.weight) == (math.comb(43, 19), 20**24)


def test_known_counts():
    def points(columns, margin):
        bands = [(row, margin, margin) for row in zip(*columns, strict=True)]
        query = Query(region([1] * len(columns), *bands), weight=Unit())
        assert worth_trying(query)
        return METHOD.count(query).all.points

    edges = [[int(v in edge) for v in range(12)] for edge in combinations(range(12), 2)]
    assert points(edges, 1) == math.prod(range(1, 12, 2))
    cells = [(i, 7 + j) for i in range(7) for j in range(7) if i != j]
    derangements = round(math.factorial(7) / math.e)
    assert points([[int(k in cell) for k in range(14)] for cell in cells], 1) == derangements


def test_the_margins_do_not_hide_that_cells_are_alike():
    symmetry = symmetry_of(Query(table([9, 2, 5], [1, 3, 4, 8]), weight=Unit()), 0)
    assert len({c.traits for c in symmetry.classes}) == 1


def test_entries_of_the_optimum_share_a_kind_only_if_equal():
    text = "2a + 2b + 3c + 3d + 2e <= 20; a + c <= 100; e <= 1"
    a, b, c, d, e = maximize(maxgent.Problem.from_text(text)).kinds
    assert (a, c, len({a, c, e})) == (b, d, 3)
    a, b, c, d, e = maximize(maxgent.Problem.from_text(text), [1, 2, 1, 1, 1]).kinds
    assert (c, len({a, b, c, e})) == (d, 4)


@pytest.mark.parametrize("name", ["network", "knapsack", "die"])
def test_no_graph_is_built_without_symmetry(name, monkeypatch):
    monkeypatch.delattr(cost, "graph_of")
    query = query_for(load(name), 0, "0.1", None, False)
    assert METHOD.seconds(query, Control()) == math.inf


def test_limits_end_a_count_cleanly(monkeypatch):
    query, lines = asked("sum(x[i] for i in 1..14) = 30", eta="0.1"), []
    with pytest.raises(OutOfTime, match="orbits did not finish"):
        METHOD.count(query, Control(Deadline.after(0)))
    METHOD.count(query, Control(progress=lines.append))
    assert lines[0].startswith("orbits: ")
    assert "n up to" in METHOD.refusal(asked("a + b + c = 10^6"))
    assert "coefficients" in METHOD.refusal(asked("a + b + c = 9; a + 10^12 b <= 10^12 c + 3"))
    for module in (driver, cost):
        monkeypatch.setattr(module, "MOST_BYTES", 1000)
        with pytest.raises(maxgent.Undecided, match="GB of memory"):
            METHOD.count(query)
    assert METHOD.seconds(query, Control()) == math.inf


@pytest.mark.parametrize("split", [{"eta": "0.3"}, {"eta": "0.5"}, {"theta": "0.9"}], ids=str)
@pytest.mark.parametrize("relation", ["=", "<="])
def test_series_splits_a_table_of_0_and_1_by_its_sum(relation, split):
    text = SQUARE.format(4, 2).replace("= 2", f"{relation} 2")
    query = asked(f"{text}; x[i,j] <= 1 for i in 1..4 for j in 1..4", **split)
    if relation == "<=":
        query = replace(query, region=replace(query.region, n1=0))
    series = methods()["series"]
    assert sum_decides(query.region, query.statistic)
    assert series.count(query) == replace(methods()["walk"].count(query), method="series")
    assert not sum_decides(asked(text, **split).region, query.statistic)
