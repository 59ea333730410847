"""`verify`: the papers' claims, decided against exact counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from maxgent.api.options import running
from maxgent.api.options.cases import case_of
from maxgent.api.options.names import names_in
from maxgent.api.options.prior import replay_prior
from maxgent.api.options.user_bounds import claims_on, with_tail
from maxgent.exact.between.bounds import Bounds
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.display import show
from maxgent.exact.numbers.enclosure import Enclosure
from maxgent.exact.numbers.rational import Number, excerpt, one_of, rational
from maxgent.formats.additions import Also
from maxgent.formats.problems import ProblemLike
from maxgent.formats.user_bounds import BoundLike, load_bounds
from maxgent.formats.vectors import VectorLike
from maxgent.reports.result import Result, Table, forced_zeros
from maxgent.verify import registry
from maxgent.verify.bounds.bound import UserBound
from maxgent.verify.case import Case
from maxgent.verify.claim import Claim
from maxgent.verify.counter import SharedCounter
from maxgent.verify.verdict import Check, Verdict

_METHODS = ("auto", "walk", "series", "orbits", "enclose", "gaussian")
"""The methods that give realizations."""


@dataclass(frozen=True, repr=False)
class Verification(Result):
    """One check for each claim, in order. Index it by a claim's ID."""

    checks: tuple[Check, ...]
    removed: tuple[str, ...] = ()
    """The variables that the constraints force to 0, which vectors leave out."""
    bounds: Mapping[str, UserBound] = field(default_factory=dict)
    """The user's bounds by ID. Each has its `label`, and its `latex()` if it is text."""

    def __getitem__(self, claim: str) -> Check:
        return {check.claim: check for check in self.checks}[claim]

    @property
    def exit_status(self) -> int:
        """1 if a claim fails, else 3 if one is undecided."""
        verdicts = {check.verdict for check in self.checks}
        return 1 if Verdict.FAILS in verdicts else 3 if Verdict.UNDECIDED in verdicts else 0

    def to_json(self) -> dict[str, Any]:
        """Return `checks`, the forced zeros as `removed`, and any `bounds` by ID."""
        data = {"checks": [check.to_json() for check in self.checks], "removed": list(self.removed)}
        given = {name: bound.argument for name, bound in self.bounds.items()}
        return data | ({"bounds": given} if given else {})

    def tables(self) -> Sequence[Table]:
        """Show truth, bound and slack; then, for each failure, its witness and its replay."""
        notes = [f"{name}: {excerpt(bound.label, 200)}" for name, bound in self.bounds.items()]
        if any(check.log10_bound for check in self.checks):
            notes.append("Where the bound is a power of 10, the slack is in powers of 10 too.")
        if any(check.vacuous for check in self.checks):
            notes.append("A vacuous bound is true, but too weak to show any concentration.")
        notes += forced_zeros(self.removed)
        header = ("claim", "verdict", "truth", "bound", "slack", "")
        failures = [_failure(check) for check in self.checks if check.verdict is Verdict.FAILS]
        return [Table([_row(check) for check in self.checks], header, notes=notes), *failures]


def _row(check: Check) -> tuple[str, ...]:
    def side(value: Enclosure | None, log10: Enclosure | None) -> str:
        return show(value, 6) if value else f"10^{show(log10, 6)}" if log10 else ""

    return (
        check.claim,
        f"{check.verdict}{' (vacuous)' * check.vacuous}",
        side(check.actual, check.log10_actual),
        side(check.bound, check.log10_bound),
        side(check.slack, None),
        check.reason,
    )


def _failure(check: Check) -> Table:
    notes = [f"Replay: {check.replay}"]
    if (repair := f"{check.claim}-repaired") in registry.claims():
        notes.append(f"This claim is false as printed; its repair is {repair}.")
    rows = [(f"  {name}", _witnessed(value)) for name, value in check.witness.items()]
    return Table(rows, title=f"{check.claim} fails:", notes=notes)


def _witnessed(value: Any) -> str:
    """Write a vector of the witness with all its entries."""
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_witnessed, value))})"
    return show(value, 30) if isinstance(value, int | Fraction) else str(value)


