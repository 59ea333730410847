"""Exact numbers as users give them and as we print them, at any length."""

import math
import numbers
import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import gmpy2

from maxgent.exact.errors import InputError
from maxgent.exact.limits import MAX_DIGITS, check_digits

Number: TypeAlias = int | float | str | Fraction | Decimal

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")
_SIMPLE = 10**10
"""About the most that the numerator times the denominator of a simple fraction may be."""


def rational(value: object, name: str = "value") -> Fraction:
    """Return the rational that `value` spells. A float means its shortest decimal.

    >>> rational(0.1), rational("2e-5"), rational("1/3")
    (Fraction(1, 10), Fraction(1, 50000), Fraction(1, 3))
    """
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        check_digits(value, name)  # type: ignore[arg-type]
        return Fraction(int(value.numerator), int(value.denominator))
    text = str(value).strip().replace("−", "-")
    top, slash, bottom = text.partition("/")
    shown = f"{name}={excerpt(text)}"
    number = _decimal(top.strip(), shown)
    if slash:
        denominator = _decimal(bottom.strip(), shown)
        if not denominator:
            raise InputError(f"{shown} divides by zero")
        number /= denominator
    check_digits(number, shown)
    return number


def unrounded(number: Fraction) -> Fraction:
    """Return the simple fraction that a float, read as `number`, was rounded from; else `number`.

    It serves where a tie may hang on the last bit. Fewer than 1 float in 10,000 is this close to
    such a fraction by chance.

    >>> [str(unrounded(rational(x))) for x in (1 / 6, 0.7**2, 0.3333, 2**0.5)]
    ['1/6', '49/100', '3333/10000', '14142135623730951/10000000000000000']
    """
    if number <= 0:
        return number
    simple = number.limit_denominator(max(1, math.isqrt(_SIMPLE // number)))
    return simple if abs(simple - number) * 2**50 <= number else number


def meant(value: Number) -> Number:
    """Return the level of a tail as it was meant: `unrounded`, if it is a finite float."""
    finite = isinstance(value, float) and math.isfinite(value)
    return unrounded(rational(value)) if finite else value


def excerpt(text: str, width: int = 40) -> str:
    """Shorten users' text to one printable line, for a message."""
    short = text if len(text) <= width else f"{text[: width - 3]}..."
    if short.isprintable():
        return short
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in short)


def _decimal(text: str, shown: str) -> Fraction:
    match = _DECIMAL.fullmatch(text)
    if not match:
        raise InputError(f"{shown} is not a number such as 3, 0.25, 1/3 or 2e-5")
    sign, whole, part, exponent = match.groups("")
    power = parse_integer(exponent) if exponent else 0
    if len(whole + part) > MAX_DIGITS or abs(power) > MAX_DIGITS:
        raise InputError(f"{shown} is past the limit of {MAX_DIGITS:,} on digits and exponents")
    digits, shift = parse_integer(sign + whole + part), power - len(part)
    if not digits:
        return Fraction(0)  # without the power, whose cost no limit on the result would see
    return Fraction(digits * 10**shift) if shift >= 0 else Fraction(digits, 10**-shift)


def positive(value: object, name: str) -> Fraction:
    """Return `value` as a rational, refusing zero and below."""
    number = rational(value, name)
    if number <= 0:
        raise InputError(f"{name}={readable(number)} must be positive")
    return number


def nonnegative(value: object, name: str) -> Fraction:
    """Return `value` as a rational, refusing anything below zero."""
    number = rational(value, name)
    if number < 0:
        raise InputError(f"{name}={readable(number)} must not be negative")
    return number


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    """Return `value`, refusing any but one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name}={excerpt(str(value))} is not one of {', '.join(choices)}")
    return value


def parse_integer(text: str) -> int:
    """Read a decimal integer, past the 4,300 digits at which `int` stops."""
    return int(gmpy2.mpz(text.removeprefix("+"), 10))


def spell(number: int | Fraction) -> str:
    """Write an integer as digits and any other rational as p/q, at any length."""
    return str(gmpy2.mpq(number.numerator, number.denominator))


def readable(number: int | Fraction) -> str:
    """Write a rational exactly: as a decimal if that ends, else as p/q.

    >>> readable(Fraction(-21, 2)), readable(Fraction(1, 3))
    ('-10.5', '1/3')
    """
    odd, twos = gmpy2.remove(number.denominator, 2)
    rest, fives = gmpy2.remove(odd, 5)
    places = max(twos, fives)
    if rest != 1 or not places:
        return spell(number)
    digits = spell(abs(number) * 10**places).rjust(places + 1, "0")
    return f"{'-' if number < 0 else ''}{digits[:-places]}.{digits[-places:]}"
