"""Each proved bound alone, on boxes small enough to add up."""

import random
from math import inf, isnan, log, nan

import numpy as np
import pytest
from flint import arb
from grid_sums import entropies, log_total

from maxgent.enumerate.methods.enclose import elementary
from maxgent.enumerate.methods.enclose.doubling import sum_by_doubling
from maxgent.enumerate.methods.enclose.elementary import ERROR
from maxgent.enumerate.methods.enclose.interval import EMPTY, Interval
from maxgent.enumerate.methods.enclose.level import below_level, slopes_of
from maxgent.enumerate.methods.enclose.lines import sum_by_lines
from maxgent.enumerate.methods.enclose.model import expand
from maxgent.enumerate.methods.enclose.rows import counts_at
from maxgent.enumerate.methods.enclose.tilt import at_least, at_most, by_multinomial_theorem
from maxgent.enumerate.runtime.compiler import kernel, zeros
from maxgent.exact.entropy import x_log_x
from maxgent.exact.numbers.balls import precision


@pytest.fixture(autouse=True)
def _high_precision():
    with precision(400):
        yield


def test_elementary_functions_keep_their_error_bounds():
    rng = random.Random(0)
    for _ in range(3000):
        t = rng.uniform(-700, 700) * rng.choice([1, 1e-2, 1e-9])
        assert abs(elementary.exp(t) / arb(t).exp() - 1) < ERROR
        x = rng.uniform(0.5, 2) * 2.0 ** rng.choice([0, rng.randint(-1000, 1000)])
        assert abs(elementary.log(x) - arb(x).log()) < ERROR * (1 + abs(log(x))) / 8
        n = rng.randrange(2 ** rng.randint(1, 52))
        assert abs(elementary.stirling(float(n)) - arb(n + 1).lgamma() + x_log_x(n) - n) < 4 * ERROR


def test_elementary_functions_give_no_number_outside_their_domain():
    for x in (nan, -nan, inf, -inf, -1.0, 0.0, 1e-310):
        assert isnan(elementary.log(x))
    assert all(isnan(elementary.exp(x)) for x in (nan, -nan, inf, 701.0))


def test_geometric_sums_and_moments():
    rng = random.Random(1)
    for _ in range(200):
        slope, width = rng.uniform(-3, 3) * rng.choice([0, 1e-9, 0.01, 1, 9]), rng.randint(1, 200)
        weights = [(arb(slope) * t).exp() for t in range(width + 1)]
        mass, first, second = (sum(w * t**p for t, w in enumerate(weights)) for p in range(3))
        truth = mass.log(), first / mass, second / mass - first * first / mass / mass
        sizes = 1 + abs(truth[0]), *truth[1:]
        found = elementary.geometric(slope, float(width))
        for value, exact, size in zip(found, truth, sizes, strict=True):
            assert abs(value - exact) < 40 * ERROR * (width + 2) * size


def test_interval_arithmetic_rounds_outward():
    rng = random.Random(2)
    for _ in range(300):
        whole = rng.randrange(2, 10 ** rng.randint(1, 60))
        part = rng.choice([1, whole - 1, rng.randrange(1, whole)])
        first, second = (Interval.of(arb(count).log()) for count in (whole, part))
        for found, truth in ((first + second, whole + part), (first - second, whole - part)):
            assert found.lower <= arb(truth).log() <= found.upper
        assert (first + second).width < 1e-11
    assert Interval(-inf, -0.1).given_terms_from(0) == EMPTY
    assert Interval(-9, -0.1).given_terms_from(-5) == Interval(-5, -0.1)


def random_box(rng):
    """Return rows that rule nothing out, often with a prior; a skew box; and its vectors."""
    m = rng.randint(1, 4)
    basis = np.eye(m, dtype=int)
    for _ in range(rng.randint(0, 2 * m - 2)):
        i, j = rng.sample(range(m), 2)
        basis[:, i] += rng.choice([-1, 1]) * basis[:, j]
    sides = [rng.randint(1, {1: 500, 2: 150, 3: 32, 4: 12}[m]) for _ in range(m)]
    vectors = np.indices(sides).reshape(m, -1).T @ basis.T
    # Large counts make the bounds tight, so that a small fault shows.
    counts = rng.choice([[0, 1, 30, 300], range(200, 2000), range(3000, 30000)])
    offset = [rng.choice(counts) for _ in range(m)] - vectors.min(axis=0)
    log_prior = [rng.uniform(-2, 2) for _ in range(m)] * np.array(rng.choice([0, 0, 1, 1, 200]))
    forms = np.c_[basis, offset]
    rows = np.c_[
        np.r_[forms, [forms.sum(axis=0)]], np.tile([0, 10**6, 0], (m + 1, 1)), [*log_prior, 0]
    ]
    return rows.astype(float), np.zeros(m), np.array(sides) - 1.0, vectors + offset


@kernel
def tilted_bounds(rows, lo, hi, y):
    model = expand(rows, lo, hi, counts_at(rows, y))
    crude = by_multinomial_theorem(model, model.tangent) + model.rounding
    return at_least(model), at_most(model, model.tangent, model.rounding), crude


@kernel
def shell_bounds(rows, lo, hi, middle, level, method, axis):
    """Use method 0 (as chosen), 1 (doubling) or 2 (lines). Say if G is monotone on `axis`."""
    model = expand(rows, lo, hi, counts_at(rows, middle))
    slopes = slopes_of(rows, lo, hi, zeros(len(lo)))
    if axis >= 0 and max(slopes[0, axis], -slopes[1, axis]) <= 0.001:
        return False, 0.0, 0.0
    if method == 0:
        lower, upper, _ = below_level(rows, lo, hi, model, level, zeros(len(lo)))
    elif method == 1:
        lower, upper = sum_by_doubling(rows, lo, model, slopes, level, axis)
    else:
        lower, upper = sum_by_lines(rows, lo, hi, model, slopes, level, axis)
    return True, lower, upper


def test_tilted_sums_enclose_a_box_around_any_point():
    rng, widths = random.Random(3), []
    for _ in range(300):
        rows, lo, hi, vectors = random_box(rng)
        truth = log_total(vectors, rows[:-1, -1])
        for y in (hi * [rng.uniform(-1, 2) for _ in hi], hi / 2):
            lower, upper, crude = tilted_bounds(rows, lo, hi, y)
            assert lower <= truth <= upper
            assert truth <= crude
        widths.append(upper - lower)
    assert np.quantile(widths, 0.1) < 0.05


def test_each_method_encloses_the_shell_below_a_level():
    rng, widths = random.Random(4), {"point": [], "line": [], "sweep": [], "chosen": []}
    for _ in range(400):
        rows, lo, hi, vectors = random_box(rng)
        values = entropies(vectors) + vectors @ rows[:-1, -1]
        level = rng.choice(values) + rng.choice([-1e-7, 1e-7, rng.uniform(-2, 2)])
        truth = log_total(vectors[values < level], rows[:-1, -1])
        ways = [("chosen", 0, -1), ("point", 1, -1)]
        ways += [way for k in range(len(lo)) for way in (("line", 1, k), ("sweep", 2, k))]
        for name, method, axis in ways:
            applies, lower, upper = shell_bounds(rows, lo, hi, hi / 2, level, method, axis)
            if applies:
                assert lower <= truth <= upper, name
                widths[name].append(upper - lower if upper > -inf else 0)
    deciles = {name: sorted(found)[len(found) // 10] for name, found in widths.items()}
    assert max(deciles["sweep"], deciles["chosen"]) < 0.1
    assert max(deciles["point"], deciles["line"]) < 1
