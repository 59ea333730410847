"""What is exchangeable in a query: variables, in classes, and rows at each step."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from maxgent.enumerate.geometry.binary import sum_decides
from maxgent.enumerate.geometry.propagation import extent, terms_of, tightened
from maxgent.enumerate.geometry.region import Band, Region
from maxgent.enumerate.methods.series.job import Job
from maxgent.enumerate.methods.series.margins import by_margins
from maxgent.enumerate.methods.series.ranges import binding_rows, edges_of, needed_edges
from maxgent.enumerate.query import Query
from maxgent.exact import deadline
from maxgent.exact.weight import Multinomial, Unit

UNLIMITED = 2**58
"""The width of a row that has no lower bound. No partial sum comes near it."""

Column = frozenset[tuple[int, int]]
"""Each row of a variable, with its coefficient there."""


class Traits(NamedTuple):
    """All that tells a variable from another, but for its column."""

    lower: int
    upper: int
    rate: int
    """Its entry of the prior, cleared of denominators."""
    kind: int
    """The first variable that has the same term of the statistic."""


class Class(NamedTuple):
    """Variables that can be permuted at will."""

    members: tuple[int, ...]
    traits: Traits
    column: Column

    @property
    def label(self) -> Hashable:
        """What a permutation of the rows must keep, to map this class to another."""
        return self.traits, len(self.members)


class Row(NamedTuple):
    """The condition high − width ≤ a·ν ≤ high. The classes hold the coefficients."""

    high: int
    width: int


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A region as classes, in the order in which they get their values. Row 0 is the sum n."""

    classes: tuple[Class, ...]
    rows: tuple[Row, ...]

    @cached_property
    def m(self) -> int:
        """The number of variables."""
        return sum(len(c.members) for c in self.classes)

    @cached_property
    def places(self) -> dict[tuple[Hashable, Column], int]:
        """The place of each class, by its label and its column."""
        return {(c.label, c.column): place for place, c in enumerate(self.classes)}

    @cached_property
    def _crossings(self) -> list[dict[int, int]]:
        """For each row and each of its classes, a number for the class without the row's index."""
        numbers: dict[Hashable, int] = {}
        found: list[dict[int, int]] = [{} for _ in self.rows]
        for place, c in enumerate(self.classes):
            for row, a in c.column:
                rest = c.label, a, c.column - {(row, a)}
                found[row][place] = numbers.setdefault(rest, len(numbers))
        return found

    def exchangeable(self, rows: Iterable[int], place: int, *, begun: bool) -> list[list[int]]:
        """List the sets of `rows` whose permutations map the classes from `place` on to themselves.

        If the class at `place` is `begun`, it must stay where it is.
        """
        alike: dict[Hashable, list[list[int]]] = defaultdict(list)
        column = dict(self.classes[place].column) if begun else {}
        left = {}
        for row in sorted(rows):
            left[row] = {c: number for c, number in self._crossings[row].items() if c >= place}
            sets = alike[self.rows[row].width, len(left[row]), column.get(row)]
            # Swaps that share a row generate every permutation, so one test serves a whole set.
            for found in sets:
                if self._swaps(found[0], row, left, place):
                    found.append(row)
                    break
            else:
                sets.append([row])
        return [found for sets in alike.values() for found in sets if len(found) > 1]

    def _swaps(self, one: int, other: int, left: dict[int, dict[int, int]], place: int) -> bool:
        shared = left[one].keys() & left[other].keys()
        mine, theirs = ({n for c, n in left[r].items() if c not in shared} for r in (one, other))
        if mine != theirs:
            return False
        swap = {one: other, other: one}
        for c in (self.classes[k] for k in shared):
            image = frozenset((swap.get(row, row), a) for row, a in c.column)
            if self.places.get((c.label, image), -1) < place:
                return False
        return True


