"""The maximum x* of G(x) + Σ xᵢ ln qᵢ over C(0): enclosed, and decided exactly at ties."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import floor

from flint import arb, ctx

from maxgent.exact import deadline
from maxgent.exact.errors import InputError
from maxgent.exact.lp.polytope import Polytope, analyse
from maxgent.exact.numbers.balls import FIRST_BITS, ball, precision
from maxgent.exact.numbers.fixed import fixed_point
from maxgent.exact.numbers.linear import Vector, cleared, height, unit
from maxgent.exact.numbers.logarithms import LogTerm
from maxgent.exact.numbers.rational import Number, positive
from maxgent.exact.optimum.balance import gamma
from maxgent.exact.optimum.closed_form import closed_form
from maxgent.exact.optimum.solution import Prior, RationalSolution, Solution, solution_on
from maxgent.exact.problem import Problem


def maximize(problem: Problem, prior: Vector | None = None) -> "Optimum":
    """Return the proved maximum; raise `Infeasible` or `Unbounded` as `analyse` does.

    `prior` has a positive q for each variable of `problem`, forced zeros included.

    >>> optimum = maximize(Problem.from_text("r + g = 3; g + b <= 4"))
    >>> optimum.nu_star, optimum.value([1, 1, 1])
    ((2, 1, 3), Fraction(6, 1))
    >>> maximize(Problem.from_text("r + g = 8"), [3, 1]).x_exact
    (Fraction(6, 1), Fraction(2, 1))
    """
    deadline.check("the search for x*")
    if prior is not None and (len(prior) != len(problem.variables) or min(prior) <= 0):
        raise InputError(f"a prior needs {len(problem.variables)} positive numbers")
    exact = None if prior is None else tuple(map(Fraction, prior))
    return _maximize(problem, exact, tuple(row.source for row in problem.rows))


@lru_cache(maxsize=256)
def _maximize(problem: Problem, prior: Prior, sources: tuple[str, ...]) -> "Optimum":
    """`sources` is in the key because rows compare equal without it."""
    point = closed_form(problem, prior)
    polytope = analyse(problem) if point is None else Polytope.around(problem, point)
    removed = set(polytope.removed)
    pairs = zip(problem.variables, prior or (), strict=False)
    kept = tuple(q for name, q in pairs if name not in removed)
    own = kept if any(q != 1 for q in kept) else None
    if point is None:
        return Optimum(problem, prior, solution_on(polytope, own), Fraction(1))
    solution = RationalSolution(polytope, own, [entry for entry in point if entry])
    return Optimum(problem, prior, solution, Fraction(1))


def _restore(problem: Problem, prior: Prior, scale: Fraction) -> "Optimum":
    return maximize(problem, prior).scaled(scale)


class Optimum:
    """x* in the variables that are not forced to 0. Balls come at the working precision.

    Where the maximum is attained all along a ray, as with one variable and no prior, x* is the
    largest such point. With a prior x* can be 0, and then χ* is the best direction from there.
    """

    def __init__(self, given: Problem, prior: Prior, solution: Solution, scale: Fraction) -> None:
        self._given, self._solution, self._scale = (given, prior), solution, scale
        self.prior = solution.prior
        """q for the remaining variables, or `None` if all of those are 1."""
        self._unit = scale * solution.unit
        self.removed = solution.polytope.removed
        self.m = len(solution.polytope.problem.variables)
        self.s1, self.s2 = solution.polytope.s1 * scale, solution.polytope.s2 * scale

    def __reduce__(self) -> tuple[Callable[..., "Optimum"], tuple[Problem, Prior, Fraction]]:
        return _restore, (*self._given, self._scale)

    def scaled(self, scale: Number) -> "Optimum":
        """Return the optimum of the scaled problem by Proposition 3.2, sharing every proof."""
        return Optimum(*self._given, self._solution, self._scale * positive(scale, "scale"))

    @cached_property
    def polytope(self) -> Polytope:
        """C(0) at this scale."""
        polytope = self._solution.polytope
        return polytope if self._scale == 1 else polytope.scaled(self._scale)

    @property
    def problem(self) -> Problem:
        """The problem without its forced zeros."""
        return self.polytope.problem

    @cached_property
    def theta_inf(self) -> Fraction | None:
        """ϑ∞, or `None` for ∞."""
        return self.polytope.theta_inf

    @property
    def binding(self) -> tuple[int, ...]:
        """The indices of the rows of `problem` that hold with equality at x*."""
        return self._solution.binding

    @property
    def x(self) -> list[arb]:
        """x*."""
        unit = ball(self._unit)
        return [unit * entry for entry in self._solution.y()]

    @property
    def chi(self) -> list[arb]:
        """χ* = x*/s*."""
        return [+entry for entry in self._solution.chi()]

    @property
    def s(self) -> arb:
        """s*, the sum of x*."""
        return sum(self._solution.y(), arb(0)) * ball(self._unit)

    @property
    def g(self) -> arb:
        """G*, the maximum: G(x*), plus Σ x*ᵢ ln qᵢ with a prior."""
        return self._solution.objective() * ball(self._unit)

    @cached_property
    def g_sign(self) -> int:
        """The sign of G*, exactly. Only a prior makes it negative."""
        return self._solution.objective_sign()

    @property
    def multipliers(self) -> list[arb]:
        """Multipliers for (2.4), one a row of `problem`, that attain Λ* to this precision."""
        return [+value for value in self._solution.multipliers().values]

    @property
    def big_lambda(self) -> arb:
        """Λ* of Lemma 3.1, the least over all valid multipliers."""
        return self._solution.multipliers().cost * ball(self._scale)

    @property
    def beta(self) -> arb:
        """β* of Lemma 5.1. Unless `beta_is_tight`, more precision does not narrow it."""
        return +self._solution.balance().beta

    @property
    def gamma(self) -> arb:
        """γ* of Lemma 5.1, as tight as `beta`. It is +∞ for m < 2, where β* = 0."""
        return gamma(self.beta) if self.m > 1 else arb.pos_inf()

    @property
    def beta_exact(self) -> Fraction | None:
        """β*, where it is known to be rational."""
        with precision(FIRST_BITS):
            return self._solution.balance().exact

    @property
    def beta_is_tight(self) -> bool:
        """Whether the subset sum was solved, as it is for up to 32 variables and often beyond."""
        with precision(max(FIRST_BITS, ctx.prec)):
            return self._solution.balance().tight

    @cached_property
    def x_exact(self) -> tuple[Fraction | None, ...]:
        """The entries of x* that are proved rational, and `None` for the others."""
        return tuple(None if y is None else y * self._unit for y in self._solution.entries())

    @cached_property
    def kinds(self) -> tuple[Hashable, ...]:
        """A label for each entry of x*, which two entries share only if they are proved equal.

        By (2.4), x*ᵢ/s* depends only on qᵢ and on the coefficients of xᵢ in the rows that bind.
        """
        rows = [self.problem.rows[i].coefficients for i in self.binding]
        columns = zip(self.prior or (1,) * self.m, *rows, strict=True)
        numbers: dict[Hashable, int] = {}
        return tuple(
            (numbers.setdefault(column, len(numbers)),) if x is None else x
            for x, column in zip(self.x_exact, columns, strict=True)
        )

    @cached_property
    def rational(self) -> tuple[Fraction, ...] | None:
        """x*, if all of it is proved rational."""
        known = tuple(entry for entry in self.x_exact if entry is not None)
        return known if len(known) == self.m else None

    @cached_property
    def g_terms(self) -> list[LogTerm] | None:
        """G* as terms for `log_sign`, or `None` if no such form is found. This can take seconds."""
        terms = self._solution.objective_terms()
        return None if terms is None else [(q * self._unit, r) for q, r in terms]

    def sign(self, a: Vector, c: int | Fraction = 0) -> int:
        """Return the sign of a·x* + c as −1, 0 or 1; raise `Undecided` on a tie beyond proof."""
        return self._solution.sign(self._form(a, c)[0])

    def value(self, a: Vector, c: int | Fraction = 0) -> Fraction | None:
        """Return a·x* + c if it is proved rational."""
        form, factor = self._form(a, 0)
        value = self._solution.value(form)
        return None if value is None else value * self._unit / factor + c

    def reciprocal_sign(self, a: Vector, c: int | Fraction = 0) -> int:
        """Return the sign of Σ aᵢ/x*ᵢ + c, for x* ≠ 0; raise `Undecided` as `sign` does."""
        return self._solution.reciprocal_sign(a, c * self._unit)

    def log_sign(self, u: Sequence[int], terms: Sequence[LogTerm]) -> int:
        """Return the sign of Σ uᵢ ln χ*ᵢ plus `terms`; raise `Undecided` as `sign` does."""
        return self._solution.log_sign(u, terms)

    def _form(self, a: Vector, c: int | Fraction) -> tuple[list[int], int]:
        """Write a·x + c in x/unit with integers, and give the factor that clears them."""
        if len(a) != self.m:
            raise InputError(f"{len(a)} coefficients for the {self.m} variables not forced to 0")
        return cleared([*a, c / self._unit])

    def floor(self, a: Vector, c: int | Fraction = 0) -> int:
        """Return ⌊a·x* + c⌋, exactly."""

        def enclose() -> list[arb]:
            pairs = zip(a, self._solution.y(), strict=True)
            return [sum((ball(k) * y for k, y in pairs if k), arb(0)) * ball(self._unit) + ball(c)]

        size = self.size + height(k.numerator for k in (*a, c))
        return _floor(fixed_point(enclose, _PLACES, size)[0], lambda k: self.sign(a, c - k))[0]

    @cached_property
    def floors(self) -> tuple[int, ...]:
        """Each ⌊x*ᵢ⌋."""
        return tuple(
            _floor(near, lambda k: self.sign(unit(self.m, j), -k))[0]  # noqa: B023
            for j, near in enumerate(fixed_point(lambda: self.x, _PLACES, self.size))
        )

    @cached_property
    def size(self) -> int:
        """The bits before the point in s2, and so at most in s* or an entry of x*."""
        return floor(self.s2).bit_length()

    @cached_property
    def n_star(self) -> int:
        """n* = ⌈s*⌉ of (3.2)."""
        return -self.floor([-1] * self.m)

    @cached_property
    def nu_star(self) -> tuple[int, ...]:
        """ν* of Definition 3.1: halves round up, and the lowest indices are adjusted."""
        n, m = self.n_star, self.m
        if not n:
            return (0,) * m
        doubled = fixed_point(lambda: [2 * n * chi for chi in self.chi], _PLACES, self.size)
        nu, rounded = [], []
        for j, near in enumerate(doubled):

            def compare(k: int, j: int = j) -> int:
                """The sign of 2n*χ*ⱼ − k, multiplied through by s*."""
                return self.sign([2 * n * (i == j) - k for i in range(m)])

            halves, exactly = _floor(near, compare)
            nu.append((halves + 1) // 2)
            rounded.append(1 if halves % 2 else 0 if exactly else -1)
        excess = sum(nu) - n
        way = 1 if excess > 0 else -1
        for j in [j for j in range(m) if rounded[j] == way][: abs(excess)]:
            nu[j] -= way
        return tuple(nu)


_PLACES = 32


def _floor(near: int, compare: Callable[[int], int]) -> tuple[int, bool]:
    """Return ⌊v⌋ and whether it is v, from `near` within 1 of v·2^_PLACES and the sign of v − k."""
    whole, part = divmod(near, 1 << _PLACES)
    if part:
        return whole, False
    sign = compare(whole)
    return whole - (sign < 0), not sign
