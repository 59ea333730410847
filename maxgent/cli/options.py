"""Options that several commands share. Each has the name of the API's keyword."""

from argparse import ArgumentParser
from collections.abc import Callable


def problem(parser: ArgumentParser, *, optional: bool = False) -> None:
    """Add PROBLEM, and the options that say how to read it."""
    parser.add_argument(
        "problem",
        metavar="PROBLEM",
        nargs="?" if optional else None,
        help='a file, - for stdin, a bundled example, or constraints: "r + g = 4; g + b <= 6"',
    )
    parser.add_argument("--scale", metavar="C", help="multiply every b by C (default 1)")
    parser.add_argument(
        "--beta", help="β of the rows with b = 0 (default: the least |b| > 0); it scales too"
    )
    parser.add_argument(
        "--format", help="text, json, polylib, latte, cdd, table or bounds (default: by the file)"
    )
    parser.add_argument(
        "--also",
        metavar="CONSTRAINTS",
        action="append",
        help='more constraints, or a file of them: "v[Paris,Rome] <= 40"; it may repeat',
    )


def prior(parser: ArgumentParser) -> None:
    """Add the prior q."""
    parser.add_argument(
        "--prior", metavar="Q", help="a weight q > 0 for each variable, as 9,3,3,1 or a file"
    )


def shares(parser: ArgumentParser) -> None:
    """Add what `probability`, `pvalue` and `marginals` have in common."""
    prior(parser)
    parser.add_argument("--digits", help="significant digits to prove (default 6)")
    parser.add_argument("--exact", action="store_true", help="give exact fractions")
    parser.add_argument("--method", help="how to sum, as in `count` (default auto)")
    running(parser)


def one_share(parser: ArgumentParser) -> None:
    """Add the options of a single probability."""
    shares(parser)
    parser.add_argument(
        "--width", metavar="FACTOR", help="stop once the upper end is within this of the lower"
    )
    parser.add_argument(
        "--checkpoint", metavar="FILE", help="with --exact: save progress here, and resume from it"
    )
    cluster(parser)


def delta(parser: ArgumentParser) -> None:
    """Add the tolerance δ."""
    parser.add_argument("--delta", help="δ, the relative tolerance on the constraints (default 0)")


def all_sums(parser: ArgumentParser) -> None:
    """Add the option that lifts the cut on n."""
    parser.add_argument(
        "--all-sums", action="store_true", help="keep the points with n outside ⌈s1⌉ to ⌈s2⌉"
    )


def splits(parser: ArgumentParser) -> None:
    """Add the two ways to split into A and B."""
    parser.add_argument("--eta", help="η: B is where G(ν) < (1 − η)G*")
    parser.add_argument("--theta", help="ϑ: B is where ν is ϑ-far from x* in the ℓ1 norm")


def output(add: Callable[..., object], flag: str, file: str, what: str) -> None:
    """Use a parser's `add_argument` for an option whose file, if left out, is standard output."""
    add(flag, metavar=file, nargs="?", const="-", help=f"write {what} (default: stdout)")


def running(parser: ArgumentParser) -> None:
    """Add the limits on a long job."""
    parser.add_argument("--time-limit", metavar="SECONDS", help="how long the work may take")
    parser.add_argument("--threads", type=int, help="threads to use (default: every core)")


def cluster(parser: ArgumentParser) -> None:
    """Add the option that moves the work to other machines."""
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler"
    )


def bound(parser: ArgumentParser, *, levels: str | None = "a number") -> None:
    """Add a user's own bounds, and unless `levels` is `None` the tail of one on a probability."""
    group = parser.add_argument_group("your own bounds")
    group.add_argument(
        "--bound",
        action="append",
        help='an inequality, as "ratio >= exp(eta*g_star) / s_star^d if m >= 2"; a file of one; '
        "FILE.py; or agrawal, guo-richardson, method-of-types or weissman. It may repeat",
    )
    group.add_argument("--statistic", metavar="S", help="for a bound on probability: g, chi2 or l1")
    if levels:
        group.add_argument("--at-least", metavar="T", help=f"where its tail starts: {levels}")
        group.add_argument("--prior", metavar="Q", help="its prior, as 9,3,3,1 or a file")