def worth_trying(query: Query) -> bool:
    """Tell whether a typical group has a symmetry that series does not already use."""
    groups = query.groups(query.region)
    split = query.statistic is not None and not sum_decides(query.region, query.statistic)
    if not split and _series_has_margins(query):
        return False
    if not groups or (symmetry := symmetry_of(query, groups[len(groups) // 2])) is None:
        return False
    classes = symmetry.classes
    if split and any(len(c.members) > 1 for c in classes):
        return True
    # A table with an empty diagonal has exchangeable columns only once their rows are filled.
    place = len(classes) // 2
    rows = {row for c in classes[place:] for row, _ in c.column if row}
    return bool(symmetry.exchangeable(rows, place, begun=False))


def _series_has_margins(query: Query) -> bool:
    if query.grouping and not query.by_sum:
        return False
    region = tightened(query.region) if query.weight in (Unit(), Multinomial()) else None
    route = by_margins(Job(region, False, False)) if region and region.variables else None
    return route is not None and route.seconds < math.inf


@lru_cache(maxsize=4)
def symmetry_of(query: Query, group: int) -> Symmetry | None:
    """Describe one group of a query, or return `None` if it plainly has no point."""
    region = tightened(query.group_region(query.region, group))
    if region is None:
        return None
    m = len(region.variables)
    bands = [Band((1,) * m, region.n1, region.n2), *binding_rows(region)]
    lower, upper = _relaxed(region, bands)
    rows: list[Row] = []
    columns: list[list[tuple[int, int]]] = [[] for _ in range(m)]
    for row, band in enumerate(bands):
        terms = terms_of(band.coefficients)
        least, most = extent(terms, lower, upper)
        sign = -1 if row and band.high >= most else 1
        two_sided = sign > 0 and band.low > least
        width = band.high - band.low if two_sided else UNLIMITED
        rows.append(Row(band.high if sign > 0 else -band.low, width))
        for i, a in terms:
            columns[i].append((row, sign * a))
    prior = query.weight.cleared_prior[0] if isinstance(query.weight, Multinomial) else []
    kinds: dict[Hashable, int] = {}
    members = defaultdict(list)
    for i, column in enumerate(columns):
        kind = kinds.setdefault(query.statistic and query.statistic.kind(i), i)
        traits = Traits(lower[i], upper[i], prior[i] if prior else 1, kind)
        members[traits, frozenset(column)].append(i)
    classes = [Class(tuple(indices), *shared) for shared, indices in members.items()]
    return Symmetry(_in_order(classes, rows), tuple(rows))


def _relaxed(region: Region, bands: Sequence[Band]) -> tuple[list[int], list[int]]:
    """Widen each bound that the rows imply to one that other variables share.

    The margins of a table give each cell its own box, which would hide that the cells are alike.
    """
    if len(bands) <= 2 or len({*zip(region.lower, region.upper, strict=True)}) < 2:
        return list(region.lower), list(region.upper)
    needed = list(needed_edges(bands, region, edges_of(region)))
    floors = {0, *(k + 1 for i, k in needed if k < region.lower[i])}
    caps = {max(region.upper), *(k for i, k in needed if k >= region.lower[i])}
    return (
        [max(floor for floor in floors if floor <= low) for low in region.lower],
        [min(cap for cap in caps if cap >= high) for high in region.upper],
    )


def _in_order(classes: Collection[Class], rows: Sequence[Row]) -> tuple[Class, ...]:
    """Finish one row after another, each time the one that leaves the fewest rows open."""
    supports = [0] * len(rows)
    for place, c in enumerate(classes):
        for row, _ in c.column:
            supports[row] |= 1 << place
    done, everything, turn = 0, supports[0], dict[int, int]()
    while done != everything:
        deadline.check("ordering the variables")

        def cost(row: int, done: int = done) -> tuple[bool, int, int]:
            after = done | supports[row]
            still_open = sum(bool(support & after and support & ~after) for support in supports)
            return after == everything, still_open, -rows[row].high

        row = min((row for row, support in enumerate(supports) if support & ~done), key=cost)
        for place in range(len(classes)):
            if supports[row] >> place & 1:
                turn.setdefault(place, done)
        done |= supports[row]
    ranked = sorted(enumerate(classes), key=lambda c: (turn[c[0]], sorted(c[1].column)))
    return tuple(c for _, c in ranked)
