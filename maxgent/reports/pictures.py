"""The pictures of a sweep: each in a figure of its own, or all in one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import shorten

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maxgent.exact.errors import InputError
from maxgent.reports import plane_panel, ratio_panel, tables, waterfall_panel
from maxgent.reports.figures import styled
from maxgent.verify.tightness.analysis import Analysis
from maxgent.verify.tightness.plane import plane

_HEIGHT = 3.9


@dataclass(frozen=True)
class Panel:
    """One picture, not yet drawn."""

    title: str
    caption: str
    width: float
    """In inches, with its labels."""
    draw: Callable[[Axes], None]


def panels(analysis: Analysis) -> list[Panel]:
    """Return the ratios, the last ledger if there is one, and the points if they lie in a plane."""
    found = [
        Panel(
            "Truth and bound",
            "A vertical bar on a point spans its enclosure.",
            4.2,
            partial(ratio_panel.draw, analysis=analysis),
        )
    ]
    if rows := [row for row in analysis.rows if row.ledger]:
        found.append(
            Panel(
                f"Losses at {tables.setting(rows[-1], analysis.swept)}",
                "Each bar is one step of the proof; together they lead from truth to bound.",
                5.4,
                partial(waterfall_panel.draw, row=rows[-1]),
            )
        )
    if points := plane(analysis):
        shown = "The heaviest count vector over each point" if points.projected else "Count vectors"
        found.append(
            Panel(
                f"A and B at {tables.setting(points.case, analysis.swept)}",
                f"{shown}: A in blue, B in orange, darker for more realizations.",
                4.4,
                partial(plane_panel.draw, plane=points),
            )
        )
    return found


@styled()
def figure(chosen: Sequence[Panel], title: str = "") -> Figure:
    """Draw panels side by side."""
    widths = [panel.width for panel in chosen]
    whole = Figure(figsize=(sum(widths), _HEIGHT + 0.25 * bool(title)))
    parts = whole.subfigures(1, len(chosen), squeeze=False, width_ratios=widths)[0]
    for panel, part in zip(chosen, parts, strict=True):
        axes = part.subplots()
        try:
            panel.draw(axes)
        except OverflowError:
            raise InputError("numbers past 1e308 cannot be drawn") from None
        axes.set_title(panel.title, loc="left")
    if title:
        whole.suptitle(shorten(title, int(13 * sum(widths)), placeholder=" …"), fontsize=10)
    return whole
