"""A problem and the parameters at which claims are checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.geometry.tolerance import region_of
from maxgent.enumerate.query import Query, sum_form
from maxgent.enumerate.result import Counts
from maxgent.exact.between.bounds import Bounds
from maxgent.exact.errors import InputError
from maxgent.exact.numbers.rational import nonnegative, positive
from maxgent.exact.optimum import Optimum, maximize
from maxgent.exact.problem import Problem
from maxgent.exact.statistic import Statistic
from maxgent.exact.statistic.distance import DistanceSplit
from maxgent.exact.statistic.entropy import EntropySplit
from maxgent.verify.counter import SharedCounter

SplitName = Literal["eta", "theta"]
"""The parameter that splits C(δ) into A and B."""

SPLITS: tuple[SplitName, SplitName] = ("eta", "theta")
PARAMETERS = ("scale", "delta", "eta", "theta", "epsilon", "zeta")


def parameters_of(given: Mapping[str, Any]) -> dict[str, Any]:
    """Read those of `PARAMETERS` that are given, as a user or a file writes them."""
    return {
        name: (nonnegative if name == "delta" else positive)(given[name], name)
        for name in PARAMETERS
        if given.get(name) is not None
    }


@dataclass(frozen=True)
class Case:
    """What claims are checked on. Its optimum is computed once, and `counter` does its counting."""

    problem: Problem | None = None
    """The problem before scaling."""
    scale: Fraction = Fraction(1)
    delta: Fraction = Fraction(0)
    eta: Fraction | None = None
    theta: Fraction | None = None
    epsilon: Fraction | None = None
    zeta: Fraction = Fraction(1)
    x: tuple[Fraction, ...] | None = None
    """For claims about arbitrary vectors, in place of x*."""
    y: tuple[Fraction, ...] | None = None
    bounds: Bounds | None = None
    """For Abbas's claims. Without `problem`, the other claims take these bounds as theirs."""
    source: str = ""
    """The file that `bounds` came from."""
    statistic: str | None = None
    at_least: Fraction | None = None
    prior: tuple[Fraction, ...] | None = None
    """For a bound on a probability: the tail is where `statistic` is `at_least` this, under q."""
    counter: SharedCounter = field(default_factory=SharedCounter, compare=False)

    @cached_property
    def constraints(self) -> Problem:
        """The problem before scaling, or else the bounds as one."""
        if found := self.problem or (self.bounds and self.bounds.to_problem()):
            return found
        raise InputError("a problem is needed")

    def given(self, name: Literal["eta", "theta", "epsilon"]) -> Fraction:
        """Return a parameter that the claim has declared it needs."""
        value: Fraction | None = getattr(self, name)
        if value is None:
            raise InputError(f"{name} is needed")
        return value

    @cached_property
    def unscaled(self) -> Optimum:
        """The optimum before scaling, from which thresholds are computed."""
        return maximize(self.constraints)

    @cached_property
    def optimum(self) -> Optimum:
        """The optimum of the scaled problem."""
        return self.unscaled.scaled(self.scale)

    @cached_property
    def expected(self) -> Optimum:
        """The optimum of the scaled problem under the prior, if there is one."""
        if self.prior is None:
            return self.optimum
        return maximize(self.constraints, self.prior).scaled(self.scale)

    @cached_property
    def region(self) -> Region:
        """The count vectors of C(δ) with n1 ≤ n ≤ n2, at this scale."""
        return self.region_at(self.delta)

    def region_at(self, delta: Fraction, *, all_sums: bool = False) -> Region:
        """Return the count vectors of C(`delta`) at this scale."""
        return region_of(self.constraints.scaled(self.scale), delta, all_sums=all_sums)

    @property
    def split_name(self) -> SplitName:
        """The split of a case that has exactly one."""
        return "theta" if self.eta is None else "eta"

    def split(self, by: SplitName) -> Statistic:
        """Return the division into A and B by η or by ϑ."""
        kind = EntropySplit if by == "eta" else DistanceSplit
        return kind(self.optimum, self.given(by))

    def query(
        self, by: SplitName | None = None, region: Region | None = None, *, by_sum: bool = False
    ) -> Query:
        """Ask for A and B, by default of the case's own split and region."""
        region = region or self.region
        grouping = sum_form(region) if by_sum else None
        return Query(region, self.split(by or self.split_name), grouping=grouping)

    def counts(self, by: SplitName, region: Region | None = None) -> Iterator[Counts]:
        """Yield the best counts of A and B so far, then ever tighter ones while time remains."""
        return self.counter.counts(self.query(by, region))

    def within(self, seconds: float) -> "Case":
        """Return the same case, whose counts must also end `seconds` from now."""
        control = self.counter.control.within(seconds)
        return replace(self, counter=replace(self.counter, control=control))
