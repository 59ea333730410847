"""Exact comparisons of realizations, which never form a whole multinomial."""

from collections import defaultdict
from collections.abc import Sequence

import gmpy2
from flint import fmpz, fmpz_mat

from maxgent.enumerate.mode.lattice import Box, Forms
from maxgent.exact.entropy import log_realizations


def compare(nu: Sequence[int], other: Sequence[int]) -> int:
    """Return the sign of #ν − #ν′."""
    gap = log_realizations(nu) - log_realizations(other)
    if gap > 0 or gap < 0:
        return 1 if gap > 0 else -1
    # #ν/#ν′ is a product of ratios a!/b!, and sorting pairs each a with a b that is close.
    top, bottom = gmpy2.mpz(1), gmpy2.mpz(1)
    for a, b in zip(sorted([sum(nu), *other]), sorted([sum(other), *nu]), strict=True):
        ratio = gmpy2.comb(max(a, b), abs(a - b)) * gmpy2.fac(abs(a - b))
        top, bottom = (top * ratio, bottom) if a > b else (top, bottom * ratio)
    return int(gmpy2.cmp(top, bottom))


def all_tie(forms: Forms, box: Box) -> bool:
    """Return `True` only if all points of the box have the same realizations.

    With one positive entry, #ν is 1. If n is fixed and each νᵢ is kᵢ or kᵢ + 1, the exponent of a
    prime in #ν is linear in ν, and constant if it is a combination of forms that the box fixes.
    """
    m, lower, upper = forms.m, box.lower, box.upper
    if sum(map(bool, upper[:m])) < 2:
        return True
    free = [i for i in range(m) if lower[i] < upper[i]]
    if lower[m] < upper[m] or any(upper[i] - lower[i] > 1 for i in free):
        return False
    exponents: dict[int, list[int]] = defaultdict(lambda: [0] * len(free))
    for place, i in enumerate(free):
        for prime, power in fmpz(upper[i]).factor():
            exponents[int(prime)][place] = power
    fixed = [[row[i] for i in free] for r, row in enumerate(forms.rows, m) if lower[r] == upper[r]]
    return fmpz_mat(fixed).rank() == fmpz_mat([*fixed, *exponents.values()]).rank()
