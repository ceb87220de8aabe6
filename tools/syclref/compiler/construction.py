"""Makes objects of value classes: dataclasses and named tuples."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from syclref.compiler.attributes import class_member, get_attribute, method_of, replace_items
from syclref.compiler.captures import MISSING
from syclref.compiler.context import Context
from syclref.compiler.fields import field_names, is_frozen, read_field, write_field
from syclref.compiler.source import is_generated
from syclref.compiler.values import Instance, Value, describe


def construct_dataclass(ctx: Context, cls: type, args: Sequence[Value], keywords: dict[str, Value]) -> Value:
    if (new := class_member(ctx, cls, "__new__")) is not MISSING:
        instance = ctx.call(new.__func__, cls, *args, **keywords)
        if type(instance) is not Instance or not issubclass(instance.cls, cls):
            return instance
    else:
        instance = blank_instance(ctx, cls)
    initialise = method_of(ctx, instance, "__init__")
    if initialise is not MISSING and not is_generated(initialise.function):
        ctx.call(initialise, *args, **keywords)
    else:
        values = _initial_values(ctx, instance.cls, args, keywords)
        for field in dataclasses.fields(instance.cls):
            if field.name in values:
                write_field(ctx, instance, field.name, values.pop(field.name))
        if (finish := method_of(ctx, instance, "__post_init__")) is not MISSING:
            ctx.call(finish, *values.values())  # What is left are the InitVars.
    return _sealed(ctx, instance)


def blank_instance(ctx: Context, cls: type) -> Instance:
    if not dataclasses.is_dataclass(cls):
        ctx.fail(f"a kernel can make objects of dataclasses and named tuples, and {cls.__name__} is neither")
    instance = Instance(cls, next(ctx.serials))
    instance.variables = {}
    return instance


def construct_named_tuple(ctx: Context, cls: Any, args: Sequence[Value], keywords: dict[str, Value]) -> Value:
    given = _by_name(ctx, cls, cls._fields, cls._fields, args, keywords)
    values = {**{name: ctx.captures.trusted(value) for name, value in cls._field_defaults.items()}, **given}
    if missing := [name for name in cls._fields if name not in values]:
        ctx.fail(f"{cls.__name__} is missing its argument '{missing[0]}'")
    return tuple.__new__(cls, [values[name] for name in cls._fields])


def replace(ctx: Context, instance: Value, /, **changes: Value) -> Value:
    if type(instance) is not Instance:
        ctx.fail(f"replace takes a dataclass, not {describe(instance)}")
    names = (field.name for field in dataclasses.fields(instance.cls) if field.init and field.name not in changes)
    kept = {name: read_field(ctx, instance, name, ctx.state) for name in names}
    kept = {name: get_attribute(ctx, instance, name) if value is MISSING else value for name, value in kept.items()}
    return construct_dataclass(ctx, instance.cls, (), kept | changes)


def replace_any(ctx: Context, value: Value, /, **changes: Value) -> Value:
    """`copy.replace`."""
    if hasattr(value, "_fields"):
        return replace_items(ctx, value, **changes)
    method = method_of(ctx, value, "__replace__")
    if method is MISSING or method.function.__module__ == dataclasses.__name__:
        return replace(ctx, value, **changes)
    return ctx.call(method, **changes)


def shallow_copy(ctx: Context, value: Value) -> Value:
    if type(value) is not Instance:
        return value
    if (method := method_of(ctx, value, "__copy__")) is not MISSING:
        return ctx.call(method)
    copy = blank_instance(ctx, value.cls)
    for name in field_names(value):
        write_field(ctx, copy, name, read_field(ctx, value, name, ctx.state))
    return _sealed(ctx, copy)


def _sealed(ctx: Context, instance: Instance) -> Instance:
    """A frozen object's fields leave the state, which every branch has to copy."""
    if instance.variables is not None and is_frozen(instance.cls):
        variables = instance.variables.items()
        instance.fixed = {name: ctx.state.pop(variable) for name, variable in variables if variable in ctx.state}
        instance.variables = None
    return instance


def _initial_values(ctx: Context, cls: Any, args: Sequence[Value], keywords: dict[str, Value]) -> dict[str, Value]:
    """For each field and InitVar, in their order."""
    names = positional = ()
    if is_generated(cls.__init__):
        code = cls.__init__.__code__
        names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        positional = names[: code.co_argcount - 1]
    given = _by_name(ctx, cls, positional, names, args, keywords)
    values = {}
    for name, field in cls.__dataclass_fields__.items():
        if name in given:
            values[name] = given[name]
        elif name not in names and field not in dataclasses.fields(cls):  # a ClassVar
            continue
        elif field.default is not dataclasses.MISSING:
            values[name] = ctx.captures.trusted(field.default)
        elif field.default_factory is not dataclasses.MISSING:
            values[name] = ctx.call(field.default_factory)
        elif name in names:
            ctx.fail(f"{cls.__name__} is missing its argument '{name}'")
    return values


def _by_name(
    ctx: Context,
    cls: type,
    positional: Sequence[str],
    names: Sequence[str],
    args: Sequence[Value],
    keywords: dict[str, Value],
) -> dict[str, Value]:
    if len(args) > len(positional):
        ctx.fail(f"{cls.__name__} takes {len(positional)} positional arguments but was given {len(args)}")
    values = dict(zip(positional, args, strict=False))
    for name in keywords:
        if name in values:
            ctx.fail(f"{cls.__name__} was given two values for '{name}'")
        if name not in names:
            ctx.fail(f"{cls.__name__} has no parameter '{name}'")
    return values | keywords
