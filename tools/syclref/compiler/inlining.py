"""Compiles a call of a Python function by compiling its body in place."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from types import FunctionType
from typing import TypeVar

from syclref.compiler import flow
from syclref.compiler.captures import MISSING
from syclref.compiler.context import Call, Context
from syclref.compiler.names import lasting_names, variable_in
from syclref.compiler.source import Definition, NoSource, definition_of
from syclref.compiler.values import Closure, Keywords, Scope, Value, number_type
from syclref.ir.nodes import Block
from syclref.sites import Site, is_own_file

MOST_NESTED_CALLS = 64


class _Outline:
    """What each call of a function needs of its definition."""

    def __init__(self, definition: Definition) -> None:
        spec = definition.args
        self.name = getattr(definition, "name", "the lambda")
        self.positional = [parameter.arg for parameter in spec.posonlyargs + spec.args]
        self.keywords = {parameter.arg for parameter in spec.args + spec.kwonlyargs}
        self.vararg, self.kwarg = (each.arg if each else None for each in (spec.vararg, spec.kwarg))
        # As `Captures.default_of` counts them.
        self.positions: dict[str, int | None] = {
            name: i for i, name in enumerate(self.positional, -len(self.positional))
        }
        self.positions.update((parameter.arg, None) for parameter in spec.kwonlyargs)
        self.plain_count = None if spec.vararg or spec.kwarg or spec.kwonlyargs else len(self.positional)
        body = [ast.Return(definition.body)] if isinstance(definition, ast.Lambda) else definition.body
        # The usual last `return` needs no jump.
        self.result = body[-1].value if isinstance(body[-1], ast.Return) else None
        self.statements = body[_has_docstring(body) : -1 if self.result else None]


def _has_docstring(body: Sequence[ast.stmt]) -> bool:
    return type(body[0]) is ast.Expr and type(body[0].value) is ast.Constant and type(body[0].value.value) is str


_outline_of = lru_cache(maxsize=1024)(_Outline)


def inline_function(ctx: Context, function: FunctionType, args: Sequence[Value], keywords: dict[str, Value]) -> Value:
    if function not in ctx.inlined:
        is_own = is_own_file(function.__code__.co_filename)
        try:
            ctx.inlined[function] = definition_of(function), dict(lasting_names(function)) if is_own else {}
        except NoSource as error:
            ctx.fail(f"cannot compile {function.__name__}: {error}")
        if not is_own:
            ctx.source.functions.add(function)
    definition, outer_names = ctx.inlined[function]
    scope = Scope(definition, function, outer_names)
    return _inline(ctx, definition, scope, args, keywords, partial(ctx.captures.default_of, function))


def inline_closure(ctx: Context, closure: Closure, args: Sequence[Value], keywords: dict[str, Value]) -> Value:
    scope = Scope(closure.definition, closure.scope.function, {}, closure.scope)
    for parameter in getattr(closure.definition, "type_params", ()):
        ctx.state[variable_in(ctx, scope, parameter.name)] = TypeVar(parameter.name)
    return _inline(ctx, closure.definition, scope, args, keywords, lambda name, _: closure.defaults.get(name, MISSING))


def _inline(
    ctx: Context,
    definition: Definition,
    scope: Scope,
    args: Sequence[Value],
    keywords: dict[str, Value],
    default: Callable[[str, int | None], Value],
) -> Value:
    outline = _outline_of(definition)
    if len(args) == outline.plain_count and not keywords:
        bound = dict(zip(outline.positional, args))  # noqa: B905 (the keyword would double its cost)
    else:
        bound = _bind(ctx, outline, args, keywords, default)
    call = Call(ctx.current_call, ctx.node, definition, tuple(bound.values()), Block([], []))
    _refuse_recursion(ctx, call)
    for name, value in bound.items():
        ctx.state[variable_in(ctx, scope, name)] = value

    def body() -> Value:
        ctx.site = tuple.__new__(Site, (scope.file, definition.lineno, site))
        for statement in outline.statements:
            ctx.evaluate(statement)
        return outline.result and ctx.evaluate(outline.result)

    caller_scope, caller, site, node = ctx.scope, ctx.current_call, ctx.site, ctx.node
    ctx.scope, ctx.current_call = scope, call
    try:
        result = flow.block(ctx, call.end, body)
    finally:
        ctx.scope, ctx.current_call, ctx.site, ctx.node = caller_scope, caller, site, node
    scope.end(ctx.state)
    return result


def _refuse_recursion(ctx: Context, call: Call) -> None:
    """A function may call itself on other types, as one that takes a structure apart does."""
    outer = call.caller
    while outer is not None:
        if outer.definition is call.definition and (
            call.depth > MOST_NESTED_CALLS or _signature(outer.args) == _signature(call.args)
        ):
            ctx.fail(f"{getattr(call.definition, 'name', 'a lambda')} calls itself, and SYCL forbids recursion")
        outer = outer.caller


def _signature(value: Value) -> Hashable:
    if isinstance(value, tuple):
        return tuple(map(_signature, value))
    return number_type(value) or (id(value) if not isinstance(value, str) else value)


def _bind(
    ctx: Context,
    outline: _Outline,
    args: Sequence[Value],
    keywords: dict[str, Value],
    default: Callable[[str, int | None], Value],
) -> dict[str, Value]:
    name, positional = outline.name, outline.positional
    if len(args) > len(positional) and not outline.vararg:
        ctx.fail(f"{name} takes {len(positional)} positional arguments but was given {len(args)}")
    bound = dict(zip(positional, args, strict=False))
    if outline.vararg:
        bound[outline.vararg] = tuple(args[len(positional) :])
    extra = {}
    for keyword, value in keywords.items():
        if keyword not in outline.keywords:
            extra[keyword] = value
        elif keyword in bound:
            ctx.fail(f"{name} was given two values for '{keyword}'")
        else:
            bound[keyword] = value
    if outline.kwarg:
        bound[outline.kwarg] = Keywords(extra)
    elif extra:
        ctx.fail(f"{name} has no parameter '{next(iter(extra))}'")
    for parameter, position in outline.positions.items():
        if parameter not in bound:
            bound[parameter] = default(parameter, position)
            if bound[parameter] is MISSING:
                ctx.fail(f"{name} is missing its argument '{parameter}'")
    return bound
