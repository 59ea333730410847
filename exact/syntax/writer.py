"""Write constraints as text that reads back to the same numbers."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from maxgent.exact.numbers.rational import readable, spell
from maxgent.exact.syntax.tokens import quote
from maxgent.exact.syntax.tree import Scalar


def number(value: Scalar) -> str:
    """Write `value` as a decimal if that is exact and short, else as p/q."""
    return (
        readable(value)
        if value.denominator <= 10**20 and -(10**20) < value < 10**20
        else spell(value)
    )


def statements(
    variables: Sequence[str],
    beta: Fraction | None,
    rows: Iterable[tuple[Sequence[Scalar], Scalar, bool]],
) -> list[str]:
    """Write the declarations, and each row from its coefficients, its bound and whether it is =.

    Stored problems have this form, and the reader knows them by it: it must not change.
    """
    names = [*map(quote, variables)]
    declared = [f"variables: {', '.join(names)}", *([f"beta: {number(beta)}"] if beta else [])]
    return declared + [constraint(names, *row) for row in rows]


def constraint(
    names: Sequence[str], coefficients: Sequence[Scalar], bound: Scalar, equality: bool
) -> str:
    """Write one row on `names`, which are quoted already; with >= if every term is negative."""
    terms = [(a, name) for a, name in zip(coefficients, names, strict=True) if a]
    comparison = "=" if equality else "<="
    if terms and not equality and all(a < 0 for a, _ in terms):
        terms, bound, comparison = [(-a, name) for a, name in terms], -bound, ">="
    left = " ".join(_term(a, name) for a, name in terms) or "+ 0"
    return f"{'-' if left[0] == '-' else ''}{left[2:]} {comparison} {number(bound)}"


def _term(coefficient: Scalar, name: str) -> str:
    size = -coefficient if coefficient < 0 else coefficient
    return f"{'-' if coefficient < 0 else '+'} {'' if size == 1 else f'{number(size)} '}{name}"
