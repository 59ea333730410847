"""Find the scale from which concentration holds."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    options.problem(parser)
    parser.add_argument("--epsilon", required=True, help="ε: concentration is #ν*/#B ≥ 1/ε")
    options.splits(parser)
    parser.add_argument(
        "--delta", help="δ > 0, the tolerance; with --theta, leave it out for Theorem 5.3 to choose"
    )
    parser.add_argument(
        "--true", action="store_true", help="also find the least integer scale that really suffices"
    )
    options.running(parser)
    parser.set_defaults(verb="maxgent.api.threshold:threshold")
