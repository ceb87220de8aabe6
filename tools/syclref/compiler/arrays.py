"""The IR for an array's subscripts."""

from __future__ import annotations

from itertools import zip_longest

from syclref import intrinsics
from syclref.compiler.attributes import get_attribute
from syclref.compiler.captures import MISSING
from syclref.compiler.context import Context
from syclref.compiler.conversions import as_op
from syclref.compiler.lowering import load, store
from syclref.compiler.operators import as_index, truth
from syclref.compiler.primitives import primitive
from syclref.compiler.text import formatted
from syclref.compiler.values import MemoryChoice, Scalar, Value, number, number_type
from syclref.errors import Fault
from syclref.ir.nodes import Opcode
from syclref.ir.types import BOOL, I64, U64


def access_element(ctx: Context, array: Value, key: Value, value: Value = MISSING) -> Value:
    """A call of an `element_access` method, if it is of the plain kind that that describes; else MISSING."""
    keys = key if type(key) is tuple else (key,)
    if not all(map(_is_plain_index, keys)) or len(keys) != len(get_attribute(ctx, array, "shape")):
        return MISSING
    storage = get_attribute(ctx, array, "storage")
    if type(storage) is not MemoryChoice or storage.memories[0].dtype.names is not None:
        return MISSING
    if value is not MISSING and (not number_type(value) or get_attribute(ctx, array, "access") != "read_write"):
        return MISSING
    flat = ctx.call(get_attribute(ctx, array, "locate"), tuple([as_index(ctx, each) for each in keys]))
    return load(ctx, storage, flat) if value is MISSING else store(ctx, storage, flat, value)


def _is_plain_index(key: Value) -> bool:
    return type(key) is int or (type(key) is Scalar and key.op.type.kind in "iu" and key.op.type != U64)


@primitive(intrinsics.locate)
def _locate(ctx: Context, array: Value, indices: tuple[Value, ...]) -> Value:
    storage, outer, shape = [get_attribute(ctx, array, name) for name in ("storage", "outer", "shape")]
    message, *values = intrinsics.bounds_report(storage, outer, indices, shape)
    text = formatted(ctx, message, values)
    for index, extent in zip(indices, shape, strict=False):
        ctx.require(truth(ctx, _in_range(ctx, index, extent)), Fault.out_of_bounds, text.template, *text.numbers)
    flat = indices[0] if indices else 0
    if len(shape) > 1:
        for index, pitch in zip_longest(indices[1:], (get_attribute(ctx, array, "pitch") or shape)[1:], fillvalue=0):
            flat = _flat_index(ctx, flat, pitch, index)
    offset = get_attribute(ctx, array, "offset")
    return flat if offset is None else _flat_index(ctx, offset, 1, flat)


@primitive(intrinsics.in_range)
def _in_range(ctx: Context, index: Value, extent: Value) -> Value:
    args = as_op(ctx, as_index(ctx, index)), as_op(ctx, as_index(ctx, extent))
    return number(ctx.emit(Opcode.IN_RANGE, args, BOOL), weak=True)


@primitive(intrinsics.flat_index)
def _flat_index(ctx: Context, row: Value, pitch: Value, column: Value) -> Value:
    for opcode, operand, identity in (Opcode.MUL, pitch, 1), (Opcode.ADD, column, 0):
        if type(row) is not Scalar and row == identity:
            row = operand
        elif type(operand) is Scalar or operand != identity:
            row = number(ctx.emit(opcode, (as_op(ctx, row), as_op(ctx, operand)), I64, True), weak=True)
    return row
