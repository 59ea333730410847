"""Ground truth for other programs: `make`, `check` and `load` files of fixtures."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from maxgent import progress
from maxgent.api.options import running
from maxgent.api.options.cases import case_of
from maxgent.api.options.digits import whole
from maxgent.api.options.names import names_in
from maxgent.api.run import recorded
from maxgent.enumerate.runtime.control import Control
from maxgent.exact.between.bounds import Bounds
from maxgent.exact.errors import InputError, MaxgentError
from maxgent.exact.numbers.rational import Number, meant, rational
from maxgent.exact.problem import Problem
from maxgent.formats.additions import Also, with_also
from maxgent.formats.files import path_of, read_text, write_atomically
from maxgent.formats.problems import ProblemLike
from maxgent.formats.user_bounds import BoundLike, load_bounds
from maxgent.formats.vectors import VectorLike, read_counts, read_prior
from maxgent.reports.result import Result, Table
from maxgent.reports.targets import target
from maxgent.verify.bounds.bound import TextBound
from maxgent.verify.case import Case
from maxgent.verify.counter import SharedCounter
from maxgent.verify.fixtures import answers, document
from maxgent.verify.fixtures.corpus import corpus_questions
from maxgent.verify.fixtures.family import seeded
from maxgent.verify.fixtures.question import Odds, Question, TailQuestion

__all__ = ["Checked", "Difference", "Fixture", "Made", "check", "load", "make", "schema"]

MAX_BYTES = 200_000_000
MAX_COUNT = 20_000
TIME_LIMIT = 600
"""The default seconds for one count. Past it the job fails, so no answer depends on it."""


class Fixture(dict[str, Any]):
    """One fixture, as its JSON. pytest names a parametrised test after it."""

    @property
    def __name__(self) -> str:
        return str(self["name"])


def schema() -> dict[str, Any]:
    """Return the JSON Schema of the files that this release writes."""
    return document.schema()


def load(
    path: str | os.PathLike[str] | None = None,
    *,
    tag: str | Iterable[str] = (),
    without: str | Iterable[str] = (),
) -> list[Fixture]:
    """Return the fixtures that have every `tag` and none of `without`, by default from the corpus.

    >>> load(tag=["paper", "forced-zeros"])[0]["counts"]["all"]["points"]
    '27668195861321852032'
    """
    wanted, unwanted = ({*names_in(() if tags is None else tags)} for tags in (tag, without))
    shipped = json.loads(document.shipped("corpus.json"))["fixtures"]
    found = shipped if path is None else document.loads(read_text(path, limit=MAX_BYTES), str(path))
    # A misspelt tag would select nothing, and a test over nothing passes.
    known = {name for fixture in (*shipped, *found) for name in fixture["tags"]}
    if unknown := (wanted | unwanted) - known:
        raise InputError(f"tag={min(unknown)} is unknown; the tags are {', '.join(sorted(known))}")
    return [Fixture(f) for f in found if wanted <= {*f["tags"]} and unwanted.isdisjoint(f["tags"])]


@dataclass(frozen=True, repr=False)
class Made(Result):
    """New fixtures, and the file that holds them, if any."""

    fixtures: tuple[Fixture, ...]
    out: str | None

    def to_json(self) -> dict[str, Any]:
        """Return the file, the number of fixtures, and how many have each tag."""
        tags = Counter(sorted(tag for fixture in self.fixtures for tag in fixture["tags"]))
        return {"out": self.out, "fixtures": len(self.fixtures), "tags": dict(tags)}

    def tables(self) -> Sequence[Table]:
        """Show how many fixtures have each tag."""
        rows = [(f"  {tag}", str(count)) for tag, count in self.to_json()["tags"].items()]
        place = f" in {self.out}" if self.out else ""
        return [Table(rows, title=f"{_fixtures(len(self.fixtures))}{place}")]


@recorded
def make(
    problem: ProblemLike | Bounds | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    seed: int | None = None,
    count: int | None = None,
    family: str | None = None,
    corpus: bool = False,
    claim: str | Iterable[str] = (),
    bound: BoundLike = None,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    cumulative: bool = False,
    delta: Number = 0,
    eta: Number | None = None,
    theta: Number | None = None,
    epsilon: Number | None = None,
    zeta: Number = 1,
    prior: VectorLike | None = None,
    observed: VectorLike | None = None,
    event: str | Iterable[str] = (),
    statistic: str | None = None,
    at_least: Number | None = None,
    marginals: bool = False,
    time_limit: Number | None = None,
    threads: int | None = None,
) -> Made:
    """Return the fixture for `problem`, or `count` of a `family` for `seed`, or the `corpus`.

    The options from `claim` to `zeta` go with a problem, as in `verify`, and those from `prior` to
    `marginals` ask for its probabilities. The same arguments give the same bytes in `out`, which is
    written whole or not at all, and replaced only with `force`.
    """
    out = None if out is None else path_of(out, "out")
    if (problem is not None) + ((seed, count, family) != (None, None, None)) + corpus > 1:
        raise InputError("give one of a problem, --seed with --count, and --corpus")
    case = case_of(
        problem,
        scale=scale,
        beta=beta,
        format=format,
        also=also,
        cumulative=cumulative,
        delta=delta,
        eta=eta,
        theta=theta,
        epsilon=epsilon,
        zeta=zeta,
    )
    weighed = (
        event or marginals or any(x is not None for x in (prior, observed, statistic, at_least))
    )
    if problem is None and (weighed or claim or bound or beta or format or also or case != Case()):
        raise InputError("options that describe a problem need one; a family draws its own")
    count = 20 if count is None else whole(count, "count", 1, MAX_COUNT)
    if out is not None:
        _require_writable(out, force, problem)
    control = running.control(time_limit=time_limit, threads=threads)
    if problem is not None:
        asked = replace(Question.on("problem", case, *names_in(claim)), user_bounds=_texts(bound))
        if weighed:
            odds = _odds(asked.problem, prior, observed, event, statistic, at_least)
            asked = replace(asked, odds=replace(odds, marginals=bool(marginals)))
        questions = [asked]
    elif corpus:
        questions = corpus_questions()
    else:
        questions = [seeded(seed or 0, index, family or "counts") for index in range(count)]
    made: list[Fixture] = []
    for asked in questions:
        progress.progress(f"making fixture {len(made) + 1} of {len(questions)}")
        made.append(Fixture(answers.answer(_limited(asked, control))))
    if out is not None:
        write_atomically(out, document.dumps(made), overwrite=force)
    return Made(tuple(made), None if out is None else os.fspath(out))


def _texts(bound: BoundLike) -> tuple[str, ...]:
    """Write each bound out, a bundled one too: a later release may word that otherwise."""
    texts = []
    for name, found in load_bounds(bound).items():
        if not isinstance(found, TextBound):
            raise InputError(f"{name} is Python, which a fixture cannot hold: give it as text")
        texts.append(found.formula.tokens.one_line())
    return tuple(texts)


def _odds(
    problem: Problem,
    prior: VectorLike | None,
    observed: VectorLike | None,
    event: str | Iterable[str],
    statistic: str | None,
    at_least: Number | None,
) -> Odds:
    if (at_least is not None and statistic is None) or (statistic and observed is at_least is None):
        raise InputError("--at-least needs --statistic, which needs it or --observed")
    tails: list[TailQuestion] = []
    statistic = statistic and statistic.lower()
    if observed is not None:
        counts = read_counts(observed, problem)
        tails += Odds.p_values(counts) if statistic is None else [TailQuestion(statistic, counts)]
    if statistic is not None and at_least is not None:
        tails.append(TailQuestion(statistic, rational(meant(at_least), "at_least")))
    texts, known = [event] if isinstance(event, str) else event, len(problem.rows)
    events = tuple(with_also(problem, text, option="--event").rows[known:] for text in texts)
    return Odds(None if prior is None else read_prior(prior, problem), events, tuple(tails))


def _limited(asked: Question, control: Control) -> Question:
    """With no time limit for the whole run, each fixture has `TIME_LIMIT`."""
    own = control.within(TIME_LIMIT) if control.remaining() == math.inf else control
    return replace(asked, case=replace(asked.case, counter=SharedCounter(own)))


def _require_writable(out: str | os.PathLike[str], force: bool, problem: object) -> None:
    target(out, "out", [Path(out).suffix.lower()], problem)
    if os.path.exists(out) and not force:
        raise InputError(f"{os.fspath(out)} already exists; pass --force to replace it")


@dataclass(frozen=True)
class Difference:
    """A field whose stored value is not the one computed."""

    fixture: str
    field: str
    stored: Any
    computed: Any


@dataclass(frozen=True, repr=False)
class Checked(Result):
    """How many fixtures were recomputed, and every field that differs."""

    fixtures: int
    differences: tuple[Difference, ...]

    @property
    def exit_status(self) -> int:
        """1 if a field differs."""
        return int(bool(self.differences))

    def to_json(self) -> dict[str, Any]:
        """Return `fixtures`, a number, and `differences`."""
        return {"fixtures": self.fixtures, "differences": list(map(vars, self.differences))}

    def tables(self) -> Sequence[Table]:
        """Show each difference."""
        rows = [(d.fixture, d.field, *_contrast(d.stored, d.computed)) for d in self.differences]
        header = ("fixture", "field", "stored", "computed") if rows else ()
        outcome = f"fields that differ: {len(rows)}" if rows else "all agree"
        return [Table(rows, header, notes=[f"{_fixtures(self.fixtures)} recomputed; {outcome}"])]


@recorded
def check(
    path: str | os.PathLike[str] | None = None,
    *,
    time_limit: Number | None = None,
    threads: int | None = None,
) -> Checked:
    """Recompute every answer in a file, by default the corpus, adding methods where there are any.

    A damaged file, or one of a newer format, raises `InputError`.
    """
    control = running.control(time_limit=time_limit, threads=threads)
    text = document.shipped("corpus.json") if path is None else read_text(path, limit=MAX_BYTES)
    fixtures = document.loads(text, str(path or "the corpus"))
    found = []
    for number, stored in enumerate(fixtures, start=1):
        progress.progress(f"checking fixture {number} of {len(fixtures)}")
        try:
            computed = answers.answer(_limited(Question.from_json(stored), control), thorough=True)
        except MaxgentError as error:
            raise type(error)(f"fixture {number} ({stored['name'][:60]}): {error}") from None
        found += [Difference(stored["name"], *d) for d in document.differences(stored, computed)]
    return Checked(len(fixtures), tuple(found))


def _fixtures(count: int) -> str:
    return f"{count} fixture{'s' * (count != 1)}"


def _contrast(*values: Any) -> list[str]:
    """Shorten two values round the first place where they differ."""
    texts = [value if isinstance(value, str) else json.dumps(value) for value in values]
    pairs = enumerate(zip(*texts, strict=False))
    start = max(0, next((i for i, (a, b) in pairs if a != b), min(map(len, texts))) - 40)
    end = start + 50
    return ["…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts]
