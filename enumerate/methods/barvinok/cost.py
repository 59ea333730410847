"""How long barvinok takes on one set: a fit to 200 measurements, with a spread of a factor of 3."""

from math import log2

from flint import fmpz_mat

from maxgent.enumerate.geometry.propagation import extent, terms_of
from maxgent.enumerate.geometry.region import Band, Region

_LEAST_SECONDS = 2e-3


def set_seconds(region: Region) -> float:
    """Estimate the time from the dimension and the coefficients. The bounds hardly matter.

    The vertices about double with each dimension, and the cone at a vertex splits into more
    unimodular cones the greater its determinant is. A box is counted side by side.
    """
    conditions = region.conditions()
    # The two sides of a band meet at no vertex, and so count once.
    rows = {
        max(band.coefficients, tuple(-a for a in band.coefficients))
        for band in conditions[len(region.variables) :]
        if _cuts(band, region)
    }
    if not rows:
        return _LEAST_SECONDS
    equalities = [band.coefficients for band in conditions if band.lower == band.upper]
    dimension = len(region.variables) - fmpz_mat(equalities).rank()
    determinant_bits = sum(log2(max(1, *row) - min(0, *row)) for row in rows)
    return _LEAST_SECONDS + 5e-5 * 2 ** min(1.17 * dimension + 0.52 * determinant_bits, 500)


def _cuts(band: Band, region: Region) -> bool:
    least, most = extent(terms_of(band.coefficients), region.lower, region.upper)
    return (band.lower is not None and band.lower > least) or (
        band.upper is not None and band.upper < most
    )
