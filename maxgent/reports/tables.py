"""A sweep as tables for people, and as CSV."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from maxgent.exact.numbers.display import in_full, show
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.numbers.rational import readable
from maxgent.formats.spreadsheet import as_text
from maxgent.reports.result import RunRecord, Table, Typeset, forced_zeros
from maxgent.verify.bounds.bound import UserBound
from maxgent.verify.case import Case
from maxgent.verify.tightness.analysis import Analysis, Series
from maxgent.verify.tightness.growth import UNKNOWNS
from maxgent.verify.tightness.rows import Curve, SweepRow
from maxgent.verify.verdict import Verdict

SYMBOLS = {"scale": "scale", "delta": "δ", "eta": "η", "theta": "ϑ", "at_least": "t"}

_MOST_LEDGERS = 6
_NOT_APPLICABLE = "not applicable"
_NOT_COMPUTED = "not computed"


def setting(source: SweepRow | Case, names: Sequence[str] = tuple(SYMBOLS)) -> str:
    """Write those of the parameters `names` that are set, as in "scale 5, δ 0.01"."""
    values = ((SYMBOLS[name], getattr(source, name)) for name in names)
    return ", ".join(f"{symbol} {in_full(value)}" for symbol, value in values if value is not None)


def heading(analysis: Analysis) -> str:
    """Name the theorem, the problem and the parameters that stay the same."""
    fixed = [name for name in SYMBOLS if name not in analysis.swept]
    bounds = f"Theorem {analysis.theorem}" if analysis.theorem else "Bounds"
    parts = f"{bounds} on {analysis.problem}", setting(analysis.rows[0], fixed)
    return ", ".join(filter(None, parts))


def tables(analysis: Analysis, digits: int | None = None) -> list[Table]:
    """Return the ratios, and then the ledgers, the growth and the thresholds if there are any."""
    bounds = range(len(analysis.curves(analysis.rows[0])))
    found = (
        ratios(analysis, digits or 6),
        *(ledgers(analysis, bound, digits or 4) for bound in bounds),
        growth(analysis, digits or 6),
        thresholds(analysis, digits or 6),
    )
    return [table for table in found if table.rows]


def ratios(analysis: Analysis, digits: int) -> Table:
    """Set the truth beside each bound and its slack."""
    swept, rows = analysis.swept, []
    places: dict[str, list[str]] = defaultdict(list)
    for row in analysis.rows:
        values = [in_full(getattr(row, name)) for name in swept]
        bounds = (
            cell
            for curve in analysis.curves(row)
            for cell in (
                _show(curve.log10_bound, digits, _missing(curve)),
                _slack(row, curve, digits),
            )
        )
        rows.append([*values, _truth(row, digits), *bounds, row.method])
        for note in row.notes:
            places[note].append(setting(row, swept))
    others = analysis.rows[0].others
    notes: list[str] = [_statement(name, bound) for name, bound in analysis.bounds.items()]
    notes += [f"At {'; '.join(where)}: {note}." for note, where in places.items()]
    if analysis.theorem and any(
        row.log10_bound and row.log10_bound.upper <= 0 for row in analysis.rows
    ):
        notes.append("A bound below 0 is vacuous: it does not show that #ν* exceeds #B.")
    notes += forced_zeros(analysis.removed)
    names = ["bound"] * bool(analysis.theorem) + [_short_name(analysis, c) for c in others]
    header = [*(SYMBOLS[name] for name in swept), "truth"]
    header += [
        *(cell for name in names for cell in (name, "slack")),
        "#B by" if analysis.theorem else "method",
    ]
    return Table(rows, header, f"{heading(analysis)}: log10 of {analysis.subject}", notes)


def _statement(name: str, bound: UserBound) -> Typeset:
    def latex() -> str | None:
        return (math := bound.latex()) and f"{name}: ${math}$"

    return Typeset(f"{name}: {bound.label}", latex)


def _short_name(analysis: Analysis, curve: Curve) -> str:
    return curve.id.removeprefix(f"theorem-{analysis.theorem}-")


def _truth(row: SweepRow, digits: int) -> str:
    if row.log10_at_least is not None:
        return f"≥ {_show(row.log10_at_least, digits)}"
    if row.zero or row.undefined:
        return "−∞" if row.zero else "undefined"
    infinite = row.b.empty and row.log10_actual is None
    return "∞" if infinite else _show(row.log10_actual, digits, _NOT_COMPUTED)


def _missing(curve: Curve) -> str:
    return _NOT_COMPUTED if curve.late else _NOT_APPLICABLE


def _slack(row: SweepRow, curve: Curve, digits: int) -> str:
    if curve.log10_bound is None:
        return _missing(curve)
    infinite = "−∞" if curve.verdict is Verdict.FAILS else "∞"
    return _show(curve.log10_slack, digits, infinite if row.b.empty or row.zero else _NOT_COMPUTED)


def _show(value: Enclosure | None, digits: int, missing: str = _NOT_APPLICABLE) -> str:
    """A large logarithm keeps a digit after the point, and two unless few are asked for."""
    places = 2 if digits > 3 else 1
    return missing if value is None else show(value, digits, places=places, decimal=True)


def ledgers(analysis: Analysis, bound: int, digits: int) -> Table:
    """Give each step of one bound a line, and each of a few evenly spaced rows a column."""
    found = [(row, curve) for row in analysis.rows if (curve := analysis.curves(row)[bound]).ledger]
    if not found:
        return Table([])
    notes = []
    if len(found) > _MOST_LEDGERS:
        notes.append(f"{_MOST_LEDGERS} of {len(found)} ledgers are shown; CSV and JSON hold all.")
        found = [found[k * (len(found) - 1) // (_MOST_LEDGERS - 1)] for k in range(_MOST_LEDGERS)]
    rows, curves = zip(*found, strict=True)
    losses = [loss for curve in curves for loss in curve.ledger]
    if any(len(loss.steps) > 1 for loss in losses):
        notes.append("↑ marks a loss that is included in the one above: its sum is out of reach.")
    if any(loss.log10_loss.upper < 0 for loss in losses):
        notes.append("A negative loss is a step that is false there, as printed.")
    steps = [step for loss in curves[0].ledger for step in loss.steps]
    columns = [
        [step.title for step in steps] + ["whole slack"],
        [step.source for step in steps] + [""],
        *([*_cells(curve, digits), _show(curve.log10_slack, digits)] for curve in curves),
    ]
    header = ["step", "where", *(setting(row, analysis.swept) for row in rows)]
    title = f"Loss at each step{f' of {curves[0].label}' if bound else ''}, in log10"
    return Table(list(zip(*columns, strict=True)), header, title, notes)


def _cells(curve: Curve, digits: int) -> list[str]:
    return [
        cell
        for loss in curve.ledger
        for cell in [loss.log10_loss.show(digits), *["↑"] * (len(loss.steps) - 1)]
    ]


def growth(analysis: Analysis, digits: int) -> Table:
    """Set the bound's law beside the proved rate, and the power fitted to the truth."""
    rows = []
    for series in analysis.series:
        for name, own in series.laws.items():
            cells = own.exponent.show(digits), in_full(own.power), "as c → ∞"
            rows.append([*_group(analysis, series), name, *cells])
        if analysis.theorem and (law := series.law) is not None:
            cells = law.exponent.show(digits), in_full(law.power), f"a = {law.formula}, as c → ∞"
            rows.append([*_group(analysis, series), "bound", *cells])
        if (rate := series.rate) is not None:
            power, basis = "", "a = R, proved" if rate.lower is not None else "B ends up empty"
            if (fit := series.fit) is not None:
                residual = f", residual {fit.log10_residual:.2g}" * (fit.scales > UNKNOWNS)
                power = f"{fit.power:.3g}"
                basis += f"; p is fitted to {fit.scales} scales{residual}"
            rows.append([*_group(analysis, series), "truth", rate.show(digits), power, basis])
    table = Table(rows, ["", "a", "p", ""], "Growth with the scale c, as K·c^p·exp(a·c)")
    return _grouped(analysis, table)


