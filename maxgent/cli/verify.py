"""Check the papers' claims, or your own, against counts."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    options.problem(parser, optional=True)
    options.delta(parser)
    options.splits(parser)
    parser.add_argument("--epsilon", help="ε: concentration is #ν*/#B ≥ 1/ε")
    parser.add_argument("--zeta", help="ζ, half the side of Lemma 2.1's cube (default 1)")
    parser.add_argument(
        "--claim",
        metavar="ID",
        action="append",
        help="such as theorem-5.2 or inequality-4.7; repeat it, use commas, or say all (default: "
        "Lemma 2.1, Theorem 4.1 with --eta, 5.1 with --theta, concentration with --epsilon)",
    )
    options.bound(parser)
    parser.add_argument("--x", help="for claims about any vectors, x in place of x*: 3,1/2,4")
    parser.add_argument("--y", help="for claims about any vectors, the second vector")
    parser.add_argument(
        "--cumulative", action="store_true", help="a .csv PROBLEM bounds cumulative probabilities"
    )
    parser.add_argument(
        "--method", help="how to count: auto (default), walk, series, orbits, enclose or gaussian"
    )
    options.running(parser)
    parser.set_defaults(verb="maxgent.api.verify:verify")
