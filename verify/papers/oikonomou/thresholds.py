"""The concentration thresholds ĉ of Theorems 4.2, 5.2 and 5.3, as printed and repaired.

Each function takes the optimum before scaling, with m ≥ 2 and x* > 1. docs/errata.md proves the
repairs: γ* for 2γ*, 1 + χ*max for 1 in c₂, and ĉ at least 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from flint import arb

from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.optimum import Optimum
from maxgent.verify.papers.oikonomou import constants
from maxgent.verify.verdict import Real, Verdict, at_least, measure


@dataclass(frozen=True)
class ThresholdTerm:
    """One of the scales of which ĉ is the largest."""

    value: Enclosure
    """0 where the condition holds at every scale."""
    ensures: str


@dataclass(frozen=True)
class Threshold:
    """A theorem's ĉ, its terms by the paper's names, and the δ at which it holds."""

    terms: Mapping[str, ThresholdTerm]
    delta: Enclosure

    @property
    def value(self) -> Enclosure:
        """ĉ."""
        return largest(*(term.value for term in self.terms.values()))

    @property
    def binding(self) -> str:
        """The name of the largest term."""
        return max(self.terms, key=lambda name: self.terms[name].value.upper)


def theorem_4_2(
    optimum: Optimum, delta: Fraction, epsilon: Fraction, eta: Fraction, *, repaired: bool = True
) -> Threshold:
    """Return ĉ(δ, ε, η), for δ > 0."""
    terms = {
        "c1": ThresholdTerm(entropy_ratio_scale(optimum, epsilon, eta), "#ν*/#B ≥ 1/ε, by (4.22)"),
        "c2": ThresholdTerm(tolerance_scale(optimum, delta, repaired), "ν* ∈ C(δ), by (4.23)"),
        "c3": ThresholdTerm(entropy_scale(optimum, eta), "G(ν*) > (1 − η)G*, by (4.24)"),
    }
    return Threshold(terms | _floor(repaired), Enclosure.exactly(delta))


def theorem_5_2(
    optimum: Optimum, delta: Fraction, epsilon: Fraction, theta: Fraction, *, repaired: bool = True
) -> Threshold:
    """Return ĉ(δ, ε, ϑ), for δ > 0 that meets (5.8)."""
    ratio = distance_ratio_scale(optimum, delta, epsilon, theta, repaired)
    terms = {
        "c1": ThresholdTerm(distance_scale(optimum, theta), "ν* is ϑ-near x*"),
        "c2": ThresholdTerm(tolerance_scale(optimum, delta, repaired), "ν* ∈ C(δ), by (4.23)"),
        "c3": ThresholdTerm(ratio, "#ν*/#B ≥ 1/ε, by (5.9)"),
    }
    return Threshold(terms | _floor(repaired), Enclosure.exactly(delta))


def theorem_5_3(
    optimum: Optimum, epsilon: Fraction, theta: Fraction, *, repaired: bool = True
) -> Threshold:
    """Return ĉ(ε, ϑ) with the δ₀ that makes c₂ equal to c₃. Needs s₁ > 0 and ε ≤ 1.

    In terms of c = c₂(δ), the equation for δ₀ is (5.9) with the constant Λ*c₂(1) for Λ*δc.
    """
    delta_times_scale = tolerance_scale(optimum, Fraction(1), repaired)

    def balanced() -> arb:
        spent = optimum.big_lambda * _unit_tolerance_scale(optimum, repaired)
        rate = constants.distance_exponent(optimum, Fraction(0), theta, gamma_factor(repaired))
        root = largest_root(rate, optimum.m, distance_level(optimum, epsilon, theta) + spent)
        return root.max(arb(1)) if repaired else root

    scale = measure(balanced)
    delta = Enclosure(delta_times_scale.lower / scale.upper, delta_times_scale.upper / scale.lower)
    terms = {
        "c1": ThresholdTerm(distance_scale(optimum, theta), "ν* is ϑ-near x*"),
        "c2": ThresholdTerm(scale, "ν* ∈ C(δ₀) and #ν*/#B ≥ 1/ε, since δ₀ makes c2 = c3"),
    }
    return Threshold(terms, delta)


def gamma_factor(repaired: bool) -> int:
    """Return the multiple of γ* in (5.6), (5.8) and (5.9)."""
    return 1 if repaired else 2


def tolerance_scale(optimum: Optimum, delta: Fraction, repaired: bool) -> Enclosure:
    """Enclose c₂ of (4.23): 1/(δϑ∞) as printed, (1 + χ*max)/(δϑ∞) repaired."""
    if not repaired:
        return Enclosure.exactly(1 / (delta * theta_inf(optimum)))
    if rational := optimum.rational:
        return Enclosure.exactly((1 + max(rational) / sum(rational)) / (delta * theta_inf(optimum)))
    return measure(lambda: _unit_tolerance_scale(optimum, repaired) / ball(delta))


def _unit_tolerance_scale(optimum: Optimum, repaired: bool) -> arb:
    reach = 1 + reduce(arb.max, optimum.chi) if repaired else arb(1)
    return reach / ball(theta_inf(optimum))


def theta_inf(optimum: Optimum) -> Fraction:
    """Return ϑ∞, which is finite once a variable remains: a row must bound it."""
    if optimum.theta_inf is None:
        raise ValueError("no variable remains")
    return optimum.theta_inf


def entropy_level(optimum: Optimum, epsilon: Fraction) -> arb:
    """Enclose −ln(εB), the right side of (4.22)."""
    return -(ball(epsilon) * constants.b(optimum)).log()


def entropy_ratio_scale(optimum: Optimum, epsilon: Fraction, eta: Fraction) -> Enclosure:
    """Enclose c₁ of Theorem 4.2, the largest root of (4.22)."""
    return measure(
        lambda: largest_root(ball(eta) * optimum.g, optimum.m, entropy_level(optimum, epsilon))
    )


def entropy_scale(optimum: Optimum, eta: Fraction) -> Enclosure:
    """Enclose c₃ of Theorem 4.2, the positive root of the quadratic (4.24)."""

    def root() -> arb:
        rate, linear = ball(eta) * optimum.g, constants.gradient_sum(optimum.x)
        discriminant = linear * linear + 2 * constants.reciprocal_sum(optimum.x) * rate
        return (linear + discriminant.sqrt()) / (2 * rate)

    return measure(root)


def distance_scale(optimum: Optimum, theta: Fraction) -> Enclosure:
    """Enclose c₁ of Theorem 5.2, (3m/4 + 1)/(ϑs*)."""
    top, s = (constants.rounding_reach(optimum.m) + 1) / theta, optimum.value((1,) * optimum.m)
    return Enclosure.exactly(top / s) if s else measure(lambda: ball(top) / optimum.s)


def distance_level(optimum: Optimum, epsilon: Fraction, theta: Fraction) -> arb:
    """Enclose ln(C₃″/(εB′)), the right side of (5.9)."""
    return (constants.c3_prime(optimum, theta) / (ball(epsilon) * constants.b_prime(optimum))).log()


def distance_ratio_scale(
    optimum: Optimum, delta: Fraction, epsilon: Fraction, theta: Fraction, repaired: bool
) -> Enclosure:
    """Enclose c₃ of Theorem 5.2, the largest root of (5.9). Needs (5.8)."""

    def root() -> arb:
        rate = constants.distance_exponent(optimum, delta, theta, gamma_factor(repaired))
        return largest_root(rate, optimum.m, distance_level(optimum, epsilon, theta))

    return measure(root)


def tolerance_limit(optimum: Optimum, theta: Fraction, repaired: bool) -> Real:
    """Return γ*ϑ²s₁/Λ*, twice that as printed. (5.8) says that δ is below it."""
    factor = gamma_factor(repaired)
    return lambda: (
        constants.distance_exponent(optimum, Fraction(0), theta, factor) / optimum.big_lambda
    )


def meets_5_8(optimum: Optimum, delta: Fraction, theta: Fraction, repaired: bool) -> bool:
    """Tell whether δ and ϑ meet (5.8). Needs s₁ > 0."""
    below = at_least(tolerance_limit(optimum, theta, repaired), lambda: ball(delta))
    return below.verdict is Verdict.HOLDS


def largest_root(rate: arb, m: int, level: arb) -> arb:
    """Enclose the largest c with rate·c − m ln c = level, or 0 if the left is always larger.

    With u = rate·c/m the equation is u − ln u = height, whose larger root is −W₋₁(−e^(−height)).
    The ball is not finite where the precision cannot tell whether there is a root.
    """
    height = level / m - (rate / m).log()
    if height < 1:
        return arb(0)
    return -(-(-height).exp()).lambertw(-1) * m / rate


def largest(*values: Enclosure) -> Enclosure:
    """Enclose the largest of several numbers."""
    return Enclosure(max(value.lower for value in values), max(value.upper for value in values))


def _floor(repaired: bool) -> dict[str, ThresholdTerm]:
    return (
        {"1": ThresholdTerm(Enclosure.exactly(1), "the bounds scale, by (4.18)")}
        if repaired
        else {}
    )
