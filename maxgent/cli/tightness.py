"""Show where the proofs lose, step by step."""

from argparse import ArgumentParser

from maxgent.cli import options


def configure(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    parser.set_defaults(verb="maxgent.api.tightness:tightness")
    options.problem(parser)
    options.delta(parser)
    options.splits(parser)
    parser.add_argument(
        "--epsilon", help="ε: add the printed, repaired and true thresholds (pictures: 1e-9)"
    )
    sweeps = parser.add_argument_group(
        "sweeps", "A LIST is 2,4,8 or FIRST:LAST[:STEP]. Several lists give every combination."
    )
    for name in ("scale", "delta", "eta", "theta"):
        sweeps.add_argument(f"--{name}s", metavar="LIST", help=f"in place of --{name}")
    options.bound(parser, levels="a LIST")
    parser.add_argument(
        "--claim", metavar="ID", action="append", help="a paper's bound to follow, as theorem-4.1"
    )
    files = parser.add_argument_group("files")
    files.add_argument("--report", metavar="FILE.html", help="write one self-contained page")
    files.add_argument("--plot", metavar="FILE", help="write the pictures as .png, .svg or .pdf")
    files.add_argument(
        "--panel", action="append", help="plot only these: ratio, slack, losses, points"
    )
    files.add_argument("--size", help="the plot's WIDTH[xHEIGHT]: 3.4x2.6 (inches), 85mm, 8.5x6cm")
    files.add_argument("--digits", help="significant digits in the tables (default 6, losses 4)")
    options.output(files.add_argument, "--csv", "FILE.csv", "a line a row")
    options.output(files.add_argument, "--latex", "FILE.tex", "tables")
    parser.add_argument("--method", help="how to count B, as in `count` (default auto)")
    parser.add_argument(
        "--width", metavar="FACTOR", help="enclose #B to this factor, if not counted (default 2)"
    )
    options.running(parser)
    options.cluster(parser)
