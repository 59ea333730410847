"""Stream the lattice points as CSV."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.points:points")
    options.problem(parser)
    options.delta(parser)
    options.splits(parser)
    options.all_sums(parser)
