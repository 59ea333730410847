"""Read the statements of a problem's text, in the terms of `grammar`.

statement = "variables:" name clauses {[","] name clauses}
          | "beta:" sum
          | [name "," {name ","}] chain clauses
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

from maxgent.exact import limits
from maxgent.exact.numbers.rational import excerpt, positive
from maxgent.exact.syntax import writer
from maxgent.exact.syntax.grammar import Grammar
from maxgent.exact.syntax.indices import Scope
from maxgent.exact.syntax.linear import CONSTANT, Coefficients, LinearForms, as_index, is_constant
from maxgent.exact.syntax.names import Names, is_sum_sign
from maxgent.exact.syntax.tokens import SUM_FORM, Tokens, quote
from maxgent.exact.syntax.tree import Chain, Name, Node, Scalar, Subscripted

_ENDS = ("end", "stop")
_REFUSED = {
    "<": "a strict < is not allowed: the set must be closed, so write <=; "
    "for whole counts, x < 3 is x <= 2",
    ">": "a strict > is not allowed: the set must be closed, so write >=; "
    "for whole counts, x > 3 is x >= 4",
    "!=": "'not equal' is not a linear constraint",
}
_LIST_NUMBER = re.compile(r"(?:[0-9]+\.|\([0-9]+(?:\.[0-9]+)*\))[ \t]+(?![ \t*/<>=≤≥])")
_BULLET = re.compile(r"[-–][ \t]")
_NUMBER_THEN_NAME = re.compile(r"[0-9.]+[ \t]+[^\W\d]")


class Constraint(NamedTuple):
    """terms·x = bound or terms·x ≤ bound, how messages name it, and its offset in the text."""

    terms: Coefficients
    bound: Scalar
    equality: bool
    source: str
    start: int


class Parsed(NamedTuple):
    """All that a text says."""

    variables: tuple[str, ...]
    constraints: list[Constraint]
    beta: Fraction | None


def parse(
    text: str,
    variables: Sequence[str] = (),
    sets: Mapping[str, Sequence[str]] = MappingProxyType({}),
    earlier: Iterable[Constraint] = (),
    resolve: Callable[[str], str] | None = None,
) -> Parsed:
    """Return what `text` says, exactly, or refuse it with the line, the column and the cause.

    Given `variables`, it may name no others. `sets` are lists of labels for indices to run over.
    `earlier` are the rows that the text adds to, which may show what a percentage is of.
    `resolve` turns any other name into one of `variables`, or refuses it.
    """
    tokens = Tokens(text)
    with tokens.placing_faults():
        return _Parser(tokens, Names(tokens, variables, resolve), sets).run(earlier)


def invites_negatives(coefficients: Iterable[Scalar], bound: Scalar, equality: bool) -> bool:
    """Tell whether a row, such as x ≥ −1, says something only of values below zero."""
    if equality or bound <= 0:
        return False
    terms = list(filter(None, coefficients))
    return bool(terms) and max(terms) < 0


def _no_function(name: str) -> str:
    if is_sum_sign(name):
        return f"a sum needs its index and range, as in {SUM_FORM}"
    return "a function is not linear; write an index as x[1], a product as x*(...)"


class _Parser:
    def __init__(self, tokens: Tokens, names: Names, sets: Mapping[str, Sequence[str]]) -> None:
        self._tokens = tokens
        self._names = names
        self._grammar = Grammar(tokens, ("sum",), _no_function)
        labels = {name: [*map(as_index, members)] for name, members in sets.items()}
        self._forms = LinearForms(tokens, self._names, labels)
        self._constraints: list[Constraint] = []
        self._beta: Fraction | None = None
        self._terms = 0

    def run(self, earlier: Iterable[Constraint]) -> Parsed:
        tokens = self._tokens
        while tokens.kind != "stop":
            if tokens.take("end") or tokens.take("and"):
                continue
            if tokens.kind != "keyword":
                self._statement()
            elif tokens.value.lower() == "beta":
                self._set_beta()
            elif tokens.value.lower() == "variables":
                self._declare()
            else:
                tokens.fail("a statistic belongs to a bound: for a problem, give --statistic")
            if tokens.kind not in (*_ENDS, "and"):
                self._grammar.refuse_comma()
                tokens.fail(f"expected ';' or a new line, found {tokens.describe()}")
        rows = (row.terms for row in self._constraints)
        linked = {name for terms in rows if len(terms) > 1 for name in terms}
        variables = self._names.in_order(self._grammar.exponents, linked)
        self._check_bullets()
        self._check_signs(variables)
        self._check_percentages(earlier)
        return Parsed(variables, self._constraints, self._beta)

    def _declare(self) -> None:
        tokens = self._tokens
        tokens.advance()
        while True:
            if tokens.kind not in ("name", "for", "if", "and", "or", "of"):
                tokens.fail(f"expected a variable's name, found {tokens.describe()}")
            node = self._grammar.name()
            clauses = self._grammar.clauses() if self._grammar.at_for() else []
            for scope in self._forms.instances(clauses, {}):
                self._names.declare(self._forms.variable(node, scope), node.start)
            tokens.take(",")
            if tokens.kind in _ENDS:
                return

    def _set_beta(self) -> None:
        tokens = self._tokens
        if self._beta is not None:
            tokens.fail("beta is given twice")
        tokens.advance()
        start = tokens.start
        form = self._forms.form(self._grammar.sum(), {})
        if not is_constant(form):
            tokens.fail("beta must be a number", start)
        self._beta = positive(form[CONSTANT], "beta")

    def _statement(self) -> None:
        tokens = self._tokens
        start, line = tokens.start, tokens.line()
        if _LIST_NUMBER.match(tokens.text, start):
            tokens.fail("this may number the line or multiply: remove it, or put * after it")
        firsts = self._first_side()
        chain = self._grammar.chain(firsts[0])
        self._check_comparisons(chain)
        clauses = self._grammar.clauses()
        source = f"line {line}: {excerpt(tokens.text[start : tokens.start].rstrip(), 80)}"
        with tokens.placing_faults(start):
            for scope in self._forms.instances(clauses, {}):
                where = ", ".join(f"{index} = {excerpt(str(v))}" for index, v in scope.items())
                self._add_rows(firsts, chain, scope, f"{source}, at {where}" if scope else source)

    def _first_side(self) -> list[Node]:
        """Read a sum or a list of names. Later in a chain, a list would be ambiguous."""
        tokens = self._tokens
        sides = [self._grammar.sum()]
        while isinstance(sides[0], Name | Subscripted) and tokens.take(","):
            sides.append(side := self._grammar.sum())
            if not isinstance(side, Name | Subscripted):
                tokens.fail("a list holds only names, as in x, y <= 4", side.start)
        return sides

    def _check_comparisons(self, chain: Chain) -> None:
        seen = set()
        for comparison, at in zip(chain.comparisons, chain.places, strict=True):
            seen.add(comparison)
            if comparison in _REFUSED:
                self._tokens.fail(_REFUSED[comparison], at)
            if seen >= {"<=", ">="}:
                cause = "a chain with both <= and >= is ambiguous: write two constraints"
                self._tokens.fail(cause, at)

    def _add_rows(self, firsts: list[Node], chain: Chain, scope: Scope, source: str) -> None:
        forms, start = self._forms, chain.sides[0].start
        lefts = [forms.form(side, scope) for side in firsts]
        for comparison, side in zip(chain.comparisons, chain.sides[1:], strict=True):
            right = forms.form(side, scope)
            if side is not chain.sides[-1] and not is_constant(lefts[0]):
                self._check_unjoined(side)
            for left in lefts:
                backwards = is_constant(left) and not is_constant(right)
                turned = comparison == ">=" or (comparison == "=" and backwards)
                form = forms.difference(*((right, left) if turned else (left, right)))
                self._terms += len(form)
                limits.check(self._terms, limits.MAX_SYMBOLS, "terms")
                limits.check(len(self._constraints) + 1, limits.MAX_ROWS, "rows")
                bound = -form.pop(CONSTANT, 0)
                self._constraints.append(Constraint(form, bound, comparison == "=", source, start))
            lefts = [right]

    def _check_unjoined(self, side: Node) -> None:
        """Refuse x <= 4 y <= 3, which is what two constraints become if a line break is lost."""
        if found := _NUMBER_THEN_NAME.match(self._tokens.plain, side.start):
            cause = "this may be one chain or two constraints: put * or ';' before the name"
            self._tokens.fail(cause, found.end() - 1)

    def _check_bullets(self) -> None:
        starts = sorted({row.start for row in self._constraints})
        if starts[1:] and all(_BULLET.match(self._tokens.text, start) for start in starts):
            cause = "a dash before every line may be a bullet or a minus: remove it, or write -x"
            self._tokens.fail(cause, starts[0])

    def _check_signs(self, variables: Sequence[str]) -> None:
        """Refuse a negative lower bound, unless the text also keeps its variables from below 0."""
        kept: set[str] = set()
        for row in self._constraints:
            if len(row.terms) == 1:
                ((name, a),) = row.terms.items()
                if a and (row.equality or a < 0) and a * row.bound >= 0:
                    kept.add(name)
        for row in self._constraints:
            if invites_negatives(row.terms.values(), row.bound, row.equality) and (
                free := [name for name, a in row.terms.items() if a and name not in kept]
            ):
                if self._is_stored(variables):
                    return
                listed = excerpt(", ".join(map(quote, free)), 60)
                self._tokens.fail(
                    "a negative lower bound has two readings, since counts are never negative: "
                    f"add '{listed} >= 0' to stop at 0, or shift the variables to keep the points "
                    "below it",
                    row.start,
                )

    def _is_stored(self, variables: Sequence[str]) -> bool:
        """Tell whether the text is, letter for letter, what `to_text` wrote in release 0.1.0."""
        text = self._tokens.text.strip()
        if not text.startswith("variables: "):
            return False
        limits.check_shape(len(self._constraints), len(variables))
        rows = (
            ([row.terms.get(name, 0) for name in variables], row.bound, row.equality)
            for row in self._constraints
        )
        lines = writer.statements(variables, self._beta, rows)
        return text in ("\n".join(lines), "; ".join(lines))

    def _check_percentages(self, earlier: Iterable[Constraint]) -> None:
        """Refuse a ≤ 12% among counts, where it may mean 12% of their total and not 0.12."""
        if (at := self._forms.bare_percentage) is None:
            return
        rows: list[Constraint] = [*earlier, *self._constraints]
        shares = any(len(r.terms) > 1 and {r.bound, *r.terms.values()} == {1} for r in rows)
        if not shares and not all(-1 <= row.bound <= 1 for row in rows):
            self._tokens.fail(
                "among amounts above 1, a percentage needs its whole: write 12% of (a + b), "
                "or 0.12",
                at,
            )
