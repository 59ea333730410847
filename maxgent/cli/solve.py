"""Find the maximum generalized entropy vector, certified."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    options.problem(parser)
    parser.add_argument("--digits", help="significant digits to certify (default 30)")
    parser.set_defaults(verb="maxgent.api.solve:solve")
