"""The registry of functions that the compiler knows by heart."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from syclref.compiler.attributes import method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.context import Context
from syclref.compiler.values import Value, describe, number_type

# A handler takes the context and then the call's own arguments.
PRIMITIVES: dict[Any, Callable[..., Value]] = {}


def primitive[Handler: Callable[..., Any]](*functions: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        PRIMITIVES.update(dict.fromkeys(functions, handler))
        return handler

    return register


def as_number(ctx: Context, value: Value, methods: tuple[str, ...] = ("__index__", "__float__", "__int__")) -> Value:
    """The value itself, or what the first of the methods that it has makes of it."""
    if number_type(value):
        return value
    for name in methods:
        if (method := method_of(ctx, value, name)) is not MISSING:
            return as_number(ctx, ctx.call(method), ())
    ctx.fail(f"a number is needed here, not {describe(ctx.usable(value))}")
