"""The command line: a thin layer that passes options to the API under the same names.

Each command is a module here with a docstring, which is its help, and `configure(parser)`.
`configure` names the function to call with `parser.set_defaults(verb="module:function")`.
An option that was not given is not passed, so defaults stand once, in the API.
"""

import atexit
import gc
import io
import os
import pkgutil
import re
import sys
import traceback
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from maxgent.cli import interrupt
from maxgent.cli.completion import SHELLS, PrintCompletion
from maxgent.exact.errors import MaxgentError
from maxgent.progress import reporting_to_stderr
from maxgent.version import __version__

COMMANDS = (
    "solve",
    "points",
    "count",
    "probability",
    "pvalue",
    "marginals",
    "verify",
    "threshold",
    "tightness",
    "hunt",
    "audit",
    "between",
    "fixtures",
    "export",
)


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # argparse takes -1/2, -1e-3 and -x+y<=3 for unknown options. Here they are values.
        self._negative_number_matcher = re.compile(r"-(?![-a-zA-Z])|-[^-].*[=<>≤≥]")


def build_parser(names: Sequence[str] = COMMANDS) -> ArgumentParser:
    """Return the parser of some commands."""
    parser = _Parser(
        prog="maxgent",
        description="Exact verification of entropy concentration for counts.",
        epilog="Try: maxgent verify balls --eta 0.1. Exit status: 0 done, 1 a claim fails or a "
        "fixture differs, 2 input refused, 3 undecided.",
        argument_default=SUPPRESS,
    )
    parser.add_argument("--version", action="version", version=f"maxgent {__version__}")
    parser.add_argument(
        "--completion", action=PrintCompletion, choices=SHELLS, help="print a completion script"
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in names:
        module = import_module(f"maxgent.cli.{name}")
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, argument_default=SUPPRESS
        )
        command.add_argument("--json", action="store_true", help="print JSON")
        module.configure(command)
    return parser


def run() -> NoReturn:
    """Run the command that this process was given, and end the process."""
    interrupt.watch()
    # Our matrices are small, so BLAS threads would only compete with ours. The garbage collector
    # would spend the start of the run on the objects that imports make.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(500_000)
    # bs4 decodes our files. Its CSS selectors take most of its import, and we use none.
    _defer("soupsieve")
    # Registered first, this runs after the libraries' own clean-up. It spares Python the work of
    # taking every module apart, which is a tenth of a short run.
    statuses: list[int] = []
    atexit.register(lambda: [os._exit(status) for status in statuses])
    statuses.append(status := main())
    if status == interrupt.STATUS:
        interrupt.leave()
    sys.exit(status)


def _defer(name: str) -> None:
    """Let `import name` cost nothing until the module is used. `LazyLoader` loads it at once."""

    def load(attribute: str) -> Any:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), attribute)

    stand_in = ModuleType(name)
    vars(stand_in)["__getattr__"] = load
    sys.modules.setdefault(name, stand_in)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if sys.stdout is None:
        return _stop(2, "standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if arguments is None else arguments
    try:
        try:
            parser = build_parser([word for word in words[:1] if word in COMMANDS] or COMMANDS)
            options, rest = parser.parse_known_args(words)
            if rest:
                loose = not rest[0].startswith("--")
                hint = "; put constraints in quotes, and commas between numbers" * loose
                parser.error(f"unrecognized arguments: {' '.join(rest)}{hint}")
            return _run(vars(options))
        finally:
            _flush()
    except MaxgentError as error:
        return _stop(error.exit_status, str(error))
    except KeyboardInterrupt:
        return _stop(interrupt.STATUS, "interrupted")
    except BrokenPipeError:
        return 141
    except OSError as error:
        return _stop(2, str(error))
    except MemoryError:
        return _stop(3, "out of memory")
    except Exception:
        # Python's own status for this is 1, which here would say that a claim fails.
        return _stop(70, f"a bug in maxgent, and no verdict:\n{traceback.format_exc().rstrip()}")


def _run(options: dict[str, object]) -> int:
    from maxgent.api.run import last_moment, recorded
    from maxgent.exact.deadline import enforced

    verb = recorded(pkgutil.resolve_name(str(options.pop("verb"))))
    as_json = options.pop("json", False)
    printed_by = last_moment(options, grace=1.7)
    with reporting_to_stderr():
        result = verb(**options)
    if isinstance(sys.stdout, io.TextIOWrapper) and result.writes_data:
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale
    with enforced(printed_by):
        result.write(sys.stdout, as_json=as_json)
    return int(result.exit_status)


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes stdout again as it exits, which would fail the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _stop(status: int, message: str) -> int:
    with suppress(OSError):
        print(f"maxgent: {message}", file=sys.stderr)
    return status
