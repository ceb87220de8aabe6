"""The fields of value classes, which keep Python's reference semantics."""

from __future__ import annotations

import dataclasses
from types import MemberDescriptorType

from syclref.compiler.captures import MISSING
from syclref.compiler.context import Context
from syclref.compiler.values import Instance, State, Unusable, Value, Variable


def is_frozen(cls: type) -> bool:
    return bool(cls.__dataclass_params__.frozen)  # type: ignore[attr-defined]


def field_names(instance: Instance) -> list[str]:
    if instance.host is None:
        return list(instance.fixed if instance.variables is None else instance.variables)
    declared = (field.name for field in dataclasses.fields(instance.cls))
    return [
        name for name in dict.fromkeys([*declared, *getattr(instance.host, "__dict__", ())]) if _on_host(instance, name)
    ]


def read_field(ctx: Context, instance: Instance, name: str, state: State) -> Value:
    """MISSING if there is none."""
    if instance.variables is not None:
        variable = instance.variables.get(name)
        return MISSING if variable is None else state.get(variable, MISSING)
    if name not in instance.fixed and instance.host is not None and _on_host(instance, name):
        instance.fixed[name] = ctx.captures.field_of(instance, name)
    return instance.fixed.get(name, MISSING)


def write_field(ctx: Context, instance: Instance, name: str, value: Value) -> None:
    kind = instance.cls.__name__
    for origin in instance.origins:
        if origin.host is not None:
            ctx.fail(f"cannot change a captured {kind}, which is a read-only copy; change a copy made in the kernel")
        if origin.born in ctx.decayed:
            ctx.fail("this is a view on one path and not on another, so it cannot be changed; change a .copy() of it")
    if instance.variables is None:
        ctx.fail(f"cannot assign to '{name}': {kind} is frozen")
    for origin in instance.origins:
        for other in (origin, *origin.stand_ins):
            if other is not instance and other.variables and other.variables.get(name) in ctx.state:
                ctx.state[other.variables[name]] = Unusable(
                    f"this {kind} may or may not be the one that {ctx.site} changes, depending on the path taken;"
                    " copy it before changing it"
                )
    if name not in instance.variables:
        instance.variables[name] = Variable(f"{kind}.{name}")
    ctx.state[instance.variables[name]] = value


def _on_host(instance: Instance, name: str) -> bool:
    if name in getattr(instance.host, "__dict__", ()):
        return True
    return isinstance(getattr(instance.cls, name, None), MemberDescriptorType) and hasattr(instance.host, name)
