"""Reads and assigns attributes, as Python's data model has it."""

from __future__ import annotations

import operator
from enum import EnumType
from functools import cached_property, partial
from itertools import pairwise
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType

import numpy as np

from syclref.compiler import flow
from syclref.compiler.captures import INERT, MISSING, is_stable
from syclref.compiler.constants import call_on_host
from syclref.compiler.context import Context
from syclref.compiler.fields import is_frozen, read_field, write_field
from syclref.compiler.values import (
    Bound,
    EnumChoice,
    Instance,
    MemoryChoice,
    Range,
    Super,
    Unbound,
    Value,
    describe,
    number_type,
    python_type,
)
from syclref.intrinsics import constant


def class_member(ctx: Context, cls: type, name: str, after: type | None = None) -> Value:
    """What the class or a base written in Python defines under the name, unbound; else MISSING."""
    key = cls, name, after
    if key not in ctx.class_members:
        bases = cls.__mro__
        ctx.class_members[key] = MISSING
        for base in bases[bases.index(after) + 1 :] if after else bases:
            if name in base.__dict__ and base is not object and base is not tuple:
                member, raw = ctx.captures.member_of(base, name), base.__dict__[name]
                # From Python 3.14 a partial is bound as a function is. What functools.cache makes always was.
                binds = hasattr(type(raw), "__get__") and (isinstance(raw, partial) or hasattr(raw, "cache_info"))
                ctx.class_members[key] = Unbound(member) if binds else member
                break
    return ctx.class_members[key]


def method_of(ctx: Context, value: Value, name: str) -> Value:
    """A special method of a value class, bound; else MISSING."""
    if type(value) is not Instance and (type(value) is tuple or not isinstance(value, tuple)):
        return MISSING
    cls = python_type(value)
    member = class_member(ctx, cls, name)
    return MISSING if member is MISSING or member is None else _bind(ctx, member, value, cls)


def get_attribute(ctx: Context, owner: Value, name: str) -> Value:
    if type(owner) is Instance:
        if (value := owner.fixed.get(name, MISSING)) is MISSING:
            value = _of_instance(ctx, owner, name)
    elif type(owner) is EnumType and (member := owner.__members__.get(name)) is not None:
        return member
    else:
        value = find_attribute(ctx, owner, name)
    if value is not MISSING:
        return ctx.usable(value)
    if isinstance(owner, ModuleType):
        call_on_host(ctx, getattr, owner, name)  # for the module's own reason, such as that a part of SYCL is absent
    shown = owner.__name__ if isinstance(owner, type) else describe(owner)
    ctx.fail(f"{shown} has no attribute '{name}' that a kernel can use")


def find_attribute(ctx: Context, owner: Value, name: str) -> Value:
    """MISSING if there is none."""
    if type(owner) is Instance:
        return _of_instance(ctx, owner, name)
    if name == "__class__":
        return python_type(ctx.usable(owner))
    if type(owner) is MemoryChoice and name in ("dtype", "space"):
        memories = owner.memories
        varies = len(memories) > 1 and len({getattr(memory, name) for memory in memories}) > 1
        return getattr(memories[ctx.call(constant, owner.chosen) if varies else 0], name)
    if isinstance(owner, ModuleType):
        try:
            return ctx.captures.member_of(owner, name)
        except AttributeError:
            return MISSING
    if isinstance(owner, type):
        member = class_member(ctx, owner, name)
        if isinstance(member, (FunctionType, Instance, staticmethod, classmethod)) or not hasattr(member, "__get__"):
            return _of_host(ctx, owner, name) if member is MISSING else _bind(ctx, member, MISSING, owner)
        return _of_host(ctx, owner, name)
    if isinstance(owner, INERT):
        return _of_host(ctx, owner, name)
    if number_type(owner):
        return _of_number(ctx, owner, name)
    if isinstance(owner, tuple):
        if name in (fields := getattr(owner, "_fields", ())):
            return owner[fields.index(name)]
        if fields and name == "_replace":
            return Bound(replace_items, (owner,), {})
        return _bind(ctx, class_member(ctx, type(owner), name), owner, type(owner))
    if type(owner) is EnumChoice:
        return flow.for_member(ctx, owner, lambda member: get_attribute(ctx, member, name))
    if type(owner) is Range and name in ("start", "stop", "step"):
        return getattr(owner, name)
    if type(owner) is Super:
        cls = owner.instance if isinstance(owner.instance, type) else python_type(owner.instance)
        return _bind(ctx, class_member(ctx, cls, name, owner.after), owner.instance, cls)
    if isinstance(owner, FunctionType) and name in ("__name__", "__qualname__"):
        return getattr(owner, name)
    ctx.usable(owner)
    return MISSING