def verify(
    problem: ProblemLike | Bounds | None = None,
    *,
    scale: Number = 1,
    beta: Number | None = None,
    format: str | None = None,
    also: Also = None,
    delta: Number = 0,
    eta: Number | None = None,
    theta: Number | None = None,
    epsilon: Number | None = None,
    zeta: Number = 1,
    claim: str | Iterable[str] | None = None,
    bound: BoundLike = None,
    statistic: str | None = None,
    at_least: Number | None = None,
    prior: VectorLike | None = None,
    x: str | Iterable[Number] | None = None,
    y: str | Iterable[Number] | None = None,
    cumulative: bool = False,
    method: str = "auto",
    time_limit: Number | None = None,
    threads: int | None = None,
) -> Verification:
    """Decide claims on `problem` at `scale`, with proof. docs/claims.md lists them.

    `claim` is one ID, several, or "all". Without it: Theorem 4.1 given `eta`, Theorem 5.1 given
    `theta`, concentration itself given `epsilon` too, and Lemma 2.1. `Bounds`, or a .csv file of
    them, get Abbas's claims. Claims about arbitrary vectors take `x` and `y`, and then need no
    problem. All counts together get `time_limit` seconds.

    `bound` is an inequality of your own, or several: text, a function or a file, as docs/bounds.md
    describes. Their IDs are bound-1, bound-2, …. One on `probability` is about the tail where
    `statistic` is `at_least` so much, under `prior`.

    >>> print(verify("balls", eta=0.1)["theorem-4.1"].verdict)
    holds
    >>> print(verify("balls", eta=0.1, bound="ratio >= exp(eta*g_star)")["bound-1"].verdict)
    fails
    >>> verify(x=(3, 3), y=(2, 2), zeta=1)["lemma-2.1"].slack
    0
    """
    one_of(method, "method", _METHODS)
    control = running.control(time_limit=time_limit, threads=threads)
    bounds = load_bounds(bound)
    given = case_of(
        problem,
        scale=scale,
        beta=beta,
        format=format,
        also=also,
        cumulative=cumulative,
        delta=delta,
        eta=eta,
        theta=theta,
        epsilon=epsilon,
        zeta=zeta,
    )
    counter = SharedCounter(control, method, grace=1)
    case = replace(given, x=_vector(x, "x"), y=_vector(y, "y"), counter=counter)
    if problem is None and x is None:
        raise InputError("a problem is needed, or a vector x for the claims about vectors")
    case = with_tail(case, statistic, at_least, prior)
    own = claims_on(bounds, [case])
    papers = [] if own and claim is None else _chosen(() if claim is None else claim, case)
    checks = []
    for chosen in (*papers, *own):
        control.progress(f"checking {chosen.id}")
        checks.append(chosen.decide(case))
    solved = problem is not None and not all(check.claim.startswith("abbas") for check in checks)
    result = Verification(tuple(checks), case.unscaled.removed if solved else (), bounds)
    if isinstance(at_least, float):
        result.replay_with(at_least=case.at_least)
    return replay_prior(result, prior, case.prior)


def _vector(value: str | Iterable[Number] | None, name: str) -> tuple[Fraction, ...] | None:
    if value is None:
        return None
    parts = value.strip("()[] ").split(",") if isinstance(value, str) else value
    if not isinstance(parts, Iterable) or not (vector := [rational(v, name) for v in parts]):
        raise InputError(f"{name} must list at least one number")
    return tuple(vector)


def _chosen(claim: str | Iterable[str], case: Case) -> list[Claim]:
    """Return the claims asked for, once each. A named one must have its parameters."""
    names = [name.lower() for name in names_in(claim)] or _usual(case)
    named = {name: registry.lookup(name) for name in names if name != "all"}
    for found in named.values():
        found.require(case)
    chosen = registry.claims().values() if "all" in names else named.values()
    return list({found.id: found for found in chosen}.values())


def _usual(case: Case) -> list[str]:
    if case.epsilon and not (case.eta or case.theta):
        raise InputError("--epsilon needs --eta or --theta, to say what B is")
    names = registry.about_splits(case)
    if case.bounds and not names:
        return [name for name in registry.claims() if name.startswith("abbas")]
    return [*names, "lemma-2.1"]
