"""Turn what a user gives as PROBLEM into a `Problem`."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from maxgent.exact import examples
from maxgent.exact.errors import InputError
from maxgent.exact.problem import Problem
from maxgent.exact.rational import Number, excerpt, positive
from maxgent.files import read_text

ProblemLike: TypeAlias = Problem | str | os.PathLike[str] | Mapping[str, Any]

_READERS: dict[str, Callable[[str], Problem]] = {"text": Problem.from_text}
_ENDINGS: dict[str, str] = {}

_CONSTRAINTS = re.compile(r"[=<>≤≥⩽⩾≦≧≠;\n]| [-+−*] |\A\s*\Z")
_FILE_NAME = re.compile(r"\A(?:[/~]|\.\.?/)|\.[A-Za-z]+\Z")


def load(
    problem: ProblemLike,
    *,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
) -> Problem:
    """Return `problem` with `beta` set, and then scaled: β is multiplied along with b.

    A string is "-" for standard input, a bundled example, a file, or the constraints themselves.
    A mapping holds the arguments of `Problem.from_matrices`.

    >>> load("balls", scale="5/2")
    Problem.from_text('variables: r, g, b; r + g = 10; g + b <= 15')
    """
    if format is not None and format not in _READERS:
        raise InputError(f"format={excerpt(str(format))} is not one of {', '.join(_READERS)}")
    factor = positive(scale, "scale")
    found = _find(problem, format)
    if beta is not None:
        found = replace(found, beta=positive(beta, "beta"))
    return found.scaled(factor)


def _find(problem: ProblemLike, format: str | None) -> Problem:
    if isinstance(problem, Problem):
        return problem
    if isinstance(problem, Mapping):
        return Problem.from_matrices(**problem)
    if isinstance(problem, os.PathLike):
        return _read(problem, format)
    if not isinstance(problem, str):
        raise InputError(
            f"problem must be a Problem, text, a path or a mapping, not {type(problem).__name__}"
        )
    if problem in examples.names() and not os.path.isfile(problem):
        return examples.example(problem)
    if problem == "-" or os.path.exists(problem):
        return _read(problem, format)
    if _CONSTRAINTS.search(problem) and ("\n" in problem or not _FILE_NAME.search(problem)):
        return _READERS[format or "text"](problem)
    raise InputError(
        f"no such file or example: {excerpt(problem, 200)} "
        f"(the examples are {', '.join(examples.names())}; constraints need <=, >= or =)"
    )


def _read(path: str | os.PathLike[str], format: str | None) -> Problem:
    text = read_text(path)
    try:
        return _READERS[format or _ENDINGS.get(Path(path).suffix.lower(), "text")](text)
    except InputError as error:
        name = "standard input" if path == "-" else os.fspath(path)
        raise type(error)(f"{name}: {error}") from None
