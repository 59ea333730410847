"""A query as sums over polytopes, each by its cheapest route."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import inf

from maxgent.enumerate.geometry.binary import sum_decides, sum_in_a
from maxgent.enumerate.geometry.orthants import cost_of_parts, parts
from maxgent.enumerate.geometry.propagation import tightened
from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.methods.series.job import MOST_BYTES, Job, size, within_memory
from maxgent.enumerate.methods.series.ranges import sum_range
from maxgent.enumerate.methods.series.routes import cheapest_route
from maxgent.enumerate.query import MOST_GROUPS, Query
from maxgent.enumerate.result import Counts, Totals
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.exact.deadline import duration
from maxgent.exact.errors import InputError
from maxgent.exact.statistic import Statistic
from maxgent.exact.weight import Multinomial, quotient

_PLANNING_SECONDS = 1.5e-3
_PATIENCE_SECONDS = 60


def costs(query: Query, to_beat: float = inf) -> dict[bool, float]:
    """Estimate the weights (`True`) and the points (`False`), where `count` would do them.

    Points are left out if they would take over a minute and ten times as long as the weights.
    """
    if query.points_only:
        return {False: _cost(query, weighted=False, to_beat=to_beat)}
    weights = _cost(query, weighted=True, to_beat=to_beat)
    if not query.points or weights >= to_beat:
        return {True: weights}
    points = _cost(query, weighted=False)
    return {True: weights} | (
        {} if points > max(_PATIENCE_SECONDS, 10 * weights) else {False: points}
    )


def count(query: Query, control: Control) -> Counts:
    """Count exactly, or raise `InputError` where the tables would not fit in memory."""
    stopwatch, wanted, totals = Stopwatch(control, "series"), costs(query), Totals(query)
    if sum(wanted.values()) == inf:
        raise _out_of_reach(query)
    if False not in wanted and query.points:
        control.note(
            "series leaves out the points, which cost far more here than the realizations; "
            "--points-only counts them"
        )
    stopwatch.state = f" of about {duration(sum(wanted.values()))}"
    denominator, by_orthants = _prior(query)[1], _by_orthants(query)
    by_sums = None if by_orthants else query.statistic
    for region, in_a in parts(query.region, by_orthants, stopwatch.report):
        for group, weighted in product(_slices(query, region), wanted):
            stopwatch.tick()
            if (job := _job(query, region, group, weighted)) is None:
                continue
            if (route := cheapest_route(job)) is None:
                raise _out_of_reach(query)
            for n, found in route.run(stopwatch):
                n = n if job.by_sum else job.region.n1
                sizes = (0, quotient(found, denominator**n)) if weighted else (found, 0)
                value = n if query.by_sum else group or 0
                totals.add_part(value, in_a, *sizes)
                if by_sums and found and sum_in_a(region, by_sums, n):
                    totals.move_to_a(value, *sizes)
    return totals.counts("series", points=False in wanted)


def _by_orthants(query: Query) -> Statistic | None:
    """Return the statistic, unless each sum n lies on one side."""
    return None if sum_decides(query.region, query.statistic) else query.statistic


def _prior(query: Query) -> tuple[list[int], int]:
    return query.weight.cleared_prior if isinstance(query.weight, Multinomial) else ([], 1)


def _slices(query: Query, region: Region) -> Sequence[int | None]:
    """List the groups that need a job each. One job gives every sum n."""
    return [None] if query.grouping is None or query.by_sum else query.groups(region)


def _job(query: Query, region: Region, group: int | None, weighted: bool) -> Job | None:
    """Return the job for one slice of a region, or `None` if that plainly has no point."""
    narrow = _narrowed(region if group is None else query.group_region(region, group))
    if narrow is None:
        return None
    numerators, denominator = _prior(query) if weighted else ([], 1)
    # The prior's denominator has the power n.
    each_sum = denominator > 1 or sum_decides(query.region, query.statistic)
    by_sum = query.by_sum or (each_sum and narrow.n1 < narrow.n2)
    return Job(narrow, weighted, by_sum, tuple(numerators) if set(numerators) - {1} else ())


def _cost(query: Query, weighted: bool, to_beat: float = inf) -> float:
    def of_slice(region: Region, group: int | None) -> float:
        if (job := _job(query, region, group, weighted)) is None:
            return _PLANNING_SECONDS if group is not None else 0
        route, narrow = cheapest_route(job), job.region
        sums = size(narrow.n2 - narrow.n1 + 1) if job.by_sum else 1
        bits = weighted * size(narrow.n2) * job.letter_bits
        seconds = inf if route is None else route.seconds + _PLANNING_SECONDS
        return within_memory(seconds, sums * (500 + bits / 16))

    def of(region: Region) -> float:
        slices = _slices(query, region)
        if slices[MOST_GROUPS:]:
            return inf
        sample = slices[len(slices) // 6 :: 1 + len(slices) // 3]
        return sum(of_slice(region, group) for group in sample) * len(slices) / max(1, len(sample))

    return cost_of_parts(query.region, _by_orthants(query), of, to_beat)


def _narrowed(region: Region | None) -> Region | None:
    """Tighten a region, the range of n included, on which the size of all numbers depends."""
    narrow = region and tightened(region)
    if narrow is None or narrow.n1 == narrow.n2:
        return narrow
    least, most = sum_range(narrow)
    return tightened(replace(narrow, n1=max(narrow.n1, least), n2=min(narrow.n2, most)))


def _out_of_reach(query: Query) -> InputError:
    patterns = ", or too many sign patterns" if query.statistic else ""
    return InputError(
        f"method series would need over {MOST_BYTES / 1e9:g} GB of memory here{patterns}; "
        "leave out --method to let auto choose"
    )
