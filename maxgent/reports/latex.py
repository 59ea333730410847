"""Tables for a LaTeX document. They need no package, and every cell stays text."""

import unicodedata
from collections.abc import Iterable, Sequence

from maxgent.result import Table

_LOWER_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathrm{o} pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_UPPER_GREEK = (
    "mathrm{A} mathrm{B} Gamma Delta mathrm{E} mathrm{Z} mathrm{H} Theta mathrm{I} mathrm{K} "
    "Lambda mathrm{M} mathrm{N} Xi mathrm{O} Pi mathrm{P} Sigma mathrm{T} Upsilon "
    "Phi mathrm{X} Psi Omega"
)
_COMMANDS = {
    **dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _LOWER_GREEK.split(), strict=True)),
    **dict(zip("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", _UPPER_GREEK.split(), strict=True)),
    "ϑ": "vartheta",
    "≤": "le",
    "≥": "ge",
    "∞": "infty",
    "→": "to",
    "↑": "uparrow",
    "·": "cdot",
    "×": "times",
}
_MATH = {"−": "-", "*": "^*", "²": "^2", "<": "<", ">": ">", "|": "|"}
_ESCAPES = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{letter: f"$\\{command}$" for letter, command in _COMMANDS.items()},
    **{symbol: f"${math}$" for symbol, math in _MATH.items()},
    **{subscript: f"$_{digit}$" for digit, subscript in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "[": "{[}",  # after \\ it would open an optional argument
    "]": "{]}",
    "-": "{-}",  # two would join into a dash
    "…": r"\ldots{}",
    "§": r"\S{}",
}


def escape(text: str) -> str:
    r"""Return LaTeX that prints `text`. Letters of other scripts stay UTF-8.

    >>> print(escape(r"\x_1 ≤ 5%"))
    \textbackslash{}x\_1 $\le$ 5\%
    """
    letters = unicodedata.normalize("NFC", text)
    return "".join(_ESCAPES.get(c, c if c.isprintable() else " ") for c in letters)


def to_latex(tables: Iterable[Table]) -> str:
    r"""Write one `table` environment for each table, to be read with \input."""
    return "\n".join(map(_environment, tables))


def _environment(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize",
        rf"\caption{{{escape(table.title)}}}",
        rf"\begin{{tabular}}{{{'l' * len(table.header)}}}",
        r"\hline",
        line(table.header),
        r"\hline",
        *map(line, table.rows),
        r"\hline",
        r"\end{tabular}",
        *(rf"\par\smallskip {escape(note)}" for note in table.notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
