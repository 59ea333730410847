"""The least integer scale from which (4.6) or (5.3) holds at every integer scale.

A theorem covers the scales from its ĉ on. Those below are decided one by one, from the top:
the ratio is not monotone in the scale, so only a failure with no open scale above it is the last.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from math import ceil, inf, log

from maxgent.enumerate.choose import cheapest as cheapest_method
from maxgent.enumerate.methods.enclose import LARGEST_SUM
from maxgent.exact.deadline import enforced
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import FIRST_BITS, ball, precision
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.verify.case import Case
from maxgent.verify.counter import SharedCounter
from maxgent.verify.papers.oikonomou import theorems
from maxgent.verify.papers.oikonomou.ratios import concentrates, nu_star_within
from maxgent.verify.papers.sharp.ceiling import Ceiling
from maxgent.verify.papers.sharp.claims import ratio_bound
from maxgent.verify.verdict import Check, Verdict

SECONDS = 540.0
"""The time limit, unless one is given."""

_FIRST_SECONDS = 1.0
_PATIENCE = 4
"""Each pass over the open scales gives one of them this many times longer than the pass before."""
_QUICK, _EXACT_ALLOWANCE = 0.3, 2.0
"""Quick exact counts are preferred until they have taken this many seconds, so that a small problem
never compiles the enclosures. Those settle most scales in a tenth of a second."""
_TRIVIAL = 0.02
"""Once enclosures are in use, an exact count is preferred only if it takes less than this."""
_HEAD_START = 8
"""An exact count starts once enclosures have had one part in this many of its time."""


@dataclass(frozen=True)
class TrueThreshold:
    """The true threshold is proved to be one of the integers from `lower` to `upper`."""

    lower: int
    upper: int
    reason: str
    """Why the statement fails at scale `lower` − 1."""

    @property
    def value(self) -> int | None:
        """The threshold, unless some scale stayed undecided."""
        return self.lower if self.lower == self.upper else None

    def show(self) -> str:
        """Write the threshold, or its range."""
        return f"between {self.lower} and {self.upper}" if self.value is None else str(self.value)


def true_threshold(case: Case, proved: Enclosure, ceiling: Ceiling | None) -> TrueThreshold:
    """Decide the scales below `proved`, a threshold of the case, within the case's time limit.

    Without a `ceiling`, the paper's bound stands in for the sharp one.
    """
    search = _ScaleSearch(case, ceil(proved.upper), ceiling)
    seconds = _FIRST_SECONDS
    while search.lower < search.upper:
        last_pass = seconds >= search.time_left()
        search.probe(seconds)
        search.descend(seconds)
        if last_pass:
            break
        seconds *= _PATIENCE
    return TrueThreshold(search.lower, search.upper, search.reason)


class _ScaleSearch:
    """The statement fails at `lower` − 1, unless that is 0, and holds from `upper` on."""

    def __init__(self, case: Case, upper: int, ceiling: Ceiling | None) -> None:
        control, self._ceiling = case.counter.control, ceiling
        control = control.within(SECONDS) if control.remaining() == inf else control
        self._case, self._control = case, replace(control, width=None, checkpoint=None)
        self._holds: set[int] = set()
        self._costs: dict[int, float] = {}
        self._allowance = _EXACT_ALLOWANCE
        self.lower, self.upper, self.reason = 1, upper, ""

    def time_left(self) -> float:
        return self._control.remaining()

    def probe(self, seconds: float) -> None:
        """Look for a high failure by halving, so that a search cut short has a fair lower end."""
        top = self.upper
        while self.lower < top and self.time_left() > 0:
            scale = (self.lower + top) // 2
            if self._decide(scale, seconds) is not Verdict.FAILS:
                top = scale

    def descend(self, seconds: float) -> None:
        """Decide the scales from the top, up to the first that fails or needs more time."""
        while self.lower < self.upper and self.time_left() > 0:
            if self._decide(self.upper - 1, seconds) is not Verdict.HOLDS:
                return
            self.upper -= 1

    def _decide(self, scale: int, seconds: float) -> Verdict:
        if scale in self._holds:
            return Verdict.HOLDS
        self._control.progress(f"true threshold: {self.lower} to {self.upper}, at scale {scale}")
        case = replace(self._case, scale=Fraction(scale))
        try:
            with enforced(self._control.deadline):
                check = _without_counting(case, self._ceiling) or self._by_counting(case, seconds)
        except Undecided:
            return Verdict.UNDECIDED
        if check.verdict is Verdict.HOLDS:
            self._holds.add(scale)
        elif check.verdict is Verdict.FAILS:
            self.lower, self.reason = scale + 1, _failure(check)
        return check.verdict

    def _by_counting(self, case: Case, seconds: float) -> Check:
        check = Check(Verdict.UNDECIDED)
        if case.optimum.s2 > LARGEST_SUM:
            return check
        cheapest = cache(lambda: self._cheapest(case))
        cheap = max(_TRIVIAL, min(self._allowance, _QUICK))
        # Estimating an exact count takes longer than most enclosures. So if it is slow at one
        # scale, it is taken as slow at the scales within 10%.
        neighbours = int(10 * log(case.scale))
        if self._costs.get(neighbours, 0) <= cheap:
            self._costs[neighbours] = cheapest()[0]
        if (cost := self._costs[neighbours]) <= cheap:
            self._allowance -= cost
        else:
            self._allowance = 0
            # If no exact count can follow in the time left, enclosures get all of `seconds`.
            follows = cost <= self.time_left()
            check = self._attempt(
                case, "enclose", min(seconds, cost / _HEAD_START if follows else inf)
            )
        if check.verdict is Verdict.UNDECIDED:
            cost, method = cheapest()
            if cost <= min(_HEAD_START * seconds, self.time_left()):
                return self._attempt(case, method, inf)
        return check

    def _cheapest(self, case: Case) -> tuple[float, str]:
        """Return the seconds that the best exact method should take, and its name."""
        seconds, method = cheapest_method(case.query(), self._control)
        return seconds, method.name if method else "walk"

    def _attempt(self, case: Case, method: str, seconds: float) -> Check:
        control = self._control.within(seconds)
        try:
            return concentrates(
                replace(case, counter=SharedCounter(control, method)), case.split_name
            )
        except Undecided:
            return Check(Verdict.UNDECIDED)


def _without_counting(case: Case, ceiling: Ceiling | None) -> Check | None:
    """Decide the statement if ν* is outside A, or a theorem already gives the ratio."""
    by, goal = case.split_name, 1 / case.given("epsilon")
    inside = nu_star_within(case, case.delta)
    if inside.verdict is Verdict.FAILS:
        return inside
    if not case.split(by).in_a(case.optimum.nu_star):
        return Check(Verdict.FAILS, "ν* is in B")
    if ceiling is None and theorems.unmet(case):
        return None
    bound = ratio_bound(case, ceiling) if ceiling else partial(theorems.ratio_bound, case)
    with precision(FIRST_BITS + case.optimum.size):
        promised = bound() > ball(goal).log()
    return Check(Verdict.HOLDS) if promised else None


def _failure(check: Check) -> str:
    if check.log10_actual is None:
        return check.reason
    return f"log10 #ν*/#B is {check.log10_actual.show(6)}, short of log10 1/ε"
