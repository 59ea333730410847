"""Find the maximum entropy distribution between bounds."""

from argparse import ArgumentParser


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.between:between")
