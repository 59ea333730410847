"""numba's pipeline, cut down to what kernels need. Each cut saves time and changes no result."""

import operator
from functools import cache
from typing import Any

from numba.core import cgutils, compiler, lowering, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.registry import cpu_target


class _Typing:
    """numba's typing context, which resolves a call once and not at each use in each round."""

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.typing_context, name)

    def resolve_function_type(self, callee: Any, given: Any, named: Any) -> Any:
        return _resolved(callee, tuple(given), tuple(dict(named).items()))


@cache
def _resolved(callee: Any, given: Any, named: Any) -> Any:
    return cpu_target.typing_context.resolve_function_type(callee, given, dict(named))


typing = _Typing()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Inference(typed_passes.NopythonTypeInference):
    """Infers types, and lets a function return an array though no reference is counted."""

    _name = "maxgent_inference"

    def run_pass(self, state: Any) -> bool:
        state.typemap, state.return_type, state.calltypes, _ = typed_passes.type_inference_stage(
            state.typingctx, state.targetctx, state.func_ir, state.args, None
        )
        return True


@cache
def _operator(operation: Any, operands: Any) -> tuple[Any, Any]:
    """Return the type of an operator, and its signature for these operands."""
    kind = typing.resolve_value_type(operation)
    return kind, kind.get_call_type(cpu_target.typing_context, operands, {})


class _Lower(lowering.Lower):
    """Takes short cuts for the commonest steps: variables, arithmetic, and an array's entries."""

    def alloca(self, name: str, kind: Any) -> Any:
        # numba would also measure the variable, for a debugger.
        return cgutils.alloca_once(self.builder, self.context.get_value_type(kind))

    def lower_binop(self, result: Any, expr: Any, operation: Any) -> Any:
        # numba looks for a special form of each operator for constants. Only powers have one.
        if operation in (operator.pow, operator.ipow):
            return super().lower_binop(result, expr, operation)
        signature = self.fndesc.calltypes[expr]
        write = self.context.get_function(*_operator(operation, signature.args))
        value = write(
            self.builder, tuple(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        )
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_getitem(self, result: Any, expr: Any, base: Any, index: Any, signature: Any) -> Any:
        if (place := self._place(base, index)) is None:
            return super().lower_getitem(result, expr, base, index, signature)
        kind = self.typeof(base.name).dtype
        value = self.context.unpack_value(self.builder, kind, place)
        return self.context.cast(self.builder, value, kind, result)

    def lower_setitem(self, base: Any, index: Any, value: Any, signature: Any) -> Any:
        if (place := self._place(base, index)) is None:
            return super().lower_setitem(base, index, value, signature)
        kind = self.typeof(base.name).dtype
        return self.context.pack_value(self.builder, kind, self._cast_var(value, kind), place)

    def _place(self, base: Any, index: Any) -> Any:
        """Return the address of one entry of a contiguous array, or None for any other item."""
        builder, array, kind = self.builder, self.typeof(base.name), self.typeof(index.name)
        kinds = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
        if (
            not isinstance(array, types.Array)
            or (array.layout, array.ndim) != ("C", len(kinds))
            or not all(isinstance(axis, types.Integer) for axis in kinds)
            or self.context.enable_boundscheck
        ):
            return None
        value, given = self.loadvar(base.name), self.loadvar(index.name)
        indices = cgutils.unpack_tuple(builder, given) if kinds != [kind] else [given]
        field, offset = self.context.data_model_manager[array].get_field_position, None
        for axis, (own, place) in enumerate(zip(kinds, indices, strict=True)):
            length = builder.extract_value(value, [field("shape"), axis])
            place = self.context.cast(
                builder, place, own, types.intp if own.signed else types.uintp
            )
            if own.signed:
                negative = builder.icmp_signed("<", place, place.type(0))
                place = builder.select(negative, builder.add(place, length), place)
            offset = place if offset is None else builder.add(builder.mul(offset, length), place)
        return builder.gep(builder.extract_value(value, field("data")), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "maxgent_lowering"
    lowering_class = _Lower


class Pipeline(compiler.CompilerBase):
    """Has no closures, comprehensions, generators or `with`, and frees no variable."""

    def define_pipelines(self) -> list[Any]:
        """Return the passes from bytecode to LLVM."""
        manager = PassManager("kernel")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            _Inference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step)
        manager.finalize()
        return [manager]
