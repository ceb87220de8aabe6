"""Reads and assigns a kernel's variables."""

from __future__ import annotations

from functools import lru_cache
from types import FunctionType

from syclref.compiler.captures import MISSING
from syclref.compiler.context import Context, Restart
from syclref.compiler.conversions import as_op
from syclref.compiler.fields import field_names, read_field
from syclref.compiler.source import assigned_names
from syclref.compiler.values import (
    Enumerated,
    Instance,
    Items,
    MaybeBound,
    MemoryChoice,
    Scalar,
    Scope,
    Value,
    Variable,
)
from syclref.errors import Fault
from syclref.ir.nodes import Memory, Opcode
from syclref.ir.types import address_space
from syclref.sites import is_own_file

UNNAMED = {address_space.local_space: "local memory", address_space.private_space: "a private array"}


@lru_cache(maxsize=1024)
def lasting_names(function: FunctionType) -> dict[str, Value]:
    """What earlier compilations have found for the outer names of a function of the runtime's own."""
    return {}


def variable_in(ctx: Context, scope: Scope, name: str) -> Variable:
    variable = scope.variables.get(name)
    if variable is None:
        variable = scope.variables[name] = Variable(name)
        if ctx.hints.maybe_bound and (scope.definition, name) in ctx.hints.maybe_bound:
            ctx.maybe_bound.append(variable)
    return variable


def assign_name(ctx: Context, scope: Scope, name: str, value: Value) -> None:
    if type(value) in (Items, Enumerated) and not is_own_file(scope.file):
        ctx.fail(f"'{name}' cannot hold an iterator; loop over it at once, or make a tuple of it")
    ctx.state[variable_in(ctx, scope, name)] = value
    if type(value) is Instance and value.host is None and not is_own_file(scope.file):
        _name_memory(ctx, value, name)


def _name_memory(ctx: Context, instance: Instance, name: str, depth: int = 2) -> None:
    """Reports call static memory by the first of the user's variables to hold it."""
    for field in field_names(instance):
        value = read_field(ctx, instance, field, ctx.state)
        for memory in _memories_of(value):
            if memory.name == UNNAMED.get(memory.space):
                memory.name = name
        if type(value) is Instance and value.host is None and depth > 1:
            _name_memory(ctx, value, name, depth - 1)


def _memories_of(value: Value) -> tuple[Memory, ...]:
    """An empty structure holds the scalars that it has copied from memory without dimensions."""
    if type(value) is tuple and value and type(first := value[0]) is Scalar and first.op.opcode is Opcode.LOAD:
        return () if first.op.detail.memory.shape else (first.op.detail.memory,)
    return value.memories if type(value) is MemoryChoice else ()


def read_name(ctx: Context, name: str) -> Value:
    scope: Scope | None = ctx.scope
    while scope is not None:
        variable = scope.variables.get(name)
        if variable is not None:
            value = ctx.state.get(variable, MISSING)
            if value is MISSING or type(value) is MaybeBound:
                return _read_unsure(ctx, scope, name, value)
            return ctx.usable(value)
        if _is_local(scope, name):
            ctx.fail(f"'{name}' is read before it is assigned; give it a value first")
        scope = scope.outer
    value = ctx.captures.name_in(ctx.scope.function, name)
    if value is MISSING:
        ctx.fail(f"name '{name}' is not defined")
    ctx.scope.outer_names[name] = value
    if is_own_file(ctx.scope.file) and ctx.scope.outer is None and ctx.captures.is_lasting(ctx.scope.function, value):
        lasting_names(ctx.scope.function)[name] = value
    return ctx.usable(value)


def _is_local(scope: Scope, name: str) -> bool:
    """In the user's code. A function's own code object is quicker to ask, but lists its comprehensions' names too."""
    code = scope.function.__code__
    may_be = scope.outer is not None or name in code.co_varnames or name in code.co_cellvars
    return may_be and not is_own_file(scope.file) and name in assigned_names(scope.definition)


def _read_unsure(ctx: Context, scope: Scope, name: str, value: Value) -> Value:
    if value is not MISSING:
        ctx.require(as_op(ctx, value.is_bound), Fault.uninitialized_read, f"'{name}' is read before it is assigned")
        return value.value
    if (scope.definition, name) in ctx.hints.maybe_bound:
        ctx.fail(f"'{name}' is not assigned on every path to here; give it a value first")
    ctx.hints.maybe_bound.add((scope.definition, name))
    raise Restart
