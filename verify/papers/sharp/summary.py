"""All that is proved of one case's thresholds: the paper's, our own, the rate and the truth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import TYPE_CHECKING, TypeVar

from maxgent.exact import deadline
from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.verify.case import Case
from maxgent.verify.claim import first_unmet
from maxgent.verify.papers.oikonomou import constants
from maxgent.verify.papers.oikonomou.claims.concentration import THRESHOLDS, threshold_hypotheses
from maxgent.verify.papers.oikonomou.thresholds import Threshold
from maxgent.verify.papers.sharp import claims, limits
from maxgent.verify.papers.sharp.ceiling import Ceiling
from maxgent.verify.papers.sharp.rate import Rate
from maxgent.verify.verdict import measure

if TYPE_CHECKING:
    from maxgent.verify.papers.sharp.true_threshold import TrueThreshold

T = TypeVar("T")

SECONDS = 60.0
"""The time for each step of the sharp theorems, unless a time limit is given."""


def in_time(case: Case, step: Callable[[], T], share: float = 1) -> T | None:
    """Run a step within a share of the time that the case has left; `None` if that runs out."""
    left = case.counter.control.remaining()
    try:
        with deadline.enforced(deadline.current().within(SECONDS if left == inf else share * left)):
            return step()
    except deadline.OutOfTime:
        return None


def ceiling_in_time(case: Case, share: float = 1) -> Ceiling | None:
    """Return the covers of the case's B, if m ≥ 2 and they are found in time."""
    if case.unscaled.m < 2:
        return None
    return in_time(case, lambda: claims.ceiling_of(case, case.split_name), share)


def rate_in_time(case: Case, share: float = 1, delta: Enclosure | None = None) -> Rate:
    """Return the bounds on R proved in time, at worst the paper's exponent. Needs m ≥ 2."""
    if found := in_time(case, lambda: claims.rate_of(case, case.split_name, delta), share):
        return found
    optimum, eta = case.unscaled, case.eta
    if eta is not None:
        return Rate(measure(lambda: ball(eta) * optimum.g).lower, None)
    theta = case.given("theta")
    return Rate(
        measure(lambda: constants.distance_exponent(optimum, case.delta, theta)).lower, None
    )


@dataclass(frozen=True, repr=False)
class Summary:
    """The thresholds of one case. One that does not exist, or was not found in time, is `None`."""

    theorem: str
    """The paper's: "4.2", "5.2" or "5.3"."""
    printed: Threshold | None
    repaired: Threshold | None
    unmet_in_print: str | None
    unmet: str | None
    """The hypothesis of the repaired theorem that is not met."""
    own: Threshold | None = None
    """That of Theorem 4.2-sharp or 5.2-sharp."""
    rate_bounds: Rate | None = None
    largest_delta: Enclosure | None = None
    least_theta: Enclosure | None = None
    out_of_time: bool = False
    """Whether the time ran out before a cover of B was found."""
    searched: bool = False
    """Whether the true threshold was asked for."""
    true: "TrueThreshold | None" = None

    @property
    def best(self) -> Threshold | None:
        """The least threshold that is proved."""
        proved = filter(None, (self.own, self.repaired))
        return min(proved, key=lambda threshold: threshold.value.upper, default=None)

    @property
    def concentrates(self) -> bool | None:
        """Whether concentration holds at every large scale, or at none; `None` if that is open."""
        if self.best:
            return True
        return self.rate_bounds.concentrates if self.rate_bounds else None

    @property
    def sharp_theorem(self) -> str:
        """The name of our own theorem for this split."""
        return f"{self.theorem[0]}.2-sharp"


def of_the_paper(case: Case, theorem: str) -> Summary:
    """Return the printed and the repaired threshold alone."""
    unmet = [first_unmet(threshold_hypotheses(theorem, fixed), case) for fixed in (False, True)]
    _, compute = THRESHOLDS[theorem]
    printed, repaired = (None if unmet[fixed] else compute(case, fixed) for fixed in (False, True))
    return Summary(theorem, printed, repaired, unmet[0], unmet[1])


def completed(case: Case, found: Summary, *, true: bool) -> Summary:
    """Add our own results, at the δ of the case or at Theorem 5.3's δ₀. Needs m ≥ 2 and δ > 0.

    The steps come in order of worth. With `true`, each leaves half of the time to the search.
    """
    delta = found.repaired.delta if found.repaired else Enclosure.exactly(case.delta)
    # Counting needs a rational δ, and B grows with δ.
    case, share = replace(case, delta=delta.upper), 0.5 if true else 0.9
    optimum, theta = case.unscaled, case.theta
    own = partial(claims.threshold_of, case, case.split_name, delta)
    ceiling = ceiling_in_time(case, share)
    found = replace(found, own=in_time(case, own, share) if ceiling else None)
    rate = rate_in_time(case, share if ceiling else 0, delta)
    found = replace(found, rate_bounds=rate, searched=true, out_of_time=ceiling is None)
    if theta is not None and found.concentrates is False:
        found = replace(
            found,
            largest_delta=in_time(
                case, lambda: limits.largest_delta(optimum, case.delta, theta), 0.5
            ),
            least_theta=in_time(case, lambda: limits.least_theta(optimum, case.delta, theta)),
        )
    if not (true and found.best):
        return found

    from maxgent.verify.papers.sharp.true_threshold import true_threshold

    start = found.best
    if start is found.repaired and delta.exact is None:
        # Theorem 5.2 covers the δ just above δ₀.
        start = THRESHOLDS["5.2"][1](case, True)
    return replace(found, true=true_threshold(case, start.value, ceiling))
