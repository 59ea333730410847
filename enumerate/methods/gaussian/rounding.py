"""The allowances for rounding, and the proved exponential and logarithm on arrays."""

from math import fsum

import numpy as np

from maxgent.enumerate.methods.enclose import elementary
from maxgent.enumerate.runtime.compiler import Floats, kernel
from maxgent.exact.errors import Undecided

TERM_ERROR = 2.0**-46
"""128u. A term of a logarithm errs by less than this times the sizes of its parts."""
SUM_ERROR = 2.0**-40
"""8192u. A sum of up to 8,000 products errs by less than this times the sum of their sizes."""
FACTOR_ERROR = 2.0**-28
"""Covers what else is lost in the logarithm of one integral or sum in one variable."""
UP = 1 + FACTOR_ERROR
"""A factor that covers the rounding of a short computation in positive numbers."""


class Unproved(Undecided):
    """A proposal failed its check, so that this attempt gives no bound."""

    def __init__(self) -> None:
        super().__init__("floats cannot hold the numbers of this problem")


def exp(x: Floats) -> Floats:
    """Return e^max(x, −700) to a relative error of 64u. It is NaN past 700."""
    values = np.array(x, float, order="C")
    _exp(values.reshape(-1))
    return values


def log(x: Floats | float) -> Floats:
    """Return ln x to within 8u(1 + |ln x|). It is NaN unless x is positive and of ordinary size."""
    values = np.array(x, float, order="C")
    _log(values.reshape(-1))
    return values


def total(side: int, *terms: Floats | float) -> float:
    """Add up terms that each went through a few roundings: from above if `side` is 1, or below."""
    flat = np.concatenate([np.ravel(term) for term in terms])
    if not np.isfinite(flat).all():
        raise Unproved
    return fsum(flat) + side * TERM_ERROR * (fsum(abs(flat)) + len(flat))


@kernel
def _exp(x: Floats) -> None:
    for i in range(len(x)):
        x[i] = elementary.exp(x[i]) if x[i] <= 700 else np.nan


@kernel
def _log(x: Floats) -> None:
    for i in range(len(x)):
        x[i] = elementary.log(x[i]) if 1e-300 < x[i] < 1e300 else np.nan
