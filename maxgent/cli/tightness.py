"""Show where the proofs lose, step by step."""

from argparse import ArgumentParser


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.tightness:tightness")
