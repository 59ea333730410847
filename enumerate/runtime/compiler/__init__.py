"""Kernels: functions that are compiled once, kept on disk, and run without loading numba.

A kernel takes numbers, arrays and tuples of them, and gives Python nothing, a number or a tuple of
numbers. It may call other kernels, and plain functions. docs/architecture.md has the rules.
"""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from maxgent.enumerate.runtime.compiler import cache, calls, machine
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.tasks import threaded
from maxgent.exact.deadline import clock

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=tuple[Any, ...])

_lock = threading.RLock()
_listeners: list[Callable[[], None]] = []


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, in strict IEEE arithmetic where x/0 is infinite."""
    loaded: dict[calls.Kinds, calls.Caller] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        words: list[Any] = []
        kinds = calls.flatten(arguments, words)
        if (caller := loaded.get(kinds)) is None:
            with _lock:
                if kinds not in loaded:
                    loaded[kinds] = _load(function, kinds)
            caller = loaded[kinds]
        return caller(words)

    return cast(Function, call)


def inlined(function: Function) -> Function:
    """Have a function compiled into each of its callers."""
    vars(function)["inlined"] = True
    return function


def not_inlined(function: Function) -> Function:
    """Have a function stay a call, so that its loops have all the registers to themselves."""
    vars(function)["inlined"] = False
    return function


def rolled(function: Function) -> Function:
    """Have no loop of a kernel unrolled: for short loops, and bodies that fill the registers."""
    vars(function)["rolled"] = True
    return function


def twin(function: Callable[..., Any], other: Callable[..., Any], first: type = object) -> None:
    """Let kernels call `other` for `function`: always, or if the first argument is `complex`."""
    vars(function)[f"{first.__name__}_twin"] = other


def instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for kernels out of one that takes llvmlite's builder and values.

    The types are llvmlite's. A parameter of type None takes its argument as it is. A result of
    type n is a vector of n numbers like those of the first argument, an array or a vector.
    """

    def mark(generate: Callable[..., Any]) -> Any:
        vars(generate)["instruction"] = result, parameters
        return generate

    return mark


def _built_in(function: Function) -> Function:
    """Mark a function that `memory` writes out, under the same name."""
    vars(function)["built_in"] = True
    return function


@_built_in
def pointers(record: Record) -> Record:
    """View a named tuple's arrays as pointers: no index wraps, and no length is kept."""
    return record


@_built_in
def zeros(shape: int | tuple[int, ...], like: float = 0.0) -> NDArray[Any]:
    """Return zeros of the type of `like`. This is the only way for a kernel to allocate.

    They are freed at the end of the innermost running call that returns no array.
    """
    return np.zeros(shape, type(like))


def copy_of(values: Floats) -> Floats:
    """Copy a vector."""
    copy = zeros(len(values))
    for i in range(len(values)):
        copy[i] = values[i]
    return copy


@contextmanager
def on_compiling(listener: Callable[[], None]) -> Iterator[None]:
    """Call `listener` whenever a kernel is not in the cache."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def _load(function: Callable[..., Any], kinds: calls.Kinds) -> calls.Caller:
    entry = cache.Entry(function, (kinds, machine.description()))
    if (stored := entry.read()) is None:
        with _compiling():
            # Ctrl-C in this thread could leave numba half imported, and broken for good.
            (lowering,) = threaded(import_module, [f"{__name__}.lowering"], Control(threads=1))
            result, module = lowering.lowered(function, kinds, entry.functions)
            code = machine.object_code(module, unroll=not hasattr(function, "rolled"))
            stored = result.encode() + b"\n" + code
        entry.write(stored)
    layout, _, code = stored.partition(b"\n")
    return calls.caller(machine.load(code), kinds, layout.decode())


@contextmanager
def _compiling() -> Iterator[None]:
    """Stop the clock, and the garbage collector, which would search numba's objects in vain."""
    collecting = gc.isenabled()
    clock.pause()
    try:
        gc.disable()
        for listener in _listeners[:]:
            listener()
        yield
    finally:
        clock.resume()
        if collecting:
            gc.enable()


_held: list[Any] = []


def _before_fork() -> None:
    """A child forked during a compilation would inherit locks that no thread releases."""
    _lock.acquire()
    _held.append(_lock)
    if numba := getattr(sys.modules.get("numba.core.compiler_lock"), "global_compiler_lock", None):
        numba.acquire()
        _held.append(numba)


def _after_fork() -> None:
    for _ in range(len(_held)):
        _held.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
