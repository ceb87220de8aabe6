"""Subscripts and iteration."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterable
from functools import partial

from syclref.compiler import arithmetic, flow
from syclref.compiler.attributes import method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.comparisons import EQ, GT, LT, compare_numbers
from syclref.compiler.constants import call_on_host, host_object, known
from syclref.compiler.context import Context
from syclref.compiler.conversions import as_op, literal
from syclref.compiler.flow import choose
from syclref.compiler.operators import as_index, truth
from syclref.compiler.values import (
    Enumerated,
    Generator,
    Range,
    Scalar,
    Scope,
    Symbolic,
    Unusable,
    Value,
    Variable,
    describe,
    number,
)
from syclref.errors import Fault
from syclref.intrinsics import iterate_by_index
from syclref.ir.nodes import Block, Loop, Opcode
from syclref.ir.types import BOOL, I64
from syclref.sites import is_own_file

MOST_UNROLLED = 4096

# Compiles the body for one item. It may jump to the target to go on to the next.
Visit = Callable[[Value, Block | Loop], None]


def get_item(ctx: Context, container: Value, index: Value) -> Value:
    if type(container) is tuple and type(index) is int and 0 <= index < len(container):
        return ctx.usable(container[index])
    if (method := method_of(ctx, container, "__getitem__")) is not MISSING:
        return ctx.call(method, index)
    if isinstance(container, tuple):
        if type(index) is slice:
            return container[known(ctx, index, "a slice of a tuple")]
        return ctx.usable(_item_of_tuple(ctx, container, as_index(ctx, index)))
    if isinstance(ctx.usable(container), Symbolic):
        ctx.fail(f"{describe(container)} cannot be indexed")
    return call_on_host(ctx, operator.getitem, container, index)


def set_item(ctx: Context, container: Value, index: Value, value: Value) -> None:
    if (method := method_of(ctx, container, "__setitem__")) is MISSING:
        ctx.fail(f"cannot assign to an item of {describe(ctx.usable(container))}")
    ctx.call(method, index, value)


def _item_of_tuple(ctx: Context, items: tuple[Value, ...], index: Value) -> Value:
    if isinstance(ctx.node, ast.expr) and not is_own_file(ctx.scope.file):
        end = ctx.scope.file, ctx.node.end_lineno, ctx.node.end_col_offset
        ctx.source.tuple_indices.setdefault(end, set()).add(None if type(index) is Scalar else index)
    if type(index) is Scalar and items:
        in_range = ctx.emit(Opcode.IN_RANGE, (index.op, literal(len(items), I64)), BOOL)
        ctx.require(in_range, Fault.out_of_bounds, f"index {{}} is outside a tuple of {len(items)}", index.op)
        item = choose(ctx, index, [partial(lambda each: each, each) for each in items])
        if not _is_mixed(item):
            return item
    index = known(ctx, index, "an index into a tuple of mixed types")
    if not -len(items) <= index < len(items):
        ctx.fail(f"index {index} is outside a tuple of {len(items)}")
    return items[index]


def _is_mixed(item: Value) -> bool:
    return type(item) is Unusable or (isinstance(item, tuple) and any(map(_is_mixed, item)))


def items_of(ctx: Context, iterable: Value) -> tuple[Value, ...]:
    """All the items, whose number must be known when compiling."""
    if type(iterable) is tuple:
        return iterable
    if _is_indexed(ctx, iterable):
        return tuple(get_item(ctx, iterable, index) for index in items_of(ctx, Range(0, ctx.call(len, iterable), 1)))
    if (method := method_of(ctx, iterable, "__iter__")) is not MISSING:
        return items_of(ctx, ctx.call(method))
    if isinstance(iterable, tuple):
        return tuple(iterable)
    if type(iterable) is Enumerated:
        numbered = enumerate(items_of(ctx, iterable.iterable))
        return tuple((arithmetic.binary(ctx, arithmetic.ADD, iterable.start, index), item) for index, item in numbered)
    if type(iterable) is Generator:
        return _generated_items(ctx, iterable)
    if type(iterable) is Range:
        iterable = host_object(ctx, iterable, "the length of this sequence")
    if isinstance(ctx.usable(iterable), Symbolic) or not isinstance(iterable, Iterable):
        ctx.fail(f"{describe(iterable)} is not iterable")
    if isinstance(iterable, range) and iterable[MOST_UNROLLED:]:
        ctx.fail(f"this would unroll more than {MOST_UNROLLED:,} iterations")
    items = tuple(map(ctx.captures.trusted, iterable))
    ctx.spend(len(items))
    return items


def for_each(
    ctx: Context, iterable: Value, visit: Visit, node: ast.AST | None, assigned: Iterable[Variable] = ()
) -> None:
    """Compile a real loop over a range or an array, and unroll any other."""
    if type(iterable) is Generator:
        _in_scope_of(ctx, iterable, lambda: _for_each_generated(ctx, iterable, 0, visit, assigned))
        return
    if type(iterable) is Enumerated:
        _for_each_numbered(ctx, iterable, visit, node, assigned)
        return
    if type(iterable) is range:
        iterable = Range(iterable.start, iterable.stop, iterable.step)
    if node not in ctx.hints.unrolled:
        if type(iterable) is Range:
            _count(ctx, iterable, visit, node, assigned)
            return
        if _is_indexed(ctx, iterable):
            indices = Range(0, ctx.call(len, iterable), 1)
            _count(ctx, indices, lambda index, step: visit(get_item(ctx, iterable, index), step), node, assigned)
            return
    for item in items_of(ctx, iterable):
        end = Block([], [])
        flow.block(ctx, end, partial(visit, item, end))


def _for_each_numbered(
    ctx: Context, numbered: Enumerated, visit: Visit, node: ast.AST | None, assigned: Iterable[Variable]
) -> None:
    counter = Variable("the count")
    ctx.state[counter] = numbered.start

    def visit_with_count(item: Value, step: Block | Loop) -> None:
        count = ctx.state[counter]
        ctx.state[counter] = arithmetic.binary(ctx, arithmetic.ADD, count, 1)
        visit((count, item), step)

    for_each(ctx, numbered.iterable, visit_with_count, node, [counter, *assigned])
    del ctx.state[counter]


def _is_indexed(ctx: Context, iterable: Value) -> bool:
    if (method := method_of(ctx, iterable, "__iter__")) is not MISSING:
        return method.function is iterate_by_index
    return all(method_of(ctx, iterable, name) is not MISSING for name in ("__len__", "__getitem__"))


def _count(ctx: Context, span: Range, visit: Visit, node: ast.AST | None, assigned: Iterable[Variable]) -> None:
    def goes_on(value: Value) -> Value:
        return flow.branch(
            ctx,
            truth(ctx, compare_numbers(ctx, GT, span.step, 0)),
            lambda: compare_numbers(ctx, LT, value, span.stop),
            lambda: compare_numbers(ctx, GT, value, span.stop),
        )

    def iteration(loop: Loop) -> None:
        value = ctx.state[counter]
        flow.branch(ctx, truth(ctx, goes_on(value)), flow.nothing, lambda: ctx.jump(end))
        if type(span.step) is not Scalar and abs(span.step) == 1:  # It cannot pass the stop, so it cannot overflow.
            ctx.state[counter] = number(ctx.emit(Opcode.ADD, (value.op, as_op(ctx, span.step)), I64, True), True)
        else:
            ctx.state[counter] = arithmetic.binary(ctx, arithmetic.ADD, value, span.step)
        visit(value, loop)

    if not any(type(bound) is Scalar for bound in (span.start, span.stop, span.step)) and not goes_on(span.start):
        return
    counter, end = Variable("the loop's counter"), Block([], [])
    ctx.state[counter] = span.start
    flow.block(ctx, end, lambda: flow.loop(ctx, [counter, *assigned], iteration, node))
    del ctx.state[counter]


def make_range(ctx: Context, *bounds: Value) -> Range:
    if not 1 <= len(bounds) <= 3:
        ctx.fail(f"range takes 1 to 3 arguments, not {len(bounds)}")
    indices = [as_index(ctx, bound) for bound in bounds]
    span = Range(0, indices[0], 1) if len(indices) == 1 else Range(*[*indices, 1][:3])
    is_zero = compare_numbers(ctx, EQ, span.step, 0)
    if is_zero is True:
        ctx.fail("the step of a range must not be zero")
    ctx.require(truth(ctx, span.step), Fault.precondition, "the step of a range is zero")
    return span


def _in_scope_of(ctx: Context, generator: Generator, compile_part: Callable[[], None]) -> None:
    outer = ctx.scope
    scope = ctx.scope = Scope(generator.expression, generator.scope.function, {}, generator.scope)
    try:
        compile_part()
    finally:
        ctx.scope = outer
    scope.end(ctx.state)


def _generated_items(ctx: Context, generator: Generator) -> tuple[Value, ...]:
    expression = generator.expression
    items: list[Value] = []

    def generate(depth: int) -> None:
        if depth == len(expression.generators):
            item = expression.elt
            items.extend(items_of(ctx, ctx.argument(item.value)) if type(item) is ast.Starred else [ctx.evaluate(item)])
            return
        clause = expression.generators[depth]
        for item in items_of(ctx, ctx.argument(clause.iter)):
            ctx.assign(clause.target, item)
            tests = (number(truth(ctx, ctx.evaluate(test)), weak=True) for test in clause.ifs)
            if all(known(ctx, test, "the length of this sequence") for test in tests):
                generate(depth + 1)

    _in_scope_of(ctx, generator, lambda: generate(0))
    return tuple(items)


def _for_each_generated(
    ctx: Context, generator: Generator, depth: int, visit: Visit, assigned: Iterable[Variable]
) -> None:
    clause = generator.expression.generators[depth]

    def filtered(item: Value, step: Block | Loop) -> None:
        ctx.assign(clause.target, item)
        for test in clause.ifs:
            flow.branch(ctx, truth(ctx, ctx.evaluate(test)), flow.nothing, lambda: ctx.jump(step))
        if depth + 1 < len(generator.expression.generators):
            _for_each_generated(ctx, generator, depth + 1, visit, assigned)
        elif type(element := generator.expression.elt) is ast.Starred:
            for_each(ctx, ctx.argument(element.value), visit, element, assigned)
        else:
            visit(ctx.evaluate(element), step)

    for_each(ctx, ctx.argument(clause.iter), filtered, clause, assigned)
