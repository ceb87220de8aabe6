"""Values that must be known when compiling, and the host calls that are made with them."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType
from typing import Any

from syclref.compiler.context import Context, Restart
from syclref.compiler.values import Instance, Range, Scalar, Symbolic, Value, describe, rebuilt
from syclref.errors import compile_error
from syclref.ir.evaluate import PURE, dependencies, on_host
from syclref.ir.nodes import Opcode


def known(ctx: Context, value: Value, what: str = "this value") -> Value:
    """The value with constants for its numbers: captures are specialised on, and loops unrolled, to make it so."""
    if type(value) is int:
        return value
    if isinstance(value, tuple):
        return rebuilt(value, [known(ctx, item, what) for item in value])
    if type(value) is slice:
        return slice(*known(ctx, (value.start, value.stop, value.step), what))
    if type(value) is not Scalar:
        return ctx.usable(value)
    inputs = [op for op in dependencies(value.op) if op.opcode not in PURE and op.opcode is not Opcode.CONSTANT]
    varying = [op for op in inputs if op.opcode is not Opcode.ARGUMENT]
    if any(op not in ctx.loop_of for op in varying):
        ctx.fail(f"{what} must be known when the kernel is compiled: make it from literals and captured numbers")
    if varying:
        ctx.hints.unrolled.update(ctx.loop_of[op] for op in varying)
        raise Restart
    for argument in inputs:
        ctx.captures.specialise(argument)
    result = on_host(value.op)(())
    return result.item() if value.type.weak else result


def host_object(ctx: Context, value: Value, what: str = "this value") -> Any:
    """The Python object that a value stands for."""
    value = known(ctx, value, what)
    if isinstance(value, tuple):
        return rebuilt(value, [host_object(ctx, item, what) for item in value])
    if type(value) is Range:
        return range(*known(ctx, (value.start, value.stop, value.step), what))
    if type(value) is Instance and value.host is not None:
        value = value.host
        ctx.captures.pin(value)
    elif isinstance(value, FunctionType):
        ctx.captures.pin(value)
    elif isinstance(value, Symbolic):
        ctx.fail(f"{what} must be known when the kernel is compiled, and this {describe(value)} is not")
    return value


def call_on_host(ctx: Context, function: Callable[..., Any], /, *args: Value, **keywords: Value) -> Value:
    what = f"each argument of {getattr(function, '__name__', 'this call')}"
    host_args = [host_object(ctx, each, what) for each in args]
    host_keywords = {name: host_object(ctx, each, what) for name, each in keywords.items()}
    try:
        return ctx.captures.trusted(function(*host_args, **host_keywords))
    except compile_error as error:
        ctx.fail(error.message)
    except Exception as error:
        ctx.fail(str(error) or type(error).__name__)
