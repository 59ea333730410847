"""Sums of products of residues, with one reduction for the whole sum.

Each product is split exactly into high·2^51 + low, and the two parts are added up as 64-bit
integers. docs/walk.md proves the bounds.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir

from maxgent.enumerate.methods.walk.lanes import (
    Lanes,
    Modulus,
    add,
    every,
    fma,
    muladd,
    reduce,
    subtract,
    times,
)
from maxgent.enumerate.methods.walk.steps import LANES
from maxgent.enumerate.runtime.compiler import inlined, instruction

MOST_TERMS = 512
"""Keeps the sum of each part within 2^60."""

Sum = tuple[Lanes, Lanes]
"""The high and the low parts. A lane holds the bits of an integer, which wraps, and is no float."""

_HIGH, _LOW = 1.5 * 2.0**103, 1.5 * 2.0**52
"""Near these, floats are 2^51 apart and 1 apart, and their bits count those steps."""
_HALF = 31

_FLOAT, _INTEGER = ir.DoubleType(), ir.IntType(64)
_VECTOR, _INTEGERS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INTEGER, LANES)


@instruction(_VECTOR, _VECTOR, _VECTOR)
def _add_bits(builder: Any, a: Any, b: Any) -> Any:
    total = builder.add(builder.bitcast(a, _INTEGERS), builder.bitcast(b, _INTEGERS))
    return builder.bitcast(total, _VECTOR)


@instruction(_FLOAT, _FLOAT, _INTEGER)
def _multiply_bits(builder: Any, a: Any, factor: Any) -> Any:
    return builder.bitcast(builder.mul(builder.bitcast(a, _INTEGER), factor), _FLOAT)


def _half(operation: str, operand: int) -> Callable[[Lanes], Lanes]:
    @instruction(_VECTOR, _VECTOR)
    def generate(builder: Any, bits: Any) -> Any:
        whole = builder.bitcast(bits, _INTEGERS)
        half = getattr(builder, operation)(whole, _INTEGERS([operand] * LANES))
        return builder.sitofp(builder.trunc(half, ir.VectorType(ir.IntType(32), LANES)), _VECTOR)

    return cast(Callable[[Lanes], Lanes], generate)


_upper, _lower = _half("ashr", _HALF), _half("and_", 2**_HALF - 1)


@inlined
def sum_for(products: int, residues: int = 0) -> Sum:
    """Start a sum of exactly this many terms of each kind, up to `MOST_TERMS` together."""
    high, low = _multiply_bits(_HIGH, -products), _multiply_bits(_LOW, -products - residues)
    return every(high), every(low)


@inlined
def plus_product(total: Sum, a: Lanes, b: Lanes) -> Sum:
    """Add the term a·b, for integers with |a·b| ≤ 2^102."""
    high = fma(a, b, every(_HIGH))
    low = fma(a, b, subtract(every(_HIGH + _LOW), high))
    return _add_bits(total[0], high), _add_bits(total[1], low)


@inlined
def plus_residue(total: Sum, a: Lanes) -> Sum:
    """Add the term a, for an integer with |a| ≤ 2^50."""
    return total[0], _add_bits(total[1], add(a, every(_LOW)))


@inlined
def residue_of(total: Sum, modulus: Modulus) -> Lanes:
    """Return a sum that has all its terms, within 0.6p of 0."""
    unit = reduce(every(2.0**51), modulus)
    return muladd(_reduced(total[0], modulus), unit, _reduced(total[1], modulus), modulus)


@inlined
def _reduced(bits: Lanes, modulus: Modulus) -> Lanes:
    return add(reduce(times(_upper(bits), every(2.0**_HALF)), modulus), _lower(bits))
