"""The realizations #ν of a count vector, and the generalized entropy G that approximates them."""

from collections.abc import Sequence
from fractions import Fraction

import gmpy2
from flint import arb

from maxgent.exact.balls import ball


def realizations(count_vector: Sequence[int]) -> int:
    """Return the multinomial coefficient #ν.

    >>> realizations((3, 1, 5))
    504
    """
    product, n = gmpy2.mpz(1), 0
    for count in count_vector:
        n += count
        product *= gmpy2.comb(n, min(count, n - count))
    return int(product)


def log_realizations(count_vector: Sequence[int]) -> arb:
    """Enclose ln #ν without forming #ν."""
    parts = sum((arb(count + 1).lgamma() for count in count_vector), arb(0))
    return arb(sum(count_vector) + 1).lgamma() - parts


def x_log_x(x: int | Fraction | arb) -> arb:
    """Enclose x ln x, which is 0 at 0."""
    value = x if isinstance(x, arb) else ball(x)
    return value if value.is_zero() else value * value.log()


def entropy(x: Sequence[int | Fraction | arb]) -> arb:
    """Enclose G(x) of (2.1), for x ≥ 0."""
    balls = [entry if isinstance(entry, arb) else ball(entry) for entry in x]
    positive = [entry for entry in balls if not entry.is_zero()]
    if len(positive) < 2:
        return arb(0)
    return x_log_x(sum(positive, arb(0))) - sum(map(x_log_x, positive), arb(0))
