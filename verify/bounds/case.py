"""What a bound is written in: the names of one case, and the subjects that it may bound."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NoReturn

from flint import arb, fmpq

from maxgent.exact.entropy import log_realizations, realizations
from maxgent.exact.errors import InputError
from maxgent.exact.lp.polytope import dimension
from maxgent.exact.numbers import arithmetic
from maxgent.exact.numbers.arithmetic import Undefined
from maxgent.exact.numbers.enclosure import Computed, Enclosure, Operand, enclosed
from maxgent.exact.optimum import Optimum
from maxgent.verify.bounds.python_numbers import Whole
from maxgent.verify.case import Case
from maxgent.verify.claim import Hypothesis
from maxgent.verify.papers.oikonomou import constants
from maxgent.verify.papers.oikonomou.hypotheses import above_one, two_variables

PARAMETERS = {"eta": "eta", "theta": "theta", "epsilon": "epsilon", "t": "at_least"}
"""The names that a case may lack, each with its field of `Case`."""


class Missing(InputError):
    """A bound reads a parameter that the case lacks."""


@dataclass(frozen=True)
class Inequality:
    """subject `relation` limit, where the relation is one of <, <=, >=, >."""

    subject: str
    relation: str
    limit: Enclosure

    def __bool__(self) -> NoReturn:
        raise TypeError("return the inequality itself, or a list of several: it has no truth value")


@dataclass(frozen=True, eq=False)
class Subject:
    """What is to be counted. Compare it with a number to state a bound."""

    name: str

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{self.name} is not known to the bound: return <, <=, >= or > on it")

    def __eq__(self, _: object) -> NoReturn:
        self.__bool__()

    def __hash__(self) -> int:
        return hash(self.name)

    def __ge__(self, limit: Operand) -> Inequality:
        return Inequality(self.name, ">=", enclosed(limit))

    def __gt__(self, limit: Operand) -> Inequality:
        return Inequality(self.name, ">", enclosed(limit))

    def __le__(self, limit: Operand) -> Inequality:
        return Inequality(self.name, "<=", enclosed(limit))

    def __lt__(self, limit: Operand) -> Inequality:
        return Inequality(self.name, "<", enclosed(limit))


class BoundCase:
    """One scaled problem with its parameters, as a bound sees it.

    Vectors leave out the variables that are forced to 0. Each `Enclosure` is exact where the
    number is known to be rational, and else as narrow as the working precision allows.
    """

    ratio = Subject("ratio")
    """#ν*/#B."""
    A = Subject("A")
    """#A, the realizations of the points near x*."""
    B = Subject("B")
    """#B, the realizations of the rest of C(δ)."""
    nu_star = Subject("nu_star")
    """#ν*."""
    probability = Subject("probability")
    """The chance that the statistic is at least t."""

    def __init__(self, case: Case, read: set[str]) -> None:
        self._case, self._read = case, read

    @property
    def _optimum(self) -> Optimum:
        return self._case.expected

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables, in the order of the vectors."""
        return self._optimum.problem.variables

    @property
    def m(self) -> int:
        """The number of variables."""
        return Whole(self._optimum.m)

    @cached_property
    def d(self) -> int:
        """The dimension of C(δ), which is m for δ > 0."""
        self._read.add("d")
        return self.m if self._case.delta else Whole(dimension(self._case.unscaled.polytope))

    @property
    def c(self) -> Enclosure:
        """The scale."""
        return enclosed(self._case.scale)

    @property
    def n_star(self) -> int:
        """n* = ⌈s*⌉."""
        return Whole(self._optimum.n_star)

    @cached_property
    def s_star(self) -> Enclosure:
        """s*, the sum of x*."""
        return _known(self._optimum.value([1] * self.m), lambda: self._optimum.s)

    @cached_property
    def g_star(self) -> Enclosure:
        """G*, the greatest generalized entropy; with a prior as given, of G(x) + Σ xᵢ ln qᵢ."""
        return Computed(self._optimum.g if self._optimum.g_sign else fmpq(0))

    @property
    def s1(self) -> Enclosure:
        """The least sum over C(0)."""
        return enclosed(self._optimum.s1)

    @property
    def s2(self) -> Enclosure:
        """The greatest sum over C(0)."""
        return enclosed(self._optimum.s2)

    @cached_property
    def lambda_star(self) -> Enclosure:
        """Λ* of Lemma 3.1."""
        return Computed(self._optimum.big_lambda)

    @cached_property
    def gamma_star(self) -> Enclosure:
        """γ* of Lemma 5.1, for m ≥ 2."""
        self._assume("gamma_star", two_variables)
        even = self._optimum.beta_exact == Fraction(1, 2)
        return Computed(fmpq(1, 2) if even else self._optimum.gamma)

    @property
    def theta_inf(self) -> Enclosure:
        """ϑ∞ of Proposition 3.1."""
        if self._optimum.theta_inf is None:
            raise Undefined("theta_inf is infinite")
        return enclosed(self._optimum.theta_inf)

    @property
    def delta(self) -> Enclosure:
        """δ."""
        return enclosed(self._case.delta)

    @property
    def eta(self) -> Enclosure:
        """η. A bound that reads it is about the split by entropy."""
        return self._parameter("eta")

    @property
    def theta(self) -> Enclosure:
        """ϑ. A bound that reads it is about the split by distance."""
        return self._parameter("theta")

    @property
    def epsilon(self) -> Enclosure:
        """ε."""
        return self._parameter("epsilon")

    @property
    def t(self) -> Enclosure:
        """The least value of the statistic in the tail."""
        return self._parameter("t")

    @cached_property
    def C0(self) -> Enclosure:
        """C₀ of (4.11), for x* > 1."""
        self._assume("C0", above_one)
        return Computed(constants.c0(self._optimum))

    @cached_property
    def C1(self) -> Enclosure:
        """C₁ of (4.16)."""
        return Computed(constants.c1(self._optimum))

    @cached_property
    def C2(self) -> Enclosure:
        """C₂ of Theorem 4.1."""
        return Computed(constants.c2(self._optimum))

    @cached_property
    def C3(self) -> Enclosure:
        """C₃ of Theorem 4.1."""
        return Computed(constants.c3(self._optimum))

    @cached_property
    def C3_prime(self) -> Enclosure:
        """C₃′ of Theorem 5.1, for m ≥ 2. It reads ϑ."""
        self._parameter("theta")
        self._assume("C3_prime", two_variables)
        return Computed(constants.c3_prime(self._optimum, self._case.given("theta")))

    @cached_property
    def C4(self) -> Enclosure:
        """C₄ of Theorem 4.1, for x* > 1."""
        self._assume("C4", above_one)
        return Computed(constants.c4(self._optimum))

    @cached_property
    def x(self) -> tuple[Enclosure, ...]:
        """x*; with a prior, the expected counts."""
        pairs = zip(self._optimum.x_exact, self._optimum.x, strict=True)
        return tuple(Computed(ball) if exact is None else enclosed(exact) for exact, ball in pairs)

    @cached_property
    def chi(self) -> tuple[Enclosure, ...]:
        """χ* = x*/s*."""
        return tuple(entry / self.s_star for entry in self.x)

    @cached_property
    def nu(self) -> tuple[int, ...]:
        """The count vector ν*."""
        return tuple(map(Whole, self._optimum.nu_star))

    @cached_property
    def q(self) -> tuple[Enclosure, ...]:
        """The prior, scaled to sum to 1. Without one, each entry is 1/m."""
        prior = self._optimum.prior or (Fraction(1),) * self.m
        total = sum(prior)
        return tuple(enclosed(entry / total) for entry in prior)

    @cached_property
    def nu_star_realizations(self) -> Enclosure:
        """#ν* as a number, for a bound on another subject."""
        if arithmetic.stays_exact(self.n_star * self.m.bit_length()):
            return enclosed(realizations(self._optimum.nu_star))
        return Computed(log_realizations(self._optimum.nu_star).exp())

    def _parameter(self, name: str) -> Enclosure:
        self._read.add(name)
        if (value := getattr(self._case, PARAMETERS[name])) is None:
            raise Missing(f"needs --{PARAMETERS[name].replace('_', '-')}")
        return enclosed(value)

    def _assume(self, name: str, hypothesis: Hypothesis) -> None:
        if unmet := hypothesis(self._case):
            raise Undefined(f"{name} {unmet}")


def _known(exact: Fraction | None, enclose: Callable[[], arb]) -> Enclosure:
    return Computed(enclose()) if exact is None else enclosed(exact)
