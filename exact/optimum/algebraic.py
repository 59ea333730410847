"""A maximum as exact algebraic numbers: guessed by lattice reduction, proved in their field.

A positive y with Ay = b is the maximum exactly when Π (χ_j/q_j)^u_j = 1 for each u in a basis
of the kernel of A. With every y_j a polynomial in one root t of an irreducible polynomial, these
are identities that rational arithmetic confirms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import isqrt, prod

from flint import arb, arb_poly, ctx, fmpq_mat, fmpq_poly, fmpz, fmpz_mat, fmpz_poly

from maxgent.exact.numbers.arithmetic import value_of
from maxgent.exact.numbers.balls import endpoints
from maxgent.exact.numbers.linear import Form, Vector, cleared, integer_matrix, kernel, primitive
from maxgent.exact.numbers.logarithms import LogTerm
from maxgent.exact.optimum.hull import Hull
from maxgent.exact.optimum.root import Point

MOST_DEGREE = 32
MOST_VARIABLES = 100
_MOST_POWER = 2000
"""The largest total exponent in a product of algebraic numbers; their size grows with it."""


@dataclass(frozen=True)
class Algebraic:
    """A maximum y as polynomials in a real root of the irreducible `modulus`."""

    modulus: fmpq_poly
    y: list[fmpq_poly]

    def relations(self) -> list[list[int]]:
        """Return a basis of all the rational forms that are 0 at y."""
        numbers, degree = [*self.y, fmpq_poly(1)], self.modulus.degree()
        table = fmpq_mat([[number[k] for number in numbers] for k in range(degree)])
        return kernel(table.numer_denom()[0])

    def power(self, exponents: Sequence[int]) -> fmpq_poly:
        """Return Π χ_j^exponents[j]."""
        product = fmpq_poly(1)
        factors = [*self.y, sum(self.y, fmpq_poly(0))]
        for factor, exponent in zip(factors, [*exponents, -sum(exponents)], strict=True):
            base = factor if exponent >= 0 else factor.xgcd(self.modulus)[1]
            product = product * self._raised(base, abs(exponent)) % self.modulus
        return product

    def log_terms(self, rational: Vector) -> list[LogTerm] | None:
        """Write Σ r_j ln χ_j in logarithms of rationals, if it can be, for a `rational` r ≠ 0.

        The sum is a multiple of ln α for one α in the field. If any power of α is rational, then
        the power to the field's degree is.
        """
        exponents = primitive(cleared(rational)[0])
        if sum(map(abs, exponents)) > _MOST_POWER:
            return None
        degree = self.modulus.degree()
        number = self._raised(self.power(exponents), degree)
        if number.degree():
            return None
        factor = next(Fraction(r, e) for r, e in zip(rational, exponents, strict=True) if e)
        return [(factor / degree, Fraction(int(number[0].p), int(number[0].q)))]

    def reciprocal_sum(self, a: Vector, c: int | Fraction) -> fmpq_poly:
        """Return Σ a_j/y_j + c."""
        terms = zip([*a, c], [*self._reciprocals, fmpq_poly(1)], strict=True)
        return sum((value_of(k) * number for k, number in terms if k), fmpq_poly(0))

    @cached_property
    def _reciprocals(self) -> list[fmpq_poly]:
        return [number.xgcd(self.modulus)[1] for number in self.y]

    def _raised(self, base: fmpq_poly, exponent: int) -> fmpq_poly:
        product = fmpq_poly(1)
        for bit in f"{exponent:b}":
            product = product * product * (base if bit == "1" else 1) % self.modulus
        return product


def prove_algebraic(
    rows: Sequence[Form], prior: Sequence[Fraction], hull: Hull, point: Point
) -> Algebraic | None:
    """Return the maximum on `rows` exactly, if the working precision reveals it."""
    m = len(point.y)
    if m > MOST_VARIABLES:
        return None
    directions = kernel(integer_matrix([form[:m] for form in rows], m))
    directions = [primitive([*map(int, u)]) for u in integer_matrix(directions, m).lll().tolist()]
    if any(sum(map(abs, u)) > _MOST_POWER for u in directions):
        return None
    # Almost any combination of the coordinates generates the field of them all.
    t = sum(((k * k * k + k + 1) * point.y[j] for k, j in enumerate(hull.free)), arb(0))
    polynomial = _minimal_polynomial(t)
    if polynomial is None:
        return None
    modulus = fmpq_poly(polynomial)
    # Over the derivative, a number of the field has far smaller coefficients than on its own.
    slope, over_slope = polynomial.derivative()(t), modulus.derivative().xgcd(modulus)[1]
    powers = [t**k for k in range(modulus.degree())]
    free = {m: fmpq_poly(1)}
    for j in hull.free:
        last, *others = _relation([point.y[j] * slope, *powers])
        if not last:
            return None
        free[j] = -fmpq_poly(others) * over_slope % modulus / last
    y = [
        sum((form[j] * number for j, number in free.items()), fmpq_poly(0)) / hull.denominator
        for form in hull.coordinates()
    ]
    # The hull lies within the rows, so it remains to check the signs and the products.
    found = Algebraic(modulus, y)
    lower, upper = (modulus(value_of(end)) for end in endpoints(t))
    positive = lower * upper <= 0 and all(arb_poly(number)(t) > 0 for number in y)
    level = (found.power(u) == value_of(prod(map(pow, prior, u))) for u in directions)
    return found if positive and all(level) else None


def _minimal_polynomial(t: arb) -> fmpz_poly | None:
    if not arb(2) ** -ctx.prec < t < arb(2) ** ctx.prec:
        return None
    degree = min(MOST_DEGREE, isqrt(ctx.prec // 6))
    _, factors = fmpz_poly(_relation([t**k for k in range(degree + 1)])).factor()
    return next((factor for factor, _ in factors if factor(t).contains(0)), None)


def _relation(numbers: Sequence[arb]) -> list[int]:
    """Guess small integers that combine `numbers` to 0, holding some digits back as a test."""
    weight = arb(2) ** (7 * ctx.prec // 8) / max(number.abs_upper() for number in numbers)
    lattice: list[list[int | fmpz]] = [
        [*(int(i == k) for i in range(len(numbers))), (number * weight).mid().floor().fmpz()]
        for k, number in enumerate(numbers)
    ]
    return [*map(int, fmpz_mat(lattice).lll().tolist()[0][:-1])]
