"""Small regions of every shape, and what a counting method should answer for them."""

from fractions import Fraction
from itertools import product

from brute import multinomial, region_points, side_test
from hypothesis import strategies as st

from maxgent.enumerate.geometry.region import Band, Region
from maxgent.enumerate.query import Query, sum_form
from maxgent.enumerate.result import Counts, Tally
from maxgent.exact.numbers.balls import ball, precision
from maxgent.exact.optimum import maximize
from maxgent.exact.problem import Problem
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.weight import Multinomial, Unit

COEFFICIENTS = [
    st.integers(0, 1),
    st.integers(0, 5),
    st.integers(-4, 4),
    st.builds(lambda big, small: big * 2**70 + small, st.integers(-1, 2), st.integers(-2, 2)),
]


def region(upper, *bands, lower=None, n=None):
    """A box with bands given as (coefficients, lower, upper); `n` is the range of the sum."""
    names = tuple(f"x{i}" for i in range(len(upper)))
    bands = tuple(Band(tuple(a), low, high) for a, low, high in bands)
    return Region(
        names, bands, tuple(lower or [0] * len(upper)), tuple(upper), *(n or (0, sum(upper)))
    )


def table(rows, columns, slack=0):
    """The contingency tables whose margins are within `slack` of those given."""
    cells = list(product(range(len(rows)), range(len(columns))))
    bands = [
        ([int(cell[axis] == k) for cell in cells], margin - slack, margin + slack)
        for axis, margins in enumerate((rows, columns))
        for k, margin in enumerate(margins)
    ]
    return region([min(rows[i], columns[j]) + slack for i, j in cells], *bands)


def dice(n, pips):
    return region([n] * 6, (range(1, 7), pips, pips), n=(n, n))


@st.composite
def regions(draw, most_bands=4):
    """Bands pass near one point of the box, so that most regions are neither empty nor full."""
    m = draw(st.sampled_from([3, 4, 5, 2, 6, 1, 0]))
    widths = st.integers(0, [0, 30, 20, 9, 5, 4, 2][m])
    lower = [draw(st.sampled_from([0, 0, 0, 1, 3])) for _ in range(m)]
    upper = [low + max(draw(widths), draw(widths)) for low in lower]
    inside = [draw(st.integers(low, high)) for low, high in zip(lower, upper, strict=True)]
    room = st.sampled_from([0, None, 2, 0, 5, 1, -1])
    bands, coefficients = [], draw(st.sampled_from(COEFFICIENTS))
    for _ in range(draw(st.integers(0, most_bands))):
        a = draw(st.lists(coefficients, min_size=m, max_size=m))
        value, below, above = sum(map(int.__mul__, a, inside)), draw(room), draw(room)
        bands.append(
            (a, None if below is None else value - below, None if above is None else value + above)
        )
    below, above = draw(st.sampled_from([(99, 99), (0, 0), (2, 3), (99, 1), (1, 99)]))
    return region(upper, *bands, lower=lower, n=(max(0, sum(inside) - below), sum(inside) + above))


@st.composite
def split_regions(draw):
    """A box around x*, with a split that often has ties, and x* rational or not."""
    text, upper = draw(
        st.sampled_from(
            [
                ("x + y = 20", [20, 20]),
                ("r + g = 3; g + b <= 4", [4, 4, 5]),
                ("r + g = 4; g + b <= 6", [6, 5, 7]),
                ("x + 2y + 3z <= 14", [12, 6, 4]),
                ("a + b + c + d = 10; a - b >= 1", [5, 4, 4, 5]),
            ]
        )
    )
    theta = Fraction(draw(st.integers(1, 6)), draw(st.sampled_from([5, 6, 10, 18])))
    n1 = draw(st.integers(0, sum(upper) // 2))
    box = region(upper, n=(n1, n1 + draw(st.sampled_from([99, 0, 4]))))
    return box, DistanceSplit(maximize(Problem.from_text(text)), theta)


def query_on(region, statistic=None, points_only=False, by_sum=False):
    weight = Unit() if points_only else Multinomial()
    return Query(region, statistic, weight, sum_form(region) if by_sum else None)


def counts_of(query, method):
    """What `method` should answer, from the list of all points."""

    def tally(points):
        return Tally(len(points), None if query.points_only else sum(map(multinomial, points)))

    def counts(points, by_sum=None):
        if query.statistic is None:
            return Counts(method, tally(points), groups=by_sum)
        a = {nu for nu in points if in_a(nu)}
        return Counts(method, tally(points), tally(a), tally(set(points) - a), by_sum)

    in_a = query.statistic and side_test(query.statistic)
    points = region_points(query.region)
    sums = sorted({*map(sum, points)})
    layers = {n: counts([nu for nu in points if sum(nu) == n]) for n in sums}
    return counts(points, layers if query.by_sum else None)


def assert_contains(tally, weight):
    if tally.log_bounds is None:
        assert tally.weight == weight
    elif not weight:
        assert tally.maybe_empty
    else:
        with precision(300):
            log = ball(weight).log()
            assert not log > ball(tally.log_bounds.upper)
            assert tally.maybe_empty or not log < ball(tally.log_bounds.lower)
