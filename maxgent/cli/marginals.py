"""Give the distribution of each count."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.marginals:marginals")
    options.problem(parser)
    parser.add_argument(
        "--of", action="append", metavar="NAME", help="list this variable's whole distribution"
    )
    parser.add_argument("--level", help="the share in the central interval (default 0.95)")
    options.output(parser.add_argument, "--csv", "FILE.csv", "every distribution")
    parser.add_argument("--plot", metavar="FILE", help="draw them as .png, .svg or .pdf")
    options.shares(parser)
