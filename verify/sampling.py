"""Seeded problems with small rational data, for hunts, studies and fixtures.

Each is built around a positive integer vector that satisfies it, so it is feasible, has a count
vector at δ = 0 and forces no variable to 0. Each has rows that bound every variable.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from operator import mul
from random import Random
from typing import TypeVar

from maxgent.exact.errors import InputError
from maxgent.exact.problem import Problem, Row

T = TypeVar("T")


class Draws:
    """Random choices that depend on the seed alone.

    All go through `Random.random`, the one method whose output Python keeps across versions.
    """

    def __init__(self, *seed: int | str) -> None:
        self._random = Random("/".join(map(str, seed))).random

    def chance(self, probability: float) -> bool:
        """Return true with that probability."""
        return self._random() < probability

    def integer(self, lowest: int, highest: int) -> int:
        """Draw an integer of the closed range."""
        return lowest + int(self._random() * (highest - lowest + 1))

    def pick(self, options: Sequence[T]) -> T:
        """Draw one of `options`."""
        return options[self.integer(0, len(options) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return `items` in a random order."""
        return sorted(items, key=lambda _: self._random())


@dataclass(frozen=True)
class Sample:
    """A problem, and the name of its shape."""

    shape: str
    problem: Problem


def samples(seed: int, *, max_variables: int = 6, size: int = 12) -> Iterator[Sample]:
    """Yield problems without end, the shapes in turn. The k-th does not depend on the others."""
    for index in count():
        shape = SHAPES[index % len(SHAPES)]
        yield sample(Draws(seed, index), shape=shape, max_variables=max_variables, size=size)


def sample(
    draws: Draws, *, shape: str | None = None, max_variables: int = 6, size: int = 12
) -> Sample:
    """Draw a problem in 2 to `max_variables` variables, whose entries are up to about `size`."""
    if max_variables < 2:
        raise InputError(f"max_variables={max_variables} must be at least 2")
    shape = shape or draws.pick(SHAPES)
    point = [draws.integer(2, max(2, size)) for _ in range(draws.integer(2, max_variables))]
    rows = tuple(_BUILDERS[shape](draws, point))
    return Sample(shape, Problem(tuple(f"x{i + 1}" for i in range(len(point))), rows))


def _equal(coefficients: Sequence[int | Fraction], point: Sequence[int]) -> Row:
    bound = Fraction(sum(map(mul, coefficients, point)))
    return Row(tuple(map(Fraction, coefficients)), bound, equality=True)


def _at_most(draws: Draws, coefficients: Sequence[int | Fraction], point: Sequence[int]) -> Row:
    row = _equal(coefficients, point)
    return Row(
        row.coefficients, row.bound + Fraction(draws.integer(0, 4), draws.pick((1, 1, 2, 3)))
    )


def _at_least(draws: Draws, coefficients: Sequence[int | Fraction], point: Sequence[int]) -> Row:
    """Bound a form with no negative term from below, by a positive number."""
    row = _equal([-a for a in coefficients], point)
    return Row(row.coefficients, row.bound + draws.integer(0, int(-row.bound / 2)))


def _limit(draws: Draws, coefficients: Sequence[int | Fraction], point: Sequence[int]) -> list[Row]:
    """Hold a form with no negative term fixed, below a bound, or between two."""
    if draws.chance(0.5):
        return [_equal(coefficients, point)]
    below = [_at_least(draws, coefficients, point)] if draws.chance(0.6) else []
    return [*below, _at_most(draws, coefficients, point)]


def _indicator(members: Sequence[int], m: int) -> list[int]:
    return [int(i in members) for i in range(m)]


def _sum(draws: Draws, point: Sequence[int]) -> list[Row]:
    m = len(point)
    rows = _limit(draws, [1] * m, point)
    if draws.chance(0.5):
        rows += _limit(draws, _indicator(range(draws.integer(1, m - 1)), m), point)
    return rows


def _box(draws: Draws, point: Sequence[int]) -> list[Row]:
    units = [_indicator([i], len(point)) for i in range(len(point))]
    below = [_at_least(draws, unit, point) for unit in units if draws.chance(0.6)]
    return below + [_at_most(draws, unit, point) for unit in units]


def _knapsack(draws: Draws, point: Sequence[int]) -> list[Row]:
    rows = []
    for _ in range(draws.pick((1, 1, 2))):
        unit = Fraction(1, draws.pick((1, 1, 1, 2, 3)))
        rows += _limit(draws, [unit * draws.integer(1, 10) for _ in point], point)
    return rows


def _overlapping(draws: Draws, point: Sequence[int]) -> list[Row]:
    m, rows, start = len(point), [], 0
    while start < m - 1:
        last = min(m - 1, start + draws.integer(1, 2))
        rows += _limit(draws, _indicator(range(start, last + 1), m), point)
        start = last
    if m == 2 or draws.chance(0.4):
        rows.append(_at_most(draws, _indicator([draws.integer(0, m - 1)], m), point))
    return rows


def _mixed(draws: Draws, point: Sequence[int]) -> list[Row]:
    rows = _limit(draws, [draws.integer(1, 2) for _ in point], point)
    for _ in range(draws.integer(1, 2)):
        rest = [draws.integer(-2, 2) for _ in point[2:]]
        form = draws.shuffled([draws.integer(1, 3), -draws.integer(1, 3), *rest])
        rows.append(_equal(form, point) if draws.chance(0.3) else _at_most(draws, form, point))
    return rows


def _table(draws: Draws, point: Sequence[int]) -> list[Row]:
    """Hold the margins of a table with two columns; with m odd, its last cell is missing."""
    m = len(point)
    lines = [range(i, min(i + 2, m)) for i in range(0, m, 2)] + [range(j, m, 2) for j in (0, 1)]
    return [row for line in lines for row in _limit(draws, _indicator(line, m), point)]


def _skewed(draws: Draws, point: Sequence[int]) -> list[Row]:
    """Keep all entries but one small, by a heavy coefficient or by a bound of their own."""
    m = len(point)
    large = draws.integer(0, m - 1)
    small = [2 * point[i] + 4 if i == large else 1 + point[i] % 3 for i in range(m)]
    heavy = [1 if i == large else draws.integer(1, 10) for i in range(m)]
    if draws.chance(0.5):
        heavy = draws.shuffled(heavy)
    own = [i for i in draws.shuffled(range(m))[1:] if draws.chance(0.7)]
    return _limit(draws, heavy, small) + [
        row for i in own for row in _limit(draws, _indicator([i], m), small)
    ]


_BUILDERS: dict[str, Callable[[Draws, Sequence[int]], list[Row]]] = {
    "sum": _sum,
    "box": _box,
    "knapsack": _knapsack,
    "overlapping": _overlapping,
    "mixed": _mixed,
    "table": _table,
    "skewed": _skewed,
}
SHAPES = tuple(_BUILDERS)
