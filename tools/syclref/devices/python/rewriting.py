"""Compiles the user's functions again with calls of `hooks` in them. Every line and column stays where it was."""

from __future__ import annotations
import __future__

import ast
import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from syclref.compiler.attributes import enclosing_class
from syclref.compiler.source import Definition, NoSource, definition_of
from syclref.devices.python import hooks
from syclref.intrinsics import COMPILE_TIME
from syclref.sites import is_own_file

__tracebackhide__ = True

# A constant that the module then takes the place of, so that the user's namespaces need no new name.
_HOOKS = "<the python device's hooks>"


@contextmanager
def with_hooks(values: Iterable[object]) -> Iterator[None]:
    """The functions among the values run their rewritten code. Copies would not do: classes and modules hold some."""
    originals = {each: each.__code__ for each in values if isinstance(each, FunctionType)}
    try:
        for function in originals:
            function.__code__ = hooked_code(function)
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code


def hooked_code(function: FunctionType) -> CodeType:
    code = function.__code__
    if is_own_file(code.co_filename) or function in COMPILE_TIME:
        return code
    try:
        return _rewritten(code, code.co_filename, definition_of(function))
    except NoSource:  # Then no kernel calls it.
        return code


@lru_cache(maxsize=1024)
def _rewritten(code: CodeType, file: str, definition: Definition) -> CodeType:
    """Equal code in two files compares equal, hence the second key."""
    statement = _Rewriter().visit(_bare(definition, code))
    # Around it go a class, for the mangling of private names, and a function, for its closure.
    module: Any = ast.parse(f"def enclosing({', '.join(code.co_freevars)}): pass")
    if cls := enclosing_class(code):
        statement = ast.ClassDef(f"____{cls}", [], [], [statement], [], [])
    module.body[0].body = [statement]
    flags = code.co_flags & __future__.annotations.compiler_flag
    made = compile(ast.fix_missing_locations(module), file, "exec", flags, dont_inherit=True)
    for _ in range(3 if cls else 2):
        made = next(each for each in made.co_consts if isinstance(each, CodeType))
    if made.co_freevars != code.co_freevars:  # The file has been edited since it was loaded.
        return code
    return _linked(made).replace(co_name=code.co_name, co_qualname=code.co_qualname)


def _bare(definition: Definition, code: CodeType) -> ast.stmt:
    """A copy with none of the parts that run when it is defined, under a name that hides none of the user's."""
    bare = copy.deepcopy(definition)
    bare.args.defaults, bare.args.kw_defaults = [], [None] * len(bare.args.kwonlyargs)
    if isinstance(bare, ast.Lambda):
        return ast.Expr(bare)
    for parameter in ast.walk(bare.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    bare.name, bare.lineno, bare.col_offset = "<rewritten>", code.co_firstlineno, 0
    bare.decorator_list, bare.type_params, bare.returns = [], [], None
    return bare


def _linked(code: CodeType) -> CodeType:
    constants = (_linked(each) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_consts=tuple(hooks if type(each) is str and each == _HOOKS else each for each in constants))


def _call(owner: ast.expr, method: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Attribute(owner, method, ast.Load()), list(arguments), []), place)


def _hook(name: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    return _call(ast.Constant(_HOOKS), name, place, *arguments)


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _hook("callee", node.func, node.func)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        node.value = _hook("indexed", node.value, node.value)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        test = ast.Constant(ast.unparse(node.test))
        self.generic_visit(node)
        node.msg = _hook("failed_assertion", node, test, *filter(None, [node.msg]))
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        name = f"<turns of line {node.lineno}>"
        turns = ast.Name(name, ast.Load())
        node.test = ast.BoolOp(ast.And(), [_call(turns, "advance", node.test), node.test])
        if node.orelse:
            node.orelse.insert(0, ast.Expr(_call(turns, "finish", node.test.values[0])))
        counting = ast.withitem(_hook("Turns", node.test.values[0]), ast.Name(name, ast.Store()))
        return ast.copy_location(ast.With([counting], [node]), node)

    def visit_For(self, node: ast.For) -> ast.AST:
        self._count(node, [node])
        return node

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        self._count(node, node.generators)
        return node

    visit_GeneratorExp = visit_ListComp

    def _count(self, node: ast.AST, loops: list[ast.For] | list[ast.comprehension]) -> None:
        self.generic_visit(node)
        for loop in loops:
            loop.iter = _hook("counted", loop.iter, loop.iter)
