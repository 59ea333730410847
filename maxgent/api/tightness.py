"""`tightness`: where the proofs of Theorems 4.1 and 5.1 lose."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maxgent.api.options import running
from maxgent.api.options.digits import significant
from maxgent.api.options.names import names_in
from maxgent.api.options.prior import replay_prior
from maxgent.api.options.user_bounds import claims_on, on_one_tail, with_tail
from maxgent.api.run import current_run
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.enclosure import real_json
from maxgent.exact.numbers.rational import Number, excerpt, nonnegative, one_of, positive, spell
from maxgent.exact.optimum import maximize
from maxgent.formats.additions import Also
from maxgent.formats.files import write_atomically
from maxgent.formats.problems import ProblemLike, load
from maxgent.formats.user_bounds import BoundLike, load_bounds
from maxgent.formats.vectors import VectorLike
from maxgent.reports import rates, tables
from maxgent.reports.figure_size import Inches, SizeLike, inches
from maxgent.reports.latex import to_latex
from maxgent.reports.result import Result, Table
from maxgent.reports.targets import FIGURE_ENDINGS, target
from maxgent.verify.case import Case, parameters_of
from maxgent.verify.registry import lookup
from maxgent.verify.subjects import TITLES
from maxgent.verify.tightness import claim_rows, grid
from maxgent.verify.tightness.analysis import Analysis, Series, analyse
from maxgent.verify.tightness.grid import SweepValues
from maxgent.verify.tightness.growth import Law
from maxgent.verify.tightness.rows import Curve, SweepRow
from maxgent.verify.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

File = str | os.PathLike[str]

PANELS = "ratio", "slack", "losses", "points"
MOST_DIGITS = 12

PICTURE_EPSILON = Fraction(1, 10**9)
"""The ε of the thresholds in a picture, unless one is given: the first of Table 4.2."""


@dataclass(frozen=True, repr=False)
class Tightness(Analysis, Result):
    """`rows` has the truth, bound and ledger of each case; `series` the laws and thresholds."""

    digits: int | None = field(default=None, kw_only=True)
    """The significant digits in the tables, if they were chosen."""

    @property
    def exit_status(self) -> int:
        """1 if a bound fails on a row, else 3 if one is undecided or a truth is not enclosed."""
        curves = [curve for row in self.rows for curve in self.curves(row)]
        verdicts, slacks = {c.verdict for c in curves}, (c.log10_slack for c in curves)
        if Verdict.FAILS in verdicts or any(slack and slack.upper < 0 for slack in slacks):
            return 1
        return 3 if Verdict.UNDECIDED in verdicts or any(row.undecided for row in self.rows) else 0

    def to_json(self) -> dict[str, Any]:
        """Return `rows` and `series`; what does not exist is null."""
        return {
            "problem": self.problem,
            "theorem": self.theorem,
            "subject": self.subject,
            "bounds": {
                name: {"bound": bound.argument, "latex": bound.latex()}
                for name, bound in self.bounds.items()
            },
            "removed": list(self.removed),
            "rows": list(map(_row, self.rows)),
            "series": list(map(_series, self.series)),
        }

    def tables(self) -> Sequence[Table]:
        """Show the ratios, the ledgers, the growth with the scale and the thresholds."""
        return tables.tables(self, self.digits)

    def to_csv(self) -> str:
        """Return what `--csv` writes."""
        return tables.to_csv(self, self.run)

    def to_latex(self, digits: Number | None = None) -> str:
        """Return what `--latex` writes."""
        return to_latex(tables.tables(self, _digits(digits) or self.digits), self.run)

    def to_html(self) -> str:
        """Return what `--report` writes."""
        from maxgent.reports.page import to_html

        return to_html(self, self.digits, self.run)

    def figure(self, panel: str | Sequence[str] = (), size: SizeLike | None = None) -> "Figure":
        """Return what `--plot` writes, as a matplotlib figure."""
        from maxgent.reports import pictures

        names = _panels(panel)
        title = tables.heading(self) if len(names) != 1 else ""  # a journal sets its own caption
        return pictures.figure(pictures.panels(self, names), title, _size(size))


def _panels(panel: str | Sequence[str]) -> list[str]:
    return [one_of(name, "panel", PANELS) for name in names_in(panel)]


def _size(size: SizeLike | None) -> Inches | None:
    return None if size is None else inches(size)


def _digits(digits: Number | None) -> int | None:
    return None if digits is None else significant(digits, MOST_DIGITS)


def _parameters(source: SweepRow | Case) -> dict[str, str]:
    values = {"delta": source.delta, "eta": source.eta, "theta": source.theta}
    values["at_least"] = source.at_least
    return {name: spell(value) for name, value in values.items() if value is not None}


def _row(row: SweepRow) -> dict[str, Any]:
    plain = row.scale.denominator == 1 and row.scale < 2**53
    reals = "log10_actual", "log10_at_least", "log10_bound", "log10_slack"
    return {
        "scale": int(row.scale) if plain else spell(row.scale),
        **_parameters(row),
        "method": row.method,
        "b_empty": row.b.empty,
        **{name: real_json(getattr(row, name)) for name in reals},
        "ledger": _ledger(row),
        "notes": list(row.notes),
        "others": [
            {
                "id": curve.id,
                "log10_bound": real_json(curve.log10_bound),
                "log10_slack": real_json(curve.log10_slack),
                "ledger": _ledger(curve),
                **({} if curve.verdict is None else {"verdict": curve.verdict.value}),
            }
            for curve in row.others
        ],
    }


def _ledger(source: SweepRow | Curve) -> list[dict[str, Any]]:
    return [
        {
            "step": loss.step,
            "source": ", ".join(step.source for step in loss.steps),
            "log10_loss": real_json(loss.log10_loss),
        }
        for loss in source.ledger
    ]


def _law(law: Law) -> dict[str, Any]:
    return {"exponent": real_json(law.exponent), "power": spell(law.power)}


def _series(series: Series) -> dict[str, Any]:
    law, found = series.law, series.thresholds
    return {
        **_parameters(series.case),
        "bound": law and _law(law),
        "laws": {name: _law(own) for name, own in series.laws.items()},
        **rates.to_json(series.rate),
        "fit": series.fit and asdict(series.fit),
        "thresholds": found
        and {
            "epsilon": spell(found.epsilon),
            "as_printed": real_json(found.as_printed),
            "threshold": real_json(found.repaired),
            "sharp": real_json(found.sharp),
            "true_threshold": found.true and found.true.value,
            "true_threshold_range": found.true and [found.true.lower, found.true.upper],
            "note": found.note,
        },
    }


def tightness(
    problem: ProblemLike,
    *,
    scale: Number | None = None,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    delta: Number | None = None,
    eta: Number | None = None,
    theta: Number | None = None,
    epsilon: Number | None = None,
    scales: SweepValues | None = None,
    deltas: SweepValues | None = None,
    etas: SweepValues | None = None,
    thetas: SweepValues | None = None,
    bound: BoundLike = None,
    claim: str | Iterable[str] = (),
    statistic: str | None = None,
    at_least: SweepValues | None = None,
    prior: VectorLike | None = None,
    report: File | None = None,
    plot: File | None = None,
    panel: str | Sequence[str] = (),
    size: SizeLike | None = None,
    csv: File | None = None,
    latex: File | None = None,
    digits: Number | None = None,
    method: str = "auto",
    width: Number | None = None,
    time_limit: Number | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
) -> Tightness:
    """Share the slack of Theorem 4.1 (`eta`) or 5.1 (`theta`) among the steps of its proof.

    Each row also has the sharp bound, with a ledger of its own.

    The plural options sweep over every combination of their values. #B is exact where that fits
    a row's share of `time_limit`, and is otherwise enclosed to the factor `width`, by default 2.
    `epsilon` adds the thresholds. `panel` and `size` shape the `plot`, and `digits` the tables.

    Given `bound` or `claim`, as in `verify`, the sweep follows those in place of the theorem. For a
    bound on a probability, `at_least` may be a list.

    >>> row = tightness("balls", eta=0.1, scales=[5, 10]).rows[-1]
    >>> worst = max(row.ledger, key=lambda loss: loss.log10_loss.lower)
    >>> row.log10_slack.show(4), worst.step
    ('6.236…', 'entropy-cap')
    """
    each_scale = _axis("scale", scale, scales, positive) or [Fraction(1)]
    each_delta = _axis("delta", delta, deltas, nonnegative) or [Fraction(0)]
    each_eta, each_theta = (
        _axis("eta", eta, etas, positive),
        _axis("theta", theta, thetas, positive),
    )
    each_level: Sequence[Fraction | None] = _axis("at_least", None, at_least, nonnegative) or [None]
    bounds = load_bounds(bound)
    papers = [*map(lookup, names_in(claim))]
    if (each_eta and each_theta) or not (each_eta or each_theta or bounds):
        raise InputError("give either --eta (Theorem 4.1) or --theta (Theorem 5.1)")
    series_count = len(each_delta) * max(1, len(each_eta or each_theta)) * len(each_level)
    grid.check_size(series_count * len(each_scale))
    if method == "barvinok":
        raise InputError("method=barvinok counts points, and a ratio needs realizations")
    if csv == latex == "-":
        raise InputError("only one of --csv and --latex can go to stdout")
    names, shown = _panels(panel), _digits(digits)
    if (_size(size) or names) and plot is None:
        raise InputError("--panel and --size shape a picture, so they need --plot")
    writers = [
        (target(file, name, endings, problem, also, prior), write)
        for file, name, endings, write in (
            (None if csv == "-" else csv, "csv", [".csv"], _text(Tightness.to_csv)),
            (None if latex == "-" else latex, "latex", [".tex"], _text(Tightness.to_latex)),
            (report, "report", [".html", ".htm"], _text(Tightness.to_html)),
            (plot, "plot", FIGURE_ENDINGS, partial(_plot, names, size)),
        )
        if file is not None
    ]
    marked = report or (plot and "ratio" in (names or PANELS))
    if (
        epsilon is None
        and marked
        and not (bounds or papers)
        and series_count == 1 < len(each_scale)
    ):
        epsilon = PICTURE_EPSILON

    loaded = load(problem, beta=beta, format=format, also=also)
    name = os.fspath(problem) if isinstance(problem, str | os.PathLike) else "-"
    first = Case(loaded, **parameters_of({"epsilon": epsilon}))
    first = with_tail(first, statistic, None, prior)
    splits: list[tuple[Fraction | None, Fraction | None]] = [(e, None) for e in each_eta]
    splits = splits or [(None, t) for t in each_theta] or [(None, None)]
    cases = [
        replace(first, delta=d, eta=e, theta=t, at_least=level)
        for d, (e, t), level in product(each_delta, splits, each_level)
    ]
    own = claims_on(bounds, [replace(c, scale=s) for s in reversed(each_scale) for c in cases])
    cases = on_one_tail(own, cases)
    for chosen in papers:
        chosen.require(cases[0])
    claims = [*own, *{chosen.id: chosen for chosen in papers}.values()]
    subject = claim_rows.subject_of(claims)
    if width is None and subject != "probability":
        width = 2
    control = running.control(time_limit=time_limit, width=width, threads=threads)
    removed = maximize(loaded).removed
    with running.on_cluster(control, scheduler, client) as control:
        series = analyse(cases, each_scale, control, method, claims)
    title = excerpt(loaded.to_text(one_line=True) if name == "-" else name, 120)
    theorem = "" if claims else "4.1" if each_eta else "5.1"
    truth = f"P({cases[0].statistic} ≥ t)" if subject == "probability" else TITLES[subject]
    result = Tightness(title, theorem, removed, series, subject=truth, bounds=bounds, digits=shown)
    replay_prior(result, prior, first.prior)
    object.__setattr__(result, "run", current_run())
    for file, write in writers:
        write(result, file)
    return result.export_with("to_csv" if csv == "-" else "to_latex" if latex == "-" else "")


def _axis(
    name: str, one: Number | None, many: SweepValues | None, read: Callable[[object, str], Fraction]
) -> list[Fraction]:
    if many is None:
        return [] if one is None else [read(one, name)]
    if one is not None:
        raise InputError(f"give --{name} or --{name}s, not both")
    return grid.values(many, name if name == "at_least" else f"{name}s", read)


def _text(export: Callable[[Tightness], str]) -> Callable[[Tightness, Path], None]:
    return lambda result, file: write_atomically(file, export(result).encode(), overwrite=True)


def _plot(panels: Sequence[str], size: SizeLike | None, result: Tightness, file: Path) -> None:
    from maxgent.reports.figures import save

    save(result.figure(panels, size), file, result.run)
