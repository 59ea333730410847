"""How many points a walk must test exactly, in Python, because they lie on a tail's level.

Among small counts these can cost a hundred times as much as the walk. The estimate only steers.
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpz_mat

from maxgent.enumerate.query import Query
from maxgent.exact.statistic.tail import Tail
from maxgent.exact.weight import Multinomial

_SECONDS_A_TIE = 5e-5
_OTHER_TIES = 2
"""Other multisets of counts can have the same statistic, as 4! = 2!·2!·3!."""


def tie_seconds(query: Query) -> float:
    """Price the rearrangements of the observed vector that meet the equalities.

    Swapping two counts with the same prior keeps G and the mass. A statistic with a denominator
    has its ties decided by the filter.
    """
    tail, weight = query.statistic, query.weight
    if not isinstance(tail, Tail) or not isinstance(tail.level, tuple) or tail.denominator:
        return 0
    prior = weight.prior if isinstance(weight, Multinomial) else None
    alike = defaultdict[Fraction | None, list[int]](list)
    for i in range(len(tail.level)):
        alike[prior[i] if prior else None].append(i)
    log_ties = _log_chance(query, tail.level, list(alike.values()))
    for group in alike.values():
        repeats = Counter(tail.level[i] for i in group).values()
        log_ties += math.lgamma(len(group) + 1) - sum(math.lgamma(k + 1) for k in repeats)
    return _SECONDS_A_TIE * _OTHER_TIES * math.exp(min(log_ties, 200))


def _log_chance(query: Query, nu: tuple[int, ...], groups: list[list[int]]) -> float:
    """Give ln of the normal density of the equalities' values at `nu`, under random shuffles."""
    rows = [band.coefficients for band in query.region.bands if band.lower == band.upper]
    covariance, offset = fmpq_mat(len(rows), len(rows)), fmpq_mat(len(rows), 1)
    for group in (group for group in groups if rows and len(group) > 1):
        k, counts = len(group), fmpz_mat([[nu[i]] for i in group])
        centring = fmpq_mat([[k * (i == j) - 1 for j in range(k)] for i in range(k)]) / k
        centred = fmpq_mat([[row[i] for i in group] for row in rows]) * centring
        variance = (counts.transpose() * centring * counts)[0, 0] / (k - 1)
        covariance += centred * centred.transpose() * variance
        offset += centred * counts
    echelon, rank = covariance.rref()
    if not rank:
        return 0
    free = [next(j for j in range(len(rows)) if echelon[i, j]) for i in range(rank)]
    covariance = fmpq_mat([[covariance[i, j] for j in free] for i in free])
    offset = fmpq_mat([[offset[i, 0]] for i in free])
    distance, volume = (offset.transpose() * covariance.solve(offset))[0, 0], covariance.det()
    return min(0, -(float(distance) + rank * math.log(2 * math.pi) + _log(volume)) / 2)


def _log(x: fmpq) -> float:
    return math.log(int(x.p)) - math.log(int(x.q))
