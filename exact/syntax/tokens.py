"""Split a text into numbers, names and signs, and say where a fault is."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from maxgent.exact import limits
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import excerpt
from maxgent.exact.syntax import latex

SUM_FORM = "sum(x[i] for i in 1..3)"
"""How refusals show an indexed sum."""

_SIGNS = {
    spelling: sign
    for sign, spellings in {
        "<=": "<= =< ≤ ⩽ ≦",
        ">=": ">= => ≥ ⩾ ≧",
        "=": "== =",
        "+": "+",
        "-": "- − – ‐ ‑",
        "*": "* × · ⋅ ∗",
        "/": "/ ÷ ∕ ⁄",
        "!=": "!= <> ≠",
        "^": "^ **",
        "%": "% ％",
        "..": "..",
        "...": "... … ⋯",
        "for": "∀",
        "in": "∈",
        "frac": latex.FRACTION,
        **{sign: sign for sign in "<>()[]{},"},
    }.items()
    for spelling in spellings.split()
}
_REFUSED = {
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "a power of a variable is not linear; of a number, write 10^6"),
    **dict.fromkeys("$€£¥", "an amount has no unit here: write the number alone"),
    "|": "an absolute value is not read: write two constraints, or in a bound max(a, -a)",
    "!": "'!' is not read: for a factorial in a bound, write gamma(n + 1)",
    '"': "this quote is not closed",
    "∞": "∞ is not a finite number: leave this bound out",
    "&": "'&' is ambiguous here: separate constraints by ';' or a new line",
    "\\": "this LaTeX command is not read: write it in plain signs",
}
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")

_BLANK = r"\s\u200b\ufeff"
_WIDE = "".join(spelling for spelling in _SIGNS if not spelling.isascii())
_LETTER = rf"[^\x00-@\[-^`{{-\x7f{_BLANK}{_WIDE}]"
_LETTER_OR_DIGIT = rf"[^\x00-/:-@\[-^`{{-\x7f{_BLANK}{_WIDE}]"
_NAME = re.compile(rf"{_LETTER}{_LETTER_OR_DIGIT}*+(?:\[[\w, \t]++\])*+")
_TOKEN = re.compile(
    rf"""[^\S\n]*+ (?: [.,] [^\S\n]*+ (?=[;\n\#]|\Z) )?+ (?:
      (?P<number> (?:[0-9]++(?:\.(?!\.)[0-9]*+)?+ | \.[0-9]++) (?:[eE][-+−]?[0-9]++)?+ )
    | (?P<keyword> (?i:variables|beta|statistic) ) [ \t]*+ :
    | (?P<word> for | if | and | or | of ) (?= [ \t]*+[("] | [ \t]++\w )
    | (?P<name> {_NAME.pattern} )
    | (?P<quoted> "(?:[^"\\\n]++|\\.)*+" )
    | (?P<end> [;\n\#] (?: (?<=\#)[^\n]++ | [\s;]++ | \# )*+ )
    | (?P<stop> \Z )
    | (?P<sign> [<>=!]= | =[<>] | <> | \*\* | \.\.\.?+ | . )
    )""",
    re.VERBOSE,
)
_CONTINUATION = re.compile(r"(?:\#[^\n]*+)?+\n(?=[ \t]++\S)")


class Tokens:
    """A cursor on the text.

    `kind` is "number", "name", "keyword", "end" (of a statement), "stop" (of the text), a sign in
    its plain spelling, or one of the words for, if, and, or, of. Those are words only before a
    name, a number or a parenthesis, where no variable can stand. `value` is the token's text; for
    a name, the name. With `indents_continue`, an indented line belongs to the one before it.
    """

    def __init__(self, text: str, *, indents_continue: bool = False) -> None:
        limits.check(len(text), limits.MAX_BYTES, "characters in a problem")
        for mark in ("\r\n", "\r", "\u2028", "\u2029", "\x85"):
            text = text.replace(mark, "\n")
        # Invisible marks become spaces, so that the columns after them stay right.
        self.text = text.removeprefix("\ufeff").replace("\ufeff", " ").replace("\u200b", " ")
        self.plain = latex.plain(self.text)
        """The text as it is read, column for column."""
        if indents_continue:
            self.plain = _CONTINUATION.sub(lambda found: " " * len(found[0]), self.plain)
        self._matches = enumerate(_TOKEN.finditer(self.plain))
        self._names: dict[str, str] = {}
        self._line, self._counted = 1, 0
        self.kind = self.value = ""
        self.start = self.index = 0
        self.advance()

    def advance(self) -> None:
        """Move to the next token."""
        self.index, match = next(self._matches)
        kind = match.lastgroup or ""
        self.value = value = match[kind]
        self.start = match.start(kind)
        if kind == "sign":
            kind = _SIGNS.get(value) or self._refuse(value, self.start)
        elif kind in ("name", "quoted"):
            self.value = self._names.get(value) or self._new_name(value)
            kind = "name"
        elif kind == "word":
            kind = value
        self.kind = kind
        if self.index > limits.MAX_SYMBOLS:
            self.fail(f"past the limit of {limits.MAX_SYMBOLS:,} numbers, names and signs")

    def take(self, kind: str) -> bool:
        """Move past the current token if it is of this kind, and tell whether it was."""
        if found := self.kind == kind:
            self.advance()
        return found

    def expect(self, kind: str, example: str) -> None:
        """Move past a token of this kind, or refuse the text with an example of the right form."""
        if not self.take(kind):
            self.fail(f"expected '{kind}' as in {example}, found {self.describe()}")

    def follows_blank(self) -> bool:
        """Tell whether a space stands before the current token."""
        return self.text[self.start - 1 : self.start].isspace()

    def line(self) -> int:
        """Return the number of the current token's line."""
        self._line += self.text.count("\n", self._counted, self.start)
        self._counted = self.start
        return self._line

    def describe(self) -> str:
        """Name the current token in a message."""
        if self.kind in ("end", "stop"):
            return "the end"
        return "a fraction" if self.kind == "frac" else f"'{excerpt(self.value)}'"

    def one_line(self) -> str:
        """Write the text with no comments, and with ';' for each line's end."""
        lines = re.sub(r"#.*", "", self.plain).replace(latex.FRACTION, "\\frac").splitlines()
        parts = (" ".join(part.split()) for line in lines for part in line.split(";"))
        return "; ".join(filter(None, parts))

    def place(self, at: int) -> str:
        """Give the line and the column of offset `at`."""
        line, column = self.text.count("\n", 0, at) + 1, at - self.text.rfind("\n", 0, at)
        return f"line {line}, column {column}"

    def fail(self, cause: str, at: int | None = None) -> NoReturn:
        """Refuse the text, giving the line and column of offset `at`, or of the current token."""
        at = self.start if at is None else at
        begin = self.text.rfind("\n", 0, at) + 1
        before = excerpt(self.text[max(begin, at - 50) : at], 50)
        after = excerpt(self.text[at : at + 31].partition("\n")[0], 30)
        raise TextError(
            f"{self.place(at)}: {cause}\n  {before}{after}\n  {' ' * len(before)}^"
        ) from None

    @contextmanager
    def placing_faults(self, at: int | None = None) -> Iterator[None]:
        """Give a line and a column to any refusal inside that lacks them."""
        try:
            yield
        except TextError:
            raise
        except InputError as error:
            self.fail(str(error), at)

    def _new_name(self, written: str) -> str:
        if written.startswith('"'):
            try:
                name: str = json.loads(written)
            except ValueError:
                self.fail("a quoted name is written as a JSON string")
            if not name:
                self.fail("a name cannot be empty")
        else:
            if (offset := _first_misfit(written)) is not None:
                self._refuse(written[offset], self.start + offset)
            name = squeezed(written)
        self._names[written] = name
        return name

    def _refuse(self, sign: str, at: int) -> NoReturn:
        title = f" ({unicodedata.name(sign, 'unnamed').lower()})" if not sign.isascii() else ""
        self.fail(_REFUSED.get(sign, f"unexpected character '{excerpt(sign)}'{title}"), at)


class TextError(InputError):
    """A fault in the text, whose message has the line and the column."""


def quote(name: str) -> str:
    """Write `name` so that it reads back: as it is if it can be, else as a JSON string."""
    if _NAME.fullmatch(name) and _first_misfit(name) is None and squeezed(name) == name:
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def squeezed(written: str) -> str:
    """Return a name without its spaces, and with its accents composed."""
    return unicodedata.normalize("NFC", "".join(written.split()))


def _first_misfit(written: str) -> int | None:
    """Find a character that the pattern lets by, but which is no letter, accent or digit."""
    if written.isascii():
        return None
    if not written[0].isidentifier():
        return 0
    letters = set(written.translate(_SUBSCRIPTS))
    misfits = (c for c in letters if not c.isascii() and not f"x{c}".isidentifier())
    return min(map(written.index, misfits), default=None)
