"""From Python to one LLVM module. Only a kernel that is not in the cache imports this, and numba.

By itself numba would optimise each function, make machine code and a Python wrapper for it, and do
so again inside every caller. Here it only infers types and writes each function out, once.
"""

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import typeof
from numba.core import callconv, codegen, compiler, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from maxgent.enumerate.runtime.compiler import entry, memory, passes
from maxgent.enumerate.runtime.compiler.calls import Kinds

_target = cpu_target.target_context
with global_compiler_lock:
    _target.refresh()


class _Vector(types.Type):
    """A vector of LLVM, which only instructions work on."""

    def __init__(self, llvm_type: Any) -> None:
        super().__init__(name=str(llvm_type))
        self.llvm_type = llvm_type


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm_type)


class _Library(codegen.JITCodeLibrary):
    """The modules of one function as numba writes them, and the libraries that they call."""

    def __init__(self, name: str) -> None:
        super().__init__(_target.codegen(), name)
        self.modules: list[Any] = []
        self.callees: list[Any] = []
        self.allocates = False
        """Whether a call may leave blocks in the frame."""

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)


def lowered(
    function: Callable[..., Any], kinds: Kinds, callees: Iterable[FunctionType]
) -> tuple[str, Any]:
    """Return the letters of a kernel's result, and a module with its entry and all its callees."""
    with global_compiler_lock:
        for callee in callees:
            _register(callee)
        compiled = _compiled(function, tuple(entry.numba_type(kinds)))
        result, module = entry.around(compiled)
        own = [compiled.library]
        others: dict[Any, None] = {}
        for library in own:
            for part in library.modules:
                module.link_in(part, preserve=True)
            for callee in library.callees:
                if not isinstance(callee, _Library):
                    others[callee] = None
                elif callee not in own:
                    own.append(callee)
        # Of numba's own libraries, the linker takes only what is called by then.
        for library in others:
            module.link_in(library._get_module_for_linking(), preserve=True)
        module.verify()
        return result, module


@cache
def _compiled(function: Any, arguments: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.nrt = "numpy", False
    library = _Library(function.__name__)
    compiled = compiler.compile_extra(
        passes.typing, _target, function, arguments, None, flags, {}, library, passes.Pipeline
    )
    for module in library.modules if hasattr(function, "inlined") else ():
        for defined in module.functions:
            if defined.name == compiled.fndesc.mangled_name:
                defined.add_function_attribute("alwaysinline" if function.inlined else "noinline")
    return compiled


@cache
def _register(function: Any) -> None:
    """Tell numba the type of a call of `function`, and how to write the call out."""
    parameters = inspect.signature(function)

    class Template(templates.AbstractTemplate):
        key = function

        def generic(self, given: Any, named: Any) -> Any:
            if hasattr(function, "instruction"):
                return _instruction_signature(function, given)
            bound = parameters.bind(*given, **named)
            bound.apply_defaults()
            # A literal is taken as its type, or each constant would compile the function again.
            arguments = [
                types.unliteral(a) if isinstance(a, types.Type) else typeof(a) for a in bound.args
            ]
            if hasattr(function, "built_in"):
                result = memory.BUILT_IN[function.__name__][0](*arguments)
            else:
                result = _callee(function, arguments).signature.return_type
            return result(*arguments).replace(pysig=parameters)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if hasattr(function, "instruction"):
            value = function(builder, *values)
            return context.get_dummy_value() if value is None else value
        if hasattr(function, "built_in"):
            return memory.BUILT_IN[function.__name__][1](context, builder, signature, values)
        callee = _callee(function, signature.args)
        context.add_linking_libs([callee.library])
        failed, result = memory.call(context, builder, callee, values, memory.own_frame(builder))
        with builder.if_then(failed, likely=False):
            builder.ret(callconv.RETCODE_USEREXC)
        return result

    templates.infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(generate)


def _callee(function: Any, arguments: Iterable[Any]) -> Any:
    function, arguments = inspect.unwrap(function), tuple(arguments)
    wide = arguments and isinstance(arguments[0], types.Complex)
    function = getattr(function, "complex_twin" if wide else "object_twin", function)
    return _compiled(function, arguments)


def _instruction_signature(function: Any, given: Any) -> Any:
    def numba_type(kind: Any) -> Any:
        if isinstance(kind, ir.VectorType):
            return _Vector(kind)
        return {"void": types.void, "i1": types.bool_, "i64": types.int64, "double": types.float64}[
            str(kind)
        ]

    result, parameters = function.instruction
    if isinstance(result, int):
        first = given[0]
        own = isinstance(first, _Vector)
        result = (
            first.llvm_type if own else ir.VectorType(_target.get_value_type(first.dtype), result)
        )
    pairs = zip(parameters, given, strict=True)
    return numba_type(result)(*(own if kind is None else numba_type(kind) for kind, own in pairs))