def set_attribute(ctx: Context, owner: Value, name: str, value: Value) -> None:
    if type(owner) is not Instance:
        ctx.fail(f"a kernel cannot assign to an attribute of {describe(owner)}")
    member = class_member(ctx, owner.cls, name)
    if is_frozen(owner.cls):
        ctx.fail(f"cannot assign to '{name}': {describe(owner)} is frozen")
    elif (method := method_of(ctx, owner, "__setattr__")) is not MISSING:
        ctx.call(method, name, value)
    elif not isinstance(member, property):
        write_field(ctx, owner, name, value)
    elif member.fset is None:
        ctx.fail(f"the property '{name}' of {describe(owner)} has no setter")
    else:
        ctx.call(member.fset, owner, value)


def _of_instance(ctx: Context, instance: Instance, name: str) -> Value:
    if name == "__class__":
        return instance.cls
    member = class_member(ctx, instance.cls, name)
    if not isinstance(member, property) and (value := read_field(ctx, instance, name, ctx.state)) is not MISSING:
        return value
    if member is not MISSING and not isinstance(member, MemberDescriptorType):
        if not is_stable(instance.cls.__module__):
            ctx.captures.assume_absent(instance.host, name)
        if isinstance(member, cached_property) and instance.variables is not None:
            ctx.fail(f"a kernel cannot cache '{name}' in an object that may change; make it a property")
        return _bind(ctx, member, instance, instance.cls)
    ctx.captures.assume_absent(instance.host, name)
    fallback = method_of(ctx, instance, "__getattr__")
    return MISSING if fallback is MISSING else ctx.call(fallback, name)


def _bind(ctx: Context, member: Value, receiver: Value, cls: type) -> Value:
    if isinstance(member, FunctionType):
        return member if receiver is MISSING else Bound(member, (receiver,), {})
    if type(member) is Unbound:
        return member.function if receiver is MISSING else Bound(member.function, (receiver,), {})
    if isinstance(member, property):
        return ctx.call(member.fget, receiver)
    if isinstance(member, cached_property):
        return ctx.call(member.func, receiver)
    if isinstance(member, staticmethod):
        return member.__func__
    if isinstance(member, classmethod):
        return Bound(member.__func__, (cls,), {})
    return member


def _of_host(ctx: Context, owner: object, name: str) -> Value:
    if isinstance(owner, slice) and name in ("start", "stop", "step"):
        return getattr(owner, name)
    value = getattr(owner, name, MISSING)
    if callable(value) and not isinstance(owner, type) and not isinstance(value, type):
        return Bound(call_method_on_host, (owner, name), {})
    return ctx.captures.trusted(value)


def call_method_on_host(ctx: Context, owner: Value, name: str, /, *args: Value, **keywords: Value) -> Value:
    def method(receiver: object, /, *args: object, **keywords: object) -> object:
        return operator.methodcaller(name, *args, **keywords)(receiver)

    method.__name__ = name
    return call_on_host(ctx, method, owner, *args, **keywords)


def replace_items(ctx: Context, named_tuple: Value, /, **changes: Value) -> Value:
    return ctx.call(type(named_tuple), **(named_tuple._asdict() | changes))


def mangled(ctx: Context, name: str) -> str:
    """Within a class, `__name` stands for `_Class__name`."""
    if not name.startswith("__") or name.endswith("__"):
        return name
    cls = enclosing_class(ctx.scope.function.__code__)
    return f"_{cls.lstrip('_')}{name}" if cls else name


def enclosing_class(code: CodeType) -> str | None:
    """The name of the innermost class in whose body a function was written."""
    classes = [part for part, inner in pairwise(code.co_qualname.split(".")) if "<locals>" not in (part, inner)]
    return classes[-1] if classes else None


def _of_number(ctx: Context, value: Value, name: str) -> Value:
    cls = python_type(value)
    if not issubclass(cls, np.generic):
        return MISSING
    dtype = np.dtype(cls)
    if name in ("dtype", "itemsize", "nbytes"):
        return dtype if name == "dtype" else dtype.itemsize
    if name in ("astype", "view", "item"):
        return Bound(getattr(np.generic, name), (value,), {})
    return MISSING
