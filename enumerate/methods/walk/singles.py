"""Eight float32 numbers at a time. They hold small integers, or quotients with exact floors."""

from collections.abc import Callable
from typing import Any, NewType, cast

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from maxgent.enumerate.methods.walk.lanes import address, called, fetch, spread
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints
from maxgent.enumerate.runtime.compiler import instruction, machine

Singles = NewType("Singles", object)
Integers = NewType("Integers", object)
"""Eight int32."""

_SINGLE, _INTEGER, _INDEX = ir.FloatType(), ir.IntType(64), ir.IntType(32)
_VECTOR, _INDICES = ir.VectorType(_SINGLE, LANES), ir.VectorType(_INDEX, LANES)


def selections() -> NDArray[np.int32]:
    """Return for each set of lanes, as bits, a permutation that puts those lanes first."""
    absent = ~np.arange(2**LANES)[:, None] >> np.arange(LANES) & 1
    return np.argsort(absent, axis=1, kind="stable").astype(np.int32).ravel()


@instruction(_VECTOR, None, _INTEGER)
def _load(builder: Any, pointer: Any, index: Any) -> Any:
    return fetch(builder, pointer, index, _VECTOR)


@instruction(ir.VoidType(), None, _INTEGER, _VECTOR)
def _store(builder: Any, pointer: Any, index: Any, value: Any) -> None:
    builder.store(value, address(builder, pointer, index, _VECTOR), align=4)


@instruction(_INDICES, None, _INTEGER)
def _load_integers(builder: Any, pointer: Any, index: Any) -> Any:
    return fetch(builder, pointer, index, _INDICES)


@instruction(_INDICES, _VECTOR)
def _integers(builder: Any, a: Any) -> Any:
    return builder.fptosi(a, _INDICES)


@instruction(_VECTOR, ir.DoubleType())
def _every(builder: Any, value: Any) -> Any:
    return spread(builder, builder.fptrunc(value, _SINGLE), _VECTOR)


@instruction(_VECTOR, _VECTOR, _VECTOR)
def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@instruction(_VECTOR, _VECTOR, _VECTOR)
def _subtract(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@instruction(_VECTOR, _VECTOR, _VECTOR)
def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@instruction(_VECTOR, _VECTOR)
def _floor(builder: Any, a: Any) -> Any:
    return called(builder, "floor", _VECTOR, [a])


@instruction(_INTEGER, _VECTOR)
def _total(builder: Any, a: Any) -> Any:
    found = called(builder, "vector.reduce.fadd", _SINGLE, [_SINGLE(0), a], ("reassoc",))
    return builder.fptosi(found, _INTEGER)


@instruction(_INTEGER, _VECTOR)
def _not_negative(builder: Any, a: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">=", a, _VECTOR(None)), ir.IntType(LANES))
    return builder.zext(bits, _INTEGER)


@instruction(_INTEGER, None, _INTEGER, _INDICES, _INTEGER, None)
def _append(builder: Any, items: Any, size: Any, integers: Any, lanes: Any, orders: Any) -> Any:
    order = fetch(builder, orders, builder.mul(lanes, _INTEGER(LANES)), _INDICES)
    packed = _INDICES(ir.Undefined)
    if "+avx2" in machine.description()[2]:
        kind = ir.FunctionType(_INDICES, [_INDICES, _INDICES])
        permute = builder.module.declare_intrinsic("llvm.x86.avx2.permd", fnty=kind)
        packed = builder.call(permute, [integers, order])
    else:
        for lane in map(_INDEX, range(LANES)):
            value = builder.extract_element(integers, builder.extract_element(order, lane))
            packed = builder.insert_element(packed, value, lane)
    builder.store(packed, address(builder, items, size, _INDICES), align=4)
    return builder.add(size, builder.ctpop(lanes))


_Binary = Callable[[Singles, Singles], Singles]
load = cast(Callable[[Floats, int], Singles], _load)
store = cast(Callable[[Floats, int, Singles], None], _store)
load_integers = cast(Callable[[Ints, int], Integers], _load_integers)
integers = cast(Callable[[Singles], Integers], _integers)
every = cast(Callable[[float], Singles], _every)
add, subtract, smaller = (cast(_Binary, binary) for binary in (_add, _subtract, _smaller))
"""`smaller(a, b)` is b if a is not a number."""
floor = cast(Callable[[Singles], Singles], _floor)
total = cast(Callable[[Singles], int], _total)
"""Add up whole numbers of one sign, whose sum is at most 2^24 in size."""
not_negative = cast(Callable[[Singles], int], _not_negative)
"""Return the lanes that are at least 0, as bits."""
append = cast(Callable[[Ints, int, Integers, int, Ints], int], _append)
"""Append some lanes to a list of int32, by `selections`, and return its size. It writes eight."""
