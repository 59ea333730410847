"""Exact arithmetic modulo eight primes at once, in the float64 lanes of one vector.

Every lane holds an integer, and each prime p is below 2^50. docs/walk.md proves that `muladd`
is exact, and that it keeps residues within ¾p of 0. LLVM splits the vector to fit the processor.
"""

from collections.abc import Callable
from typing import Any, NewType, Protocol, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

from maxgent.enumerate.walk.compiler import inlined
from maxgent.enumerate.walk.cost import LANES

Lanes = NewType("Lanes", object)
Modulus = tuple[Lanes, Lanes]
"""The primes, negated, and their rounded reciprocals."""


class Floats(Protocol):
    """An array or a pointer."""

    def __getitem__(self, index: int, /) -> float: ...


_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_ROUNDER = 1.5 * 2.0**52
"""Adding this to a number below 2^51 in size rounds it to the nearest integer."""


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")  # type: ignore[no-untyped-call]


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)  # type: ignore[no-untyped-call]


def _address(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, pointer: Any, index: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.load(_address(builder, *arguments), align=8, typ=_VECTOR)

    return _lanes(pointer, types.int64), generate


@intrinsic
def _store(_: Any, pointer: Any, index: Any, value: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(builder, *arguments[:2]), align=8)

    return types.void(pointer, types.int64, _lanes), generate


@intrinsic
def _every(_: Any, value: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector = _VECTOR(ir.Undefined)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _lanes(types.float64), generate


@intrinsic
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fma.v{LANES}f64")  # type: ignore[no-untyped-call]
        return builder.call(fused, arguments)

    return _lanes(_lanes, _lanes, _lanes), generate


def _binary(instruction: str) -> Callable[[Lanes, Lanes], Lanes]:
    def typed(_: Any, a: Any, b: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return _lanes(_lanes, _lanes), generate

    return cast(Callable[[Lanes, Lanes], Lanes], intrinsic(typed))


load = cast(Callable[[Floats, int], Lanes], _load)
store = cast(Callable[[Floats, int, Lanes], None], _store)
every = cast(Callable[[float], Lanes], _every)
fma = cast(Callable[[Lanes, Lanes, Lanes], Lanes], _fma)
add, subtract, _times = _binary("fadd"), _binary("fsub"), _binary("fmul")


@inlined
def reduce(value: Lanes, modulus: Modulus) -> Lanes:
    """Subtract the multiple of p that is nearest, up to rounding. Needs |value| < 2^100."""
    quotient = subtract(fma(value, modulus[1], every(_ROUNDER)), every(_ROUNDER))
    return fma(quotient, modulus[0], value)


@inlined
def multiply(a: Lanes, b: Lanes, modulus: Modulus) -> Lanes:
    """Return a·b modulo p, for |a·b| ≤ p²."""
    high = _times(a, b)
    return add(reduce(high, modulus), fma(a, b, subtract(every(-0.0), high)))


@inlined
def muladd(a: Lanes, b: Lanes, c: Lanes, modulus: Modulus) -> Lanes:
    """Return a·b + c modulo p, for |a·b| + |c| ≤ p² and |c| ≤ p."""
    high = fma(a, b, c)
    return add(reduce(high, modulus), add(fma(a, b, subtract(every(-0.0), high)), c))
