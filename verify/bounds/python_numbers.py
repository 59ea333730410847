"""Arithmetic on Python's own numbers inside a bound, where 1 - 0.5**n must not round to 1.0."""

import builtins
import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from numbers import Integral, Rational
from typing import Any, TypeAlias

from flint import fmpq

from maxgent.exact.numbers import arithmetic
from maxgent.exact.numbers.enclosure import Enclosure, Rounded, applied, enclosed, looks_typed
from maxgent.exact.numbers.rational import rational

Operation: TypeAlias = Callable[[Any, Any], Any]

OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")

_NUMBERS = (Rational, float)


class Whole(int):
    """An `int` that gives an `Enclosure` where an `int` would give a float.

    >>> Whole(3) / 7, 1 - 2 ** -Whole(60) < 1, [0] * (Whole(5) // 2)
    (3/7, True, [0, 0])
    """

    def __neg__(self) -> "Whole":
        return Whole(-int(self))

    def __abs__(self) -> "Whole":
        return Whole(abs(int(self)))


class Typed(float):
    """A float that is known to mean its shortest decimal. Its arithmetic does not round.

    >>> Typed(0.1) * 3, 1 - Typed(0.5) ** 60 < 1
    (0.3, True)
    """

    def __neg__(self) -> "Typed":
        return Typed(-float(self))


def operate(name: str, a: Any, b: Any, in_place: bool = False) -> Any:
    """Apply one of `OPERATORS` as Python does, but give an `Enclosure` where a float would round.

    >>> operate("truediv", 3, 2), operate("truediv", 1, 7), operate("add", [1], [2])
    (1.5, 1/7, [1, 2])
    """
    operation: Operation = getattr(operator, f"i{name}" if in_place else name)
    if not (isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS)):
        return operation(a, b)
    whole = isinstance(a, Whole) or (isinstance(b, Whole) and isinstance(a, int))
    x, y = _plain(a), _plain(b)
    floats = [number for number in (a, b) if isinstance(number, float)]
    if not (floats or _gives_float(name, x, y)):
        result = operation(x, y)
        return Whole(result) if whole and isinstance(result, int) else result
    if name in ("truediv", "floordiv", "mod") and not y:
        raise ZeroDivisionError("division by zero")
    if not all(map(looks_typed, floats)):
        return Rounded(operation(x, y))
    if name in ("floordiv", "mod"):
        return _as_float(enclosed(operation(rational(x), rational(y))))
    # A plain 0.0 may be an underflow, and `enclosed` gives it a width. A typed one is 0.
    left, right = (rational(v) if isinstance(v, Typed) else _plain(v) for v in (a, b))
    result = operation(enclosed(left), enclosed(right))
    return result if whole else _as_float(result)


def stand_in(function: Any) -> Any:
    """Return what to call in place of a function of Python or NumPy that may round."""
    if function is builtins.pow:
        return _power
    if function is builtins.sum or function is math.fsum:
        return _sum
    if function is math.prod:
        return _product
    if getattr(function, "__module__", None) == "math" or type(function).__name__ == "ufunc":
        return partial(_marking, function)
    return function


def _plain(number: Any) -> Any:
    """Drop the subclass, whose operators would lead back here."""
    if isinstance(number, Whole):
        return int(number)
    return float(number) if isinstance(number, Typed) else number


def _gives_float(name: str, a: Any, b: Any) -> bool:
    if name == "pow":
        return b.denominator != 1 or (b < 0 and isinstance(a, Integral))
    return name == "truediv" and isinstance(a, Integral) and isinstance(b, Integral)


def _as_float(number: Enclosure) -> Any:
    """Return the float that Python would give, if it loses nothing: `int` and `round` take it."""
    if isinstance(value := number.value(), fmpq) and value.height_bits() < 1000:
        exact = Fraction(int(value.p), int(value.q))
        if looks_typed(near := float(exact)) and rational(near) == exact:
            return Typed(near)
    return number


def _power(base: Any, exp: Any, mod: Any = None) -> Any:
    return operate("pow", base, exp) if mod is None else pow(base, exp, mod)


def _sum(terms: Iterable[Any], /, start: Any = 0) -> Any:
    return reduce(partial(operate, "add"), terms, start)


def _product(factors: Iterable[Any], /, *, start: Any = 1) -> Any:
    return reduce(partial(operate, "mul"), factors, start)


_EXACT_TWINS: dict[str, Callable[..., arithmetic.Value]] = {
    "sqrt": arithmetic.sqrt,
    "pow": arithmetic.power,
    "gamma": arithmetic.gamma,
    "exp": arithmetic.exp,
    "fabs": abs,
}


def _marking(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Call `function`, and mark a float from it as rounded unless it is proved to be exact."""
    result = function(*arguments, **named)
    if not isinstance(result, float) or not result or not looks_typed(result):
        return result
    twin = _EXACT_TWINS.get(function.__name__)
    if twin and all(looks_typed(a) for a in arguments if isinstance(a, float)):
        value = applied(twin, *map(rational, arguments)).value()
        if isinstance(value, fmpq) and Fraction(int(value.p), int(value.q)) == rational(result):
            return Typed(result)
    return Rounded(result)


def _method(name: str, a: Any, b: Any) -> Any:
    if isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS):
        return operate(name, a, b)
    return getattr(operator, name)(_plain(a), _plain(b))


for _name in OPERATORS:
    for _kind in (Whole, Typed):
        setattr(_kind, f"__{_name}__", lambda a, b, name=_name: _method(name, a, b))
        setattr(_kind, f"__r{_name}__", lambda a, b, name=_name: _method(name, b, a))
