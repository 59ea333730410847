"""A nest of loops over a region: one loop for each vector of a lattice basis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, compress
from typing import NamedTuple

from flint import fmpz_mat

from maxgent.enumerate.geometry.propagation import extent, terms_of
from maxgent.enumerate.geometry.region import Band
from maxgent.enumerate.methods.walk.projection import implied_bands, last_loop, relaxed
from maxgent.enumerate.methods.walk.shape import Shape
from maxgent.enumerate.methods.walk.steps import LANES, Loops, carry, limits
from maxgent.exact.lattice import Vector, coordinates, dot, rows_of

_MACHINE_LIMIT = 2**50
"""Kernels bound their loops in float64, which is exact for values below this."""
_MOST_LINKS = 64


@dataclass(frozen=True)
class Order:
    """A basis from the outermost loop to the innermost, with a zero vector first.

    The first loop runs once, and holds what is constant. In a *join*, the loops from `left` up to
    `right` and those from `right` on share no factor. Inside the loops before `left` the region
    is then a product, cut by the rows that both sides move. With no join, both are 0.
    """

    vectors: tuple[Vector, ...]
    left: int = 0
    right: int = 0

    @classmethod
    def lines(cls, outward: Sequence[Vector], m: int) -> "Order":
        """Make the order whose loops are `outward`, from the innermost."""
        line = outward[0] if sum(outward[0]) >= 0 else tuple(-step for step in outward[0])
        return cls(((0,) * m, *reversed(outward[1:]), line))

    def both_sides_move(self, steps: Sequence[int]) -> bool:
        """Tell whether a form with these steps changes on each side of a join."""
        return any(steps[self.left : self.right]) and any(steps[self.right :])

    @property
    def unit(self) -> int | None:
        """The variable that the innermost loop raises by 1, if it moves no other."""
        line = self.vectors[-1]
        return line.index(1) if sum(map(abs, line)) == sum(line) == 1 else None

    def moves(self, loop: int) -> Vector:
        """Return the change in each factor, ν₁ … νₘ and n, for one step of a loop."""
        return (*self.vectors[loop], sum(self.vectors[loop]))

    @property
    def steady(self) -> int:
        """In a join, the first shared loop from which on none moves a factor of the right side."""
        right = map(self.moves, range(self.right, len(self.vectors)))
        moved = [any(steps) for steps in zip(*right, strict=True)]
        loop = self.left
        while loop > 1 and not any(compress(self.moves(loop - 1), moved)):
            loop -= 1
        return loop

    @property
    def bundles(self) -> list[list[int]]:
        """In a join, the left line's factors as bundles; none unless that saves products."""
        line, outer = self.moves(self.right - 1), self.moves(self.right - 2)
        found: dict[int, list[int]] = {}
        for j in sorted(compress(range(len(line)), line), key=lambda j: abs(line[j])):
            shift, rest = divmod(outer[j], line[j])
            if rest or (shift not in found and abs(line[j]) > 1):
                return []
            found.setdefault(shift, []).append(j)
        return list(found.values()) if max(2, len(found)) < sum(map(bool, line)) else []


class Link(NamedTuple):
    """One end of a row that both sides of a join move: `steps`·t ≤ `limit`."""

    form: int
    """The row's place in the shape. It is multiplied by `sign`."""
    sign: int
    steps: Vector
    limit: int
    left: int
    """The nest's form for the part of the loops before the right side; then that for the rest."""
    right: int
    size: int
    """Bounds the sizes of the limit and of both parts, together."""