def thresholds(analysis: Analysis, digits: int) -> Table:
    """Set the printed, the repaired, the sharp and the true threshold side by side."""
    rows, notes = [], set()
    for series in analysis.series:
        if (found := series.thresholds) is not None:
            unmet = _NOT_COMPUTED if found.late else _NOT_APPLICABLE
            missing = "none" if found.fails else _NOT_COMPUTED
            cells = (
                *(_show(value, digits, unmet) for value in (found.as_printed, found.repaired)),
                _show(found.sharp, digits, missing if series.case.delta else _NOT_APPLICABLE),
                found.true.show() if found.true else missing,
            )
            rows.append([*_group(analysis, series), in_full(found.epsilon), *cells])
            notes |= {f"{found.note}."} if found.note else set()
    header = ["ε", "as printed (unsound)", "repaired", "sharp", "true"]
    title = "The scale from which ν* is in A and #ν*/#B ≥ 1/ε"
    return _grouped(analysis, Table(rows, header, title, sorted(notes)))


def _group(analysis: Analysis, series: Series) -> list[str]:
    return [in_full(getattr(series.case, name)) for name in analysis.swept if name != "scale"]


def _grouped(analysis: Analysis, table: Table) -> Table:
    names = [SYMBOLS[name] for name in analysis.swept if name != "scale"]
    return replace(table, header=[*names, *table.header])


def to_csv(analysis: Analysis, run: RunRecord | None) -> str:
    """Write a line for each row. A real number takes two columns: its ends, rounded outward.

    The version and the command stand in the last two columns of the first line.
    """
    records = [_record(analysis, row) for row in analysis.rows]
    stamp = run.to_json() if run else {}
    buffer = io.StringIO()
    columns = {name: None for record in (*records, stamp) for name in record}
    records[0] |= stamp
    writer = csv.DictWriter(buffer, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return buffer.getvalue()


def _record(analysis: Analysis, row: SweepRow) -> dict[str, str]:
    record = {"problem": as_text(analysis.problem)}
    record |= {name: readable(v) for name in SYMBOLS if (v := getattr(row, name)) is not None}
    record |= {"method": row.method, "note": as_text("; ".join(row.notes))}
    reals = {
        "log10_actual": row.log10_actual,
        "log10_bound": row.log10_bound,
        "log10_slack": row.log10_slack,
        **{loss.step: loss.log10_loss for loss in row.ledger},
    }
    for curve in row.others:
        own = {"log10_bound": curve.log10_bound, "log10_slack": curve.log10_slack}
        own |= {loss.step: loss.log10_loss for loss in curve.ledger}
        reals |= {f"{curve.id}_{name}": value for name, value in own.items()}
    for name, value in reals.items():
        ends = {} if value is None else value.to_json(13)
        record |= {f"{name}_{end}": ends.get(end, "") for end in ("lower", "upper")}
    return record
