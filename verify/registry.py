"""Every claim, by its ID. A module under `papers/*/claims` lists its own in `CLAIMS`."""

import difflib
import pkgutil
import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from maxgent.exact.errors import InputError
from maxgent.verify import papers
from maxgent.verify.case import Case
from maxgent.verify.claim import Claim

Portable = str | Claim
"""A claim on its way to another process: one of the registry goes by its ID."""


@cache
def claims() -> Mapping[str, Claim]:
    """Return every claim by its ID, in order of number, each repair after its original."""
    modules = pkgutil.walk_packages(papers.__path__, f"{papers.__name__}.")
    names = [module.name for module in modules if ".claims" in module.name and not module.ispkg]
    found = [claim for name in names for claim in import_module(name).CLAIMS]
    return {claim.id: claim for claim in sorted(found, key=_place)}


def _place(claim: Claim) -> tuple[bool, bool, list[int], str]:
    numbers = [int(number) for number in re.findall(r"\d+", claim.id)]
    return claim.id.startswith("abbas"), claim.id.startswith("inequality"), numbers, claim.id


def lookup(name: str) -> Claim:
    """Return the claim with this ID, or refuse it, naming the nearest."""
    key = "-".join(str(name).lower().split())
    if key not in claims():
        near = difflib.get_close_matches(key, claims(), n=4) or ["theorem-4.1", "lemma-2.1"]
        raise InputError(f"claim={name} is unknown; the nearest are {', '.join(near)}")
    return claims()[key]


def about_splits(case: Case) -> list[str]:
    """Name the ratio bound for each split that the case has, and concentration if it has ε."""
    names = []
    if case.eta:
        names += ["theorem-4.1", *["statement-4.6"] * bool(case.epsilon)]
    if case.theta:
        names += ["theorem-5.1", *["statement-5.3"] * bool(case.epsilon)]
    return names


def portable(claim: Claim) -> Portable:
    """Return `claim` in a form that pickles. A user's claim does so itself."""
    return claim.id if claims().get(claim.id) is claim else claim


def restored(claim: Portable) -> Claim:
    """Undo `portable`."""
    return lookup(claim) if isinstance(claim, str) else claim
