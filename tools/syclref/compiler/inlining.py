"""Compiles a call of a Python function by compiling its body in place."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import TypeVar

from syclref.compiler import flow
from syclref.compiler.captures import MISSING
from syclref.compiler.context import Call, Context
from syclref.compiler.names import variable_in
from syclref.compiler.source import Definition, NoSource, definition_of
from syclref.compiler.values import Closure, Keywords, Scope, Value, number_type
from syclref.ir.nodes import Block
from syclref.sites import Site, is_own_file

MOST_NESTED_CALLS = 64


def inline_function(ctx: Context, function: FunctionType, args: Sequence[Value], keywords: dict[str, Value]) -> Value:
    try:
        definition = definition_of(function)
    except NoSource as error:
        ctx.fail(f"cannot compile {function.__name__}: {error}")
    if function not in ctx.outer_names:
        ctx.outer_names[function] = {}
        if not is_own_file(function.__code__.co_filename):
            ctx.source.functions.add(function)
    scope = Scope(definition, function, ctx.outer_names[function])
    return _inline(ctx, definition, scope, args, keywords, lambda *which: ctx.captures.default_of(function, *which))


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
    bound = _bind(ctx, definition, args, keywords, default)
    call = Call(ctx.current_call, ctx.node, definition, tuple(bound.values()), Block([], []))
    _refuse_recursion(ctx, call)
    for name, value in bound.items():
        ctx.state[variable_in(ctx, scope, name)] = value

    def body() -> Value:
        ctx.site = Site(scope.file, definition.lineno, site)
        if isinstance(definition, ast.Lambda):
            return ctx.evaluate(definition.body)
        *statements, last = definition.body
        ctx.run(statements)
        # The usual last `return` needs no jump.
        if isinstance(last, ast.Return) and last.value:
            return ctx.evaluate(last.value)
        ctx.evaluate(last)
        return None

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
    definition: Definition,
    args: Sequence[Value],
    keywords: dict[str, Value],
    default: Callable[[str, int | None], Value],
) -> dict[str, Value]:
    name, spec = getattr(definition, "name", "the lambda"), definition.args
    positional = [parameter.arg for parameter in spec.posonlyargs + spec.args]
    if len(args) == len(positional) and not (keywords or spec.vararg or spec.kwarg or spec.kwonlyargs):
        return dict(zip(positional, args, strict=True))
    if len(args) > len(positional) and not spec.vararg:
        ctx.fail(f"{name} takes {len(positional)} positional arguments but was given {len(args)}")
    bound = dict(zip(positional, args, strict=False))
    if spec.vararg:
        bound[spec.vararg.arg] = tuple(args[len(positional) :])
    keyword_only = [parameter.arg for parameter in spec.kwonlyargs]
    extra = {}
    for keyword, value in keywords.items():
        if keyword not in positional[len(spec.posonlyargs) :] and keyword not in keyword_only:
            extra[keyword] = value
        elif keyword in bound:
            ctx.fail(f"{name} was given two values for '{keyword}'")
        else:
            bound[keyword] = value
    if spec.kwarg:
        bound[spec.kwarg.arg] = Keywords(extra)
    elif extra:
        ctx.fail(f"{name} has no parameter '{next(iter(extra))}'")
    for position, parameter in (*enumerate(positional, -len(positional)), *((None, each) for each in keyword_only)):
        if parameter not in bound:
            bound[parameter] = default(parameter, position)
            if bound[parameter] is MISSING:
                ctx.fail(f"{name} is missing its argument '{parameter}'")
    return bound
