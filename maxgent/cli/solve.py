"""Find the maximum generalized entropy vector, certified."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    options.problem(parser)
    options.prior(parser)
    parser.add_argument("--digits", help="significant digits to certify (default 30)")
    parser.add_argument(
        "--mode", action="store_true", help="find the best integer vector that meets every row"
    )
    parser.add_argument(
        "--cumulative", action="store_true", help="a spreadsheet bounds cumulative probabilities"
    )
    what = "the vectors, or for a table x* or the mode as a matrix"
    options.output(parser.add_argument, "--csv", "FILE.csv", what)
    parser.add_argument("--time-limit", metavar="SECONDS", help="how long the work may take")
    parser.set_defaults(verb="maxgent.api.solve:solve")
