"""From LLVM's modules to object code for this processor, and from object code to an address."""

import os
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

ENTRY = "entry"
"""The one symbol that object code exports."""

_engines: list[Any] = []
"""They own the loaded code."""


@cache
def description() -> tuple[str, str, str, str]:
    """Return the system, the processor, its features and llvmlite's version."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        features = ""
    processor = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if processor == "generic" else features)
    return llvm.get_process_triple(), processor, features, llvmlite.__version__


def object_code(module: Any, *, unroll: bool = True) -> bytes:
    """Optimise a whole kernel. No flag lets LLVM reorder or fuse operations on floats."""
    target = _target()
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = unroll
    builder = llvm.create_pass_builder(target, tuning)
    builder.getModulePassManager().run(module, builder)
    for symbol in (*module.functions, *module.global_variables):
        # Either would be an address that only this process has.
        foreign = symbol.is_declaration and symbol.name.startswith(("numba", "NRT", "Py", "_"))
        if foreign or symbol.name.startswith("numba.dynamic.globals"):
            raise TypeError(f"a kernel cannot use {symbol.name}, which needs numba at run time")
    return bytes(target.emit_object(module))


def load(code: bytes) -> int:
    """Return the address of the entry."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(ENTRY))


def _target() -> Any:
    """Return a new target machine, with the relocations that numba chooses for its own code."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, processor, features, _ = description()
    target = llvm.Target.from_triple(triple)
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(
        processor, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )
