"""A region as a layered graph, whose paths stand for its points.

A state holds what each open row can still take, in falling order among exchangeable rows. An edge
gives one variable its value or, in a larger class, says how many variables take one value.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.methods.orbits.classes import Symmetry
from maxgent.enumerate.runtime.arrays import ranges

Ints: TypeAlias = NDArray[np.int64]

_LEAST_BY_VALUE = 3
"""A smaller class is quicker one variable at a time."""


@dataclass(frozen=True)
class Step:
    """What the edges of one layer decide, by their `choice`."""

    place: int
    """The class."""
    value: int | None
    """The choice is how many variables take this value or, with `None`, the value of one."""
    settled: list[tuple[int, int, int]]
    """(row, a, b): any room from a to b meets the row whatever follows, and is then taken as a."""
    exchangeable: list[list[int]]
    """The sets of rows that are sorted afterwards."""


@dataclass(frozen=True)
class Layer:
    """The edges of one step. States are numbered from 0 within each layer."""

    step: Step
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    choice: NDArray[np.int32]
    sums: NDArray[np.int32]
    """For each source, the sum of the values so far."""
    left: NDArray[np.int32]
    """For each source, the variables of the class that have no value yet."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Every state lies on a path from the one state at the start to one at the end."""

    symmetry: Symmetry
    layers: list[Layer]
    sums: Ints
    """The n of each state at the end. There is none if the region is empty."""


def graph_of(symmetry: Symmetry, announce: Callable[[int, float], None]) -> Graph:
    """Build the graph. `announce` may stop it: it gets each layer's edges and the share done."""
    builder = _Builder(symmetry, announce)
    layers = list(builder.layers())
    sums = symmetry.rows[0].high - builder.room[0]
    alive = np.ones(len(sums), bool)
    for k in reversed(range(len(layers))):
        layer = layers[k]
        kept = alive[layer.target]
        target = (np.cumsum(alive, dtype=np.int32) - 1)[layer.target[kept]]
        alive, source = np.zeros(len(layer.sums), bool), layer.source[kept]
        alive[source] = True
        layers[k] = replace(
            layer,
            source=(np.cumsum(alive, dtype=np.int32) - 1)[source],
            target=target,
            choice=layer.choice[kept],
            sums=layer.sums[alive],
            left=layer.left[alive],
        )
    return Graph(symmetry, layers, sums)


