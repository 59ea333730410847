"""Refining a region and its two sides in turn, each helped by the other two."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from math import inf, log

from flint import arb

from maxgent.enumerate.geometry.orthants import orthants
from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.methods.enclose.branch_and_bound import Summand, round_effort
from maxgent.enumerate.methods.enclose.hoeffding import far_from_optimum
from maxgent.enumerate.methods.enclose.interval import UNKNOWN, Interval, least_log_weight
from maxgent.enumerate.methods.enclose.level import ABOVE, BELOW
from maxgent.enumerate.methods.enclose.union import RegionUnion
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.compiler import on_compiling
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.tasks import workers
from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.statistic import PiecewiseLinear, Statistic
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.exact.statistic.l1 import L1Distance
from maxgent.exact.weight import Multinomial, indexed


def refine(
    region: Region, weight: Multinomial, statistic: Statistic | None, control: Control
) -> Iterator[Counts]:
    """Yield nested enclosures for a region that is `tightened` and has a variable."""
    goal, floor = log(control.width or 1) - 1e-12, least_log_weight(region, weight.prior)
    whole = Summand.everywhere(weight, len(region.variables))
    with ThreadPoolExecutor(workers(replace(control, client=None))) as pool:
        unions = _unions(region, whole, statistic, pool)
        known = dict.fromkeys(unions, UNKNOWN)
        note = "compiling the enclosures; later runs load them from the cache"
        with on_compiling(cache(partial(control.note, note))):
            unions["all"].step()
        if isinstance(statistic, DistanceSplit | L1Distance):
            known["b"] = far_from_optimum(region, whole.log_prior, statistic)
        elif statistic is not None:
            unions["b"].step()
        due = 0.0
        while True:
            _combine(known, unions, floor)
            shares = _shares(known, unions, goal)
            work = sum(union.work for union in unions.values())
            last = not shares or not control.remaining()
            # The clock does not choose what is yielded, so every run gives the same sequence.
            if last or work >= due:
                control.progress(_progress(known))
                tallies = {name: interval.tally(floor) for name, interval in known.items()}
                yield Counts("enclose", tallies["all"], tallies.get("a"), tallies.get("b"))
                due = work + min(0.15 * work, round_effort(len(region.variables)))
            if last:
                return
            unions[min(shares, key=lambda name: unions[name].work / shares[name])].step()


def _unions(
    region: Region, whole: Summand, statistic: Statistic | None, pool: Executor
) -> dict[str, RegionUnion]:
    union = partial(RegionUnion, region, pool=pool)
    unions = {"all": union([region], whole)}
    if isinstance(statistic, PiecewiseLinear):
        unions["a"] = union((part.a for part in orthants(region, statistic)), whole)
        unions["b"] = union((part.b for part in orthants(region, statistic)), whole)
    elif isinstance(statistic, EntropySplit) and (statistic.eta >= 1 or statistic.optimum.m == 1):
        # The level is at most 0, and G is never negative.
        unions["a"], unions["b"] = unions["all"], union([], whole)
    elif statistic is not None:
        above = replace(whole, side=ABOVE, level=_level(region, whole, statistic))
        below = replace(above, side=BELOW, admits=lambda nu: not statistic.in_a(nu))
        unions["a"] = union([region], replace(above, admits=statistic.in_a))
        unions["b"] = union([region], below)
    return unions


def _level(region: Region, whole: Summand, statistic: Statistic) -> float:
    """Return the value of G(ν) + Σ νᵢ ln qᵢ below which B lies."""
    with precision(4 * FIRST_BITS):
        if isinstance(statistic, EntropySplit):
            return float(statistic.level())
        # The excess of g is twice the level less that value. At (n, 0, …, 0), G is 0.
        corner = (region.n2,) + (0,) * (len(region.variables) - 1)
        excess = sum((statistic.term(*entry) for entry in indexed(corner)), arb(0))
        level = float(whole.weight.log_of(corner) + excess / 2)
    # A level that no point comes near may be moved, which keeps it and its rounding error small.
    reach = 1 + 2 * region.n2 * (len(corner) + float(abs(whole.log_prior).max()))
    return min(max(level, -reach), reach)


def _combine(known: dict[str, Interval], unions: dict[str, RegionUnion], floor: float) -> None:
    """Intersect what is known with each set's own bounds, and with #A + #B = #all."""

    def narrow(name: str, bounds: Interval) -> None:
        known[name] = (known[name] & bounds).given_terms_from(floor)

    for name, union in unions.items():
        narrow(name, union.bounds)
    if "b" in known:
        narrow("all", known["a"] + known["b"])
        narrow("a", known["all"] - known["b"])
        narrow("b", known["all"] - known["a"])


def _shares(
    known: dict[str, Interval], unions: dict[str, RegionUnion], goal: float
) -> dict[str, float]:
    """Divide the effort among the sets that can still bring a width down to the goal."""
    widths = {name: interval.width for name, interval in known.items()}
    if max(widths.values()) <= max(goal, 0):
        return {}
    shares = {"all": 1.0}
    if "b" in known:
        whole, a, b = widths["all"], widths["a"], widths["b"]
        negligible = known["b"].upper < known["all"].lower - 3
        shares["all"] = 1.0 if whole > max(goal, min(b / 2, 1)) else 0.05
        # While B is a small part, A is best had by subtraction.
        if a > goal and (not negligible or unions["all"].finished):
            shares["a"] = 1.0 if a > max(b, 2 * whole) else 0.05
        if b > goal or not negligible:
            shares["b"] = 4.0 if b > goal else 0.5
    return {name: share for name, share in shares.items() if not unions[name].finished}


def _progress(known: dict[str, Interval]) -> str:
    name, interval = ("B", known["b"]) if "b" in known else ("all", known["all"])
    if interval.upper == -inf:
        return f"enclosing: {name} is empty"
    # Each end moves outward by more than its rounding.
    lower = f"10^{interval.lower / log(10) - 6e-4:.3f}" if interval.lower > -inf else "0"
    return f"enclosing: {lower} ≤ #{name} ≤ 10^{interval.upper / log(10) + 6e-4:.3f}"
