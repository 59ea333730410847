"""The native side of `calls`: an entry that reads a kernel's arguments and writes its results."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, types

from maxgent.enumerate.runtime.compiler import memory
from maxgent.enumerate.runtime.compiler.machine import ENTRY

_NUMBERS = {"?": types.bool_, "q": types.int64, "Q": types.uint64, "d": types.float64}
_WORD, _STATUS = ir.IntType(64), ir.IntType(32)


def numba_type(kind: Any) -> Any:
    """Return the type of an argument of this kind."""
    if isinstance(kind, str):
        return _NUMBERS[kind]
    if kind[0] is not np.ndarray:
        return types.BaseTuple.from_types([numba_type(member) for member in kind[1:]], kind[0])
    _, dtype, axes, contiguous, writable = kind
    if dtype.kind not in "biufc" or not dtype.isnative:
        raise TypeError(f"a kernel cannot take an array of {dtype}")
    return types.Array(from_dtype(dtype), axes, "C" if contiguous else "A", readonly=not writable)


def around(compiled: Any) -> tuple[str, Any]:
    """Return the letters of a function's result, and a module with an entry that calls it."""
    context, signature = compiled.target_context, compiled.signature
    module = context.create_module(ENTRY)
    function = ir.Function(module, ir.FunctionType(_STATUS, [_WORD.as_pointer()] * 2), ENTRY)
    builder = ir.IRBuilder(function.append_basic_block())
    given, out = (_words(builder, start) for start in function.args)
    arguments = [_read(context, builder, given, kind) for kind in signature.args]
    frame = memory.new_frame(builder)
    failed, result = memory.call(context, builder, compiled, arguments, frame)
    with builder.if_then(failed, likely=False):
        memory.release(builder, frame, _WORD(0))
        address, size = cgutils.unpack_tuple(builder, memory.error(builder, frame), 2)
        builder.store(builder.ptrtoint(address, _WORD), function.args[1])
        builder.store(builder.sext(size, _WORD), builder.gep(function.args[1], [_WORD(1)]))
        builder.ret(_STATUS(1))
    kind = signature.return_type
    if isinstance(kind, types.BaseTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, result), strict=True)
        letters = "".join(_write(context, builder, next(out), *member) for member in members) + ","
    else:
        letters = "" if kind == types.none else _write(context, builder, next(out), kind, result)
    builder.ret(_STATUS(0))
    return letters, llvm.parse_assembly(str(module))


def _words(builder: Any, start: Any) -> Iterator[Any]:
    return (builder.gep(start, [_WORD(k)]) for k in count())


def _read(context: Any, builder: Any, words: Iterator[Any], kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_read(context, builder, words, m) for m in kind])
    if not isinstance(kind, types.Array):
        word = builder.bitcast(next(words), context.get_data_type(kind).as_pointer())
        return context.unpack_value(builder, kind, word)

    def word_at(address: Any, offset: int) -> Any:
        place = builder.add(address, _WORD(offset))
        return builder.load(builder.inttoptr(place, _WORD.as_pointer()))

    # NumPy's ABI: after Python's header come the data, the number of axes, the shape, the strides.
    fields, array = builder.load(next(words)), context.make_array(kind)(context, builder)
    data, shape, strides = (word_at(fields, object.__basicsize__ + 8 * k) for k in (0, 2, 3))
    context.populate_array(
        array,
        data=builder.inttoptr(data, array.data.type),
        shape=[word_at(shape, 8 * axis) for axis in range(kind.ndim)],
        strides=[word_at(strides, 8 * axis) for axis in range(kind.ndim)],
        itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        meminfo=None,
    )
    return array._getvalue()


def _write(context: Any, builder: Any, word: Any, kind: Any, value: Any) -> str:
    plain = types.unliteral(kind)
    if isinstance(plain, types.Integer) and plain.bitwidth < 64:
        plain = types.int64
    for letter, number in _NUMBERS.items():
        if plain == number:
            place = builder.bitcast(word, context.get_data_type(number).as_pointer())
            context.pack_value(builder, number, context.cast(builder, value, kind, number), place)
            return letter
    raise TypeError(f"a kernel cannot return {kind} to Python")
