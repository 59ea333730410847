"""The variables of a text: their order, and the spellings that may not mean what they say."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from maxgent.exact import limits
from maxgent.exact.numbers.rational import excerpt
from maxgent.exact.syntax.tokens import SUM_FORM, Tokens, squeezed

_PARTS = re.compile(r"\d+|[^\d_\[\],]+")
_NUMBERED = re.compile(r"([^0-9]+?)[_\[]?([0-9][0-9_\[\],]*)")
_EXPONENT = re.compile(r"[0-9.]+(?P<tail>(?P<letter>[eE])(?P<sign>[-+−]?)[0-9]+(?P<glued>\w*))")
_SUM_SIGN = re.compile(r"[ΣΠ](?![α-ωά-ώΑ-Ω]{2}).*|(?i:sum)(?:_?.|_.*)?")
_CYRILLIC = str.maketrans("аеорсухіјѕ", "aeopcyxijs")
_USUAL_INDICES = "ijklmn"
_NUMBER_WORDS = ("hundred", "thousand", "million", "billion", "dozen", "percent")
_UNIT_NAMES = (
    "k M bn kg mg km cm mm ml lb lbs ton tons hr hrs hour hours minutes day days unit units pcs "
    "items usd eur gbp dollars euros pct rd th"
)
_UNITS = frozenset(_UNIT_NAMES.split())
_LABELLED = re.compile(r"([^_\[]+[_\[])(.+?)\]?")


def is_sum_sign(name: str) -> bool:
    """Tell whether `name` reads as a sum, as Σx and sum_i do. A Greek word does not."""
    return bool(_SUM_SIGN.fullmatch(name))


class Names:
    """Collects the names of a text. Given `known` variables, it allows no others."""

    def __init__(
        self, tokens: Tokens, known: Sequence[str], resolve: Callable[[str], str] | None
    ) -> None:
        self._tokens, self._resolve = tokens, resolve
        self._declared = dict.fromkeys(known, 0)
        self._known = {squeezed(name): name for name in known}
        self._used: dict[str, int] = {}
        self._indices: dict[str, int] = {}
        self._compared: dict[str, int] = {}
        self._not_suffixes: Counter[str] = Counter()
        """For each name that could be a unit, its uses that a unit could not have."""
        self.labels: set[int | str] = set()
        """The values that indices have taken from lists."""

    def declare(self, name: str, at: int) -> None:
        """Note a name as declared."""
        if self._known:
            self._tokens.fail("the variables are given by the problem already", at)
        if name in self._declared:
            self._tokens.fail(f"'{excerpt(name)}' is declared twice", at)
        self._note(self._declared, name, at)

    def is_declared(self, name: str) -> bool:
        """Tell whether `name` is known, or has been declared so far."""
        return name in self._declared

    def known_spelling(self, name: str) -> str:
        """Return the known variable that differs from `name` by spaces at most, else `name`."""
        if not self._known or name in self._declared:
            return name
        return self._known.get(squeezed(name), name)

    def resolved(self, name: str, at: int) -> str:
        """Return the variable that `name` stands for, asking `resolve` about one not known."""
        name = self.known_spelling(name)
        if self._resolve is None or name in self._declared:
            return name
        with self._tokens.placing_faults(at):
            return self._resolve(name)

    def use(self, name: str, at: int) -> None:
        """Note a name as part of a constraint."""
        if name in _UNITS or name.lower() in _UNITS:
            self._not_suffixes[name] += 1
        if name not in self._used:
            self._note(self._used, name, at)

    def note_suffix(self, name: str) -> None:
        """Note that the last use of `name` stood straight after a number, as a unit would."""
        if name in self._not_suffixes:
            self._not_suffixes[name] -= 1

    def note_index(self, name: str, at: int) -> None:
        """Note that a loop runs over `name`."""
        self._indices.setdefault(name, at)

    def note_label(self, label: str, at: int) -> None:
        """Note that a condition compares with `label`, which some index must then take."""
        self._compared.setdefault(label, at)

    def _note(self, places: dict[str, int], name: str, at: int) -> None:
        places[name] = at
        limits.check(len(name), limits.MAX_NAME, "characters in a name")
        limits.check(len(places), limits.MAX_VARIABLES, "variables")

    def in_order(self, exponents: Sequence[int], linked: set[str]) -> tuple[str, ...]:
        """Return the variables as declared, else by number under one stem, else as first met.

        Refuse a name with two readings. `exponents` are the offsets of numbers such as 2e3, and
        `linked` the variables that share a row with another.
        """
        self._check_indices()
        if self._declared:
            self._check_declared()
        else:
            self._check_lookalikes()
            self._check_words(linked)
            self._check_generic(linked)
            self._check_labelled(linked)
        self._check_exponents(exponents)
        return tuple(self._declared) or _by_number(list(self._used))

    def _refuse(self, name: str, cause: str) -> None:
        self._tokens.fail(
            f"'{excerpt(name)}' {cause}; if it is a variable, list all after 'variables:'",
            self._used[name],
        )

    def _check_indices(self) -> None:
        for name, start in self._indices.items():
            if name in self._used:
                self._tokens.fail(
                    f"'{name}' stands outside the sum or line that it indexes", self._used[name]
                )
            if name in self._declared:
                self._tokens.fail(f"'{name}' is a variable: give the index another name", start)
        for label, start in self._compared.items():
            if label not in self.labels:
                self._tokens.fail(f"'{excerpt(label)}' is neither an index nor a label", start)

    def _check_declared(self) -> None:
        for name, start in self._used.items():
            if name not in self._declared:
                close = get_close_matches(excerpt(name), map(excerpt, self._declared), n=1)
                hint = f"; did you mean '{close[0]}'?" if close else ""
                what = "a variable of the problem" if self._known else "a declared variable"
                self._tokens.fail(f"'{excerpt(name)}' is not {what}{hint}", start)

    def _check_lookalikes(self) -> None:
        seen: dict[tuple[str, ...], str] = {}
        for name, start in self._used.items():
            parts = _PARTS.findall(_plain(name).casefold().translate(_CYRILLIC))
            key = tuple(part.lstrip("0") for part in parts)
            if (first := seen.setdefault(key, name)) != name:
                self._tokens.fail(
                    f"'{excerpt(name)}' beside '{excerpt(first)}' is ambiguous: spell them alike, "
                    "or list both after 'variables:' if they are two",
                    start,
                )

    def _check_words(self, linked: set[str]) -> None:
        """Refuse the names that stand for a number or a sum more often than for a variable."""
        for name in self._used:
            word = name.lower()
            if word in ("inf", "infinity", "nan"):
                self._refuse(name, "is not a finite number")
            if word in _NUMBER_WORDS:
                self._refuse(name, "reads as part of a number: write that in digits")
            if self._not_suffixes.get(name) == 0 and self._is_last_term(name):
                self._refuse(name, f"may be a unit: write the number alone, or 2*{name}")
            apart = name not in linked and len(self._used) > 1
            if (is_sum_sign(name) and (apart or name[0] in "ΣΠ")) or (word == "total" and apart):
                self._refuse(name, f"reads as a sum: write its terms, or {SUM_FORM}")

    def _is_last_term(self, name: str) -> bool:
        """Tell whether the first use of `name` ends a side that is one number and that name."""
        at, text = self._used[name], self._tokens.plain
        before = re.search(r"[=≤≥][ ]*[0-9][0-9./]*[ ]*\Z", text[max(0, at - 60) : at])
        return bool(before and re.compile(r"\w+[ ]*(?:[;#\n]|\Z)").match(text, at))

    def _check_labelled(self, linked: set[str]) -> None:
        """Refuse a lone n_i beside n_red and n_blue."""
        parts = {name: found for name in self._used if (found := _LABELLED.fullmatch(name))}
        stems = Counter(found[1] for found in parts.values() if found[2] not in ("i", "j", "k"))
        for name, found in parts.items():
            if found[2] in ("i", "j", "k") and name not in linked and stems[found[1]] > 1:
                form = f"{excerpt(name)} <= 2 for {found[2]} in {{a, b}}"
                self._refuse(name, f"may mean each name of its kind: write {form}")

    def _check_generic(self, linked: set[str]) -> None:
        """Refuse x_i, xi or a lone x beside x1 and x2: each may mean all of them."""
        families: dict[str, list[str]] = {}
        for name in self._used:
            if numbered := _NUMBERED.fullmatch(_plain(name)):
                families.setdefault(numbered[1], []).append(name)
        for name in self._used:
            plain = _plain(name)
            if _NUMBERED.fullmatch(plain):
                continue
            for cut in range(max(1, len(plain) - 12), len(plain) + 1):
                if not (family := families.get(plain[:cut])):
                    continue
                suffix = plain[cut:]
                if self._is_generic(suffix, family) if suffix else name not in linked:
                    first, form = excerpt(family[0]), _indexed_form(plain[:cut], suffix, family)
                    self._refuse(name, f"beside '{first}' may mean each of them: write {form}")

    def _is_generic(self, suffix: str, family: list[str]) -> bool:
        """Tell whether `suffix` has index letters where the names of `family` have digits."""
        parts = re.findall(r"[^_\[\],]+", suffix)
        if not suffix.isalnum() and all(len(part) == 1 or part.isdigit() for part in parts):
            return bool(parts)
        letters = "".join(parts)
        usual = all(c.isdigit() or c in _USUAL_INDICES or c in self._indices for c in letters)
        return usual and any(len(letters) <= sum(map(str.isdigit, _plain(n))) for n in family)

    def _check_exponents(self, exponents: Sequence[int]) -> None:
        """Refuse 2e3 where e1 or e3 is a variable, and 2e-3 where e is one."""
        known = self._declared or self._used
        stems = {name[0] for name in known if name[1:].isdigit()}
        for start in exponents:
            match = _EXPONENT.match(self._tokens.text, start)
            assert match
            tail, letter, sign, glued = match.groups()
            if sign:
                # 2E+3S is more often a sum than a number, even where E stands nowhere else.
                like_a_sum = glued and not self._declared and (letter == "E" or sign == "+")
                doubtful = letter in known or like_a_sum
            else:
                doubtful = tail in known or (letter in stems and not self._declared)
            if doubtful:
                self._tokens.fail(
                    f"'{excerpt(match[0])}' is ambiguous: put * before {letter} if it is part of "
                    "a variable, or write the number without an exponent",
                    start,
                )


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name)


def _indexed_form(stem: str, suffix: str, family: list[str]) -> str:
    """Show a constraint on every name of `family`, in their own spelling if that takes indices."""
    numbers = [re.findall("[0-9]+", _plain(name)) for name in family]
    letters = [c for c in suffix if c.isalpha()] or ["i"]
    if len(letters) > 1 or len(numbers[0]) > 1 or any(map(str.isdigit, suffix)):
        return f"{excerpt(stem)}[i,j] <= 2 for i in 1..3 for j in 1..3"
    values = sorted(int(found[0][:18]) for found in numbers)
    spelled = re.sub("[0-9]+", letters[0], family[0])
    if spelled == family[0] or (spelled.isalnum() and len(stem) > 1):
        spelled = f"{stem}[{letters[0]}]"
    return f"{excerpt(spelled)} <= 2 for {letters[0]} in {values[0]}..{values[-1]}"


def _by_number(names: list[str]) -> tuple[str, ...]:
    """Sort x10, x2 or v[2,1], v[1,2] by their numbers, if that is all that they differ in."""
    parts = {name: _PARTS.findall(_plain(name)) for name in names}
    numbered = all(_NUMBERED.fullmatch(_plain(name)) for name in names)
    if not numbered or len({tuple(p for p in ps if not p.isdigit()) for ps in parts.values()}) > 1:
        return tuple(names)

    def numbers(name: str) -> list[tuple[int, str]]:
        stripped = [part.lstrip("0") for part in parts[name] if part.isdigit()]
        return [(len(digits), digits) for digits in stripped]

    return tuple(sorted(names, key=numbers))
