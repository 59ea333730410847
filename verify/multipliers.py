"""The multipliers of x* as a certificate, for the claims that rest on equation (2.4).

The optimum proves that exact multipliers lie in its balls. An identity that follows from them is
tested here as far as balls can: it is refuted if the two sides are disjoint.
"""

from collections.abc import Sequence

from flint import arb

from maxgent.exact.balls import ball
from maxgent.exact.optimum import Optimum
from maxgent.verify.constants import total

BITS = 192
"""The precision at which the sides of an identity must overlap."""


def balances(optimum: Optimum, gradient: Sequence[arb]) -> bool:
    """Tell whether `gradient` may equal λA: then x* maximises any concave function that has it."""
    pairs = list(zip(optimum.multipliers, optimum.problem.rows, strict=True))
    return all(
        slope.overlaps(
            total(
                weight * ball(row.coefficients[j]) for weight, row in pairs if row.coefficients[j]
            )
        )
        for j, slope in enumerate(gradient)
    )


def entropy_gradient(optimum: Optimum) -> list[arb]:
    """Enclose ∇G(x*), whose entries are ln(1/χ*ᵢ)."""
    return [-chi.log() for chi in optimum.chi]
