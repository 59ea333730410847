"""Find the maximum generalized entropy vector, certified."""

from argparse import ArgumentParser


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.solve:solve")
