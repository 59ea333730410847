"""`maxgent.verify` names both a subpackage and a verb, so the subpackage is made callable.

Binding the function to that name would be undone by the first import of the subpackage.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any


class _VerifyModule(ModuleType):
    @property
    def __wrapped__(self) -> Callable[..., Any]:
        verb: Callable[..., Any] = import_module("maxgent.api.verify").verify
        return verb

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__wrapped__(*arguments, **options)


def install() -> None:
    """Let `maxgent.verify(...)` call the verb."""
    import_module("maxgent.verify").__class__ = _VerifyModule
