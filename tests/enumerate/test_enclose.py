import random
from fractions import Fraction
from math import inf

import pytest
from grid_sums import grid, in_a, log_total

from maxgent.enumerate.control import Control
from maxgent.enumerate.counts import Request
from maxgent.enumerate.enclose import refinements
from maxgent.enumerate.region import Band, Region
from maxgent.exact.optimum import maximize
from maxgent.exact.problem import Problem, Row
from maxgent.exact.split import DistanceSplit, EntropySplit

ONE_THREAD = Control(threads=1)
SUMS = {1: 3000, 2: 500, 3: 90, 4: 36, 5: 22, 6: 15}


def random_request(seed):
    """Rows of every kind through or near one point, with either split or none."""
    rng = random.Random(seed)
    m = rng.choice([1, 2, 2, 3, 3, 3, 4, 4, 5, 6])
    top = rng.randint(1, SUMS[m])
    point = [rng.randint(0, top // m) for _ in range(m)]
    rows, bands = [Row((Fraction(1),) * m, Fraction(top))], []
    for _ in range(rng.randint(0, m)):
        size = rng.choice([1, 1, 1, 3, 3, 40, 2**70])
        a = [rng.randint(-size * rng.randint(0, 1), size) for _ in range(m)]
        value = sum(c * x for c, x in zip(a, point, strict=True))
        low, high = (rng.choice([0, 0, 1, 3, top // 4]) * size for _ in range(2))
        miss = rng.choice([0, 0, 0, 1])
        equality = rng.random() < 0.5
        bands.append(Band.of(a, value - low + miss if equality else None, value + high + miss))
        rows.append(Row(tuple(map(Fraction, a)), Fraction(value + high)))
    names = tuple(f"x{i}" for i in range(m))
    region = Region(names, tuple(bands), (0,) * m, (top,) * m, rng.choice([0, sum(point)]), top)
    kind = rng.choice([None, EntropySplit, EntropySplit, DistanceSplit])
    optimum = maximize(Problem(names, tuple(rows)))
    if kind is None or optimum.m < m:
        return Request(region)
    return Request(region, kind(optimum, Fraction(rng.choice([1, 3, 10, 25, 50]), 100)))


def truths(request):
    points = grid(request.region)
    if request.split is None:
        return {"all": log_total(points)}
    sides = in_a(points, request.split)
    return {"all": log_total(points), "a": log_total(points[sides]), "b": log_total(points[~sides])}


def ends(tally):
    if tally.empty:
        return -inf, -inf
    return -inf if tally.maybe_empty else tally.log_bounds.lower, tally.log_bounds.upper


def check(request, expected, control=ONE_THREAD):
    """Check containment and nesting at every level, and return the last widths."""
    known = dict.fromkeys(expected, (-inf, inf))
    for counts in refinements(request, control):
        assert counts.method == "enclose"
        for name, truth in expected.items():
            lower, upper = ends(getattr(counts, name))
            assert known[name][0] <= lower <= upper <= known[name][1]
            error = 1e-14 * (10 + max(truth, 0))
            assert lower <= truth + error
            assert truth - error <= upper
            known[name] = lower, upper
    return {name: 0 if upper == -inf else upper - lower for name, (lower, upper) in known.items()}


@pytest.mark.parametrize("seed", range(300))
def test_random_problems_are_enclosed_and_converge(seed):
    request = random_request(seed)
    assert max(check(request, truths(request)).values()) < 1e-5