class _Builder:
    """Holds the states of the last layer, as one array for each open row."""

    def __init__(self, symmetry: Symmetry, announce: Callable[[int, float], None]) -> None:
        self._symmetry, self._announce = symmetry, announce
        self.room = {0: np.array([symmetry.rows[0].high])}
        """The row's upper bound, less its partial sum."""
        self._left = np.zeros(1, np.int64)
        # The range of each row over the variables to come, and their number.
        self._least, self._most, self._to_come = ([0] * len(symmetry.rows) for _ in range(3))
        for place, c in enumerate(symmetry.classes):
            self._expect(place, len(c.members))

    def _expect(self, place: int, variables: int) -> None:
        c = self._symmetry.classes[place]
        for row, a in c.column:
            least, most = sorted((a * c.traits.lower, a * c.traits.upper))
            self._least[row] += variables * least
            self._most[row] += variables * most
            self._to_come[row] += variables

    def layers(self) -> Iterator[Layer]:
        """Yield the layers in turn, and stop early if one has no edge."""
        for place, c in enumerate(self._symmetry.classes):
            size, states, lower = len(c.members), len(self._left), c.traits.lower
            for row, _ in c.column:
                self.room.setdefault(row, np.full(states, self._symmetry.rows[row].high))
            self._left = np.full(states, size)
            for later in reversed(range(size)):
                self._expect(place, -1)
                first, last = self._values(place)
                if size >= _LEAST_BY_VALUE:
                    self._expect(place, -later)
                    top = int(last.max(initial=lower))
                    for value in range(top, lower - 1, -1):
                        done = 1 - (value - lower) / (top - lower + 1)
                        yield self._layer(place, value, *self._multiplicities(place, value), done)
                    break
                yield self._layer(place, None, first, last, 1 - later / size)
            if not len(self._left):
                return

    def _values(self, place: int) -> tuple[Ints, Ints]:
        """Bound the value of one variable, in each state."""
        c = self._symmetry.classes[place]
        ends = [np.full(len(self._left), end) for end in (c.traits.lower, c.traits.upper)]
        for row, a in c.column:
            room, width = self.room[row], self._symmetry.rows[row].width
            _narrow(ends, a, room - self._least[row])
            _narrow(ends, -a, self._most[row] + width - room)
        return ends[0], ends[1]

    def _multiplicities(self, place: int, value: int) -> tuple[Ints, Ints]:
        """Bound how many variables take `value`, in each state. The others will take less."""
        c, left = self._symmetry.classes[place], self._left
        lower = c.traits.lower
        ends = [left * (value == lower), left]
        for row, a in c.column:
            room, width = self.room[row], self._symmetry.rows[row].width
            least, most = sorted((a * lower, a * max(lower, value - 1)))
            _narrow(ends, a * value - least, room - self._least[row] - least * left)
            _narrow(ends, most - a * value, self._most[row] + width + most * left - room)
        return ends[0], ends[1]

    def _layer(self, place: int, value: int | None, first: Ints, last: Ints, done: float) -> Layer:
        """Give each state the choices from `first` to `last`. `done` is 1 as the class ends."""
        symmetry, options = self._symmetry, np.maximum(0, last + 1 - first)
        self._announce(int(options.sum()), (place + done) / len(symmetry.classes))
        sums, left = symmetry.rows[0].high - self.room[0], self._left
        source, choice = ranges(first, options)
        amount = choice if value is None else choice * value
        still_left = left[source] - (1 if value is None else choice)
        begun, column, settled = done < 1, dict(symmetry.classes[place].column), []
        # The bounds on the choice have made sure of each row that ends here.
        room = {
            row: entries[source]
            for row, entries in self.room.items()
            if not row or self._to_come[row] or (begun and row in column)
        }
        for row in column.keys() & room.keys():
            room[row] -= column[row] * amount
            most, widest = self._most[row], self._least[row] + symmetry.rows[row].width
            if row and most < widest and (value is None or not begun):
                room[row][(room[row] > most) & (room[row] <= widest)] = most
                settled.append((row, most, widest))
        sets = symmetry.exchangeable(room.keys() - {0}, place + (not begun), begun=begun)
        for rows in sets:
            ordered = np.sort(np.stack([room[row] for row in rows], axis=1), axis=1)
            room.update(zip(reversed(rows), ordered.T, strict=True))
        samples, target = distinct([still_left, *room.values()])
        self.room = {row: entries[samples] for row, entries in room.items()}
        self._left = still_left[samples]
        arrays = (array.astype(np.int32) for array in (source, target, choice, sums, left))
        return Layer(Step(place, value, settled, sets), *arrays)


def _narrow(ends: list[Ints], a: int, bound: Ints) -> None:
    """Keep the j from ends[0] to ends[1] that have a·j ≤ bound."""
    if a > 0:
        ends[1] = np.minimum(ends[1], bound // a)
    elif a < 0:
        ends[0] = np.maximum(ends[0], -(bound // -a))
    else:
        ends[1] = np.where(bound < 0, -1, ends[1])


def distinct(coordinates: list[Ints]) -> tuple[Ints, Ints]:
    """Number the distinct vectors in rising order. Return a place of each, and all the numbers."""
    code, size = np.zeros(len(coordinates[0]), np.int64), 1
    for entries in coordinates if len(code) else ():
        digits = entries - entries.min()
        if size * (base := int(digits.max()) + 1) >= 2**63:
            code, digits = (np.unique(x, return_inverse=True)[1] for x in (code, digits))
            size, base = int(code.max()) + 1, int(digits.max()) + 1
        code, size = code * base + digits, size * base
    _, samples, numbers = np.unique(code, return_index=True, return_inverse=True)
    return samples, numbers
