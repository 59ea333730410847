"""β* and γ* of Lemma 5.1. With d the least |Σ ±χ*ᵢ| over all signs, β* = (1 − d)/2."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx

from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.fixed import fixed_point
from maxgent.exact.numbers.linear import Form, cleared, primitive
from maxgent.exact.optimum.partition import even_split, imbalance, least_imbalance


@dataclass(frozen=True)
class Balance:
    """A ball around β*, and β* itself where it is known to be rational."""

    bits: int
    beta: arb
    exact: Fraction | None = None
    tight: bool = True
    """Whether every split was accounted for, so that more precision narrows the ball."""


def balance(
    enclose_chi: Callable[[], list[arb]],
    entries: Sequence[Fraction | None],
    value: Callable[[Form], Fraction | None],
) -> Balance:
    """Enclose β* at the working precision. `entries` and `value` give what is proved rational."""
    bits, chi = ctx.prec, enclose_chi()
    m = len(chi)
    if len(y := [entry for entry in entries if entry is not None]) == m:
        weights = primitive(cleared(y)[0])
        if (least := least_imbalance(weights)) is not None:
            return _exactly(Fraction(least, sum(weights)))
    largest = max(range(m), key=lambda j: chi[j].mid())
    if 2 * chi[largest] > 1:
        return Balance(bits, sum(chi[:largest] + chi[largest + 1 :], arb(0)))
    # Each weight is within 1 of χ·2^bits, so each signed sum is within m.
    weights = fixed_point(enclose_chi, bits)
    least, signs = even_split(weights)
    found = imbalance(weights, signs)
    if found <= m and value([*signs, 0]) == 0:
        return _exactly(Fraction(0))
    lower, upper = (Fraction((1 << bits) - d, 2 << bits) for d in (found + m, max(least - m, 0)))
    return Balance(bits, ball(lower).union(ball(upper)), tight=found - least <= 2 * m)


def gamma(beta: arb) -> arb:
    """Enclose γ* = ln((1 − β*)/β*) / 4(1 − 2β*), which falls to 1/2 at β* = 1/2."""
    return _gamma_at(beta.lower()).union(_gamma_at(beta.upper()))


def _gamma_at(beta: arb) -> arb:
    if beta >= 0.5:
        return arb(0.5)
    d = 1 - 2 * beta
    return d.atanh() / (2 * d) if d < 0.5 else ((1 - beta) / beta).log() / (4 * d)


def _exactly(d: Fraction) -> Balance:
    return Balance(ctx.prec, ball((1 - d) / 2), (1 - d) / 2)
