"""`between`: the maximum entropy distribution between lower and upper bounds."""

import csv
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice, product
from math import prod
from typing import Any, TextIO

from maxgent.exact.bounds import ONE, Bounds, Distribution, Marginal, Mpq, Side, plain
from maxgent.exact.bounds_optimum import joint, maximize_between
from maxgent.exact.enclosure import Enclosure
from maxgent.exact.errors import InputError
from maxgent.exact.problem import Problem
from maxgent.exact.rational import Number, spell
from maxgent.formats.bounds import BoundsLike, read_bounds
from maxgent.formats.spreadsheet import as_text
from maxgent.reports.targets import FIGURE_ENDINGS, target
from maxgent.result import Result, Table

MAX_JOINT = 1_000_000
"""The most outcomes of a joint distribution that are written out."""
MAX_OUTPUT = 10**9
_LONGEST_IN_A_TABLE = 60


def between(
    bounds: BoundsLike,
    *,
    cumulative: bool = False,
    crossing: bool = False,
    start: Number | None = None,
    equal_widths: bool = False,
    joint: bool = False,
    compact: bool = False,
    csv: bool = False,
    plot: str | os.PathLike[str] | None = None,
) -> "Between":
    """Return the maximum entropy distribution between bounds, exact and proved optimal.

    `bounds` is a CSV file or Python data, and bounds P(X ≤ outcome) if `cumulative`. For
    `crossing`, `start` and `equal_widths` see `read_bounds`. `plot` is a file for a picture.
    `joint`, `compact` and `csv` change only what is printed.

    >>> between({"rain": ("0.5", "0.8"), "sun": (None, "10%"), "fog": None}).p
    {'rain': Fraction(1, 2), 'sun': Fraction(1, 10), 'fog': Fraction(2, 5)}
    """
    picture = None if plot is None else target(plot, "plot", FIGURE_ENDINGS, bounds)
    read = read_bounds(
        bounds, cumulative=cumulative, crossing=crossing, start=start, equal_widths=equal_widths
    )
    if joint and read.cells > MAX_JOINT:
        raise InputError(
            f"the joint distribution has over {MAX_JOINT} outcomes; "
            "each is the product of its marginal probabilities"
        )
    answers = maximize_between(read)
    if picture:
        from maxgent.reports import band, figures

        figures.save(band.draw(read, answers), picture)
    return Between(read, answers, joint, compact, csv)


@dataclass(frozen=True, repr=False)
class Certificate:
    """What proves one variable's distribution optimal; docs/between.md has the conditions."""

    level: Fraction | None
    """The δ of Abbas's formula (38). Cumulative bounds have none."""
    sides: Mapping[str, Side]
    """The bound that each outcome sits on."""


class Joint(Mapping[tuple[str, ...], Fraction]):
    """The product of the marginals. An entry is computed when it is asked for."""

    def __init__(self, marginals: Sequence[Mapping[str, Fraction]]) -> None:
        self._marginals = marginals

    def __getitem__(self, outcomes: tuple[str, ...]) -> Fraction:
        if not isinstance(outcomes, tuple) or len(outcomes) != len(self._marginals):
            raise KeyError(outcomes)
        factors = (p[str(outcome)] for p, outcome in zip(self._marginals, outcomes, strict=True))
        return prod(factors, start=Fraction(1))

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return product(*self._marginals)

    def __len__(self) -> int:
        return prod(map(len, self._marginals))


