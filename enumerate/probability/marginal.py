"""The distribution of each count: by a formula, a grouped sum, one tree, or value by value."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from maxgent.enumerate import choose
from maxgent.enumerate.probability.at_once import AtOnce
from maxgent.enumerate.probability.classical import classical
from maxgent.enumerate.probability.distribution import Found, Tabulated
from maxgent.enumerate.probability.enclosed import Enclosed
from maxgent.enumerate.probability.ensemble import Ensemble, no_point
from maxgent.enumerate.probability.share import Goal
from maxgent.enumerate.probability.slices import Slices
from maxgent.enumerate.result import Tally
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.linear import unit
from maxgent.exact.optimum import maximize

_QUICK_SECONDS = 0.3
_QUICK_TREE_SECONDS = 2.0
_PATIENCE = 10
_LOOK_AHEAD = 20


def distributions(
    ensemble: Ensemble,
    wanted: Sequence[int],
    goal: Goal,
    control: Control,
    method: str = "auto",
    *,
    every: bool = False,
) -> Iterator[Found]:
    """Yield the distribution of each of the `wanted` variables of the problem, by its index.

    Unless `every` probability is going to be listed, far ones may be left until they are asked for.
    """
    if control.remaining() == math.inf and method == "auto":
        control = control.within(choose.EXACT_SECONDS)
    region, place = ensemble.region, {j: i for i, j in enumerate(ensemble.kept)}
    formulas = classical(ensemble, goal) if method == "auto" else {}
    summed: dict[int, Found] = {}
    enclosed, at_once = Enclosed(ensemble, goal), AtOnce(ensemble.whole(), goal)
    for done, j in enumerate(wanted):
        if (i := place.get(j)) is None or (formulas and i not in formulas):
            only = Tally(1, 1)
            constant = {0 if i is None else region.lower[i]: only}
            yield Found(Tabulated(constant, only, goal.digits), None)
        elif formulas:
            yield Found(formulas[i], "formula")
        else:
            earlier = () if enclosed.used else summed
            twin = next((k for k in earlier if _exchangeable(ensemble, i, k)), i)
            if twin not in summed:
                control.progress(f"the distribution of {region.variables[i]}")
                later = (place[k] for k in wanted[done + 1 : done + _LOOK_AHEAD] if k in place)
                left = 1 + sum(not _exchangeable(ensemble, i, k) for k in later)
                summed[i] = _summed(
                    enclosed, at_once, i, control, method, every or goal.exact, left
                )
            yield summed[twin]


def _exchangeable(ensemble: Ensemble, i: int, k: int) -> bool:
    """Tell whether swapping two variables keeps the weight and the set of rows."""
    if (prior := ensemble.weight.prior) and prior[i] != prior[k]:
        return False
    differing = [b for b in ensemble.region.bands if b.coefficients[i] != b.coefficients[k]]
    swapped = []
    for band in differing:
        a = list(band.coefficients)
        a[i], a[k] = a[k], a[i]
        swapped.append(band.of(a, band.lower, band.upper))
    return Counter(swapped) == Counter(differing)


def _summed(
    enclosed: Enclosed,
    at_once: AtOnce,
    i: int,
    control: Control,
    method: str,
    every: bool,
    left: int,
) -> Found:
    """Return the distribution of variable i. `left` variables need one, with this one."""
    ensemble, goal, region = enclosed.ensemble, enclosed.goal, enclosed.ensemble.region
    values = range(region.lower[i], region.upper[i] + 1)
    grouped = replace(ensemble.whole(), grouping=unit(len(region.variables), i))

    @cache
    def slices() -> Slices:
        expected = maximize(ensemble.problem, ensemble.prior).floors[i]
        return Slices(ensemble.whole(), i, min(max(expected, values.start), values.stop - 1), goal)

    def by_tree(others: float) -> bool:
        """Prepare the tree if it should beat so many seconds. One that is far slower is left."""
        if not at_once.found and at_once.seconds(control) < min(others, control.remaining() / 2):
            patience = min(
                max(others, _PATIENCE * at_once.seconds(control), _PATIENCE),
                control.remaining() / 2,
            )
            with suppress(Undecided):
                at_once.prepare(control, patience)
        return at_once.found is not None

    try:
        if not control.remaining():
            raise control.deadline.missed("the distribution of every count")
        if enclosed.used or (method in ("enclose", "gaussian") and enclosed.able):
            return enclosed.distribution(i, control)
        if method == "tree" and at_once.able and not by_tree(math.inf):
            return slices().distribution(control, method, every=every)
        if at_once.found:
            return at_once.distribution(slices(), control, every=every)
        if method == "auto":
            seconds, best = choose.cheapest(grouped, control)
            if seconds * left > _QUICK_SECONDS:
                # Planning the slices takes longer than a quick tree.
                if by_tree(min(seconds * left, _QUICK_TREE_SECONDS)):
                    return at_once.distribution(slices(), control, every=every)
                needed, name = slices().plan(control, every=every)
                if by_tree(min(needed, seconds) * left):
                    return at_once.distribution(slices(), control, every=every)
                if min(needed, seconds) > control.remaining() and enclosed.able:
                    return enclosed.distribution(i, control)
                if needed < seconds or seconds > control.remaining():
                    return slices().distribution(control, name, every=every)
            method = best.name if best else method
        counts = choose.count(grouped, control, method)
    except Undecided as error:
        return Found(Tabulated({}, None, goal.digits, values), None, str(error))
    if counts.all.empty:
        raise no_point()
    weights = {count: group.all for count, group in (counts.groups or {}).items()}
    return Found(Tabulated(weights, counts.all, goal.digits), counts.method)
