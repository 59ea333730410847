"""Compile a user's function again, so that its arithmetic goes through `python_numbers`.

Python rounds `0.5**n` without asking n, and folds `1 - 1e-20` as it compiles, so only the source
shows what was meant. Where there is none, as under `python -c`, the float constants are replaced.
"""

import ast
import copy
import dis
import linecache
import sysconfig
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from maxgent.exact.numbers.enclosure import looks_typed
from maxgent.verify.bounds.python_numbers import OPERATORS, Typed, operate, stand_in

_NODES = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_NAMES: dict[type, str] = dict(zip(_NODES, OPERATORS, strict=True))
_LIBRARIES = (*(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib")), "<frozen")
_UNTOUCHED = ("pattern", "annotation", "returns")
_HOOK = "<maxgent's hook>"
"""A constant that stands for `_Hook` until the code is compiled, so that no global is needed."""


def exactly(function: Any, caller: str | None = None) -> Any:
    """Return `function` with exact arithmetic, in it and in the user's functions that it calls.

    `caller` names the module that calls it, unless it is the bound itself. An installed function
    is the user's if it is the bound, or in the package of its caller.
    """
    if isinstance(function, MethodType):
        return MethodType(exactly(function.__func__, caller), function.__self__)
    if isinstance(function, partial):
        return partial(exactly(function.func, caller), *function.args, **function.keywords)
    if function is map:
        return lambda mapped, *lists, **options: map(exactly(mapped, caller), *lists, **options)
    if isinstance(function, type):
        return _constructor(function, caller)
    if hasattr(function, "cache_parameters"):
        return _cached(function, caller)
    if not isinstance(function, FunctionType):
        call = getattr(function, "__call__", None)  # noqa: B004
        return exactly(call, caller) if isinstance(call, MethodType) else stand_in(function)
    code, package = function.__code__, str(function.__module__).partition(".")[0]
    foreign = caller is not None and caller.partition(".")[0] != package
    if package == "maxgent" or (foreign and code.co_filename.startswith(_LIBRARIES)):
        return function
    twin = FunctionType(
        _twin(code, code.co_filename),
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def compiled(source: str, path: str) -> CodeType:
    """Compile a module whose arithmetic is exact."""
    tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(source, path)))
    return _with_constants(compile(tree, path, "exec", dont_inherit=True))


@lru_cache(maxsize=256)
def _cached(function: Any, caller: str | None) -> Any:
    """Give the exact version of a function under `functools.cache` a cache of its own."""
    return lru_cache(**function.cache_parameters())(exactly(function.__wrapped__, caller))


def _constructor(kind: Any, caller: str | None) -> Any:
    """Return what makes an instance as `kind` does, through the exact version of `__init__`."""
    plain = type(kind).__call__ is type.__call__ and isinstance(kind.__init__, FunctionType)
    if not plain or exactly(kind.__init__, caller) is kind.__init__:
        return kind

    def construct(*arguments: Any, **named: Any) -> Any:
        made = kind.__new__(kind, *arguments, **named)
        if isinstance(made, kind):
            exactly(made.__init__, caller)(*arguments, **named)
        return made

    return construct


def _attribute(owner: Any, name: str, caller: str) -> Any:
    """Read an attribute, through the exact version of a property of the user's."""
    found: Any = next((vars(k)[name] for k in type(owner).__mro__ if name in vars(k)), None)
    if type(found) is property and (exact := exactly(found.fget, caller)) is not found.fget:
        return exact(owner)
    unknown = type(found) is cached_property and name not in vars(owner)
    if unknown and (exact := exactly(found.func, caller)) is not found.func:
        vars(owner)[name] = exact(owner)
    return getattr(owner, name)


class _Hook:
    operate = staticmethod(operate)
    exactly = staticmethod(exactly)
    attribute = staticmethod(_attribute)


class _Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if name := _NAMES.get(type(node.op)):
            return _hooked(node, "operate", ast.Constant(name), node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        # The target is worked out twice, which only a call in it could notice.
        calls = any(isinstance(part, ast.Call) for part in ast.walk(node.target))
        self.generic_visit(node)
        if calls or not (name := _NAMES.get(type(node.op))):
            return node
        old = copy.copy(node.target)
        old.ctx = ast.Load()
        new = _hooked(node, "operate", ast.Constant(name), old, node.value, ast.Constant(True))
        return ast.copy_location(ast.Assign([node.target], new), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _hooked(node, "exactly", node.func, _module())
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        # Python renames a private attribute as it compiles.
        if not isinstance(node.ctx, ast.Load) or node.attr.startswith("__"):
            return node
        return _hooked(node, "attribute", node.value, ast.Constant(node.attr), _module())

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Leave out patterns, which allow no call, and annotations, which may be read as text."""
        kept = {key: getattr(node, key) for key in _UNTOUCHED if hasattr(node, key)}
        vars(node).update(dict.fromkeys(kept))
        super().generic_visit(node)
        vars(node).update(kept)
        return node


def _module() -> ast.Name:
    return ast.Name("__name__", ast.Load())


def _hooked(place: ast.AST, name: str, *arguments: ast.expr) -> ast.Call:
    hook = ast.Attribute(ast.Constant(_HOOK), name, ast.Load())
    return ast.copy_location(ast.Call(hook, [*arguments], []), place)


def _with_constants(code: CodeType) -> CodeType:
    def replaced(constant: Any) -> Any:
        if type(constant) is float and looks_typed(constant):
            return Typed(constant)
        if isinstance(constant, CodeType):
            return _with_constants(constant)
        if type(constant) is tuple:
            return tuple(map(replaced, constant))
        return _Hook if type(constant) is str and constant == _HOOK else constant

    return code.replace(co_consts=replaced(code.co_consts))


@lru_cache(maxsize=256)
def _twin(code: CodeType, path: str) -> CodeType:
    """Find `code` in its source, which may have changed since, and return its exact version."""
    if _Hook in code.co_consts:
        return code
    linecache.checkcache(path)
    source = "".join(linecache.getlines(path))
    with warnings.catch_warnings(action="ignore"):
        try:
            pairs = _pairs(source, path)
        except (SyntaxError, ValueError, RecursionError):
            pairs = []
    # Two lambdas on one line can fold to one outline, and then only their columns differ.
    outline, places = _outline(code), {*code.co_positions()}
    same = [pair for pair in pairs if _outline(pair[0]) == outline]
    if not same:
        return _with_constants(code)
    return max(same, key=lambda pair: len(places & {*pair[0].co_positions()}))[1]


@lru_cache(maxsize=16)
def _pairs(source: str, path: str) -> list[tuple[CodeType, CodeType]]:
    plain = compile(source, path, "exec", dont_inherit=True)
    return list(zip(_nested(plain), _nested(compiled(source, path)), strict=True))


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _outline(code: CodeType) -> list[object]:
    """Give what two compilations of one text share, in a notebook's cell as in a module."""
    outline: list[object] = [code.co_qualname, code.co_firstlineno, code.co_freevars]
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            outline.append(_outline(step.argval))
        elif step.opcode in dis.hasjrel:
            outline.append(step.opname)
        elif step.opname not in ("PUSH_NULL", "EXTENDED_ARG"):
            # A function of a module is loaded as a method, unless the same text imports it.
            outline.append((step.opname.replace("METHOD", "ATTR"), repr(step.argval)))
    return outline
