"""Decides what a call is: a function to inline, a primitive, a new object, or something for the host to run."""

from __future__ import annotations

import importlib
import inspect
import sys
from enum import Enum
from functools import partial
from types import FunctionType, GenericAlias
from typing import get_origin

from syclref.compiler import builtin_numbers, builtin_objects  # noqa: F401 (they fill PRIMITIVES)
from syclref.compiler.arrays import access_element
from syclref.compiler.attributes import method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.constants import call_on_host
from syclref.compiler.construction import construct_dataclass, construct_named_tuple
from syclref.compiler.context import Context
from syclref.compiler.inlining import inline_closure, inline_function
from syclref.compiler.primitives import PRIMITIVES
from syclref.compiler.sequences import items_of
from syclref.compiler.values import (
    GENERIC_ALIAS,
    PLACEHOLDER,
    Bound,
    Closure,
    Enumerated,
    Generator,
    Items,
    Symbolic,
    Value,
    describe,
)
from syclref.intrinsics import COMPILE_TIME, ELEMENT_ACCESSES, OVERLOADS

_NOT_KERNEL_LANGUAGE = sys.stdlib_module_names | {"numpy"}
_LAZY = frozenset({Generator, Enumerated, Items})


def call(ctx: Context, callee: Value, args: tuple[Value, ...], keywords: dict[str, Value]) -> Value:
    while type(callee) is Bound:
        args = callee.args + args if len(callee.args) < 2 else _with_gaps_filled(ctx, callee.args, args)
        callee, keywords = callee.function, callee.keywords | keywords
    if callable(callee) and (handler := PRIMITIVES.get(callee)):
        try:
            return handler(ctx, *args, **keywords)
        except TypeError:
            if _accepts(partial(handler, ctx), args, keywords):
                raise
        ctx.fail(f"{_name_of(callee)} does not take these arguments in a kernel")
    if not _LAZY.isdisjoint(map(type, args)):  # Only a primitive is sure to consume one once, and at once.
        args = tuple([items_of(ctx, each) if type(each) in _LAZY else each for each in args])
    if type(callee) is FunctionType:
        is_access = callee in ELEMENT_ACCESSES and len(args) == callee.__code__.co_argcount and not keywords
        if is_access and (result := access_element(ctx, *args)) is not MISSING:
            return result
        if callee in ctx.inlined:
            return inline_function(ctx, callee, args, keywords)
    if type(callee) is Closure:
        return inline_closure(ctx, callee, args, keywords)
    if (method := method_of(ctx, callee, "__call__")) is not MISSING:
        return call(ctx, method, args, keywords)
    if isinstance(ctx.usable(callee), Symbolic) or not callable(callee):
        ctx.fail(f"{describe(callee)} cannot be called")
    if callee in COMPILE_TIME or (isinstance(callee, type) and issubclass(callee, Enum)):
        return call_on_host(ctx, callee, *args, **keywords)
    if callee in OVERLOADS:
        return call(ctx, ctx.captures.trusted(OVERLOADS[callee]), args, keywords)
    if hasattr(callee, "cache_info"):  # functools.cache
        return call(ctx, callee.__wrapped__, args, keywords)
    if isinstance(callee, (GenericAlias, GENERIC_ALIAS)):
        return call(ctx, get_origin(callee), args, keywords)
    if (getattr(callee, "__module__", None) or "").partition(".")[0] not in _NOT_KERNEL_LANGUAGE:
        if isinstance(callee, FunctionType):
            return inline_function(ctx, callee, args, keywords)
        if isinstance(callee, type):
            construct = construct_named_tuple if hasattr(callee, "_fields") else construct_dataclass
            return construct(ctx, callee, args, keywords)
    # The library lies above the compiler, and most kernels need none of its overloads.
    importlib.import_module("syclref.lang.overloads")
    if callee not in OVERLOADS:
        ctx.fail(f"{_name_of(callee)} cannot be called in a kernel")
    return call(ctx, ctx.captures.trusted(OVERLOADS[callee]), args, keywords)


def _with_gaps_filled(ctx: Context, bound: tuple[Value, ...], given: tuple[Value, ...]) -> tuple[Value, ...]:
    """Those that are given first fill a partial's gaps, of which none is last."""
    if sum(each is PLACEHOLDER for each in bound) > len(given):
        ctx.fail("this call leaves a Placeholder of the partial unfilled")
    rest = iter(given)
    return (*[next(rest) if each is PLACEHOLDER else each for each in bound], *rest)


def _accepts(function: Value, args: tuple[Value, ...], keywords: dict[str, Value]) -> bool:
    try:
        inspect.signature(function).bind(*args, **keywords)
    except TypeError:
        return False
    return True


def _name_of(callee: Value) -> str:
    module = getattr(callee, "__module__", None)
    name = getattr(callee, "__name__", describe(callee))
    return name if module in (None, "builtins") else f"{module}.{name}"
