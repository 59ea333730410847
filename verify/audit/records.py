"""The files of data/printed."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from maxgent.exact import examples
from maxgent.exact.problem import Problem

Record = Mapping[str, Any]


def read(name: str) -> Record:
    """Return the contents of data/printed/`name`.toml."""
    path = files("maxgent.data") / "printed" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def problem_of(text: str) -> Problem:
    """Return the problem that a record gives, by the name of an example or by its constraints."""
    return examples.example(text) if text in examples.names() else Problem.from_text(text)
