"""The IR for each intrinsic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from syclref import intrinsics
from syclref.compiler.constants import host_object, known
from syclref.compiler.context import Context, Restart
from syclref.compiler.conversions import as_op, convert
from syclref.compiler.flow import choose
from syclref.compiler.names import UNNAMED
from syclref.compiler.operators import as_index, truth
from syclref.compiler.primitives import as_number, primitive
from syclref.compiler.text import formatted, literal_text
from syclref.compiler.values import MemoryChoice, NumberType, Scalar, Value, describe, number
from syclref.errors import Fault
from syclref.ir.nodes import Access, Argument, Check, Memory, Op, Opcode
from syclref.ir.types import (
    BOOL,
    I64,
    VOID,
    AtomicOperation,
    DType,
    Launch,
    Query,
    address_space,
    cells_of,
    memory_order,
    memory_scope,
)

primitive(intrinsics.on_device)(lambda _: True)
primitive(intrinsics.constant)(known)
primitive(intrinsics.remember)(lambda ctx, key, value: ctx.notes.update({key: value}))
primitive(intrinsics.recall)(lambda ctx, key: ctx.notes.get(key))
primitive(intrinsics.is_constant)(lambda _, number: type(number) is not Scalar)


@primitive(intrinsics.assume)
def _assume(ctx: Context, claim: str) -> bool:
    return claim not in ctx.hints.retracted


@primitive(intrinsics.retract)
def _retract(ctx: Context, claim: str) -> None:
    if claim not in ctx.hints.retracted:
        ctx.hints.retracted.add(claim)
        raise Restart


@primitive(intrinsics.launch)
def _launch(ctx: Context) -> Launch:
    return ctx.launch


@primitive(intrinsics.query)
def _query(ctx: Context, which: Query, dimension: Value = 0) -> Value:
    return number(ctx.emit(Opcode.QUERY, (), I64, (which, int(known(ctx, dimension, "the dimension")))), weak=True)


@primitive(intrinsics.allocate)
def _allocate(
    ctx: Context, space: address_space, dtype: DType, shape: Value, key: Value = None, untyped: str | None = None
) -> Value:
    shape = tuple(map(int, known(ctx, shape, "the shape of static memory")))
    if any(extent < 0 for extent in shape):
        ctx.fail(f"an array cannot have the shape {shape}")
    memory = Memory(untyped or UNNAMED[space], space, dtype, shape=shape, is_untyped=untyped is not None)
    if space is address_space.local_space:
        identity = ctx.call_path() if key is None else host_object(ctx, key)
        memory = ctx.local_memory.setdefault((identity, dtype, shape), memory)
    else:
        ctx.private_memory[memory] = next(ctx.serials)
    ctx.emit(Opcode.ALLOCATE, (), VOID, memory)
    return MemoryChoice((memory,))


@primitive(intrinsics.call_site)
def _call_site(ctx: Context) -> Value:
    return f"{ctx.site.caller and ctx.site.caller[:2]}:{id(ctx.current_call.position)}"


@primitive(intrinsics.lies_in)
def _lies_in(ctx: Context, memory: MemoryChoice, space: address_space) -> Value:
    return choose(ctx, memory.chosen, [partial(bool, each.space is space) for each in memory.memories])


@primitive(intrinsics.is_same_memory)
def _is_same_memory(ctx: Context, first: MemoryChoice, second: MemoryChoice) -> Value:
    def compare(one: Memory, other: Memory) -> Value:
        if one is other or one.slot is None or other.slot is None:
            return one is other
        same = Argument(f"{one.name} is {other.name}", lambda captured: one.value(captured) is other.value(captured))
        return number(Op(Opcode.ARGUMENT, (), BOOL, same), weak=True)

    def against(one: Memory) -> Value:
        return choose(ctx, second.chosen, [partial(compare, one, other) for other in second.memories])

    return choose(ctx, first.chosen, [partial(against, one) for one in first.memories])


@primitive(intrinsics.memory_number)
def _memory_number(ctx: Context, memory: MemoryChoice) -> Value:
    def first_alias(position: int) -> Value:
        candidates = memory.memories[: position + 1]
        if position == 0 or candidates[-1].slot is None:
            return position

        def value(captured: Sequence[Any]) -> int:
            storages = [None if each.slot is None else each.value(captured) for each in candidates]
            return storages.index(storages[-1])

        return number(Op(Opcode.ARGUMENT, (), I64, Argument(f"the number of {candidates[-1].name}", value)), weak=True)

    return choose(ctx, memory.chosen, [partial(first_alias, position) for position in range(len(memory.memories))])


primitive(intrinsics.numbered_memory)(
    lambda _, like, number: MemoryChoice(like.memories, number if len(like.memories) > 1 else 0)
)


def _access(
    ctx: Context,
    memory: MemoryChoice,
    index: Value,
    cell: Value,
    operands: tuple[Value, ...],
    emit: Callable[[Memory, int, tuple[Op, ...], DType], Op],
) -> Value:
    cell = int(known(ctx, cell, "the field"))
    dtype = cells_of(memory.memories[0].dtype)[cell].dtype
    args = (as_op(ctx, as_index(ctx, index)), *(convert(ctx, as_number(ctx, each), dtype) for each in operands))

    def arm(chosen: Memory) -> Value:
        op = emit(chosen, cell, args, dtype)
        return None if op.type is VOID else number(op, weak=False)

    return choose(ctx, memory.chosen, [partial(arm, each) for each in memory.memories])


@primitive(intrinsics.load)
def load(ctx: Context, memory: MemoryChoice, index: Value, cell: Value = 0, is_copy: bool = False) -> Value:
    def emit(chosen: Memory, cell: int, args: tuple[Op, ...], dtype: DType) -> Op:
        return ctx.emit(Opcode.LOAD, args, dtype, Access(chosen, cell, is_copy=is_copy))

    return _access(ctx, memory, index, cell, (), emit)


@primitive(intrinsics.store)
def store(
    ctx: Context, memory: MemoryChoice, index: Value, value: Value, cell: Value = 0, is_copy: bool = False
) -> Value:
    def emit(chosen: Memory, cell: int, args: tuple[Op, ...], _: DType) -> Op:
        return ctx.emit(Opcode.STORE, args, VOID, Access(chosen, cell, is_copy=is_copy))

    return _access(ctx, memory, index, cell, (value,), emit)


@primitive(intrinsics.atomic)
def _atomic(
    ctx: Context,
    operation: AtomicOperation,
    memory: MemoryChoice,
    index: Value,
    operands: tuple[Value, ...],
    order: memory_order,
    scope: memory_scope,
    failure_order: memory_order = memory_order.relaxed,
    cell: Value = 0,
) -> Value:
    order, scope, failure_order = known(ctx, (order, scope, failure_order), "a memory order or scope")

    def emit(chosen: Memory, cell: int, args: tuple[Op, ...], dtype: DType) -> Op:
        result = VOID if operation is AtomicOperation.store else dtype
        return ctx.emit(Opcode.ATOMIC, args, result, Access(chosen, cell, operation, order, scope, failure_order))

    return _access(ctx, memory, index, cell, operands, emit)


@primitive(intrinsics.fence)
def _fence(ctx: Context, order: memory_order, scope: memory_scope) -> None:
    ctx.emit(Opcode.FENCE, (), VOID, (_member(ctx, memory_order, order), _member(ctx, memory_scope, scope)))


@primitive(intrinsics.barrier)
def _barrier(ctx: Context, group: memory_scope, fence_scope: memory_scope, values: Value = ()) -> Value:
    if group is not memory_scope.work_item:
        ctx.emit(Opcode.BARRIER, (), VOID, (group, _member(ctx, memory_scope, fence_scope)))
    return values


def _member(ctx: Context, enumeration: type, value: Value) -> Any:
    if not isinstance(ctx.usable(value), enumeration):
        ctx.fail(f"a constant {enumeration.__name__} is needed here, not {describe(value)}")
    return value


@primitive(intrinsics.shuffle)
def _shuffle(ctx: Context, value: Value, lane: Value) -> Value:
    kind = NumberType.of(value := as_number(ctx, value))
    args = as_op(ctx, value), as_op(ctx, as_index(ctx, lane))
    return number(ctx.emit(Opcode.SHUFFLE, args, kind.dtype), kind.weak)


@primitive(intrinsics.require_uniform)
def _require_uniform(ctx: Context, group: memory_scope, value: Value, message: str) -> None:
    op = as_op(ctx, as_number(ctx, value))
    if op.opcode not in (Opcode.CONSTANT, Opcode.ARGUMENT) and group is not memory_scope.work_item:
        ctx.emit(
            Opcode.UNIFORM, (op,), VOID, (group, Check(Fault.non_uniform_argument, literal_text(message).template))
        )


@primitive(intrinsics.require)
def _require(ctx: Context, condition: Value, kind: Fault, message: Value, *values: Value) -> None:
    holds = truth(ctx, condition)
    if holds.opcode is not Opcode.CONSTANT or not holds.detail:
        text = formatted(ctx, message, values) if isinstance(message, str) else message
        ctx.require(holds, kind, text.template, *text.numbers)


@primitive(intrinsics.reinterpret)
def _reinterpret(ctx: Context, dtype: Value, value: Value) -> Value:
    op, target = as_op(ctx, as_number(ctx, value)), ctx.call(np.dtype, dtype)
    if target.itemsize != op.type.itemsize or not {target.kind, op.type.kind} <= set("iuf"):
        ctx.fail(f"cannot view {op.type} as {target}: both must be integers or floats, of one size")
    return number(op if op.type == target else ctx.emit(Opcode.BITCAST, (op,), target), weak=False)


primitive(np.generic.view)(lambda ctx, value, dtype: _reinterpret(ctx, dtype, value))


@primitive(intrinsics.math)
def _math(ctx: Context, name: str, *operands: Value) -> Value:
    args = tuple(as_op(ctx, as_number(ctx, operand)) for operand in operands)
    return number(ctx.emit(Opcode.MATH, args, args[0].type, name), weak=False)
