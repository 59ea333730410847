"""The order of the work: build a tree, sum its tail, and start again if it left out too much."""

import math
from collections.abc import Generator, Iterator

from flint import arb

from maxgent.enumerate.methods.tree.bounds import Accounts, Bounds
from maxgent.enumerate.methods.tree.grids import Grids
from maxgent.enumerate.methods.tree.leaves import leaves_of
from maxgent.enumerate.methods.tree.nodes import Tree
from maxgent.enumerate.methods.tree.plan import SPARE_BITS, Plan, tolerance
from maxgent.enumerate.methods.tree.workers import Workers
from maxgent.enumerate.query import Query
from maxgent.enumerate.result import Counts
from maxgent.enumerate.runtime.control import Control
from maxgent.exact import deadline
from maxgent.exact.numbers.balls import FIRST_BITS, precision

_MISSING_SHARE = 0.15
"""The part of the error allowed that may go to what is left out."""
_WORTH_COMPILING = 0.1


def refinements(query: Query, plan: Plan, control: Control) -> Iterator[Counts]:
    """Yield bounds until they have the digits asked, or can gain no more."""
    cutoff: int | None = plan.cutoff
    while cutoff is not None:
        cutoff = yield from _at_cutoff(query, plan, cutoff, control)


def grown(query: Query, plan: Plan, cutoff: int, control: Control) -> tuple[Tree, Workers]:
    """Return the tree of what weighs more than 2^−cutoff, and the workers for its later steps."""
    sums = plan.sums
    leaves = sums.leaves(cutoff) if sums else leaves_of(query, plan.equations, plan.tilt, cutoff)
    workers = Workers(control, wide=leaves.wide, compiled=plan.shape.seconds > _WORTH_COMPILING)
    return Tree(plan.equations, leaves, plan.shape, cutoff, workers), workers


def _at_cutoff(
    query: Query, plan: Plan, cutoff: int, control: Control
) -> Generator[Counts, None, int | None]:
    """Sum over what weighs more than 2^−cutoff. Return a greater cutoff if one is needed."""
    with deadline.enforced(control.deadline):
        tree, workers = grown(query, plan, cutoff, control)
    accounts, root, allowed = Accounts(tree), tree.root, tolerance(query, control)

    def deeper(bounds: Bounds) -> int | None:
        # A rough answer gains nothing from what is far below its own width.
        width = max(allowed, min(bounds.width() / 4, plan.width, 1))
        return cutoff_for(bounds, accounts.missing, cutoff, width)

    whole = accounts.whole
    if query.statistic is None:
        yield accounts.counts(None)
    elif root is not None and root.summary.least[0] >= tree.leaves.level:
        yield accounts.counts(whole, all_in_b=True)
    else:
        if root is None or deeper(whole):
            yield accounts.counts(Bounds(arb(0), whole.upper))
            return deeper(whole)
        for found in Grids(query.statistic, plan, tree, root, allowed, workers).sums():
            yield accounts.counts(tail := accounts.proved(found.bounds, found.roundings))
            if tail.width() <= allowed:
                break
            if deeper(tail):
                return deeper(tail)
            if tail.width() < 1:
                workers.state = f"; known within {100 * math.expm1(tail.width()):.2g}%"
    return deeper(whole)


def cutoff_for(bounds: Bounds, missing: arb, cutoff: int, allowed: float) -> int | None:
    """Return the cutoff that a weight needs, if what is `missing` from it spoils its digits."""
    with precision(FIRST_BITS):
        found = bounds.upper - missing
        if not missing > found * (_MISSING_SHARE * allowed):
            return None
        if not found > missing * 2.0**-100:
            return 2 * cutoff
        shortfall = float((missing / found).log()) - math.log(_MISSING_SHARE * allowed)
    return cutoff + int(shortfall / math.log(2)) + SPARE_BITS // 2
