"""The walk in Python and GMP, for small regions and for numbers that int64 cannot hold."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import repeat
from operator import mul

import gmpy2

from maxgent.enumerate.methods.walk.cost import closed_runs
from maxgent.enumerate.methods.walk.nest import Nest
from maxgent.enumerate.methods.walk.plan import Plan
from maxgent.enumerate.methods.walk.runs import Run, along, plain_runs
from maxgent.enumerate.methods.walk.saving import Saver
from maxgent.enumerate.methods.walk.sharding import cut
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Sizes, Totals
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch
from maxgent.enumerate.runtime.snapshot import Sharding, Snapshot
from maxgent.enumerate.runtime.tasks import mapped
from maxgent.exact.entropy import binomial, realizations
from maxgent.exact.lattice import Vector
from maxgent.exact.weight import Multinomial, Rational

_STRETCH = 32
"""Points of a line between two looks at the clock."""
_LONG_STEP = 500
_PLAIN = Multinomial()


def count(query: Query, plan: Plan, control: Control, start: Snapshot) -> Totals:
    """Count run by run, in the shards that `start` lacks."""
    store = control.checkpoint
    sharding, done, seen = start.sharding or cut(plan), start.done, 0
    if not (store or control.client or start.sharding):
        sharding = replace(sharding, level=0, shards=1)  # each shard fills the filter's table anew
    totals, stopwatch = Totals(query, start.totals), Stopwatch(control, "walk")
    stopwatch.unsaved = plan.seconds / sharding.shards if store else None
    most = max(1, min(plan.points, 1e300) / sharding.shards)

    def passed(points: int = 0) -> None:
        nonlocal seen
        seen += points
        saver.tick()
        # Past its estimated points, a first shard tells nothing of the time that is left.
        part = 0.99 * min(seen, most) / most
        stopwatch.tick((done + part) / sharding.shards if done or seen <= most else None)

    job = partial(_shard, query, plan.nest, sharding, None if control.client else passed)
    with (
        Saver(store, lambda: Snapshot(totals.sizes(), sharding, done, bands=start.bands)) as saver,
        closing(mapped(job, range(done, sharding.shards), control, passed)) as shares,
    ):
        for sizes in shares:
            with saver.change():
                totals.merge(sizes)
                done, seen = done + 1, 0
            stopwatch.unsaved = None
            passed()
    return totals


def _shard(
    query: Query,
    nest: Nest,
    sharding: Sharding,
    passed: Callable[[int], None] | None,
    shard: int,
) -> Sizes:
    """Count one shard, and tell `passed` of the points as they go by."""
    direction, weight, totals = nest.order.vectors[-1], query.weight, Totals(query)
    unit = nest.order.unit if closed_runs(query) else None
    passed = passed or (lambda _: None)
    prior = weight if type(weight) is Multinomial else None
    for runs in plain_runs(nest, query.statistic, sharding.level, shard, sharding.shards):
        passed(0)
        for run in runs:
            total: Rational = 0
            if query.points_only or (unit is not None and run.length > 1):
                total = 0 if query.points_only or unit is None else _unit_run(run, unit)
                passed(run.length)
            else:
                points = (along(run.start, direction, t) for t in range(run.length))
                terms = weights(run, direction, prior) if prior else map(weight.of, points)
                for t, term in enumerate(terms, 1):
                    total += term
                    if not t % _STRETCH:
                        passed(_STRETCH)
                passed(run.length % _STRETCH)
            totals.add(query.group_of(run.start), run.in_a, run.length, total)
    return totals.sizes()


def weights(run: Run, direction: Vector, multinomial: Multinomial = _PLAIN) -> Iterator[Rational]:
    """Yield the weight of each point of a run, as GMP's numbers."""
    if multinomial.prior:
        pairs = zip(multinomial.prior, run.start, direction, strict=True)
        powers = [(gmpy2.mpq(q) ** count, gmpy2.mpq(q) ** step) for q, count, step in pairs]
        power, ratio = map(math.prod, zip(*powers, strict=True))
        for plain in weights(run, direction):
            yield plain * power
            power *= ratio
        return
    weight = gmpy2.mpz(realizations(run.start))
    yield weight
    tops: Iterable[int] = repeat(1)
    bottoms: Iterable[int] = repeat(1)
    # A step multiplies or divides each factorial of n!/∏νᵢ! by a falling factorial.
    for j, step in enumerate((sum(direction), *direction)):
        if step:
            larger = (run.start[j - 1] if j else sum(run.start)) + max(step, 0)
            perm = math.perm if abs(step) < _LONG_STEP else _long_perm
            falling = map(perm, itertools.count(larger, step), repeat(abs(step)))
            if (step > 0) == (j == 0):
                tops = map(mul, tops, falling)
            else:
                bottoms = map(mul, bottoms, falling)
    for _, top, bottom in zip(range(1, run.length), tops, bottoms, strict=False):
        weight = gmpy2.divexact(weight * top, bottom)
        yield weight


def _long_perm(n: int, k: int, /) -> int:
    """Return n!/(n − k)!. Python's own product is slow where k is in the thousands."""
    product: int = binomial(n, k) * gmpy2.fac(k)
    return product


def _unit_run(run: Run, unit: int) -> int:
    """Sum a run along one variable: Σ C(k + t, t) over u ≤ t < v is C(k + t, k + 1) from u to v."""
    others = (*run.start[:unit], *run.start[unit + 1 :])
    k, u = sum(others), run.start[unit]
    binomials = binomial(k + u + run.length, k + 1) - binomial(k + u, k + 1)
    return realizations(others) * binomials
