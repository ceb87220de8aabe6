"""Python's built-in functions of sequences, objects and text."""

from __future__ import annotations

import copy
import dataclasses
import functools
import operator
import sys
import typing
from types import FunctionType

import numpy as np

from syclref.compiler import attributes, construction, sequences
from syclref.compiler.attributes import find_attribute, get_attribute, method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.constants import call_on_host, host_object, known
from syclref.compiler.context import Context
from syclref.compiler.fields import write_field
from syclref.compiler.operators import as_index, contains, is_same, logical_not
from syclref.compiler.primitives import primitive
from syclref.compiler.sequences import items_of
from syclref.compiler.text import as_value, joined, literal_text, repr_of, text_of
from syclref.compiler.values import (
    Bound,
    Enumerated,
    Generator,
    Instance,
    Items,
    Range,
    Super,
    Symbolic,
    Value,
    describe,
    python_type,
)
from syclref.ir.nodes import Opcode
from syclref.ir.types import VOID

for _function in np.dtype, np.iinfo, np.finfo, np.result_type, np.issubdtype, np.promote_types, np.can_cast, issubclass:
    primitive(_function)(functools.partial(lambda f, ctx, /, *args, **kw: call_on_host(ctx, f, *args, **kw), _function))
primitive(attributes.call_method_on_host)(attributes.call_method_on_host)
primitive(range)(sequences.make_range)
primitive(operator.getitem)(sequences.get_item)
primitive(tuple)(lambda ctx, iterable=(), /: items_of(ctx, iterable))
primitive(iter)(lambda ctx, iterable, /: Items(items_of(ctx, iterable)))
primitive(slice)(lambda _, *bounds: slice(*bounds))
primitive(type)(lambda ctx, value, /: python_type(ctx.usable(value)))
primitive(dataclasses.replace)(construction.replace)
primitive(attributes.replace_items)(attributes.replace_items)
primitive(copy.copy)(construction.shallow_copy)
primitive(object.__new__)(construction.blank_instance)
primitive(object.__setattr__)(write_field)
primitive(setattr)(attributes.set_attribute)
primitive(functools.partial)(lambda _, function, /, *args, **keywords: Bound(function, args, keywords))
primitive(typing.cast)(lambda _, _type, value: value)
primitive(str)(lambda ctx, value, /: as_value(text_of(ctx, value)))
primitive(repr)(lambda ctx, value, /: as_value(repr_of(ctx, value)))
primitive(breakpoint)(lambda _: None)  # It stops on the python device alone.
primitive(operator.call)(lambda ctx, function, /, *args, **keywords: ctx.call(function, *args, **keywords))
primitive(operator.contains)(contains)
primitive(operator.setitem)(sequences.set_item)
primitive(operator.is_)(is_same)
primitive(operator.is_not)(lambda ctx, left, right, /: logical_not(ctx, is_same(ctx, left, right)))
if sys.version_info >= (3, 14):
    primitive(operator.is_none)(lambda ctx, value, /: ctx.usable(value) is None)
    primitive(operator.is_not_none)(lambda ctx, value, /: ctx.usable(value) is not None)
    primitive(copy.replace)(construction.replace_any)


@primitive(len)
def _len(ctx: Context, value: Value, /) -> Value:
    if type(value) is tuple:
        return len(value)
    if (method := method_of(ctx, value, "__len__")) is not MISSING:
        return as_index(ctx, ctx.call(method))
    if isinstance(value, tuple):
        return len(value)
    if type(value) is Range:
        return ctx.call(_length_of_range, value.start, value.stop, value.step)
    if isinstance(ctx.usable(value), Symbolic):
        ctx.fail(f"{describe(value)} has no len()")
    return call_on_host(ctx, len, value)


def _length_of_range(start: int, stop: int, step: int) -> int:
    return max(0, -((start - stop) // step))


@primitive(reversed)
def _reversed(ctx: Context, sequence: Value, /) -> Value:
    if type(sequence) is Range:
        return ctx.call(_reversed_range, sequence)
    return Items(items_of(ctx, sequence)[::-1])


def _reversed_range(span: range) -> range:
    return range(span.start + (len(span) - 1) * span.step, span.start - span.step, -span.step)


@primitive(enumerate)
def _enumerate(ctx: Context, iterable: Value, start: Value = 0) -> Value:
    return Enumerated(iterable, as_index(ctx, start))


@primitive(zip)
def _zip(ctx: Context, *iterables: Value, strict: bool = False) -> Value:
    columns = [items_of(ctx, iterable) for iterable in iterables]
    if strict and len(set(map(len, columns))) > 1:
        ctx.fail(f"strict=True was given sequences of lengths {', '.join(str(len(column)) for column in columns)}")
    return Items(zip(*columns, strict=False))


@primitive(map)
def _map(ctx: Context, function: Value, /, *iterables: Value, strict: bool = False) -> Value:
    return Items(ctx.call(function, *row) for row in _zip(ctx, *iterables, strict=strict))


@primitive(functools.reduce)
def _reduce(ctx: Context, function: Value, iterable: Value, /, initial: Value = MISSING) -> Value:
    if not (items := (() if initial is MISSING else (initial,)) + items_of(ctx, iterable)):
        ctx.fail("reduce of an empty sequence needs an initial value")
    return functools.reduce(functools.partial(ctx.call, function), items)


@primitive(isinstance)
def _isinstance(ctx: Context, value: Value, classes: Value, /) -> Value:
    cls = python_type(ctx.usable(value))
    try:
        return issubclass(cls, classes)
    except TypeError:
        return call_on_host(ctx, issubclass, cls, classes)


@primitive(callable)
def _callable(ctx: Context, value: Value, /) -> bool:
    if type(value) is Instance:
        return method_of(ctx, value, "__call__") is not MISSING
    return python_type(value) is FunctionType or callable(value)


@primitive(getattr)
def _getattr(ctx: Context, owner: Value, name: Value, default: Value = MISSING, /) -> Value:
    name = host_object(ctx, name, "an attribute's name")
    if default is MISSING:
        return get_attribute(ctx, owner, name)
    value = find_attribute(ctx, owner, name)
    return default if value is MISSING else value


@primitive(hasattr)
def _hasattr(ctx: Context, owner: Value, name: Value, /) -> bool:
    return find_attribute(ctx, owner, host_object(ctx, name, "an attribute's name")) is not MISSING


@primitive(super)
def _super(ctx: Context) -> Super:
    cls = ctx.captures.name_in(ctx.scope.function, "__class__")
    if cls is MISSING or not ctx.current_call.args:
        ctx.fail("super() is used outside a method")
    return Super(ctx.current_call.args[0], cls)


@primitive(print)
def _print(ctx: Context, *values: Value, sep: Value = " ", end: Value = "\n", flush: Value = False) -> None:
    if any(type(value) is Generator for value in values):
        ctx.fail("a generator cannot be printed")
    sep, end = known(ctx, (sep, end))
    text = joined([joined((text_of(ctx, value) for value in values), sep), literal_text(end)])
    ctx.emit(Opcode.PRINT, text.numbers, VOID, text.template)
