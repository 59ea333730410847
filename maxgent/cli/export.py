"""Write the counted polytope for another tool."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    options.problem(parser)
    options.delta(parser)
    parser.add_argument(
        "--to",
        required=True,
        choices=("polylib", "latte", "cdd", "normaliz", "isl"),
        help="the format to write, on standard output",
    )
    options.all_sums(parser)
    parser.set_defaults(verb="maxgent.api.export:export")
