"""Exact decisions at the maximum on some rows, taken as equalities.

Balls settle what is not a tie. A tie is a rational relation among the entries, so it is settled
by shrinking a hull that is proved to contain the maximum, until the form is constant on it.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress
from operator import mul

from flint import arb

from maxgent.exact import deadline
from maxgent.exact.numbers.balls import FIRST_BITS, MOST_BITS, ball, magnitude, precision, refine
from maxgent.exact.numbers.linear import Form, Vector, dot, height, unit_form
from maxgent.exact.numbers.logarithms import LogTerm, certain_sign, entropy_terms, log_sign
from maxgent.exact.optimum.algebraic import Algebraic, prove_algebraic
from maxgent.exact.optimum.hull import Hull, largest_first
from maxgent.exact.optimum.proportions import prove_proportions, suggested_rational
from maxgent.exact.optimum.root import Root
from maxgent.exact.optimum.system import Guess, System

_BITS_A_VARIABLE = 16
_FEW = 30


class Face(Root):
    """The maximum y on the rows of a guess, with what has been proved about it so far."""

    def __init__(self, system: System, guess: Guess) -> None:
        super().__init__(system, guess)
        self._forms = [system.forms[i] for i in self.rows]
        self._algebraic: Algebraic | None = None
        size = max(map(height, self._forms)) + system.prior_height
        # A tiny entry makes near ties of its own size. With many variables, balls settle those far
        # sooner than a proof of a tie fails.
        least = min(entry.mid() for entry in self._point.chi)
        zeros = min(-magnitude(least), _BITS_A_VARIABLE * system.m)
        self._bits = min(2 * FIRST_BITS + max(6 * size, zeros), MOST_BITS)
        # Cheap proofs first, and each again with more digits to guess from.
        rungs = sorted({min(self._bits * factor, MOST_BITS) for factor in (1, 4, 16)})
        self._attempts = [(bits, in_field) for bits in rungs for in_field in (False, True)]

    def sign(self, form: Form) -> int:
        """Return the sign of `form` at y; raise `Undecided` on a tie that nothing here proves."""
        with precision(FIRST_BITS):
            if (sign := certain_sign(self._enclose(form))) is not None:
                return sign
            while True:
                rest = self._hull.reduce(form)
                bits = self._bits + height(form)
                if self._attempts:
                    bits = max(bits, self._attempts[0][0] + height(form))
                with precision(bits):
                    if (sign := certain_sign(self._enclose(rest))) is not None:
                        return sign
                if not self._learn():
                    break
        question = "whether x* lies exactly on a boundary"
        return refine(lambda: certain_sign(self._enclose(rest)), question, bits)

    def value(self, form: Form) -> Fraction | None:
        """Return `form` at y if it is proved rational. It is tried if its digits look so."""
        with precision(self._bits):
            while any((rest := self._hull.reduce(form))[:-1]):
                if self._algebraic or not self._looks_rational(form, rest) or not self._learn():
                    return None
            return Fraction(rest[-1], self._hull.denominator)

    @cached_property
    def entries(self) -> list[Fraction | None]:
        """The entries of y that are proved rational."""
        m = self._system.m
        with precision(self._bits):
            twins = self._hull.twins
        values = {j: self.value(unit_form(j, m)) for j in sorted(set(twins))}
        return [values[j] for j in twins]

    def objective(self) -> arb:
        """Enclose G(y) + y·ln q, which is λ·b by (2.4)."""
        balls, m = self._system.balls(), self._system.m
        constants = [balls[i].get(m, arb(0)) for i in self.rows]
        return -dot(constants, self.point().multipliers)

    def objective_sign(self) -> int:
        """Return the sign of the objective at y."""

        def vanishes() -> bool:
            terms = self.objective_terms()
            return terms is not None and not log_sign(terms)

        return self._decide(self.objective, vanishes, "whether the maximum is exactly 0")

    def objective_terms(self) -> list[LogTerm] | None:
        """Write the objective at y in logarithms of rationals, if it can be."""
        with precision(self._bits):
            while self._hull.free and not self._algebraic and self._learn():
                deadline.check("the search for x*")
            corner = [
                Fraction(form[-1], self._hull.denominator) for form in self._hull.coordinates()
            ]
            # For any r on the rows, λ·b = λA·r = Σ r_j ln(q_j/χ_j).
            terms: list[LogTerm] | None = None
            if not self._hull.free:
                terms = entropy_terms(corner)
            elif self._algebraic:
                terms = self._algebraic.log_terms([-r for r in corner])
            pairs = zip(corner, self._system.prior, strict=True)
            return None if terms is None else [*terms, *((r, q) for r, q in pairs if q != 1)]

    def reciprocal_sign(self, a: Vector, c: int | Fraction) -> int:
        """Return the sign of Σ a_j/y_j + c."""

        def enclose() -> arb:
            return sum((ball(k) / y for k, y in zip(a, self.point().y, strict=True) if k), ball(c))

        def vanishes() -> bool:
            if self._algebraic:
                return self._algebraic.reciprocal_sum(a, c).is_zero()
            totals = {0: Fraction(c)}
            for k, (kind, ratio) in zip(a, self._hull.proportions, strict=False):
                totals[kind] = totals.get(kind, 0) + k / ratio
            return not any(totals.values())

        return self._decide(enclose, vanishes, "whether two sums of reciprocals of x* are equal")

    def log_sign(self, u: Sequence[int], terms: Sequence[LogTerm]) -> int:
        """Return the sign of Σ u_j ln χ_j plus `terms`."""
        if not any(sum(map(mul, form, u)) for form in self._forms):
            # Along the rows the slope is 0, so Σ u_j ln χ_j = Σ u_j ln q_j.
            return log_sign([*zip(u, self._system.prior, strict=True), *terms])

        def enclose() -> arb:
            own = (k * chi.log() for k, chi in zip(u, self.point().chi, strict=True) if k)
            return sum((*own, *(ball(q) * ball(r).log() for q, r in terms if q)), arb(0))

        def vanishes() -> bool:
            totals: dict[int, int] = {}
            own: list[LogTerm] | None = None
            pairs = list(zip([*u, -sum(u)], self._hull.proportions, strict=True))
            for k, (kind, _) in pairs:
                totals[kind] = totals.get(kind, 0) + k
            if not any(total for kind, total in totals.items() if kind):
                own = [(k, ratio) for k, (_, ratio) in pairs]
            elif self._algebraic:
                own = self._algebraic.log_terms(u)
            return own is not None and not log_sign([*own, *terms])

        return self._decide(
            enclose, vanishes, "whether a product of powers of x* is a given number"
        )

    def _decide(
        self, enclose: Callable[[], arb], vanishes: Callable[[], bool], question: str
    ) -> int:
        """Return the sign of a number, where `vanishes` proves it 0 from what is learnt so far."""
        with precision(self._bits):
            if (sign := certain_sign(enclose())) is not None:
                return sign
            while not vanishes():
                if not self._learn():
                    return refine(lambda: certain_sign(enclose()), question, 2 * self._bits)
        return 0

    def _looks_rational(self, form: Form, rest: Form) -> bool:
        # The digits may be those of a rational plus a remainder that is too small to show.
        # The reduced form, without its constant, is that remainder.
        if abs(self._enclose([*rest[:-1], 0])) < arb(2) ** -self._bits:
            return False
        if (guess := suggested_rational(self._enclose(form))) is None:
            return False
        # A series in a tiny entry has very near rationals, which more digits refute.
        with precision(min(2 * self._bits, MOST_BITS) if self._system.m > _FEW else self._bits):
            return bool(self._enclose(form).overlaps(ball(guess)))

    def _enclose(self, form: Form) -> arb:
        return sum(map(mul, filter(None, form), compress(self.point().y, form)), arb(form[-1]))

    @cached_property
    def _hull(self) -> Hull:
        y = self.point().y
        return Hull(self._forms, largest_first(y), _twins(self._forms, self._system.prior))

    def _learn(self) -> bool:
        """Try the next way to shrink the hull; return `False` if none is left."""
        if not self._attempts:
            return False
        bits, in_field = self._attempts[0]
        with precision(bits):
            known = self._forms, self._system.prior, self._hull, self.point()
            if not in_field:
                self._hull = prove_proportions(*known) or self._hull
            elif found := prove_algebraic(*known):
                self._algebraic, self._hull = found, Hull(found.relations(), self._hull.order)
        complete = self._algebraic or not self._hull.free
        self._attempts = [] if complete else self._attempts[1:]
        return True


def _twins(forms: Sequence[Form], prior: Sequence[Fraction]) -> list[int]:
    """Map each variable to the first with the same column and q: (2.4) makes them equal."""
    first: dict[tuple[int | Fraction, ...], int] = {}
    return [first.setdefault((q, *(form[j] for form in forms)), j) for j, q in enumerate(prior)]
