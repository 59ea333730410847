"""Numbers as spreadsheets write them: decimal commas, percentages and amounts, read exactly."""

import re
import unicodedata
from collections.abc import Iterable

from maxgent.exact.between.bounds import ONE, ZERO, Mpq
from maxgent.exact.errors import InputError
from maxgent.exact.limits import DigitBudget
from maxgent.exact.numbers.rational import excerpt, rational

# GMP reads these five times as fast as `rational`, which takes all else and enforces the limits.
_SHORT = re.compile(r"-?[0-9]{1,99}(?:/[1-9][0-9]{0,99}|(?:\.[0-9]{1,99})?(?:[eE]-?[0-9]{1,2})?)")
_THOUSANDS = re.compile(r"[+−-]?[1-9][0-9]{0,2}([.,])[0-9]{3}\s*%?")
_GROUPED = re.compile(r"[+−-]?[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:[.,'’\s][0-9]{3})+(?:[.,][0-9]+)?")
_GROUPS = re.compile(r"[1-9][0-9]{0,2}([.,'’\s])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_SHOWN_GROUPS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}[.,][0-9.,]+")
_DECIMAL = re.compile(r"[+−-]?[0-9]*[.,][0-9]+(?:[eE][+−-]?[0-9]+)?\s*%?")
_NUMERIC = re.compile(
    r"[+−-]?(?=[.,]?[0-9])[0-9]*+(?:[.,][0-9]*+)?(?: ?/ ?[0-9]+|[eE][+−-]?[0-9]+)?\s*%?"
)
_AMOUNT = re.compile(
    r"(?P<sign>[+−-]?)(?P<before>[^\d.,+−-]{0,4}?)\s*(?P<number>[+−-]?[.,]?[0-9](?:[0-9.,'’/\s]*[0-9])?"
    r"(?:[eE][+−-]?[0-9]+)?)\s*(?P<after>[^\d\s.,+−–-][^\d+]{0,20})?"
)
_CURRENCY_CODES = "USD EUR GBP JPY CNY CHF CAD AUD NZD INR SEK NOK DKK PLN BRL MXN ZAR Rs kr"
_NOT_A_UNIT = re.compile(r"st|nd|rd|th|.*\b(?:or|and|plus|up|more|less|over|under)\b.*", re.I)
_TOTAL = re.compile(
    r"(?:(?:grand|row|col|column)[\s_.]*)?(?:tota(?:ls?|le|ux|al)|sums?|summe|somme|suma|gesamt|Σ|∑)\W*",
    re.I,
)
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"})


class Notation:
    """How one table writes its numbers. Its plain cells say what 1,250 and 1.250 mean.

    Counts are often in the thousands, so for them give the file's `delimiter`, or "" if it has
    none. Then grouped digits are read, where the file shows that they are such.
    """

    def __init__(self, cells: Iterable[str], delimiter: str | None = None) -> None:
        texts = list(cells)

        def is_decimal_mark(mark: str) -> bool:
            marked = (text for text in texts if mark in text)
            return any(_DECIMAL.fullmatch(t) and not _THOUSANDS.fullmatch(t) for t in marked)

        self._budget = DigitBudget()
        commas, points = is_decimal_mark(","), is_decimal_mark(".")
        self._unclear = "," if not commas else ",." if points else "."
        self._separators = ""
        # A number in a workbook or an array has no zeros at its end: someone typed such a cell.
        self._typed = delimiter == "" and not points
        if delimiter is not None:
            shown = {m[1] for text in texts if (m := _SHOWN_GROUPS.fullmatch(text))} | {delimiter}
            marks = {",": commas, ".": points}
            self._separators = "'’ \xa0\u202f" + "".join(m for m in shown if marks.get(m) is False)
            if delimiter not in ("", ",") and not points:
                self._unclear += "."

    def number(self, text: str, name: str) -> Mpq:
        """Return the rational that a cell spells; refuse one that has two readings."""
        if self._separators and (mark := _GROUPS.fullmatch(text)) and mark[1] in self._separators:
            return Mpq(rational(text.replace(mark[1], "").replace(",", "."), name))
        grouped = _THOUSANDS.fullmatch(text)
        if grouped and (grouped[1] in self._unclear or (self._typed and text.endswith("0"))):
            whole = text.replace(",", "").replace(".", "")
            digits = text.rstrip("% ")
            decimal = digits.rstrip("0").rstrip(".,") if digits.endswith("0") else digits + "0"
            raise InputError(
                f"{name}={text} is ambiguous: its mark may group thousands or begin decimals; "
                f"write {whole} or {decimal}{text[len(digits) :]}"
            )
        digits = text.removesuffix("%").rstrip().replace(",", ".")
        if _SHORT.fullmatch(digits):
            value = Mpq(digits)
        elif _GROUPED.fullmatch(text) and not _DECIMAL.fullmatch(text):
            raise InputError(
                f"{name}={excerpt(text)} has grouped digits; write it without separators"
            )
        else:
            long = rational(digits if text.count(",") < 2 else text, name)
            self._budget.spend(long, name)
            value = Mpq(long)
        return value / 100 if text.endswith("%") else value

    def probability(self, text: str, name: str, *, percent: bool) -> Mpq | None:
        """Return a cell's number in [0, 1], or `None` if it is missing."""
        if not percent and _SHORT.fullmatch(text) and ZERO <= (value := Mpq(text)) < ONE:
            return value  # the usual cell, which has one reading
        if text.lower() in MISSING:
            return None
        value = self.number(text, name)
        if percent and not text.endswith("%"):
            value /= 100
        if value < 0:
            raise InputError(
                f"{name}={excerpt(text)} is negative; leave the cell empty for no bound"
            )
        if value > 1:
            if percent or text.endswith("%") or value > 100:
                raise InputError(f"{name}={excerpt(text)} is above 100%, so it is no probability")
            raise InputError(
                f"{name}={excerpt(text)} is above 1; for percentages write {excerpt(text)}%, "
                f'or head the column "{name} (%)"'
            )
        return value


def is_numeric(text: str) -> bool:
    """Tell a number, perhaps badly written, from a label."""
    return bool(_NUMERIC.fullmatch(text) or _GROUPED.fullmatch(text))


def is_total(label: str) -> bool:
    """Tell whether a label says that its row or column holds totals."""
    return bool(_TOTAL.fullmatch(label))


def amount(text: str) -> tuple[str, str] | None:
    """Split a cell into its number and its currency or unit. A label gives `None`.

    >>> amount("-$5"), amount("2,5 days"), amount("7"), amount("x1"), amount("2nd")
    (('-5', '$'), ('2,5', 'day'), ('7', ''), None, None)
    """
    if is_numeric(text):
        return text, ""
    match = _AMOUNT.fullmatch(text) if len(text) < 200 else None
    if not match or not is_numeric(number := match["sign"] + match["number"]):
        return None
    before, after = match["before"].strip(), match["after"] or ""
    currency = before in _CURRENCY_CODES.split() or "Sc" in map(unicodedata.category, before[-1:])
    if (before and not currency) or _NOT_A_UNIT.fullmatch(after):
        return None
    return number, before + (after.removesuffix("s") if len(after) > 2 else after)
