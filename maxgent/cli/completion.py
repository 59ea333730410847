"""`--completion SHELL` prints a completion script. shtab is imported only then."""

from argparse import Action, ArgumentParser
from typing import Any

SHELLS = ("bash", "zsh", "fish", "tcsh")


class PrintCompletion(Action):
    """Prints the script for the shell that is named, and exits."""

    def __call__(
        self, parser: ArgumentParser, namespace: Any, values: Any, option_string: Any = None
    ) -> None:
        import shtab

        _mark_files(parser, shtab.FILE)
        print(shtab.complete(parser, values))
        parser.exit()


def _mark_files(parser: ArgumentParser, files: object) -> None:
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for command in action.choices.values():
                _mark_files(command, files)
        elif str(action.metavar).startswith(("PROBLEM", "FILE")):
            action.complete = files  # type: ignore[attr-defined]
