"""Calls between compiled functions, and their arrays. No reference is counted.

numba gives each function a pointer at which to report an exception. Here all calls share one, the
*frame*, whose second word heads a list of the allocated blocks. An array can outlive a call only by
being returned, so a call that returns none frees every block that was allocated during it.
"""

from typing import Any

from llvmlite import ir
from numba.core import callconv, cgutils, types

_WORD, _BYTES = ir.IntType(64), cgutils.voidptr_t
_HEADER = 16
"""The bytes before a block's data. They start with the address of the block before it."""


def new_frame(builder: Any) -> Any:
    """Return a frame with no exception and no block."""
    words = cgutils.alloca_once(builder, ir.ArrayType(_WORD, 2))
    return builder.bitcast(words, callconv.excinfo_ptr_t.as_pointer())


def own_frame(builder: Any) -> Any:
    """Return the frame that the function being written was given."""
    return builder.function.args[1]


def error(builder: Any, frame: Any) -> Any:
    """Return numba's record of the exception that was raised."""
    return builder.load(builder.load(frame))


def call(context: Any, builder: Any, callee: Any, values: Any, frame: Any) -> tuple[Any, Any]:
    """Call a compiled function. Return whether it failed, and its result."""
    signature, function = callee.signature, context.declare_function(builder.module, callee.fndesc)
    if isinstance(signature.return_type, types.Optional):
        raise TypeError(f"{callee.fndesc.qualname} returns None on only some paths")
    result = cgutils.alloca_once(builder, function.args[0].type.pointee)
    arguments = context.get_arg_packer(signature.args).as_arguments(builder, values)
    frees = callee.library.allocates and _is_numbers(signature.return_type)
    before = builder.load(_head(builder, frame)) if frees else None
    status = builder.call(function, [result, frame, *arguments])
    if frees:
        release(builder, frame, before)
    elif callee.library.allocates:
        context.active_code_library.allocates = True
    value = context.get_returned_value(builder, signature.return_type, builder.load(result))
    return builder.icmp_signed(">", status, status.type(0)), value


def release(builder: Any, frame: Any, last_kept: Any) -> None:
    """Free the blocks that were allocated after `last_kept`."""
    head, (test, free, done) = _head(builder, frame), (builder.append_basic_block() for _ in "123")
    builder.branch(test)
    builder.position_at_end(test)
    block = builder.load(head)
    builder.cbranch(builder.icmp_unsigned("==", block, last_kept), done, free)
    builder.position_at_end(free)
    builder.store(builder.load(builder.inttoptr(block, _WORD.as_pointer())), head)
    _c_call(builder, "free", ir.VoidType(), builder.inttoptr(block, _BYTES))
    builder.branch(test)
    builder.position_at_end(done)


def _head(builder: Any, frame: Any) -> Any:
    return builder.gep(builder.bitcast(frame, _WORD.as_pointer()), [_WORD(1)])


def _is_numbers(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_numbers, kind))
    return isinstance(kind, types.Number | types.Boolean | types.NoneType)


def _c_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _zeros_type(shape: Any, like: Any) -> Any:
    axes = list(shape) if isinstance(shape, types.BaseTuple) else [shape]
    if any(axis != types.int64 for axis in axes):
        raise TypeError(f"{shape} is not a shape")
    return types.Array(like, len(axes), "C")


def _zeros(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, (given, _) = signature.return_type, values
    shape = [given] if given.type == _WORD else cgutils.unpack_tuple(builder, given)
    item = context.get_abi_sizeof(context.get_data_type(kind.dtype))
    strides, wrong = [_WORD(item)], cgutils.false_bit
    for length in reversed(shape):
        product, overflows = cgutils.unpack_tuple(
            builder, builder.smul_with_overflow(strides[0], length)
        )
        strides.insert(0, product)
        negative = builder.icmp_signed("<", length, _WORD(0))
        wrong = builder.or_(wrong, builder.or_(overflows, negative))
    size = strides.pop(0)
    block = _c_call(builder, "malloc", _BYTES, builder.add(size, _WORD(_HEADER)))
    head = _head(builder, own_frame(builder))
    with builder.if_then(builder.or_(wrong, cgutils.is_null(builder, block)), likely=False):
        _c_call(builder, "free", ir.VoidType(), block)
        context.call_conv.return_user_exc(builder, MemoryError, ("a kernel cannot allocate",))
    builder.store(builder.load(head), builder.bitcast(block, _WORD.as_pointer()))
    builder.store(builder.ptrtoint(block, _WORD), head)
    data, array = builder.gep(block, [_WORD(_HEADER)]), context.make_array(kind)(context, builder)
    cgutils.memset(builder, data, size, 0)
    context.populate_array(
        array,
        data=builder.bitcast(data, array.data.type),
        shape=shape,
        strides=strides,
        itemsize=item,
        meminfo=None,
    )
    context.active_code_library.allocates = True
    return array._getvalue()


def _pointers_type(record: Any) -> Any:
    if any(isinstance(member, types.Array) and member.layout != "C" for member in record):
        raise TypeError("only a contiguous array can be taken as a pointer")
    members = [types.CPointer(m.dtype) if isinstance(m, types.Array) else m for m in record]
    return types.BaseTuple.from_types(members, record.instance_class)


def _pointers(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    members = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
    fields = [
        context.data_model_manager[kind].get(builder, value, "data")
        if isinstance(kind, types.Array)
        else value
        for kind, value in members
    ]
    return context.make_tuple(builder, signature.return_type, fields)


BUILT_IN: dict[str, Any] = {"zeros": (_zeros_type, _zeros), "pointers": (_pointers_type, _pointers)}
"""For each name, what gives the type of the result and what writes the call out."""
