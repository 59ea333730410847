"""Check the papers' claims against counts."""

from argparse import ArgumentParser


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.verify:verify")
