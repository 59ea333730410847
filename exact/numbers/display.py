"""Numbers as people read them. Every digit shown is proved, and none passes through a float.

`show` shortens, and never converts the digits that it leaves out. Files and JSON take every digit,
from `rational.spell`.
"""

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cache
from typing import Any, Protocol, TypeAlias

import gmpy2
from flint import arb

from maxgent.exact.numbers.balls import FIRST_BITS, precision
from maxgent.exact.numbers.rational import readable, spell

_LONGEST_INTEGER = 64
_KEPT = 12
"""The digits kept at each end of an abridged integer."""
_SHORT_BITS = 4096
"""Up to this length, converting a whole number is quicker than finding its first digits."""
_LONGEST_JSON_NUMBER = 10**4300


class HasEnds(Protocol):
    """The two ends of an enclosure."""

    @property
    def lower(self) -> Fraction: ...
    @property
    def upper(self) -> Fraction: ...


Shown: TypeAlias = "int | Fraction | HasEnds | Sequence[Shown]"


def show(value: Shown, digits: int = 10, *, places: int = 0, decimal: bool = False) -> str:
    """Write a number exactly if that is short, else its correct digits and "…", else its bounds.

    An integer keeps both ends, and a vector its first twelve entries. `digits` counts significant
    digits; `places` adds more, so that as many follow the point. `decimal` rules out p/q.

    >>> show(Fraction(2, 3)), show(Fraction(2, 3), 4, decimal=True), show(Fraction(-3, 2 * 10**15))
    ('2/3', '0.6666…', '-1.5e-15')
    >>> show(3**200), show((1, Fraction(5, 2)))
    ('265613988875…384699044001 (96 digits)', '(1, 2.5)')
    """
    if isinstance(value, Sequence):
        entries = [show(entry, digits) for entry in value[:_KEPT]]
        return f"({', '.join(entries + ['…'] * (len(value) > _KEPT))})"
    if isinstance(value, int | gmpy2.mpz):
        return _integer(value)
    lower: Any = getattr(value, "lower", value)
    upper: Any = getattr(value, "upper", value)
    if places and (whole := rounded(upper, 1, ROUND_DOWN).adjusted() + 1) <= _LONGEST_INTEGER:
        digits = max(digits, whole + places)
    if lower == upper and (text := _exact(lower, digits, decimal)):
        return text
    first = rounded(lower, digits, ROUND_DOWN)
    if lower == upper or first == rounded(upper, digits, ROUND_DOWN):
        mantissa, e, exponent = f"{_padded(first, digits):g}".partition("e")
        return f"{mantissa}…{e}{exponent}"
    return _bounds(lower, upper, digits)


def in_full(number: int | Fraction) -> str:
    """Write a rational exactly, as it would be typed: with an exponent in place of many zeros.

    >>> in_full(Fraction(1, 10**9)), in_full(Fraction(1, 10**4)), in_full(Fraction(1, 3))
    ('1e-9', '0.0001', '1/3')
    """
    text = readable(number)
    return f"{Decimal(text):e}" if text.lstrip("-").startswith("0.0000") else text


def json_number(number: int) -> int | str:
    """Return an integer for JSON: a string from 4,301 digits on, where Python's reader stops."""
    return number if abs(number) < _LONGEST_JSON_NUMBER else spell(number)


def rounded(number: int | Fraction, digits: int, rounding: str) -> Decimal:
    """Round to `digits` significant digits, in one of the directions of the `decimal` module."""
    top, bottom = number.numerator, number.denominator
    if max(top.bit_length(), bottom.bit_length()) <= _SHORT_BITS:
        return _context(digits, rounding).divide(int(top), int(bottom))
    # 0.3010299956 < log10 2 < 0.3010299957, so the quotient has over `digits` digits.
    bits = top.bit_length() - bottom.bit_length() - 1
    power = min(bits * 3010299956, bits * 3010299957) // 10**10 - digits
    quotient, exact = _quotient(abs(top), bottom, power)
    # A last digit 1 stands for any remainder: the two round alike.
    stand_in = f"{'-' * (top < 0)}{quotient}{int(not exact)}e{power - 1}"
    return _context(digits, rounding).create_decimal(stand_in)


@cache
def _context(digits: int, rounding: str) -> Context:
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _quotient(top: int, bottom: int, power: int) -> tuple[gmpy2.mpz, bool]:
    """Return the floor of `top`/(`bottom`·10^`power`), and whether nothing remains."""
    length = abs(top.bit_length() - bottom.bit_length() - power * 33219280949 // 10**10)
    with precision(bits := length + FIRST_BITS):
        value = _leading(top, bits) / _leading(bottom, bits) / arb(10) ** power
        if (floor := value.floor().unique_fmpz()) is not None and value > floor:
            return gmpy2.mpz(int(floor)), False
    # The quotient is an integer, or all but one.
    scale = gmpy2.mpz(10) ** abs(power)
    quotient, rest = divmod(top, bottom * scale) if power >= 0 else divmod(top * scale, bottom)
    return gmpy2.mpz(quotient), not rest


def _leading(number: int, bits: int) -> arb:
    """Enclose a positive integer from its first `bits` bits alone."""
    dropped = max(0, number.bit_length() - bits)
    return arb(int(number >> dropped), int(dropped > 0)) * arb(2) ** dropped


def _integer(number: int) -> str:
    size = abs(number)
    if size < 10**_LONGEST_INTEGER:
        return str(number)
    first = rounded(size, _KEPT, ROUND_DOWN)
    head, tail = "".join(map(str, first.as_tuple().digits)), int(gmpy2.f_mod(size, 10**_KEPT))
    return f"{'-' * (number < 0)}{head}…{tail:0{_KEPT}} ({first.adjusted() + 1} digits)"


def _exact(number: Fraction, digits: int, decimal: bool) -> str | None:
    """Write `number` exactly, if that takes little more room than `digits` digits."""
    longest = digits if decimal else 2 * digits + 10
    bits = max(number.numerator.bit_length(), number.denominator.bit_length())
    if bits > max(_SHORT_BITS, 4 * longest):
        return None
    below = rounded(number, longest, ROUND_FLOOR)
    if below != rounded(number, longest, ROUND_CEILING):
        return text if not decimal and len(text := spell(number)) <= longest else None
    if below.adjusted() < longest:
        return in_full(number)
    return f"{below.normalize(_context(longest, ROUND_DOWN)):e}"


def _padded(number: Decimal, digits: int) -> Decimal:
    """Give `number` all its `digits`, trailing zeros too."""
    unit = Decimal((0, (1,), number.adjusted() - digits + 1))
    return number.quantize(unit, context=_context(digits, ROUND_DOWN))


def _bounds(lower: Fraction, upper: Fraction, digits: int) -> str:
    """Write an interval whose ends differ within `digits` digits.

    However narrow it is, an interval round 0 or 1.5 has no correct digits: it is written 1.5 ± r.
    """
    below, above = rounded(lower, digits, ROUND_FLOOR), rounded(upper, digits, ROUND_CEILING)
    centre = rounded(0 if lower < 0 < upper else max(lower, upper, key=abs), digits, ROUND_DOWN)
    if abs(centre.adjusted()) < _SHORT_BITS:
        middle = Fraction(centre)
        radius = max(upper - middle, middle - lower)
        if radius * 10 ** (digits + 10) < (abs(middle) or 1):
            return f"{show(middle, digits)} ± {rounded(radius, 1, ROUND_CEILING):e}"
    return f"[{below:g}, {above:g}]"
