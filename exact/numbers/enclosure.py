"""A real number as results carry it: a closed rational interval that contains it."""

import math
import numbers
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import TypeAlias, cast

from flint import arb, fmpq

from maxgent.exact import limits
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers import arithmetic
from maxgent.exact.numbers.arithmetic import Inseparable, Value, value_of
from maxgent.exact.numbers.balls import FIRST_BITS, MOST_BITS, ball, endpoints, precision
from maxgent.exact.numbers.display import rounded, show
from maxgent.exact.numbers.rational import rational, spell

DIGITS = 30
"""Significant digits of a result, unless the user asks for another number."""

PROVING: ContextVar[bool] = ContextVar("PROVING", default=False)
"""Set while a user's function runs: the caller then owns the precision, and floats are refused."""

Operand: TypeAlias = "Enclosure | int | Fraction | Decimal | float"

_TYPED_DIGITS = 12
"""A float with more digits than this was computed, not typed, and is therefore rounded."""
_LONGEST_END = 4 * limits.MAX_TOTAL_DIGITS
"""The most bits in the end of a computed enclosure, if that is asked for."""
_FORMAT = re.compile(
    r"(?P<align>.?[<>^])?(?P<sign>[-+ ]?)(?P<width>(?:[1-9]\d*)?)"
    r"(?P<group>,?)(?:\.(?P<digits>\d+))?(?P<kind>[eEfFgG%]?)"
)


