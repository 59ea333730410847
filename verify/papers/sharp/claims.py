"""Our own theorems, and the two parts of Lemma 1 that their thresholds rest on."""

from functools import partial

from flint import arb

from maxgent.exact.entropy import entropy, log_realizations
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.verify.case import Case, SplitName
from maxgent.verify.claim import Claim, ScaleReaches
from maxgent.verify.papers.oikonomou.hypotheses import some_tolerance, two_variables
from maxgent.verify.papers.oikonomou.ratios import concentrates, nu_star_within, ratio_exceeds
from maxgent.verify.papers.oikonomou.thresholds import Threshold
from maxgent.verify.papers.sharp import covers, rate, rounding, thresholds
from maxgent.verify.papers.sharp.ceiling import Ceiling
from maxgent.verify.verdict import Check, Real, at_least, weakest


def ceiling_of(case: Case, by: SplitName) -> Ceiling:
    """Return the covers of the case's B. They serve every scale."""
    covering = covers.entropy_ceiling if by == "eta" else covers.distance_ceiling
    return covering(case.unscaled, case.delta, case.given(by))


def rate_of(case: Case, by: SplitName, delta: Enclosure | None = None) -> rate.Rate:
    """Return the proved bounds on R. For ϑ, `delta` may give a range in place of the case's δ."""
    if by == "eta":
        return rate.entropy_rate(case.unscaled, case.delta, case.given(by))
    return rate.distance_rate(case.unscaled, delta or Enclosure.exactly(case.delta), case.given(by))


def ratio_bound(case: Case, ceiling: Ceiling) -> Real:
    """Return ln(#ν*/U(c)), the lower bound of Theorem 4.1-sharp or 5.1-sharp on ln(#ν*/#B)."""
    log_ceiling, nu_star = ceiling.at(case.scale).log_total, case.optimum.nu_star

    def bound() -> arb:
        return log_realizations(nu_star) - ball(log_ceiling)

    return bound


def threshold_of(case: Case, by: SplitName, delta: Enclosure | None = None) -> Threshold | None:
    """Return the ĉ of Theorem 4.2-sharp or 5.2-sharp, if R is proved positive.

    It needs δ > 0, and takes `delta` as `rate_of` does.
    """
    optimum, epsilon = case.unscaled, case.given("epsilon")
    if by == "eta":
        return thresholds.theorem_4_2(optimum, case.delta, epsilon, case.given("eta"))
    return thresholds.theorem_5_2(
        optimum, delta or Enclosure.exactly(case.delta), epsilon, case.given("theta")
    )


def _ratio_theorem(case: Case, by: SplitName) -> Check:
    return ratio_exceeds(case, by, ratio_bound(case, ceiling_of(case, by)))


def _positive_rate(case: Case, by: SplitName) -> str | None:
    """Some cover of B has its exponent below G*."""
    if thresholds.has_positive_rate(ceiling_of(case, by)):
        return None
    found = rate_of(case, by)
    if found.concentrates is False:
        return f"needs R > 0, but R = {found.show()}"
    raise Undecided(f"R is {found.show()}, and no cover of B has its exponent below G*")


def _threshold_theorem(name: str, by: SplitName, statement: str) -> Claim:
    def value(case: Case) -> Enclosure:
        threshold = threshold_of(case, by)
        assert threshold is not None, "the hypotheses come first"
        return threshold.value

    def check(case: Case) -> Check:
        threshold, found = value(case), concentrates(case, by)
        return found.because(f"ĉ = {threshold.show()}; {found.reason}", threshold=threshold)

    positive = partial(_positive_rate, by=by)
    hypotheses = (two_variables, some_tolerance, positive, ScaleReaches("ĉ", value))
    return Claim(name, statement, ("problem", by, "epsilon"), hypotheses, check)


def _nu_star_floor(case: Case) -> Check:
    optimum, c, nu_star = case.unscaled, case.scale, case.optimum.nu_star
    floor = partial(rounding.log_nu_star_floor, optimum, c)
    entropy_floor = partial(rounding.entropy_floor, optimum, c)
    checks = (
        at_least(lambda: log_realizations(nu_star), floor, logs=True).because(
            "#ν* ≥ L(c)", nu_star=nu_star
        ),
        at_least(lambda: entropy(nu_star), entropy_floor).because(
            "G(ν*) ≥ cG* − ρ* − σ/c", nu_star=nu_star
        ),
    )
    return weakest(checks)


def _tolerance_scale(case: Case) -> Enclosure:
    return Enclosure.exactly(rounding.tolerance_scale(case.unscaled, case.delta))


CLAIMS = (
    Claim(
        "theorem-4.1-sharp",
        "#ν*/#B(δ, η) ≥ #ν*/U(c), which has the true exponent and keeps the constraints",
        ("problem", "eta"),
        (two_variables,),
        partial(_ratio_theorem, by="eta"),
    ),
    Claim(
        "theorem-5.1-sharp",
        "#ν*/#B(δ, ϑ) ≥ #ν*/U(c), which has the true exponent and keeps the constraints",
        ("problem", "theta"),
        (two_variables,),
        partial(_ratio_theorem, by="theta"),
    ),
    _threshold_theorem("theorem-4.2-sharp", "eta", "(4.6) holds from the sharp ĉ on"),
    _threshold_theorem("theorem-5.2-sharp", "theta", "(5.3) holds from the sharp ĉ on"),
    Claim(
        "inequality-4.11-sharp",
        "#ν* ≥ L(c), and G(ν*) ≥ cG* − ρ* − σ/c",
        ("problem",),
        (two_variables,),
        _nu_star_floor,
    ),
    Claim(
        "inequality-4.23-sharp",
        "ν* is in C(δ) from the scale c2 on, worked out row by row",
        ("problem",),
        (two_variables, some_tolerance, ScaleReaches("c2", _tolerance_scale)),
        lambda case: nu_star_within(case, case.delta),
    ),
)
