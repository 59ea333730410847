"""`threshold`: the scale from which concentration is guaranteed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from maxgent.api.options import running
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.enclosure import Enclosure, real_json
from maxgent.exact.numbers.rational import Number, positive, readable
from maxgent.formats.additions import Also
from maxgent.formats.problems import ProblemLike, load
from maxgent.reports import rates
from maxgent.reports.result import Result, Table, forced_zeros
from maxgent.verify.case import Case, parameters_of
from maxgent.verify.counter import SharedCounter
from maxgent.verify.papers.oikonomou.thresholds import Threshold
from maxgent.verify.papers.sharp import summary
from maxgent.verify.papers.sharp.summary import Summary


@dataclass(frozen=True, repr=False)
class Thresholds(Summary, Result):
    """ĉ at its best, as repaired, and as the paper prints it, which is unsound."""

    given_delta: Fraction = Fraction(0)
    removed: tuple[str, ...] = ()
    """The variables that the constraints force to 0, which m does not count."""

    @property
    def sharp(self) -> Enclosure | None:
        """The least scale from which concentration is proved. It is never above `threshold`."""
        return self.best.value if self.best else None

    @property
    def threshold(self) -> Enclosure | None:
        """The ĉ of the repaired theorem. `None` where that does not apply."""
        return self.repaired.value if self.repaired else None

    @property
    def as_printed(self) -> Enclosure | None:
        """What the printed formulas give. It guarantees nothing."""
        return self.printed.value if self.printed else None

    @property
    def rate(self) -> Enclosure | None:
        """R, the limit of ln(#ν*/#B)/c. `None` unless it is bounded on both sides."""
        return self.rate_bounds.enclosure if self.rate_bounds else None

    @property
    def delta(self) -> Enclosure:
        """The δ that was given, or Theorem 5.3's δ₀."""
        found = self.repaired or self.printed
        return found.delta if found else Enclosure.exactly(self.given_delta)

    @property
    def binding(self) -> str | None:
        """The paper's name for the term that sets `threshold`."""
        return self.repaired.binding if self.repaired else None

    @property
    def reason(self) -> str:
        """The unmet hypothesis, where the repaired or the printed threshold does not exist."""
        if self.unmet:
            return f"The repaired theorem gives no threshold: {self.unmet}."
        if self.unmet_in_print:
            return f"The printed theorem gives no threshold: it {self.unmet_in_print}."
        return ""

    @property
    def true_threshold(self) -> int | None:
        """The least integer scale from which concentration holds at every integer scale."""
        return self.true.value if self.true else None

    @property
    def exit_status(self) -> int:
        """0 for a threshold or a proof that none exists; 3 if that, or the true one, is open."""
        if self.rate_bounds is None:
            return InputError.exit_status
        if self.best is None:
            return 0 if self.concentrates is False else 3
        return 3 if self.true and self.true.value is None else 0

    def to_json(self) -> dict[str, Any]:
        """Return the three thresholds with their terms, and the rate; what is not known is null."""

        def terms(found: Threshold | None) -> dict[str, dict[str, str]] | None:
            return {name: t.value.to_json() for name, t in found.terms.items()} if found else None

        found: dict[str, Any] = {
            "theorem": self.theorem,
            "concentrates": self.concentrates,
            "sharp": real_json(self.sharp),
            "sharp_terms": terms(self.own),
            **rates.to_json(self.rate_bounds),
            "largest_delta": real_json(self.largest_delta),
            "least_theta": real_json(self.least_theta),
            "threshold": real_json(self.threshold),
            "delta": real_json(self.delta),
            "binding": self.binding,
            "terms": terms(self.repaired),
            "as_printed": real_json(self.as_printed),
            "as_printed_is_sound": False,
            "as_printed_delta": real_json(self.printed.delta if self.printed else None),
            "as_printed_binding": self.printed.binding if self.printed else None,
            "as_printed_terms": terms(self.printed),
            "reason": self.reason,
            "removed": list(self.removed),
        }
        if self.searched:
            found["true_threshold"] = self.true_threshold
            found["true_threshold_range"] = self.true and [self.true.lower, self.true.upper]
        return found

    def tables(self) -> Sequence[Table]:
        """Say what is proved, and then show the thresholds term by term."""
        notes = [self.reason] if self.reason else []
        if self.true:
            notes.append(f"True threshold, over integer scales: {self.true.show()}.")
            if self.true.reason:
                notes.append(f"At scale {self.true.lower - 1}, {self.true.reason}.")
        notes += forced_zeros(self.removed)
        columns = (self.own, self.repaired, self.printed)
        # Theorem 5.3 has one term for two conditions, and the sharp theorem one for each.
        terms = {name: term for f in columns[::-1] if f for name, term in f.terms.items()}
        if self.own and self.theorem == "5.3":
            terms |= self.own.terms
        elif self.repaired:
            terms |= self.repaired.terms

        def cell(found: Threshold | None, name: str) -> str:
            if found is None or name not in found.terms:
                return ""
            return f"{found.terms[name].value}{' binds' * (name == found.binding)}"

        sought = self.rate_bounds is not None and self.concentrates is not False
        missing = "not computed" if sought else "none", "none", "none"
        values = [str(f.value) if f else why for f, why in zip(columns, missing, strict=True)]
        rows = [
            ("threshold ĉ", *values, ""),
            *((name, *(cell(f, name) for f in columns), t.ensures) for name, t in terms.items()),
            ("δ", *(str(found.delta) if found else "" for found in columns), ""),
        ]
        header = ("", "sharp", "repaired", "as printed (unsound)", "ensures")
        found = Table([(line,) for line in rates.findings(self)])
        if not any(columns):
            return [replace(found, notes=notes)]
        return [found] * bool(found.rows) + [Table(rows, header, f"Theorem {self.theorem}", notes)]


def threshold(
    problem: ProblemLike,
    *,
    epsilon: Number,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    delta: Number | None = None,
    eta: Number | None = None,
    theta: Number | None = None,
    true: bool = False,
    time_limit: Number | None = None,
    threads: int | None = None,
) -> Thresholds:
    """Return a proved ĉ: at every scale from it, ν* is in A and #ν*/#B ≥ 1/`epsilon`.

    `eta` and `delta` give Theorem 4.2, `theta` and `delta` Theorem 5.2, and `theta` alone Theorem
    5.3, which chooses δ. `sharp` is our own ĉ for the same δ. Where the rate is negative there is
    none, and `concentrates` is false. `scale` is applied first, and ĉ is a further factor. `true`
    also decides each integer scale up to ĉ, for the least from which concentration holds.

    >>> result = threshold("x1 + x2 = 4", delta="1/50", theta="1/2", epsilon=1e-9)
    >>> result.threshold, result.binding, result.as_printed
    (85.49191186…, 'c3', 38.55001375…)
    >>> result.concentrates, result.rate.show(6), result.sharp.upper < 50
    (True, '0.523248…', True)
    """
    if (eta is None) == (theta is None):
        raise InputError("give either --eta (Theorem 4.2) or --theta (Theorems 5.2 and 5.3)")
    if eta is not None and delta is None:
        raise InputError("--eta needs a --delta above 0: without one, ν* may never be in C(δ)")
    theorem = "4.2" if theta is None else "5.3" if delta is None else "5.2"
    case = Case(
        load(problem, scale=scale, beta=beta, format=format, also=also),
        **parameters_of({"eta": eta, "theta": theta}),
        epsilon=positive(epsilon, "epsilon"),
        counter=SharedCounter(running.control(time_limit=time_limit, threads=threads)),
    )
    if delta is not None:
        case = replace(case, delta=positive(delta, "delta"))
    found = summary.of_the_paper(case, theorem)
    if case.unscaled.m >= 2 and (delta is not None or found.repaired):
        found = summary.completed(case, found, true=true)
    elif true or not found.printed:
        given = positive(scale, "scale")
        here = "here" if given == 1 else f"for the problem as already scaled by {readable(given)}"
        other = ". The sharp theorem needs only a --delta" * (case.unscaled.m >= 2)
        raise InputError(f"Theorem {theorem} gives no threshold {here}: {found.unmet}{other}")
    result = Thresholds(**vars(found), given_delta=case.delta, removed=case.unscaled.removed)
    if result.exit_status == InputError.exit_status:
        case.counter.control.note(result.reason)
    return result