@dataclass(frozen=True, repr=False, eq=False)
class Enclosure:
    """An interval proved to contain a real number. Unlike a ball, it pickles.

    Arithmetic encloses its result. An order is proved, or raises `Undecided`.

    >>> root = Enclosure.exactly(2).sqrt()
    >>> f"{3 * root - 1:.4f}", root > Fraction(7, 5), (root**2).show(3)[:3]
    ('3.2426', True, '2 ±')
    """

    lower: Fraction
    upper: Fraction

    @classmethod
    def exactly(cls, number: int | Fraction) -> "Enclosure":
        """Enclose a rational with no width."""
        return cls(Fraction(number), Fraction(number))

    @classmethod
    def of(cls, value: arb) -> "Enclosure":
        """Enclose a finite ball."""
        return cls(*endpoints(value))

    @property
    def exact(self) -> Fraction | None:
        """The number itself, where it is known to be rational."""
        return self.lower if self.lower == self.upper else None

    @property
    def width(self) -> Fraction:
        """The distance between the ends."""
        return self.upper - self.lower

    def ball(self) -> arb:
        """Enclose the interval in a ball at the working precision."""
        return ball(self.lower).union(ball(self.upper))

    def value(self) -> Value:
        """Return the rational if it is known, and else a ball."""
        return self.ball() if self.exact is None else value_of(self.exact)

    def __contains__(self, number: int | Fraction) -> bool:
        return self.lower <= number <= self.upper

    def __float__(self) -> float:
        """Return the midpoint, rounded: for plots and fits, never for a decision."""
        if PROVING.get():
            raise TypeError("a float would round this number: use maxgent.functions, not math")
        return float((self.lower + self.upper) / 2)

    def to_json(self, digits: int = DIGITS) -> dict[str, str]:
        """Return the REAL form: decimals rounded outward, and the rational if known."""
        lower = rounded(self.lower, digits + 2, ROUND_FLOOR)
        upper = rounded(self.upper, digits + 2, ROUND_CEILING)
        exact = {} if self.exact is None else {"exact": spell(self.exact)}
        return {"lower": f"{lower:g}", "upper": f"{upper:g}", **exact}

    def show(self, digits: int = 10) -> str:
        """Write the exact value, or correct digits followed by "…", or the bounds."""
        return show(self, digits)

    def __repr__(self) -> str:
        return show(self)

    def __format__(self, specification: str) -> str:
        """Round correctly, as ".3f" or ".2e" asks. If the ends round apart, write both, outward."""
        if not (parts := _FORMAT.fullmatch(specification)):
            raise ValueError(f"an Enclosure has no format {specification!r}")
        text = repr(self)
        if parts["digits"] or parts["kind"]:
            digits = int(parts["digits"] or 6)
            style = f"{parts['sign']}{parts['group']}.{digits}{parts['kind'] or 'g'}"
            if parts["kind"] in ("f", "F", "%"):
                size = max(abs(self.lower), abs(self.upper))
                digits += max(0, rounded(size, 1, ROUND_DOWN).adjusted())
            low = rounded(self.lower, digits + DIGITS, ROUND_FLOOR)
            high = rounded(self.upper, digits + DIGITS, ROUND_CEILING)
            text = _styled(low, style, ROUND_HALF_EVEN)
            if text != _styled(high, style, ROUND_HALF_EVEN):
                ends = _styled(low, style, ROUND_FLOOR), _styled(high, style, ROUND_CEILING)
                text = f"[{', '.join(ends)}]"
        return format(text, f"{parts['align'] or '>'}{parts['width']}")

    def __eq__(self, other: object) -> bool:
        """Prove or refute equality. Outside a proof, two enclosures are compared by their ends."""
        if isinstance(other, Enclosure) and not PROVING.get():
            return (self.lower, self.upper) == (other.lower, other.upper)
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        number = cast("Operand", other)
        return self is other or not (self < number or self > number)

    def __bool__(self) -> bool:
        """In a proof, prove or refute that it is not 0. Elsewhere it tells a result from `None`."""
        return not PROVING.get() or self != 0

    def __hash__(self) -> int:
        if PROVING.get() and self.exact is None:
            raise TypeError("a set or a dict cannot tell whether enclosed numbers are equal")
        return hash(self.lower if self.exact is not None else (self.lower, self.upper))

    def __lt__(self, other: Operand) -> bool:
        return _below(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def __gt__(self, other: Operand) -> bool:
        return _below(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    def __le__(self, other: Operand) -> bool:
        return not _below(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    def __ge__(self, other: Operand) -> bool:
        return not _below(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def __add__(self, other: Operand) -> "Enclosure":
        return monotone(arithmetic.add, self, other)

    def __sub__(self, other: Operand) -> "Enclosure":
        return monotone(arithmetic.subtract, self, other)

    def __mul__(self, other: Operand) -> "Enclosure":
        return monotone(arithmetic.multiply, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Operand) -> "Enclosure":
        divisor = enclosed(other)
        if divisor._is_interval and 0 in divisor:
            raise Inseparable(f"the divisor {divisor} may be 0")
        return monotone(arithmetic.divide, self, divisor)

    def __pow__(self, other: Operand) -> "Enclosure":
        exponent = enclosed(other)
        if exponent._is_interval and self <= 0:
            raise Inseparable(f"the exponent {exponent} is not known well enough for this base")
        if not (self._is_interval and self.lower <= 0):
            return monotone(arithmetic.power, self, exponent)
        if self.upper >= 0 and (exponent < 0 or (self.lower and not _is_whole(exponent))):
            raise Inseparable(f"the base {self} may be 0, or of either sign")
        # On either side of 0 a power is monotone.
        ends = monotone(arithmetic.power, self, exponent)
        return hull(ends, enclosed(0) ** exponent) if self.upper > 0 else ends

    def __rsub__(self, other: Operand) -> "Enclosure":
        return enclosed(other) - self

    def __rtruediv__(self, other: Operand) -> "Enclosure":
        return enclosed(other) / self

    def __rpow__(self, other: Operand) -> "Enclosure":
        return enclosed(other) ** self

    def __neg__(self) -> "Enclosure":
        return self * -1

    def __pos__(self) -> "Enclosure":
        return self

    def __abs__(self) -> "Enclosure":
        if self._is_interval and 0 in self:
            return Enclosure(Fraction(0), max(-self.lower, self.upper))
        return monotone(abs, self)

    def exp(self) -> "Enclosure":
        """Enclose e to this power."""
        return monotone(arithmetic.exp, self)

    def log(self) -> "Enclosure":
        """Enclose the natural logarithm."""
        if self._is_interval and self.lower <= 0 < self.upper:
            raise Inseparable(f"{self} may not be positive, as a logarithm needs")
        return monotone(arithmetic.ln, self)

    def sqrt(self) -> "Enclosure":
        """Enclose the square root."""
        return self ** Fraction(1, 2)

    @property
    def _is_interval(self) -> bool:
        """Whether arithmetic goes by the two ends, which loses nothing however far apart."""
        return self.lower != self.upper


class Computed(Enclosure):
    """An enclosure held as its ball or rational: the ends of e^(10^9) would take 200 MB each."""

    _value: Value

    def __init__(self, value: Value) -> None:
        object.__setattr__(self, "_value", value)

    def __reduce__(self) -> tuple[type[Enclosure], tuple[Fraction, Fraction]]:
        return Enclosure, self._ends

    def value(self) -> Value:
        """Return what it holds."""
        return self._value

    def __floor__(self) -> int:
        if self.lower // 1 != self.upper // 1:
            raise Inseparable("a number cannot be told from an integer by the digits known")
        return int(self.lower // 1)

    def __ceil__(self) -> int:
        return -Computed(-self._value).__floor__()

    def __int__(self) -> int:
        return math.ceil(self) if self < 0 else math.floor(self)

    @cached_property
    def _ends(self) -> tuple[Fraction, Fraction]:
        value = self._value
        if isinstance(value, fmpq):
            return (Fraction(int(value.p), int(value.q)),) * 2
        if max(abs(int(part.man_exp()[1])) for part in (value.mid(), value.rad())) > _LONGEST_END:
            raise Undecided("this number is too long to write out: take its logarithm")
        return endpoints(value)

    lower = property(lambda self: self._ends[0])
    upper = property(lambda self: self._ends[1])
    _is_interval = False


class Rounded(float):
    """A float that is known to be rounded, however few digits it has."""

    def __neg__(self) -> "Rounded":
        return Rounded(-float(self))


def looks_typed(number: float) -> bool:
    """Tell whether a float may be taken to mean its shortest decimal."""
    if isinstance(number, Rounded) or not math.isfinite(number):
        return False
    return float(f"{number:.{_TYPED_DIGITS}g}") == number


_NUMBERS = (numbers.Real, Decimal)
_OPERANDS = (Enclosure, *_NUMBERS)


def enclosed(number: Operand) -> Enclosure:
    """Return a number as an enclosure. A float means its shortest decimal, if that is short."""
    if isinstance(number, Enclosure):
        return number
    if isinstance(number, numbers.Rational):
        return Computed(fmpq(int(number.numerator), int(number.denominator)))
    if not isinstance(number, _NUMBERS):
        raise TypeError(f"expected a number or an Enclosure, not {type(number).__name__}")
    tiny = isinstance(number, float) and abs(number) < sys.float_info.min
    if tiny and PROVING.get() and not isinstance(number, Rounded):
        # It may have underflowed, as math.exp(-1000) does.
        return Computed(arb(0, sys.float_info.min))
    exact = rational(number)
    long = not isinstance(number, Decimal) and rounded(exact, _TYPED_DIGITS, ROUND_DOWN) != exact
    if long or isinstance(number, Rounded):
        raise TypeError(
            f"the float {number} looks rounded: use a Fraction, or maxgent.functions for math"
        )
    return Computed(value_of(exact))


def real_json(value: Enclosure | None, digits: int = DIGITS) -> dict[str, str] | None:
    """Return the REAL form, or null for a number that is not known."""
    return None if value is None else value.to_json(digits)


def hull(*parts: Enclosure) -> Enclosure:
    """Return the least enclosure that contains all of `parts`."""
    return Enclosure(min(part.lower for part in parts), max(part.upper for part in parts))


def applied(function: Callable[..., Value], *operands: Operand) -> Enclosure:
    """Enclose a function of `arithmetic`. Outside a proof, work to the operands' own digits."""
    given = [*map(enclosed, operands)]
    if PROVING.get():
        return Computed(function(*(operand.value() for operand in given)))
    with precision(MOST_BITS):
        values = [operand.value() for operand in given]
    lengths = (v.height_bits() if isinstance(v, fmpq) else v.bits() - FIRST_BITS for v in values)
    with precision(2 * FIRST_BITS + max(lengths, default=0)):
        return Computed(function(*values))


def monotone(function: Callable[..., Value], *operands: Operand) -> Enclosure:
    """Do as `applied`, for a function that is monotone in each operand while the others rest."""
    given = [*map(enclosed, operands)]
    if not any(operand._is_interval for operand in given):
        return applied(function, *given)
    ends: list[tuple[Operand, ...]] = [
        (e.lower, e.upper) if e._is_interval else (e,) for e in given
    ]
    return hull(*(applied(function, *corner) for corner in product(*ends)))


def _is_whole(number: Enclosure) -> bool:
    return number.exact is not None and number.exact.denominator == 1


def _below(left: Operand, right: Operand) -> bool:
    """Prove or refute left < right."""
    for side, way in ((left, -1), (right, 1)):
        if isinstance(side, float) and math.isinf(side):
            return way * side > 0
    a, b = (e if isinstance(e, Enclosure) else enclosed(_compared(e)) for e in (left, right))
    if a._is_interval or b._is_interval:
        proved, refuted = a.upper < b.lower, a.lower >= b.upper
    else:
        gap = (a - b).value()
        proved, refuted = gap < 0, gap >= 0
    if not (proved or refuted):
        shown = "two enclosures" if PROVING.get() else f"{a} and {b}"
        raise Inseparable(f"{shown} overlap: ask for more digits, or compare .lower and .upper")
    return proved


def _compared(number: Operand) -> Operand:
    """Outside a proof any float may be compared with, as its shortest decimal. So may 0.0."""
    plain = isinstance(number, float) and not (number and PROVING.get())
    return rational(cast(float, number)) if plain else number


def _styled(number: Decimal, style: str, rounding: str) -> str:
    with localcontext(rounding=rounding):
        sign = style[0] if style[0] in "-+ " else ""
        return format(number, f"{sign}z{style.removeprefix(sign)}")
