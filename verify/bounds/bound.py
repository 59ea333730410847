"""A user's bound in its two forms, text and function."""

import inspect
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from maxgent.exact.errors import Infeasible, InputError, MaxgentError, Unbounded, Undecided
from maxgent.exact.numbers.arithmetic import Undefined, settled
from maxgent.exact.numbers.enclosure import PROVING, Enclosure
from maxgent.exact.numbers.rational import excerpt
from maxgent.verify.bounds import formula
from maxgent.verify.bounds.case import BoundCase, Inequality
from maxgent.verify.bounds.evaluation import Evaluation, Unmet, check_constants
from maxgent.verify.bounds.recompile import compiled, exactly
from maxgent.verify.case import Case

Function: TypeAlias = Callable[[BoundCase], Inequality | Sequence[Inequality] | None]
"""A bound in Python. It returns `None` on a case that it says nothing of."""


class Outline(NamedTuple):
    """What a bound is about, the names that it reads, and the statistic that it is for."""

    subject: str
    names: frozenset[str]
    statistic: str | None = None


class UserBound(ABC):
    """It pickles, so that a cluster can work on it."""

    @property
    @abstractmethod
    def argument(self) -> str:
        """The value of `--bound` that gives it again."""

    @property
    def label(self) -> str:
        """How notes and messages give it."""
        return " ".join(self.argument.split())

    @property
    def legend(self) -> str:
        """How a figure names it."""
        return self.label

    def latex(self) -> str | None:
        """Write it for LaTeX's math mode, if it is text."""
        return None

    def growth(self, case: Case) -> tuple[Enclosure, Fraction] | None:
        """Return the a and p of its law K·c^p·e^(ac) in the scale, if it is text and has one."""
        return None

    @abstractmethod
    def inequalities(self, case: BoundCase) -> Sequence[Inequality]:
        """Return what it states of `case`, on one subject; or raise `Unmet` or `Undefined`."""

    @abstractmethod
    def outline(self, cases: Iterable[Case]) -> Outline | None:
        """Say what it is about. A function shows that only on a case that it applies to."""


@dataclass(frozen=True)
class TextBound(UserBound):
    """A formula, which is refused at once if it cannot be read."""

    text: str
    name: str | None = None
    """That of a bundled bound."""
    stem: str | None = None
    """That of the file which held it."""

    def __post_init__(self) -> None:
        check_constants(self.formula)

    @property
    def formula(self) -> formula.Formula:
        """The text, read."""
        return formula.read(self.text)

    @property
    def argument(self) -> str:
        """A bundled bound's name, or else the text on one line, so that a replay needs no file."""
        return self.name or self.formula.tokens.one_line()

    @property
    def legend(self) -> str:
        """The name of its file, if it has one."""
        return self.stem or self.label

    def latex(self) -> str | None:
        """Write it in the paper's symbols, unless sympy finds it too deep or a number too long."""
        from maxgent.verify.bounds.typeset import latex

        try:
            return latex(self.formula)
        except (RecursionError, ValueError):
            return None

    def growth(self, case: Case) -> tuple[Enclosure, Fraction] | None:
        """Ask sympy for the law."""
        from maxgent.verify.bounds.asymptotics import growth

        return growth(self.formula, case)

    def inequalities(self, case: BoundCase) -> Sequence[Inequality]:
        """Work the formula out."""
        return Evaluation(self.formula, case).inequalities()

    def outline(self, cases: Iterable[Case]) -> Outline:
        """The text says it all."""
        read = self.formula
        names = read.names | {"theta"} if "C3_prime" in read.names else read.names
        return Outline(read.subject, names, read.statistic)


