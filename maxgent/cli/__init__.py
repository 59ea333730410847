"""The command line: a thin layer that passes options to the API under the same names.

Each command is a module here with a docstring, which is its help, and `configure(parser)`.
`configure` names the function to call with `parser.set_defaults(verb="module:function")`.
An option that was not given is not passed, so defaults stand once, in the API.
"""

import json
import os
import pkgutil
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from maxgent.exact.errors import MaxgentError
from maxgent.progress import reporting_to_stderr

COMMANDS = (
    "solve",
    "points",
    "count",
    "verify",
    "threshold",
    "tightness",
    "hunt",
    "audit",
    "between",
    "fixtures",
    "export",
)


def build_parser() -> ArgumentParser:
    """Return the parser of every command."""
    parser = ArgumentParser(
        prog="maxgent", description="Exact verification of entropy concentration for counts."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"maxgent.cli.{name}")
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, argument_default=SUPPRESS
        )
        command.add_argument("--json", action="store_true", help="print JSON")
        module.configure(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    options = vars(build_parser().parse_args(arguments))
    try:
        status = _run(options)
        sys.stdout.flush()
    except MaxgentError as error:
        print(f"maxgent: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("maxgent: interrupted", file=sys.stderr)
        return 130
    except OSError as error:
        # Python flushes stdout again as it exits, which would fail the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"maxgent: {error}", file=sys.stderr)
        return 2
    return status


def _run(options: dict[str, object]) -> int:
    verb = pkgutil.resolve_name(str(options.pop("verb")))
    as_json = options.pop("json", False)
    with reporting_to_stderr():
        result = verb(**options)
    if hasattr(result, "write"):
        result.write(sys.stdout, as_json=as_json)
    else:
        print(json.dumps(result.to_json(), indent=2) if as_json else result)
    return int(result.exit_status)