class Nest:
    """The forms of a shape in the coordinates of an order, each at the last loop that moves it.

    A factor's value is shifted to be its row in a table that lists the range of every factor in
    turn: row = value + `shifts[factor]`.
    """

    def __init__(self, shape: Shape, order: Order, *, thorough: bool = False) -> None:
        self.shape, self.order = shape, order
        self.least, self.most = _coordinate_box(shape, order)
        steps = fmpz_mat([form.coefficients for form in shape.forms])
        steps *= fmpz_mat(order.vectors).transpose()
        starts = [dot(form.coefficients, shape.origin) for form in shape.forms]
        forms = [
            Band(step, form.low - start, form.high - start)
            for step, form, start in zip(rows_of(steps), shape.forms, starts, strict=True)
        ]
        count = len(shape.factors)
        linked = [j for j, form in enumerate(forms) if order.both_sides_move(form.coefficients)]
        implied = self._implied(forms, self.least, self.most, thorough)
        loops = [
            Band(tuple(int(k == loop) for k in range(self.depth)), low, high)
            for loop, (low, high) in enumerate(zip(self.least, self.most, strict=True))
        ]
        self.forms_by_lines = [*forms, *implied, *loops]
        """The forms of the same loops, if they were no join."""
        if linked:
            implied = [band for band in implied if last_loop(band.coefficients) < order.right]
            implied += self._right_bands(forms, thorough)
        rows = [form for j, form in enumerate(forms[count:], count) if j not in linked]
        self.forms = forms[:count] + _merged(rows + implied)
        self.links = [link for j in linked for link in self._links(j, forms[j])]
        self.forms += loops
        self._flat: dict[bool, Loops] = {}
        self.shifts: list[int] = []
        self.table_rows = 0
        for factor in shape.factors:
            self.shifts.append(self.table_rows - factor.low)
            self.table_rows += factor.high - factor.low + 1
        self._offsets = [start + shift for start, shift in zip(starts, self.shifts, strict=False)]
        self._offsets += [0] * (len(self.forms) - count)

    def _implied(
        self, forms: list[Band], least: Sequence[int], most: Sequence[int], thorough: bool
    ) -> list[Band]:
        """Derive bounds for the loops. They are never the reason that no kernel can run."""
        bands = implied_bands(forms, least, most, len(self.shape.factors), thorough=thorough)
        sizes = [max(1, -low, high) for low, high in zip(least, most, strict=True)]
        if max(_size(form, sizes) for form in forms) >= _MACHINE_LIMIT:
            return bands
        return [
            band
            if (size := _size(band, sizes)) < _MACHINE_LIMIT
            else relaxed(band, 1 + 16 * size // _MACHINE_LIMIT, least, most)
            for band in bands
        ]

    def _right_bands(self, forms: list[Band], thorough: bool) -> list[Band]:
        """Bound the right side by the shared loops alone: eliminate the left side first."""
        left, right = self.order.left, self.order.right
        turn = left + self.depth - right

        def swapped(entries: Sequence[int], middle: int) -> Vector:
            return (*entries[:left], *entries[middle:], *entries[left:middle])

        given = [Band(swapped(f.coefficients, right), f.low, f.high) for f in forms]
        box = swapped(self.least, right), swapped(self.most, right)
        return [
            Band(swapped(band.coefficients, turn), band.low, band.high)
            for band in self._implied(given, *box, thorough)
            if left <= last_loop(band.coefficients) < turn
        ]

    def _links(self, number: int, form: Band) -> Iterator[Link]:
        """Add both parts of each end of a row that the ranges of the variables do not imply."""
        row, variables = self.shape.forms[number], self.shape.factors[:-1]
        box = [f.low for f in variables], [f.high for f in variables]
        least, most = extent(terms_of(row.coefficients), *box)
        for sign, limit, cuts in (
            (1, form.high, row.high < most),
            (-1, -form.low, row.low > least),
        ):
            if cuts:
                steps, size = tuple(sign * step for step in form.coefficients), abs(limit)
                for on_right in (False, True):
                    part = tuple(
                        a * ((k >= self.order.right) == on_right) for k, a in enumerate(steps)
                    )
                    low, high = extent(terms_of(part), self.least, self.most)
                    self.forms.append(Band(part, low, high))
                    size += max(-low, high)
                last = len(self.forms) - 1
                yield Link(number, sign, steps, limit, last - 1, last, size)

    @property
    def depth(self) -> int:
        """The number of loops."""
        return len(self.order.vectors)

    @cached_property
    def fits_machine(self) -> bool:
        """Whether a kernel can hold every value of every form, at every node of the nest."""
        sizes = [max(1, -low, high) for low, high in zip(self.least, self.most, strict=True)]
        if len(self.links) > _MOST_LINKS or any(link.size >= _MACHINE_LIMIT for link in self.links):
            return False
        return max(sizes) < _MACHINE_LIMIT and all(
            abs(offset) + _size(f, sizes) < _MACHINE_LIMIT
            for f, offset in zip(self.forms, self._offsets, strict=True)
        )

    def loops(self, *, padded: bool = False) -> Loops:
        """Return the nest as flat lists, with a new cursor. `vector_steps` needs it `padded`."""
        if padded not in self._flat:
            self._flat[padded] = self._flatten(padded)
        loops = self._flat[padded]
        fresh = {name: list(getattr(loops, name)) for name in ("at", "t", "end", "excess")}
        return loops._replace(**fresh)  # type: ignore[arg-type]

    def index_at(self, form: int, loop: int) -> int:
        """Return where the padded `Loops.at` holds a form, in the last loop of its side."""
        numbers = list(chain(*self._by_loop(padded=True)))
        return min(self._owners[form] + 1, loop) * len(numbers) + numbers.index(form)

    @cached_property
    def _owners(self) -> list[int]:
        return [last_loop(form.coefficients) for form in self.forms]

    def _by_loop(self, *, padded: bool) -> list[list[int]]:
        groups: list[list[int]] = [[] for _ in range(self.depth)]
        for number, loop in enumerate(self._owners):
            groups[loop].append(number)
        for group in groups if padded else ():
            group += group[-1:] * (-len(group) % LANES)
        return groups

    def _flatten(self, padded: bool) -> Loops:
        depth, count = self.depth, len(self.shape.factors)
        owners, groups = self._owners, self._by_loop(padded=padded)
        numbers, first = list(chain(*groups)), [0, *accumulate(map(len, groups))]
        forms, offsets = [self.forms[i] for i in numbers], [self._offsets[i] for i in numbers]
        low = [form.low + offset for form, offset in zip(forms, offsets, strict=True)]
        high = [form.high + offset for form, offset in zip(forms, offsets, strict=True)]
        own = [self.forms[i].coefficients[owners[i]] for i in numbers if self.fits_machine]
        ends = [(low[f] - 0.5, high[f] + 0.5)[:: -1 if own[f] < 0 else 1] for f in range(len(own))]
        place = [numbers.index(j) for j in range(count)]
        left, right = self.order.left, self.order.right
        return Loops(
            depth=depth,
            forms=len(forms),
            variables=count - 1,
            first=first,
            factors_end=[first[k] + owners[:count].count(k) for k in range(depth)],
            reach=[first[right if left <= k < right else depth] for k in range(depth)],
            step=[form.coefficients[k] for k in range(depth) for form in forms],
            low=low,
            high=high,
            ahead=[end for _, end in ends],
            behind=[end for end, _ in ends],
            # A constant is in the first loop, which only 0 is in; a step of 1 there tests it alike.
            inverse=[1 / (step or 1) for step in own],
            factor_form=place,
            factor_at=[min(owners[j] + 1, depth - 1) * len(forms) + place[j] for j in range(count)],
            shard_loop=-1,
            shard=0,
            shards=1,
            at=offsets + [0] * (len(forms) * depth),
            t=[0] * depth,
            end=[0] * depth,
            excess=[0] * (depth + 1),
        )

    def groups(self, form: Vector | None) -> tuple[int, range]:
        """Return the least value of loop 1, and the values of a form that no other loop moves."""
        start, step = (dot(form or (), v) for v in (self.shape.origin, self.order.vectors[1]))
        if not step:
            return 0, range(start, start + 1)
        loops = self.loops()
        carry(loops, 0)
        low, high = limits(loops, 1)
        return low, range(start + low * step, start + (max(low, high) + 1) * step, step)

    def point(self, t: Sequence[int]) -> Vector:
        """Return the count vector with coordinates `t`."""
        columns = zip(*self.order.vectors, strict=True)
        return tuple(x + dot(t, c) for x, c in zip(self.shape.origin, columns, strict=True))


def _size(form: Band, sizes: Sequence[int]) -> int:
    """Bound a form's values together with its ends, where the loops have these sizes at most."""
    return dot([*map(abs, form.coefficients)], sizes) + abs(form.low) + abs(form.high)


def _coordinate_box(shape: Shape, order: Order) -> tuple[list[int], list[int]]:
    """Bound each coordinate over the box of the variables. A zero vector has only 0."""
    least, most = [0] * len(order.vectors), [0] * len(order.vectors)
    owners = [loop for loop, vector in enumerate(order.vectors) if any(vector)]
    if owners:
        duals, scale = coordinates([order.vectors[k] for k in owners])
        lower = [form.low - x for form, x in zip(shape.forms, shape.origin, strict=False)]
        upper = [form.high - x for form, x in zip(shape.forms, shape.origin, strict=False)]
        for loop, dual in zip(owners, duals, strict=True):
            low, high = extent(terms_of(dual), lower, upper)
            least[loop], most[loop] = -(-low // scale), high // scale
    return least, most


def _merged(forms: Sequence[Band]) -> list[Band]:
    """Give opposite and equal forms one range."""
    ranges: dict[Vector, tuple[int, int]] = {}
    for form in forms:
        a, low, high = form.coefficients, form.low, form.high
        if a[last_loop(a)] < 0:
            a, low, high = tuple(-c for c in a), -high, -low
        known = ranges.get(a, (low, high))
        ranges[a] = max(low, known[0]), min(high, known[1])
    return [Band(a, *ends) for a, ends in ranges.items()]
