"""Search for a counterexample to a claim."""

from argparse import ArgumentParser


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.hunt:hunt")
