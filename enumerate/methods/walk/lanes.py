"""Exact arithmetic modulo eight primes at once, in the float64 lanes of one vector.

Every lane holds an integer, and each prime p is below 2^50. docs/walk.md proves that
`muladd` is exact, and that it keeps residues within ¾p of 0. LLVM splits the vector to fit
the processor. Loads, stores, sums and floors also serve float32.
"""

from collections.abc import Callable
from typing import Any, NewType, cast

from llvmlite import ir

from maxgent.enumerate.methods.walk.steps import LANES, Floats, Ints
from maxgent.enumerate.runtime.compiler import inlined, instruction

Lanes = NewType("Lanes", object)
Modulus = tuple[Lanes, Lanes]
"""The primes, negated, and their rounded reciprocals."""


_FLOAT, _INTEGER, _NOTHING = ir.DoubleType(), ir.IntType(64), ir.VoidType()
_VECTOR, _INTEGERS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INTEGER, LANES)
_ROUNDER = 1.5 * 2.0**52
"""Adding this to a number below 2^51 in size rounds it to the nearest integer."""


def address(builder: Any, pointer: Any, index: Any, kind: Any = _VECTOR) -> Any:
    """Point at the vector that starts at an index."""
    return builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer())


def fetch(builder: Any, pointer: Any, index: Any, kind: Any = _VECTOR) -> Any:
    """Read that vector."""
    return builder.load(address(builder, pointer, index, kind), align=4, typ=kind)


def spread(builder: Any, value: Any, kind: Any = _VECTOR) -> Any:
    """Put a value in every lane."""
    vector = kind(ir.Undefined)
    for lane in range(LANES):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def called(builder: Any, name: str, result: Any, arguments: Any, flags: Any = ()) -> Any:
    """Call a function of LLVM whose last argument is a vector of floats."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    suffix = f"v{LANES}{arguments[-1].type.element.intrinsic_name}"
    function = builder.module.declare_intrinsic(f"llvm.{name}.{suffix}", fnty=kind)
    return builder.call(function, arguments, fastmath=flags)


@instruction(LANES, None, _INTEGER)
def _load(builder: Any, pointer: Any, index: Any) -> Any:
    return fetch(builder, pointer, index, ir.VectorType(pointer.type.pointee, LANES))


@instruction(_VECTOR, None, _INTEGER, _INTEGER)
def _load_halves(builder: Any, pointer: Any, first: Any, second: Any) -> Any:
    halves = (
        fetch(builder, pointer, i, ir.VectorType(_FLOAT, LANES // 2)) for i in (first, second)
    )
    return builder.shuffle_vector(*halves, ir.VectorType(ir.IntType(32), LANES)([*range(LANES)]))


@instruction(_NOTHING, None, _INTEGER, None)
def _store(builder: Any, pointer: Any, index: Any, value: Any) -> None:
    builder.store(value, address(builder, pointer, index, value.type), align=4)


@instruction(_VECTOR, _FLOAT)
def _every(builder: Any, value: Any) -> Any:
    return spread(builder, value)


@instruction(_VECTOR, _VECTOR, _VECTOR, _VECTOR)
def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return called(builder, "fma", _VECTOR, [a, b, c])


@instruction(LANES, None)
def _floor(builder: Any, a: Any) -> Any:
    return called(builder, "floor", a.type, [a])


@instruction(LANES, None, None)
def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@instruction(_FLOAT, _VECTOR)
def _least(builder: Any, a: Any) -> Any:
    # No lane is a NaN and the sign of 0 is immaterial; the flags say that, and no more.
    return called(builder, "vector.reduce.fmin", _FLOAT, [a], ("nnan", "nsz"))


@instruction(_VECTOR, None, _INTEGER)
def _load_integers(builder: Any, pointer: Any, index: Any) -> Any:
    rounder = _VECTOR([_ROUNDER] * LANES)
    integers = fetch(builder, pointer, index, _INTEGERS)
    bits = builder.add(integers, builder.bitcast(rounder, _INTEGERS))
    return builder.fsub(builder.bitcast(bits, _VECTOR), rounder)


@instruction(_NOTHING, None, _INTEGER, _INTEGER, None, _INTEGER)
def _add_multiple(builder: Any, values: Any, target: Any, source: Any, steps: Any, t: Any) -> None:
    move = builder.mul(fetch(builder, steps, source, _INTEGERS), spread(builder, t, _INTEGERS))
    total = builder.add(fetch(builder, values, source, _INTEGERS), move)
    builder.store(total, address(builder, values, target, _INTEGERS), align=8)


def _binary(name: str) -> Callable[[Lanes, Lanes], Lanes]:
    @instruction(LANES, None, None)
    def generate(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, name)(a, b)

    return cast(Callable[[Lanes, Lanes], Lanes], generate)


load = cast(Callable[[Floats | Ints, int], Lanes], _load)
load_halves = cast(Callable[[Floats, int, int], Lanes], _load_halves)
store = cast(Callable[[Floats, int, Lanes], None], _store)
every = cast(Callable[[float], Lanes], _every)
fma = cast(Callable[[Lanes, Lanes, Lanes], Lanes], _fma)
floor = cast(Callable[[Lanes], Lanes], _floor)
smaller = cast(Callable[[Lanes, Lanes], Lanes], _smaller)
"""Take the second number where the first is not a number."""
least = cast(Callable[[Lanes], float], _least)
load_integers = cast(Callable[[Ints, int], Lanes], _load_integers)
"""Load integers below 2^51 in size, exactly."""
add_multiple = cast(Callable[[Ints, int, int, Ints, int], None], _add_multiple)
"""Set values[target] to values[source] + t·steps[source], for eight integers."""
add, subtract, times = _binary("fadd"), _binary("fsub"), _binary("fmul")


@inlined
def reduce(value: Lanes, modulus: Modulus) -> Lanes:
    """Subtract the multiple of p that is nearest, up to rounding. Needs |value| < 2^100."""
    quotient = subtract(fma(value, modulus[1], every(_ROUNDER)), every(_ROUNDER))
    return fma(quotient, modulus[0], value)


@inlined
def multiply(a: Lanes, b: Lanes, modulus: Modulus) -> Lanes:
    """Return a·b modulo p, for |a·b| ≤ p²."""
    high = times(a, b)
    return add(reduce(high, modulus), fma(a, b, subtract(every(-0.0), high)))


@inlined
def muladd(a: Lanes, b: Lanes, c: Lanes, modulus: Modulus) -> Lanes:
    """Return a·b + c modulo p, for |a·b| + |c| ≤ p² and |c| ≤ p."""
    high = fma(a, b, c)
    return add(reduce(high, modulus), add(fma(a, b, subtract(every(-0.0), high)), c))
