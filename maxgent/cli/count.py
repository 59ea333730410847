"""Count the points and realizations of all, A and B."""

from argparse import ArgumentParser

from maxgent.cli import options

_FLAGS = {
    "--points-only": "leave the realizations out",
    "--by-sum": "give the counts for each sum n too",
    "--mode": "find the count vector with the most realizations",
    "--cross-check": "recount by a second method, and fail on a difference",
}


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.count:count")
    options.problem(parser)
    options.delta(parser)
    options.splits(parser)
    options.all_sums(parser)
    parser.add_argument(
        "--method",
        choices=("auto", "walk", "series", "orbits", "enclose", "gaussian", "barvinok"),
        help="how to count (default: the cheapest exact method that fits the time limit)",
    )
    for flag, meaning in _FLAGS.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    parser.add_argument("--width", metavar="FACTOR", help="stop enclosures once this tight")
    options.running(parser)
    parser.add_argument(
        "--checkpoint", metavar="FILE", help="save the walk's progress here, and resume from it"
    )
    options.cluster(parser)
