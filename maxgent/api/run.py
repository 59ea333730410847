"""Every result records its run: the version, and a shell command that computes it again.

A verb needs to do nothing for this. The package and the command line both pass it through
`recorded`, and an option has the same name in both, so the command follows from the arguments.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from maxgent.api.command import command
from maxgent.exact.deadline import OVERTIME, Deadline, current, enforced
from maxgent.exact.numbers.rational import positive
from maxgent.formats.files import PIPED
from maxgent.formats.problems import find
from maxgent.reports.result import RunRecord

P = ParamSpec("P")
R = TypeVar("R")

_NOT_REPLAYED = ("client", "scheduler")
"""A cluster changes no result, and whoever replays the run has another."""
_GRACE_SECONDS = 1.2
"""After the time limit, a verb has this long to put together what it has proved."""
_STARTED: ContextVar[Callable[[], RunRecord] | None] = ContextVar("_STARTED", default=None)


def current_run() -> RunRecord | None:
    """Return the run that is under way, for the files that a verb writes before it returns."""
    return started() if (started := _STARTED.get()) else None


def recorded(verb: Callable[P, R]) -> Callable[P, R]:
    """Return `verb`, with `run` set on each of its results."""
    if hasattr(verb, "__wrapped__"):
        return verb
    signature = inspect.signature(verb)
    name = ["fixtures"] * verb.__module__.endswith(".fixtures") + [verb.__name__]

    def run_of(given: dict[str, Any]) -> RunRecord:
        if _is_data(given.get("problem")):
            cumulative = bool(given.get("cumulative"))
            given["problem"] = find(given["problem"], given.get("format"), cumulative=cumulative)
        keys = [key for key in signature.parameters if key not in _NOT_REPLAYED]
        values = {key: _frozen(given.get(key)) for key in keys}
        keyword = inspect.Parameter.KEYWORD_ONLY
        positional = [key for key in values if signature.parameters[key].kind is not keyword]
        return RunRecord(partial(command, name, values, positional, PIPED.get()))

    @wraps(verb)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        given = signature.bind(*arguments, **options).arguments
        given = {key: list(v) if isinstance(v, Iterator) else v for key, v in given.items()}
        PIPED.set("")
        token = _STARTED.set(lambda: run_of(given))
        try:
            with enforced(last_moment(given)):
                result = verb(**given)  # type: ignore[call-arg]
        finally:
            _STARTED.reset(token)
        if "bounds" in given and not isinstance(given["bounds"], str | os.PathLike):
            given["bounds"] = result.bounds  # type: ignore[attr-defined]
        object.__setattr__(result, "run", run_of(given | getattr(result, "replayed", {})))
        return result

    return call


def last_moment(given: Mapping[str, Any], grace: float = _GRACE_SECONDS) -> Deadline:
    """Return when even steps with no partial answer stop. A checkpoint must first advance."""
    if given.get("time_limit") is None:
        return current()
    grace += OVERTIME * (given.get("checkpoint") is not None)
    limit = float(min(positive(given["time_limit"], "time_limit"), Fraction(10**300)))
    return replace(Deadline.after(limit + grace), limit=limit)


def _is_data(problem: object) -> bool:
    return isinstance(problem, Iterable) and not isinstance(problem, str)


def _frozen(value: Any) -> Any:
    """Copy what the caller might change, since the command is written only when asked for."""
    if isinstance(value, Mapping):
        return tuple(f"{k}={v}" for k, v in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(_frozen(entry) for entry in value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value