@dataclass(frozen=True, repr=False)
class Between(Result):
    """The distribution of each variable. Without a `variable` column there is one, named ""."""

    bounds: Bounds
    _answers: tuple[Distribution, ...]
    _list_joint: bool = False
    _compact: bool = False
    _csv: bool = False

    @cached_property
    def marginals(self) -> dict[str, dict[str, Fraction]]:
        """The probability of each outcome of each variable."""
        found = {}
        for marginal, answer in self._pairs():
            level = None if answer.level is None else plain(answer.level)
            p = (level if level and p is answer.level else plain(p) for p in answer.p)
            found[marginal.name] = dict(zip(marginal.outcomes, p, strict=True))
        return found

    @cached_property
    def certificates(self) -> dict[str, Certificate]:
        """The proof for each variable, which has been checked."""
        return {
            marginal.name: Certificate(
                None if answer.level is None else plain(answer.level),
                dict(zip(marginal.outcomes, answer.sides, strict=True)),
            )
            for marginal, answer in self._pairs()
        }

    @property
    def p(self) -> dict[str, Fraction]:
        """The probability of each outcome of the only variable."""
        return self.marginals[self._only_name()]

    @property
    def certificate(self) -> Certificate:
        """The proof for the only variable."""
        return self.certificates[self._only_name()]

    @property
    def joint(self) -> Joint:
        """The joint distribution, by a tuple with one outcome for each variable."""
        return Joint(list(self.marginals.values()))

    def to_problem(self) -> Problem:
        """Return the bounds as constraints on the joint distribution, to scale and count."""
        return self.bounds.to_problem()

    def to_json(self) -> dict[str, Any]:
        """Return `p` and `certificate`, or `marginals` and `certificates` by variable."""
        p, certificates = {}, {}
        for marginal, answer in self._pairs():
            p[marginal.name] = dict(zip(marginal.outcomes, self._spelt(answer), strict=True))
            proof: dict[str, Any] = {} if answer.level is None else {"level": str(answer.level)}
            proof["sides"] = dict(zip(marginal.outcomes, answer.sides, strict=True))
            if not marginal.equally_spaced:
                widths = map(str, marginal.widths)
                proof["widths"] = dict(zip(marginal.outcomes, widths, strict=True))
            certificates[marginal.name] = proof
        found: dict[str, Any] = {"cumulative": self.bounds.cumulative}
        if "" in p:
            found |= {"p": p[""], "certificate": certificates[""]}
        else:
            found |= {"marginals": p, "certificates": certificates}
        if self._list_joint:
            found["joint"] = [{"outcomes": row[:-1], "p": row[-1]} for row in self._joint_rows()]
        return found

    def tables(self) -> Sequence[Table]:
        """Return one table a variable, and the joint distribution if that was asked for."""
        tables = [self._table(marginal, answer) for marginal, answer in self._pairs()]
        if self._list_joint:
            tables.append(Table(list(self._joint_rows()), self._joint_header(), "joint"))
        return tables

    def write(self, stream: TextIO, *, as_json: bool) -> None:
        """Print the result piece by piece, since a long level may stand in every row."""
        if as_json and self._csv:
            raise InputError("choose one of --json and --csv")
        self._require_printable(in_full=as_json or self._csv)
        if as_json:
            pieces = json.JSONEncoder(indent=2).iterencode(self.to_json())
            while batch := "".join(islice(pieces, 1000)):
                stream.write(batch)
            stream.write("\n")
        elif self._csv:
            csv.writer(stream, lineterminator="\n").writerows(self._csv_rows())
        else:
            print(self, file=stream)

    def _pairs(self) -> Iterator[tuple[Marginal, Distribution]]:
        return zip(self.bounds.marginals, self._answers, strict=True)

    def _only_name(self) -> str:
        if len(self._answers) > 1:
            raise AttributeError("there are several variables: use marginals and certificates")
        return self.bounds.marginals[0].name

    def _spelt(self, answer: Distribution) -> list[str]:
        return _spelt(answer, "level" if self._compact else str(answer.level))

    def _require_printable(self, *, in_full: bool) -> None:
        """A level can be as long as all the bounds together, and be repeated in every row."""
        size = 0
        for answer in self._answers:
            rows = answer.sides.count("neither") * (in_full and not self._compact)
            rows += self.bounds.cells if self._list_joint else 0
            size += 2 * rows * (answer.level or ONE).denominator.num_digits()
        if size > MAX_OUTPUT:
            raise InputError(
                f"the exact level, repeated in its rows, would fill {size // 10**9} GB; "
                "pass --compact, without --joint"
            )

    def _joint_header(self) -> list[str]:
        return [*(marginal.name or "outcome" for marginal in self.bounds.marginals), "p"]

    def _joint_rows(self) -> Iterator[list[str]]:
        outcomes = product(*(marginal.outcomes for marginal in self.bounds.marginals))
        return ([*cell, spell(p)] for cell, p in zip(outcomes, joint(self._answers), strict=True))

    def _csv_rows(self) -> Iterator[list[str]]:
        if self._list_joint:
            yield [*map(as_text, self._joint_header()), "decimal"]
            outcomes = product(*(map(as_text, m.outcomes) for m in self.bounds.marginals))
            for cell, p in zip(outcomes, joint(self._answers), strict=True):
                yield [*cell, spell(p), repr(float(p))]
            return
        named = bool(self.bounds.marginals[0].name)
        yield ["variable"] * named + ["outcome", "p", "decimal", "bound"]
        for marginal, answer in self._pairs():
            columns = marginal.outcomes, self._spelt(answer), _floats(answer), answer.sides
            name = [as_text(marginal.name)] * named
            for outcome, text, decimal, side in zip(*columns, strict=True):
                yield [*name, as_text(outcome), text, repr(decimal), side]

    def _table(self, marginal: Marginal, answer: Distribution) -> Table:
        level = str(answer.level)
        long = self._compact or len(level) > _LONGEST_IN_A_TABLE
        columns = {
            "outcome": marginal.outcomes,
            "p": _spelt(answer, "level" if long else level),
            "≈": [f"{p:.6g}" for p in _floats(answer)],
        }
        if answer.level is None:
            columns["cumulative"] = list(map(str, accumulate(answer.p)))
            notes = [_objective(marginal)]
        else:
            notes = [f"level δ = {_shown(answer.level)}"]
        columns["bound"] = ["" if side == "neither" else side for side in answer.sides]
        return Table(list(zip(*columns.values(), strict=True)), list(columns), marginal.name, notes)


def _spelt(answer: Distribution, level: str) -> list[str]:
    return [level if p is answer.level else str(p) for p in answer.p]


def _floats(answer: Distribution) -> list[float]:
    level = float(answer.level or 0)
    return [level if p is answer.level else float(p) for p in answer.p]


def _shown(number: Mpq) -> str:
    return Enclosure(number, number).show()


def _objective(marginal: Marginal) -> str:
    if marginal.edges is None or marginal.equally_spaced:
        return "the taut string, which maximises −Σ p ln p"
    return (
        "the taut string over cells of unequal width Δ, which maximises −Σ p ln(p/Δ); "
        f"the first cell starts at {_shown(marginal.edges[0])}"
    )
