"""A user's bound as a claim, which sweeps, hunts and fixtures then treat like any other."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from flint import ctx

from maxgent.exact.errors import InputError
from maxgent.exact.numbers.arithmetic import Undefined, settled
from maxgent.exact.numbers.rational import one_of
from maxgent.verify import replay
from maxgent.verify.bounds.bound import Outline, UserBound, stating
from maxgent.verify.bounds.case import PARAMETERS
from maxgent.verify.bounds.evaluation import Unmet
from maxgent.verify.case import SPLITS, Case, SplitName
from maxgent.verify.claim import Claim
from maxgent.verify.comparison import Limit, compare
from maxgent.verify.papers.oikonomou.hypotheses import some_variable
from maxgent.verify.subjects import NEEDS_SPLIT, no_tail, truths
from maxgent.verify.verdict import Check, Verdict

_STATISTICS = ("g", "chi2", "l1")


def checked_statistic(statistic: str | None) -> str | None:
    """Refuse a name that is no statistic with a value."""
    return None if statistic is None else one_of(statistic, "statistic", _STATISTICS)


@dataclass(frozen=True)
class BoundClaim(Claim):
    """The claim that `bound` holds. `outline` is `None` if it applied to no case that was tried."""

    bound: UserBound
    outline: Outline | None

    @classmethod
    def of(cls, id: str, bound: UserBound, cases: Iterable[Case] = ()) -> "BoundClaim":
        """Return the claim. A function is tried on `cases`, to see what it bounds and reads."""
        return _claim(id, bound, bound.outline(cases))

    def __reduce__(self) -> tuple[Any, ...]:
        return _claim, (self.id, self.bound, self.outline)

    @property
    def subject(self) -> str | None:
        """What it bounds."""
        return self.outline.subject if self.outline else None

    @property
    def takes_either_split(self) -> bool:
        """Whether it is about A and B, but does not say by which of η and ϑ."""
        return self.subject in NEEDS_SPLIT and not {*SPLITS} & {*self.needs}

    def require(self, case: Case) -> None:
        """Also refuse a parameter that the bound's subject has no use for."""
        super().require(case)
        self.require_statistic(case.statistic)
        if self.takes_either_split:
            _split(self.id, case, set())
        if self.subject == "probability" and case.delta:
            raise InputError(f"{self.id} bounds a probability, which takes no --delta")
        if case.prior and self.subject not in ("probability", None):
            raise InputError(f"{self.id} bounds {self.subject}, which takes no --prior")

    def require_statistic(self, statistic: str | None) -> None:
        """Refuse a statistic other than the one that the bound is written for."""
        own = checked_statistic(self.outline.statistic if self.outline else None)
        if own and statistic not in (None, own):
            raise InputError(f"{self.id} is written for the statistic {own}, not {statistic}")

    def command(self, case: Case) -> str:
        """Write the shell command that decides the bound on `case`."""
        if self.subject != "probability":
            at_least = case.at_least if "at_least" in self.needs else None
            case = replace(case, statistic=None, at_least=at_least)
        return replay.command(self.fitted(case), self.bound.argument, "bound")

    def fitted(self, case: Case) -> Case:
        """Return `case` with the bound's own statistic, if it names one."""
        return _fitted(self.outline, case)

    def for_statistic(self, statistic: str) -> "BoundClaim":
        """Return the claim as if its bound named this statistic."""
        return _claim(
            self.id, self.bound, self.outline and self.outline._replace(statistic=statistic)
        )


def _claim(id: str, bound: UserBound, outline: Outline | None) -> BoundClaim:
    names = outline.names if outline else frozenset()
    needs = ["problem", *(field for name, field in PARAMETERS.items() if name in names)]
    hypotheses = [some_variable]
    if outline and outline.subject == "probability":
        needs += ["at_least", *["statistic"] * (not outline.statistic)]
        hypotheses.append(lambda case: no_tail(_fitted(outline, case)))
    elif outline and outline.subject in NEEDS_SPLIT and names >= {*SPLITS}:
        raise InputError(f"{id} has both eta and theta, so it does not say what B is")
    unique = tuple(dict.fromkeys(needs))

    def check(case: Case) -> Check:
        return _check(claim, case)

    claim = BoundClaim(id, bound.legend, unique, tuple(hypotheses), check, bound, outline)
    return claim


def _fitted(outline: Outline | None, case: Case) -> Case:
    own = outline.statistic if outline else None
    return replace(case, statistic=own) if own and own != case.statistic else case


def _check(claim: BoundClaim, case: Case) -> Check:
    case, read = claim.fitted(case), set(claim.needs)
    stated = cache(lambda bits: stating(claim.bound, case, read)())

    def limits() -> list[Limit]:
        return [Limit.of(one.relation, one.limit.value()) for one in stated(ctx.prec)]

    try:
        subject = settled(lambda: stated(ctx.prec)[0].subject, "a comparison in the bound")
        if claim.subject not in (None, subject):
            raise InputError(f"{claim.id} bounds both {claim.subject} and {subject}: choose one")
        by = _split(claim.id, case, read) if subject in NEEDS_SPLIT else None
        return compare(subject, truths(case, subject, by), limits, case.counter.grace)
    except (Unmet, Undefined) as error:
        return Check(Verdict.NOT_APPLICABLE, str(error))


def _split(id: str, case: Case, read: set[str]) -> SplitName:
    """Take the split whose parameter the bound reads, or else the one that the case has."""
    splits = [by for by in SPLITS if by in read]
    splits = splits or [by for by in SPLITS if getattr(case, by) is not None]
    if len(splits) != 1:
        raise InputError(f"{id} needs exactly one of --eta and --theta, to say what B is")
    return splits[0]
