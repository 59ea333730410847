"""Importing this inlines the steps in kernels, and gives two of them a faster twin.

The twins take eight forms at a time, with no branch on the data. They need a nest from
`Nest.loops(padded=True)`, whose values all stay below 2^50 in size.
"""

import math
from inspect import isfunction
from typing import Any

from maxgent.enumerate.methods.walk import steps
from maxgent.enumerate.methods.walk.lanes import (
    Lanes,
    add_multiple,
    every,
    least,
    load,
    load_integers,
    smaller,
    subtract,
    times,
)
from maxgent.enumerate.methods.walk.steps import LANES
from maxgent.enumerate.runtime.compiler import inlined, twin


@inlined
def narrowed(
    bounds: tuple[Lanes, Lanes], values: Lanes, ahead: Lanes, behind: Lanes, inverse: Lanes
) -> tuple[Lanes, Lanes]:
    """Narrow upper bounds on −t and on t by a form. Their floors are exact.

    A numerator is an exact half-integer k below 2^51 in size, so k/step is at least 1/(2·step) from
    any integer. The two roundings move it by about |k/step|·2^-52, which is less.
    """
    return (
        smaller(bounds[0], times(subtract(values, behind), inverse)),
        smaller(bounds[1], times(subtract(ahead, values), inverse)),
    )


def _limits(loops: Any, loop: Any) -> Any:
    row, bounds = loop * loops.forms, (every(math.inf), every(math.inf))
    for form in range(loops.first[loop], loops.first[loop + 1], LANES):
        ahead, behind = load(loops.ahead, form), load(loops.behind, form)
        values = load_integers(loops.at, row + form)
        bounds = narrowed(bounds, values, ahead, behind, load(loops.inverse, form))
    return -math.floor(least(bounds[0])), math.floor(least(bounds[1]))


def _carry(loops: Any, loop: Any) -> None:
    row, t = loop * loops.forms, loops.t[loop]
    for index in range(row + loops.first[loop], row + loops.reach[loop], LANES):
        add_multiple(loops.at, index + loops.forms, index, loops.step, t)


twin(steps.limits, inlined(_limits))
twin(steps.carry, inlined(_carry))
for _step in vars(steps).values():
    if isfunction(_step) and _step.__module__ == steps.__name__:
        inlined(_step)
