"""Arb's balls under one precision policy.

A comparison of balls means "certainly": `not a < b` proves nothing.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeVar

from flint import arb, ctx, fmpq

from maxgent.exact.errors import Undecided

T = TypeVar("T")

FIRST_BITS = 128
MOST_BITS = 8192

# FLINT keeps one precision for the whole process.
_precision_lock = threading.RLock()


def _free_precision() -> None:
    """Give a forked child a new lock: the thread that held the old one is not there."""
    global _precision_lock
    _precision_lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_precision)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits` of precision. Do not yield or wait for another thread inside."""
    with _precision_lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def refine(attempt: Callable[[], T | None], question: str, bits: int = FIRST_BITS) -> T:
    """Double the precision from `bits` until `attempt` answers; raise `Undecided` at the cap."""
    cap = max(MOST_BITS, 4 * bits)
    while bits <= cap:
        with precision(bits):
            answer = attempt()
        if answer is not None:
            return answer
        bits *= 2
    raise Undecided(f"{question} is not settled at {bits // 2} bits of precision")


def ball(number: int | Fraction) -> arb:
    """Enclose a rational at the working precision."""
    return arb(fmpq(number.numerator, number.denominator))


def endpoints(value: arb) -> tuple[Fraction, Fraction]:
    """Return the exact ends of a finite ball."""
    (middle, a), (radius, b) = (map(int, part.man_exp()) for part in (value.mid(), value.rad()))
    least = min(a, b, 0)
    middle, radius, unit = middle << a - least, radius << b - least, 1 << -least
    return Fraction(middle - radius, unit), Fraction(middle + radius, unit)


def magnitude(value: arb) -> int:
    """Return the k with 2^(k − 1) ≤ |value| < 2^k, for a ball of radius 0 other than 0.

    >>> magnitude(arb(8)), magnitude(arb(0.375))
    (4, -1)
    """
    mantissa, exponent = value.man_exp()
    return int(exponent) + int(mantissa).bit_length()
