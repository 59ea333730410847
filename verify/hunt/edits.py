"""The small changes to a case from which both the directed search and shrinking are made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Context
from fractions import Fraction
from functools import partial
from typing import TypeVar

from maxgent.exact.between.bounds import Bounds, Marginal, Mpq, plain
from maxgent.exact.problem import Problem, Row
from maxgent.verify.case import Case
from maxgent.verify.claim import Claim
from maxgent.verify.hunt.cases import RANGES, parameters, with_parameter
from maxgent.verify.hunt.tails import MOST_DRAWS, MOST_WEIGHT
from maxgent.verify.sampling import Draws

T = TypeVar("T")

_FACTORS = tuple(map(Fraction, ("101/100", "21/20", "11/10", "5/4", "3/2", "2", "10")))
_STEPS = tuple(map(Fraction, ("1/10", "1/4", "1/2", "1", "1", "2")))


@dataclass(frozen=True)
class Slot:
    """One number of a case, the range that it may take, and the way to change it."""

    value: Fraction
    lowest: Fraction
    highest: Fraction
    set: Callable[[Fraction], Case]


def slots(claim: Claim, case: Case) -> list[Slot]:
    """List the numbers that a hunt may change."""
    return [*_parameter_slots(claim, case), *_data_slots(case)]


def neighbour(claim: Claim, case: Case, draws: Draws) -> Case:
    """Change a number or two by a little, or now and then drop a part of the case."""
    if draws.chance(0.1) and (smaller := list(reductions(case))):
        return draws.pick(smaller)
    for _ in range(draws.pick((1, 1, 2))):
        among = _parameter_slots(claim, case) if draws.chance(0.4) else []
        slot = draws.pick(among or list(_data_slots(case)))
        case = slot.set(min(max(_moved(slot.value, draws), slot.lowest), slot.highest))
    return case


def reductions(case: Case) -> Iterator[Case]:
    """Yield the case less one variable, row, entry, outcome or marginal."""
    if case.bounds is not None:
        yield from (replace(case, bounds=bounds) for bounds in _smaller_bounds(case.bounds))
    elif case.problem is not None:
        yield from _smaller_problems(case, case.problem)
    if case.x is not None:
        for i in range(len(case.x) if len(case.x) > 2 else 0):
            yield replace(case, x=_without(case.x, i), y=case.y and _without(case.y, i))
        if case.y is not None:
            yield replace(case, y=None)


def rounded(value: Fraction, digits: int) -> Fraction:
    """Round to that many significant digits."""
    return Fraction(Context(prec=digits).divide(value.numerator, value.denominator))


def _moved(value: Fraction, draws: Draws) -> Fraction:
    if draws.chance(0.04):
        return Fraction(0)
    if not value or (abs(value) >= Fraction(1, 10) and draws.chance(0.5)):
        moved = value + draws.pick((1, -1)) * draws.pick(_STEPS)
    else:
        moved = value * draws.pick(_FACTORS) ** draws.pick((1, -1))
    # Rounding keeps the data small, however many edits follow one another.
    return moved if moved.denominator <= 12 else rounded(moved, 3)


def _parameter_slots(claim: Claim, case: Case) -> list[Slot]:
    return [
        Slot(getattr(case, name), *RANGES[name], partial(with_parameter, case, name))
        for name in parameters(claim, case)
    ]


def _data_slots(case: Case) -> Iterator[Slot]:
    if (bounds := case.bounds) is not None:
        for k, marginal in enumerate(bounds.marginals):
            for side in ("lower", "upper"):
                for i, value in enumerate(getattr(marginal, side)):
                    change = partial(_with_limit, case, bounds, k, side, i)
                    yield Slot(plain(value), Fraction(0), Fraction(1), change)
    elif (problem := case.problem) is not None:
        for k, row in enumerate(problem.rows):
            if case.statistic and not k:
                # A tail needs its fixed sum, so the first row changes in n alone.
                change = partial(_with_draws, case, problem)
                yield Slot(row.bound, Fraction(1), Fraction(MOST_DRAWS), change)
                continue
            for i, value in enumerate((*row.coefficients, row.bound)):
                most = Fraction(20 if i < len(row.coefficients) else 1000)
                yield Slot(value, -most, most, partial(_with_term, case, problem, k, i))
    for i, value in enumerate(case.prior or ()):
        yield Slot(
            value, Fraction(1), Fraction(MOST_WEIGHT), partial(_with_entry, case, "prior", i)
        )
    for name in ("x", "y"):
        for i, value in enumerate(getattr(case, name) or ()):
            yield Slot(value, Fraction(0), Fraction(1000), partial(_with_entry, case, name, i))


def _with_limit(case: Case, bounds: Bounds, k: int, side: str, i: int, value: Fraction) -> Case:
    old = bounds.marginals[k]
    new = replace(old, **{side: _with(getattr(old, side), i, Mpq(value))})  # type: ignore[arg-type]
    return replace(case, bounds=replace(bounds, marginals=_with(bounds.marginals, k, new)))


def _with_term(case: Case, problem: Problem, k: int, i: int, value: Fraction) -> Case:
    old = problem.rows[k]
    *coefficients, bound = _with((*old.coefficients, old.bound), i, value)
    rows = _with(problem.rows, k, Row(tuple(coefficients), bound, old.equality))
    return replace(case, problem=_as_typed(problem.variables, rows))


def _with_draws(case: Case, problem: Problem, value: Fraction) -> Case:
    return _with_term(case, problem, 0, len(problem.variables), Fraction(round(value)))


def _with_entry(case: Case, name: str, i: int, value: Fraction) -> Case:
    return replace(case, **{name: _with(getattr(case, name), i, value)})  # type: ignore[arg-type]


def _smaller_problems(case: Case, problem: Problem) -> Iterator[Case]:
    names, rows = problem.variables, problem.rows
    for i in range(len(names) if len(names) > 2 else 0):
        fewer = tuple(replace(row, coefficients=_without(row.coefficients, i)) for row in rows)
        prior = case.prior and _without(case.prior, i)
        yield replace(case, problem=_as_typed(names[:-1], fewer), prior=prior)
    for k, row in enumerate(rows):
        if len(rows) > 1 and (k or not case.statistic):
            yield replace(case, problem=_as_typed(names, _without(rows, k)))
        if not row.equality:
            tight = _with(rows, k, replace(row, equality=True))
            yield replace(case, problem=_as_typed(names, tight))


def _as_typed(names: tuple[str, ...], rows: tuple[Row, ...]) -> Problem:
    """Drop the rows that say nothing, as the parser will when the case is replayed."""
    return Problem(names, tuple(row for row in rows if row.support and not row.is_built_in))


def _smaller_bounds(bounds: Bounds) -> Iterator[Bounds]:
    marginals = bounds.marginals
    for k, old in enumerate(marginals):
        if len(marginals) > 1:
            yield replace(bounds, marginals=_without(marginals, k))
        for i in range(len(old) if len(old) > 2 else 0):
            new = Marginal(old.outcomes[:-1], _without(old.lower, i), _without(old.upper, i))
            yield replace(bounds, marginals=_with(marginals, k, new))


def _with(items: tuple[T, ...], i: int, item: T) -> tuple[T, ...]:
    return (*items[:i], item, *items[i + 1 :])


def _without(items: tuple[T, ...], i: int) -> tuple[T, ...]:
    return items[:i] + items[i + 1 :]
