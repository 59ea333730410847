"""What the optima of one problem share at every scale: y = x*/unit, and its proofs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import TypeAlias

from flint import arb, ctx

from maxgent.exact.lp.polytope import Polytope
from maxgent.exact.numbers.balls import FIRST_BITS, ball, precision
from maxgent.exact.numbers.linear import Form, Vector, cleared
from maxgent.exact.numbers.logarithms import LogTerm, log_sign
from maxgent.exact.optimum.balance import Balance, balance
from maxgent.exact.optimum.certificate import certify
from maxgent.exact.optimum.multipliers import Multipliers, least_multipliers
from maxgent.exact.optimum.system import System
from maxgent.exact.problem import Problem, Row

Prior: TypeAlias = tuple[Fraction, ...] | None


class Solution(ABC):
    """The maximum y of the objective G(y) + y·ln q, on a polytope divided by `unit`."""

    polytope: Polytope
    prior: Prior
    unit: Fraction
    binding: tuple[int, ...]
    _balance: Balance | None = None

    @abstractmethod
    def y(self) -> list[arb]:
        """Enclose y."""

    @abstractmethod
    def chi(self) -> list[arb]:
        """Enclose χ*."""

    @abstractmethod
    def objective(self) -> arb:
        """Enclose the maximum."""

    @abstractmethod
    def objective_sign(self) -> int:
        """Return the sign of the maximum."""

    @abstractmethod
    def objective_terms(self) -> list[LogTerm] | None:
        """Write the maximum in logarithms of rationals, if possible."""

    @abstractmethod
    def multipliers(self) -> Multipliers:
        """Enclose the cheapest multipliers."""

    @abstractmethod
    def entries(self) -> Sequence[Fraction | None]:
        """Return the entries of y that are proved rational."""

    @abstractmethod
    def value(self, form: Form) -> Fraction | None:
        """Return `form` at y if it is proved rational."""

    @abstractmethod
    def sign(self, form: Form) -> int:
        """Return the sign of `form` at y."""

    @abstractmethod
    def reciprocal_sign(self, a: Vector, c: int | Fraction) -> int:
        """Return the sign of Σ a_j/y_j + c."""

    @abstractmethod
    def log_sign(self, u: Sequence[int], terms: Sequence[LogTerm]) -> int:
        """Return the sign of Σ u_j ln χ_j plus `terms`."""

    def balance(self) -> Balance:
        """Enclose β*. The tightest ball so far is kept."""
        with precision(max(FIRST_BITS, ctx.prec)):
            known = self._balance
            if known is not None and known.exact is not None:
                return Balance(ctx.prec, ball(known.exact), known.exact)
            if known is None or (known.tight and known.bits < ctx.prec):
                known = self._balance = balance(self.chi, self.entries(), self.value)
            return known

    def follows_prior(self) -> bool:
        """Tell whether y is a multiple of q."""
        m = len(self.polytope.problem.variables)
        q = cleared(self.prior or [1] * m)[0]
        return not any(
            self.sign([q[j], *[0] * (j - 1), -q[0], *[0] * (m - j)]) for j in range(1, m)
        )

    def _no_multipliers(self) -> Multipliers:
        return Multipliers(ctx.prec, [arb(0)] * len(self.polytope.problem.rows), arb(0))


class RationalSolution(Solution):
    """A maximum `y` that is known exactly. The general proof runs only if multipliers are asked."""

    def __init__(self, polytope: Polytope, prior: Prior, y: Sequence[Fraction]) -> None:
        self.polytope, self.prior, self.unit = polytope, prior, Fraction(1)
        self._y, self._s = list(y), sum(y, Fraction(0))
        self._numerators, self._denominator = cleared(y)
        rows = enumerate(polytope.problem.rows)
        self.binding = tuple(i for i, row in rows if row.at(y) == row.bound)

    @cached_property
    def _certified(self) -> Solution:
        return _Certified(self.polytope, self.prior)

    def y(self) -> list[arb]:
        """Enclose y."""
        return [*map(ball, self._y)]

    def chi(self) -> list[arb]:
        """Enclose χ*."""
        return [ball(entry / self._s) for entry in self._y]

    def objective(self) -> arb:
        """Enclose the maximum, by terms that do not cancel without a prior."""
        terms = self.objective_terms()
        return sum((ball(y) * ball(ratio - 1).log1p() for y, ratio in terms), arb(0))

    def objective_sign(self) -> int:
        """Return the sign of the maximum."""
        return log_sign(self.objective_terms())

    def objective_terms(self) -> list[LogTerm]:
        """Write the maximum as Σ y_j ln(q_j/χ_j)."""
        pairs = zip(self._y, self.prior or [Fraction(1)] * len(self._y), strict=True)
        return [(y, q * self._s / y) for y, q in pairs if y]

    def multipliers(self) -> Multipliers:
        """Enclose the cheapest multipliers."""
        if len(self._y) < 2 and self.prior is None:
            return self._no_multipliers()
        return self._certified.multipliers()

    def balance(self) -> Balance:
        """Enclose β*."""
        if len(self._y) < 2:
            return Balance(ctx.prec, arb(0), Fraction(0))
        return super().balance()

    def entries(self) -> list[Fraction]:
        """Return y."""
        return self._y

    def value(self, form: Form) -> Fraction:
        """Return `form` at y."""
        return Fraction(sum(map(mul, form, self._numerators)), self._denominator) + form[-1]

    def sign(self, form: Form) -> int:
        """Return the sign of `form` at y."""
        return _sign(self.value(form))

    def reciprocal_sign(self, a: Vector, c: int | Fraction) -> int:
        """Return the sign of Σ a_j/y_j + c."""
        return _sign(sum((k / y for k, y in zip(a, self._y, strict=True) if k), c))

    def log_sign(self, u: Sequence[int], terms: Sequence[LogTerm]) -> int:
        """Return the sign of Σ u_j ln χ_j plus `terms`."""
        return log_sign([*zip(u, self._y, strict=True), (-sum(u), self._s), *terms])


class _Certified(Solution):
    """A maximum other than 0, by search and proof. The tightest balls so far are kept."""

    def __init__(self, polytope: Polytope, prior: Prior) -> None:
        system = System(polytope.problem, prior)
        self._certificate = certify(system, polytope.s2)
        self._face = self._certificate.face
        self.polytope, self.prior, self.unit = polytope, prior, system.unit
        self.binding = tuple(sorted(self._certificate.binding))
        self._multipliers: Multipliers | None = None

    def y(self) -> list[arb]:
        return self._face.point().y

    def chi(self) -> list[arb]:
        return self._face.point().chi

    def objective(self) -> arb:
        return self._face.objective()

    def objective_sign(self) -> int:
        return self._face.objective_sign()

    def objective_terms(self) -> list[LogTerm] | None:
        return self._face.objective_terms()

    def multipliers(self) -> Multipliers:
        if self.prior and sum(self.prior) == 1 and self.follows_prior():
            return self._no_multipliers()
        with precision(max(FIRST_BITS, ctx.prec)):
            if self._multipliers is None or self._multipliers.bits < ctx.prec:
                self._multipliers = least_multipliers(self._certificate, self.polytope.betas)
            return self._multipliers

    def entries(self) -> list[Fraction | None]:
        return self._face.entries

    def value(self, form: Form) -> Fraction | None:
        return self._face.value(form)

    def sign(self, form: Form) -> int:
        return self._face.sign(form)

    def reciprocal_sign(self, a: Vector, c: int | Fraction) -> int:
        return self._face.reciprocal_sign(a, c)

    def log_sign(self, u: Sequence[int], terms: Sequence[LogTerm]) -> int:
        return self._face.log_sign(u, terms)


class _Origin(RationalSolution):
    """The maximum 0. χ*, β* and the multipliers are those of the best `direction` from there."""

    def __init__(self, polytope: Polytope, direction: Solution) -> None:
        zero = [Fraction(0)] * len(polytope.problem.variables)
        super().__init__(polytope, direction.prior, zero)
        self._direction = direction

    def chi(self) -> list[arb]:
        return self._direction.chi()

    def balance(self) -> Balance:
        return self._direction.balance()

    def multipliers(self) -> Multipliers:
        if self._direction.follows_prior():
            return self._no_multipliers()
        own = dict(zip(self.binding, self._direction.multipliers().values, strict=False))
        betas = self.polytope.betas
        cost = sum((ball(betas[i]) * abs(value) for i, value in own.items()), arb(0))
        return Multipliers(ctx.prec, [own.get(i, arb(0)) for i in range(len(betas))], cost)


def solution_on(polytope: Polytope, prior: Prior) -> Solution:
    """Find and prove the maximum on `polytope`."""
    problem, one = polytope.problem, Fraction(1)
    m = len(problem.variables)
    if prior is None and m < 2:
        return RationalSolution(polytope, None, [polytope.s2] * m)
    if prior is not None and not polytope.s1:
        # The objective is homogeneous, so 0 is best just when it falls in every direction allowed.
        rows = (*(row for row in problem.rows if not row.bound), Row((one,) * m, one, True))
        direction = _Certified(Polytope(Problem(problem.variables, rows), (), one, one), prior)
        if direction.objective_sign() < 0:
            return _Origin(polytope, direction)
    return _Certified(polytope, prior)


def _sign(number: int | Fraction) -> int:
    return (number > 0) - (number < 0)