class _PythonBound(UserBound):
    @abstractmethod
    def _function(self) -> Function:
        """Return the user's function."""

    def inequalities(self, case: BoundCase) -> Sequence[Inequality]:
        """Call the function, in exact arithmetic."""
        function, token = exactly(self._function()), PROVING.set(True)
        try:
            stated: Any = function(case)
        except MaxgentError:
            raise
        except ZeroDivisionError:
            raise Undefined("undefined: division by zero") from None
        except Exception as error:
            raise _raised(self.label, error) from error
        finally:
            PROVING.reset(token)
        found = [*stated] if isinstance(stated, list | tuple) else [stated]
        if stated is None or not found:
            raise Unmet("the function states no bound on this case")
        if not all(isinstance(entry, Inequality) for entry in found):
            raise InputError(
                f"{self.label} returned {type(stated).__name__}: return an inequality, such as "
                "case.ratio >= exp(case.eta * case.g_star), or None"
            )
        if len({entry.subject for entry in found}) > 1:
            raise InputError(f"{self.label} bounds several subjects: give each its own function")
        return found

    def outline(self, cases: Iterable[Case]) -> Outline | None:
        """Call the function on `cases` until it states a bound, and see what it read."""
        for case in cases:
            read: set[str] = set()
            try:
                if case.unscaled.m:
                    (first, *_) = settled(stating(self, case, read), "the bound")
                    return Outline(first.subject, frozenset(read))
            except (Unmet, Undefined, Undecided, Infeasible, Unbounded):
                continue
        return None


def stating(bound: UserBound, case: Case, read: set[str]) -> Callable[[], Sequence[Inequality]]:
    """Return the function that states `bound` on `case` at the working precision."""
    return lambda: bound.inequalities(BoundCase(case, read))


@dataclass(frozen=True)
class FunctionBound(_PythonBound):
    """A function of this process, such as one written in a notebook."""

    function: Function

    @property
    def argument(self) -> str:
        """Its module's file, or else FILE.py, which stands for the file that it is to be put in."""
        module = sys.modules.get(getattr(self.function, "__module__", ""))
        path = getattr(module, "__file__", None)
        importable = path and getattr(module, self.label, None) is self.function
        main = getattr(module, "__name__", "") == "__main__"
        return f"{path if importable and not main else 'FILE.py'}:{self.label}"

    @property
    def label(self) -> str:
        """The function's name."""
        name = getattr(self.function, "__name__", "")
        return name if name.isidentifier() else "bound"

    def _function(self) -> Function:
        return self.function


@dataclass(frozen=True)
class FileBound(_PythonBound):
    """A function of a Python file. It carries the source, since a worker may not have the file."""

    path: str
    source: str
    name: str | None = None

    def __post_init__(self) -> None:
        self._function()

    @property
    def argument(self) -> str:
        """The file, and the function if one was named."""
        return f"{self.path}:{self.name}" if self.name else self.path

    def _function(self) -> Function:
        return _defined(self.path, self.source, self.name)


@lru_cache(maxsize=16)
def _defined(path: str, source: str, name: str | None) -> Function:
    """Run a file as a module, and take the function named, or `bound`, or its only public one."""
    module = ModuleType("_maxgent_bound")
    module.__file__ = path
    sys.modules[module.__name__] = module  # where dataclasses and typing look for it
    try:
        exec(compiled(source, path), vars(module))
    except Exception as error:
        raise _raised(path, error) from error
    own = [
        key
        for key, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and key[0] != "_"
    ]
    chosen = name or (own[0] if len(own) == 1 and not hasattr(module, "bound") else "bound")
    function: Function | None = getattr(module, chosen, None)
    if function is None or not callable(function):
        choice = f"write {path}:NAME, with one of {', '.join(own)}" if own else "define one"
        raise InputError(f"{path} has no function '{excerpt(chosen)}': {choice}")
    return function


def _raised(name: str, error: Exception) -> InputError:
    """Report an error of the user's code, with the line of their outermost frame."""
    if isinstance(error, SyntaxError):
        return InputError(f"{name}: line {error.lineno} is not Python: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)[1:]
    place = f" at line {frames[0].lineno}" if frames else ""
    return InputError(f"{name} raised {type(error).__name__}{place}: {excerpt(str(error), 200)}")
