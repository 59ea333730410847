"""Running barvinok: as `iscc`, or else through the islpy-barvinok wheel in a second Python.

Both are under the GPL and can run for very long in C. In a process of their own, they stay optional
and can be stopped.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Generator, Sequence
from importlib import metadata
from tempfile import TemporaryFile
from typing import NamedTuple

from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.rational import parse_integer

_ISLPY = "import sys, islpy\nfor line in sys.stdin: print(islpy.Set(line).card())"
_ANSWER = re.compile(r"\{ ([0-9]*) \}")


class Program(NamedTuple):
    """A command that reads one question a line, and prints one answer a line."""

    name: str
    command: tuple[str, ...]
    question: str


def installed() -> Program | None:
    """Find `iscc` on PATH, or else the wheel. Plain islpy has the same module, but cannot count."""
    if path := shutil.which("iscc"):
        return Program(path, (path,), "card {};\n")
    if any(metadata.distributions(name="islpy-barvinok")):
        return Program("islpy-barvinok", (sys.executable, "-P", "-c", _ISLPY), "{}\n")
    return None


def cardinalities(program: Program, sets: Sequence[str]) -> Generator[None, None, list[int]]:
    """Count the points of each set, or raise `Undecided` on anything but a clean answer.

    It yields while the program runs. `iscc` exits with 0 after a syntax error, so silence on
    stderr is part of a clean answer.
    """
    status, output, errors = yield from _run(program, "".join(map(program.question.format, sets)))
    lines = output.splitlines()
    answers = [_ANSWER.fullmatch(line) for line in lines]
    if status or errors:
        raise _failure(program, f"it exited with status {status} and said {errors[-300:]!r}")
    if None in answers:
        raise _failure(program, f"it printed {lines[answers.index(None)][:300]!r} for a count")
    if len(answers) != len(sets):
        raise _failure(program, f"it gave {len(answers)} answers to {len(sets)} questions")
    return [parse_integer(answer[1] or "0") for answer in answers if answer]


def _run(program: Program, questions: str) -> Generator[None, None, tuple[int, str, str]]:
    # Files, unlike pipes, never fill up or stay open after the process has gone.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(questions.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(program.command, stdin=given, stdout=output, stderr=errors)
        except OSError as error:
            raise _failure(program, f"it did not start ({error.strerror})") from error
        try:
            while process.poll() is None:
                yield
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        printed, said = (file.read().decode(errors="replace").strip() for file in (output, errors))
    return process.returncode, printed, said


def _failure(program: Program, cause: str) -> Undecided:
    return Undecided(f"barvinok failed ({program.name}): {cause}")
