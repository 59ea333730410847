"""Choosing among eight lanes with no branch. A set of lanes is an integer with a bit for each."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from maxgent.enumerate.methods.walk.lanes import Lanes, address, called, fetch, spread
from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints
from maxgent.enumerate.runtime.compiler import instruction, machine

_INTEGER, _INDEX = ir.IntType(64), ir.IntType(32)
_INTEGERS, _INDICES = ir.VectorType(_INTEGER, LANES), ir.VectorType(_INDEX, LANES)


def selections() -> NDArray[np.int32]:
    """Return for each set of lanes a permutation that puts those lanes first."""
    absent = ~np.arange(2**LANES)[:, None] >> np.arange(LANES) & 1
    return np.argsort(absent, axis=1, kind="stable").astype(np.int32).ravel()


def _bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(LANES)), _INTEGER)


@instruction(LANES, None, ir.DoubleType())
def _every_like(builder: Any, pointer: Any, value: Any) -> Any:
    kind = pointer.type.pointee
    return spread(builder, builder.fptrunc(value, kind), ir.VectorType(kind, LANES))


@instruction(_INTEGER, None)
def _total(builder: Any, a: Any) -> Any:
    kind = a.type.element
    found = called(builder, "vector.reduce.fadd", kind, [kind(0), a], ("reassoc",))
    return builder.fptosi(found, _INTEGER)


@instruction(_INTEGER, None)
def _not_negative(builder: Any, a: Any) -> Any:
    return _bits(builder, builder.fcmp_ordered(">=", a, a.type(None)))


@instruction(_INTEGER, None, _INTEGER, _INTEGER)
def _at_most(builder: Any, pointer: Any, index: Any, level: Any) -> Any:
    values = fetch(builder, pointer, index, _INTEGERS)
    return _bits(builder, builder.icmp_signed("<=", values, spread(builder, level, _INTEGERS)))


@instruction(_INTEGER, _INTEGER)
def _size(builder: Any, lanes: Any) -> Any:
    return builder.ctpop(lanes)


@instruction(_INTEGER, None, _INTEGER, None, _INTEGER, None)
def _append(builder: Any, items: Any, size: Any, values: Any, lanes: Any, orders: Any) -> Any:
    order = fetch(builder, orders, builder.mul(lanes, _INTEGER(LANES)), _INDICES)
    integers = values if values.type == _INDICES else builder.fptosi(values, _INDICES)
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


every_like = cast(Callable[[Floats, float], Lanes], _every_like)
"""Put a value in every lane, in the precision of an array."""
total = cast(Callable[[Lanes], int], _total)
"""Add up whole numbers of one sign, whose sum is at most 2^24 in size."""
not_negative = cast(Callable[[Lanes], int], _not_negative)
at_most = cast(Callable[[Ints, int, int], int], _at_most)
"""Return the lanes in which eight int64, from an index on, are at most a level."""
size_of = cast(Callable[[int], int], _size)
append = cast(Callable[[Ints, int, Lanes, int, Ints], int], _append)
"""Append some lanes to a list of int32, by `selections`, and return its size. It writes eight."""
