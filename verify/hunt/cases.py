"""Random cases with what a claim needs, and the ranges that a hunt keeps its numbers in."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from maxgent.exact.between.bounds import Bounds, Marginal, Mpq
from maxgent.verify.bounds.claim import BoundClaim
from maxgent.verify.case import SPLITS, Case
from maxgent.verify.claim import Claim
from maxgent.verify.hunt import tails
from maxgent.verify.sampling import Draws, sample

RANGES = {
    "scale": (Fraction(1, 100), Fraction(50)),
    "delta": (Fraction(1, 10**4), Fraction(1)),
    "eta": (Fraction(1, 100), Fraction(1)),
    "theta": (Fraction(1, 100), Fraction(2)),
    "epsilon": (Fraction(1, 10**30), Fraction(1)),
    "zeta": (Fraction(1, 100), Fraction(10)),
    "at_least": (Fraction(1, 100), Fraction(10**4)),
}
"""Closed ranges. Without them a search would chase slack that vanishes only in a limit."""

_PROBES = 400


def parameters(claim: Claim, case: Case) -> list[str]:
    """Name the parameters to vary. The scale of a threshold theorem follows from the others."""
    optional = ("eta", "theta", "epsilon", "at_least")
    names: list[str] = [name for name in optional if getattr(case, name) is not None]
    if "problem" in claim.needs and case.statistic is None:
        names += ["delta"] if claim.threshold else ["delta", "scale"]
    return names + ["zeta"] * ("x" in claim.needs)


def draw(claim: Claim, draws: Draws, max_variables: int) -> Case:
    """Draw a case that has all that `claim` needs. Its hypotheses may not be met."""
    m = draws.integer(2, max_variables)
    needs = list(claim.needs)
    if isinstance(claim, BoundClaim) and claim.takes_either_split:
        needs.append(draws.pick(SPLITS))
    case = Case()
    if "bounds" in claim.needs:
        case = replace(case, bounds=_bounds(draws, m))
    if isinstance(claim, BoundClaim) and claim.subject == "probability":
        case = tails.draw(claim, draws, draws.integer(2, m) if draws.chance(0.5) else m)
    elif "problem" in claim.needs:
        size = draws.pick((3, 6, 12))
        # Half the cases have a lower cap: few variables are cheap, and make the bounds tightest.
        most = draws.pick((m, max_variables))
        case = replace(case, problem=sample(draws, max_variables=most, size=size).problem)
    if "x" in claim.needs:
        x = tuple(_entry(draws) for _ in range(m))
        near = tuple(max(a + Fraction(draws.integer(-2, 4), 4), Fraction(0)) for a in x)
        far = tuple(_entry(draws) for _ in x)
        case = replace(case, x=x, y=draws.pick((near, far, *[None] * 2 * ("y" not in claim.needs))))
    missing = [n for n in ("eta", "theta", "epsilon", "at_least") if n in needs]
    missing = [name for name in missing if getattr(case, name) is None]
    for name in missing + [name for name in parameters(claim, case) if name != "at_least"]:
        case = with_parameter(case, name, _parameter(draws, name))
    return case


def probes(seed: int, max_variables: int, statistic: str | None) -> Iterator[Case]:
    """Yield cases with every parameter, on which a function can show what it bounds and reads."""
    draws = Draws(seed, "probes")
    for number in range(_PROBES):
        m = draws.integer(2, max_variables)
        if number % 2:
            case = tails.multinomial(draws, m, statistic or "g")
        else:
            problem = sample(draws, max_variables=max_variables).problem
            scale = _parameter(draws, "scale") * draws.pick((1, 4))
            case = Case(problem, scale, _parameter(draws, "delta"), at_least=Fraction(1))
        for name in ("eta", "theta", "epsilon"):
            case = with_parameter(case, name, _parameter(draws, name))
        yield case


def with_parameter(case: Case, name: str, value: Fraction) -> Case:
    """Return the case with one parameter set."""
    return replace(case, **{name: value})  # type: ignore[arg-type]


def _parameter(draws: Draws, name: str) -> Fraction:
    if name == "epsilon":
        return Fraction(1, 10 ** draws.pick((1, 2, 3, 6, 9, 15, 30)))
    if name in ("scale", "zeta"):
        return Fraction(draws.integer(1, 12), draws.pick((2, 3, 4, 4, 4, 10, 50)))
    if name == "delta":
        return Fraction(draws.pick((0, 1, 1, 1, 2, 2, 5, 5)), 10 ** draws.integer(1, 3))
    return Fraction(draws.integer(1, 9), draws.pick((10, 10, 10, 100)))


def _entry(draws: Draws) -> Fraction:
    size = 0 if draws.chance(0.1) else draws.pick((5, 20, 100))
    return Fraction(draws.integer(min(size, 1), size), draws.pick((1, 1, 2, 3)))


def _bounds(draws: Draws, m: int) -> Bounds:
    cumulative = draws.chance(0.5)
    sizes = [m] if draws.chance(0.8) else [draws.integer(2, min(m, 3)) for _ in range(2)]
    return Bounds(tuple(_marginal(draws, n, cumulative) for n in sizes), cumulative)


def _marginal(draws: Draws, n: int, cumulative: bool) -> Marginal:
    """Draw bounds around a distribution on a grid. Edits may then make them infeasible."""
    grid = draws.pick((4, 8, 10, 20))
    cuts = [*sorted(draws.integer(0, grid) for _ in range(n - 1)), grid]
    steps = [b - a for a, b in zip([0, *cuts], cuts, strict=False)]
    centres = list(accumulate(steps)) if cumulative else steps

    def margin() -> int:
        return draws.pick((0, 1, 2, grid))

    return Marginal(
        tuple(str(i + 1) for i in range(n)),
        tuple(Mpq(max(centre - margin(), 0), grid) for centre in centres),
        tuple(Mpq(min(centre + margin(), grid), grid) for centre in centres),
    )
