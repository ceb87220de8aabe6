"""Compiles each kind of statement."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from syclref.compiler import flow
from syclref.compiler.attributes import get_attribute, mangled, set_attribute
from syclref.compiler.context import Context
from syclref.compiler.conversions import FALSE, TRUE
from syclref.compiler.expressions import BINARY_OPERATORS, argument, closure, condition
from syclref.compiler.names import assign_name, read_name, variable_in
from syclref.compiler.operators import binary
from syclref.compiler.sequences import for_each, get_item, items_of, set_item
from syclref.compiler.source import assigned_names
from syclref.compiler.text import joined, literal_text, text_of
from syclref.compiler.values import Unusable, Value, Variable
from syclref.errors import Fault
from syclref.ir.nodes import Block, Loop
from syclref.sites import is_own_file


def assign(ctx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            assign_name(ctx, ctx.scope, name, value)
        case ast.Subscript(container, index):
            set_item(ctx, ctx.evaluate(container), ctx.evaluate(index), value)
        case ast.Attribute(owner, name):
            set_attribute(ctx, ctx.evaluate(owner), mangled(ctx, name), value)
        case ast.Tuple(targets) | ast.List(targets):
            for each, item in zip(targets, _unpack(ctx, targets, items_of(ctx, value)), strict=True):
                assign(ctx, each.value if isinstance(each, ast.Starred) else each, item)


def _unpack(ctx: Context, targets: list[ast.expr], items: tuple[Value, ...]) -> tuple[Value, ...]:
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if star is not None and len(items) >= len(targets) - 1:
        end = star + len(items) - len(targets) + 1
        return (*items[:star], items[star:end], *items[end:])
    if len(items) != len(targets):
        ctx.fail(f"cannot unpack {len(items)} values into {len(targets)} names")
    return items


def _assign(ctx: Context, node: ast.Assign) -> None:
    is_unpacked_at_once = len(node.targets) == 1 and isinstance(node.targets[0], (ast.Tuple, ast.List))
    value = argument(ctx, node.value) if is_unpacked_at_once else ctx.evaluate(node.value)
    for target in node.targets:
        assign(ctx, target, value)


def _annotated_assign(ctx: Context, node: ast.AnnAssign) -> None:
    if node.value:
        assign(ctx, node.target, ctx.evaluate(node.value))


def _augmented_assign(ctx: Context, node: ast.AugAssign) -> None:
    def updated(current: Value) -> Value:
        return binary(ctx, BINARY_OPERATORS[type(node.op)], current, ctx.evaluate(node.value), in_place=True)

    target = node.target
    if isinstance(target, ast.Name):
        assign(ctx, target, updated(read_name(ctx, target.id)))
    elif isinstance(target, ast.Subscript):
        container, index = ctx.evaluate(target.value), ctx.evaluate(target.slice)
        set_item(ctx, container, index, updated(get_item(ctx, container, index)))
    else:
        owner, name = ctx.evaluate(target.value), mangled(ctx, target.attr)
        set_attribute(ctx, owner, name, updated(get_attribute(ctx, owner, name)))


def _define(ctx: Context, node: ast.FunctionDef) -> None:
    decorators = [ctx.evaluate(decorator) for decorator in node.decorator_list]
    function: Value = closure(ctx, node)
    for decorator in reversed(decorators):
        function = ctx.call(decorator, function)
    assign_name(ctx, ctx.scope, node.name, function)


def _type_alias(ctx: Context, node: ast.TypeAlias) -> None:
    assign(ctx, node.name, Unusable(f"in a kernel, the type alias '{node.name.id}' serves only in annotations"))


def _nonlocal(ctx: Context, node: ast.Nonlocal) -> None:
    for name in node.names:
        scope = ctx.scope.outer
        while scope and name not in scope.variables and name not in assigned_names(scope.definition):
            scope = scope.outer
        if scope is None:
            ctx.fail(f"cannot assign to '{name}': what a kernel captures is a read-only copy")
        ctx.scope.variables[name] = variable_in(ctx, scope, name)
        ctx.scope.is_enclosed = True  # so that the end of this call does not take the variable away


def _if(ctx: Context, node: ast.If) -> None:
    test = condition(ctx, node.test)
    if test is TRUE or test is FALSE:
        ctx.run(node.body if test is TRUE else node.orelse)
    else:
        flow.branch(ctx, test, partial(ctx.run, node.body), partial(ctx.run, node.orelse))


def _loop_statement(
    ctx: Context, node: ast.For | ast.While, repeat: Callable[[Callable[[Block | Loop], None], list[Variable]], None]
) -> None:
    """`repeat` gets a function that compiles one iteration, given where `continue` goes."""
    after, loops, scope = Block([], []), ctx.current_call.loops, ctx.scope

    def iteration(step: Block | Loop) -> None:
        loops.append((after, step))
        try:
            ctx.run(node.body)
        finally:
            loops.pop()

    def whole() -> None:
        repeat(iteration, [scope.variables[name] for name in assigned_names(node) if name in scope.variables])
        ctx.run(node.orelse)

    flow.block(ctx, after, whole)


def _while(ctx: Context, node: ast.While) -> None:
    def repeat(iteration: Callable[[Loop], None], assigned: list[Variable]) -> None:
        end = Block([], [])

        def tested(loop: Loop) -> None:
            flow.branch(ctx, condition(ctx, node.test), flow.nothing, partial(ctx.jump, end))
            iteration(loop)

        flow.block(ctx, end, lambda: flow.loop(ctx, assigned, tested))

    _loop_statement(ctx, node, repeat)


def _for(ctx: Context, node: ast.For) -> None:
    iterable, scope = argument(ctx, node.iter), ctx.scope

    def repeat(iteration: Callable[[Block | Loop], None], assigned: list[Variable]) -> None:
        def visit(item: Value, step: Block | Loop) -> None:
            # A generator's own names are in scope when it hands over an item.
            generating, ctx.scope = ctx.scope, scope
            try:
                assign(ctx, node.target, item)
                iteration(step)
            finally:
                ctx.scope = generating

        for_each(ctx, iterable, visit, node, assigned)

    _loop_statement(ctx, node, repeat)


def _return(ctx: Context, node: ast.Return) -> None:
    ctx.jump(ctx.current_call.end, node.value and ctx.evaluate(node.value))


def _assert(ctx: Context, node: ast.Assert) -> None:
    def fail() -> None:
        parts = [literal_text(f"assert {ast.unparse(node.test)} failed")]
        if node.msg:
            parts.append(text_of(ctx, ctx.evaluate(node.msg)))
        text = joined(parts, ": ")
        ctx.require(FALSE, Fault.assertion, text.template, *text.numbers)

    flow.branch(ctx, condition(ctx, node.test), flow.nothing, fail)


def _raise(ctx: Context, node: ast.Raise) -> None:
    """A `raise` that constant conditions do not rule out acts as a failed static_assert."""
    message = "a kernel cannot raise an exception; use assert"
    if isinstance(node.exc, ast.Call) and node.exc.args:
        text = text_of(ctx, ctx.evaluate(node.exc.args[-1]))
        reason = text.template.format(*[0] * len(text.numbers))
        is_meant = is_own_file(ctx.scope.file) or ast.unparse(node.exc.func).endswith("compile_error")
        if not text.numbers:
            message = reason if is_meant else f"{message} ({ast.unparse(node.exc.func)}: {reason})"
    ctx.fail(message)


HANDLERS: dict[type, Callable[[Context, Any], Value]] = {
    ast.AnnAssign: _annotated_assign,
    ast.Assert: _assert,
    ast.Assign: _assign,
    ast.AugAssign: _augmented_assign,
    ast.Break: lambda ctx, _: ctx.jump(ctx.current_call.loops[-1][0]),
    ast.Continue: lambda ctx, _: ctx.jump(ctx.current_call.loops[-1][1]),
    ast.Expr: lambda ctx, node: ctx.evaluate(node.value),
    ast.For: _for,
    ast.FunctionDef: _define,
    ast.If: _if,
    ast.Nonlocal: _nonlocal,
    ast.Pass: lambda ctx, _: None,
    ast.Raise: _raise,
    ast.Return: _return,
    ast.TypeAlias: _type_alias,
    ast.While: _while,
}
