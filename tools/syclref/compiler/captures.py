"""Turns host objects into compiler values, and records as guards what the compiled kernel assumes about them.

Nothing is read until the kernel uses it, so an unused capture costs nothing.
"""

from __future__ import annotations

import builtins
import types
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from enum import Enum, EnumType
from functools import cached_property, lru_cache, partial
from importlib import import_module
from keyword import iskeyword
from operator import itemgetter
from types import BuiltinFunctionType, FunctionType, GenericAlias, MethodType, ModuleType, NoneType, UnionType
from typing import Any

import numpy as np

from syclref.compiler.guards import Expression, Guard, Guards, variable
from syclref.compiler.values import (
    MARKERS,
    NUMBER_TYPES,
    Bound,
    Instance,
    MemoryChoice,
    Scalar,
    Symbolic,
    Unusable,
    Value,
    rebuilt,
    same_constant,
)
from syclref.intrinsics import COMPILE_TIME
from syclref.ir.nodes import Argument, Memory, Op, Opcode
from syclref.ir.types import Storage
from syclref.sites import is_own_file

MISSING: Any = object()

# Objects whose attributes and methods a kernel may use, because they never change.
_PLAIN = (type(None), str, bytes, Enum, range, slice, frozenset)
INERT = (*_PLAIN, np.dtype, np.iinfo, np.finfo, GenericAlias, UnionType, *MARKERS)
_CODE = (type, ModuleType, BuiltinFunctionType, np.ufunc, property, cached_property, staticmethod, classmethod)
_CONSTANTS = (bool, *INERT, *_CODE)
_WITHOUT_PARTS = frozenset(
    {FunctionType, BuiltinFunctionType, ModuleType, type, EnumType, property, str, int, NoneType}
)
_STABLE_PACKAGES = frozenset({"syclref", "numpy", "math", "builtins", "operator", "dataclasses"})
# A longer tuple of numbers is a table, and would not fit among a kernel's parameters.
_LONGEST_PASSED_TUPLE = 16
_LAZY_IMPORT = getattr(types, "LazyImportType", None)  # since Python 3.15
_BUILTINS = vars(builtins)
_ITSELF = Expression("{it}")
_FITS_INT64 = Expression("-(2**63) <= {it} < 2**63")


@lru_cache(maxsize=256)
def is_stable(module_name: str | None) -> bool:
    """Whether the names in a module or its classes can be taken never to change."""
    return (module_name or "").partition(".")[0] in _STABLE_PACKAGES


@lru_cache(maxsize=256)
def _attribute(name: str) -> Expression:
    """A plain name is safe in the text, where it is far quicker."""
    is_plain = name.isascii() and name.isidentifier() and not iskeyword(name)
    return Expression("{it}." + name) if is_plain else Expression("getattr({it}, {0})", (name,))


@lru_cache(maxsize=256)
def _item(text: str, key: int | str) -> Expression:
    return Expression(f"{text}[{key}]") if isinstance(key, int) else Expression(text + "[{0}]", (key,))


def _object(host: object) -> Expression:
    return Expression("{0}", (host,))


def _same_constant_as(host: object) -> Expression:
    return Expression("{it} is {0} or {1}({it}, {0})", (host, same_constant))


class Captures:
    """A class whose fields never change may have a `_form`, which is equal for instances that compile alike."""

    def __init__(self, root: tuple[Any, ...]) -> None:
        self.guards = Guards()
        self.captured: list[Any] = [root]
        self._slots: dict[int, int] = {}  # of functions and instances, by id
        self._instances: dict[int, Instance] = {}
        self._names: dict[int, str] = {}
        self._forms: set[int] = set()  # the slots of instances that have one
        self._sources: dict[Op, int] = {}
        self._read: dict[Hashable, Value] = {}

    def root(self) -> tuple[Value, ...]:
        return tuple(self._adopt(0, _ITSELF, "kernel"))

    def name_in(self, function: FunctionType, name: str) -> Value:
        """A variable of the closure, a global or a built-in; else MISSING."""
        code = function.__code__
        if name in code.co_freevars:
            fetch = Expression("{it}.__closure__[{0}].cell_contents", (code.co_freevars.index(name),))
        else:
            builtin = _BUILTINS.get(name, MISSING)
            if is_own_file(code.co_filename):
                return self.trusted(function.__globals__.get(name, builtin))
            if type(function.__globals__.get(name)) is _LAZY_IMPORT:
                eval(name, function.__globals__)  # Only loading the name replaces it with what it imports.
            fetch = Expression("{it}.__globals__.get({0}, {1})", (name, builtin))
        return self._part_of(function, name, fetch, name)

    def default_of(self, function: FunctionType, name: str, position: int | None) -> Value:
        """`position` counts back from the last positional parameter, and is None for a keyword-only one."""
        if position is None:
            return self._part_of(function, (name,), _item("{it}.__kwdefaults__", name), name)
        return self._part_of(function, (name,), _item("{it}.__defaults__", position), name)

    def member_of(self, owner: type | ModuleType, name: str) -> Value:
        """An attribute of a module, or one that a class itself defines."""
        if isinstance(owner, ModuleType):
            if is_stable(owner.__name__):
                return self.trusted(getattr(owner, name))
            return self._part_of(owner, name, _attribute(name), name)
        if is_stable(owner.__module__):
            return self.trusted(vars(owner)[name])
        return self._part_of(owner, name, _item("vars({it})", name), name)

    def field_of(self, instance: Instance, name: str) -> Value:
        host: Any = instance.host
        if id(host) not in self._slots:
            return self.trusted(getattr(host, name))
        owner = self._names.get(id(host), "")
        # The parts of an array are all that array, to its user.
        shown = owner if is_stable(type(host).__module__) and owner != "kernel" else f"{owner}.{name}"
        slot, first = self._slots[id(host)], len(self.guards)
        value = self._adopt(slot, _attribute(name), shown.removeprefix("kernel."))
        if slot in self._forms and name in host.__dataclass_fields__:
            self.guards[first:] = [Guard(guard.parent, guard.fetch, None, None) for guard in self.guards[first:]]
        return value

    def trusted(self, host: Any) -> Value:
        """An object that cannot change between launches, so that it needs no guard and its numbers are constants."""
        if id(host) in self._slots:
            self.pin(host)
        if type(host) in _WITHOUT_PARTS:
            return host
        if isinstance(host, tuple):
            return rebuilt(host, [self.trusted(item) for item in host])
        if isinstance(host, Storage):
            return self._adopt(0, _object(host), "memory")
        if isinstance(host, MethodType):
            return Bound(host.__func__, (self.trusted(host.__self__),), {})
        if hasattr(type(host), "__dataclass_fields__"):
            return self._instance(host)
        return host

    def is_lasting(self, function: FunctionType, value: Value) -> bool:
        """Whether an outer name of one of the runtime's functions has this value in every compilation."""
        is_guarded = function.__closure__ and id(function) in self._slots
        return not (is_guarded or isinstance(value, Symbolic)) and _is_constant(value)

    def specialise(self, argument: Op) -> None:
        """Compile for the present value of an argument, which then needs no parameter."""
        slot = self._sources[argument]
        value = self.captured[slot]
        self._guard(slot, _ITSELF, _same_constant_as(value))
        argument.opcode, argument.detail = Opcode.CONSTANT, argument.type.type(value)

    def pin(self, host: object) -> None:
        """Compile for this very object."""
        if (slot := self._slots.get(id(host))) is not None and ("pinned", slot) not in self._read:
            self._read["pinned", slot] = self._guard(slot, _ITSELF, Expression("{it} is {0}", (host,)))

    def assume_absent(self, host: object, name: str) -> None:
        """Compile for a captured object that has no attribute of this name."""
        if (slot := self._slots.get(id(host))) is not None and ("absent", slot, name) not in self._read:
            guard = self._guard(slot, _ITSELF, Expression("{0} not in getattr({it}, '__dict__', ())", (name,)))
            self._read["absent", slot, name] = guard

    def keep_apart(self, first: object, second: object) -> None:
        """Compile for two captures that are not the same object."""
        slots = self._slots
        for one, other in (first, second), (second, first):
            if id(one) in slots and id(other) not in slots:
                self._guard(slots[id(one)], _ITSELF, Expression("{it} is not {0}", (other,)))
        if id(first) in slots and id(second) in slots:
            self._guard(slots[id(first)], _ITSELF, Expression("{it} is not " + variable(slots[id(second)])))

    def _part_of(self, owner: Any, key: Hashable, fetch: Expression, name: str) -> Value:
        if (id(owner), key) not in self._read:
            try:
                found = fetch.of(owner)
            except (LookupError, TypeError, ValueError):  # A function without defaults has None for them.
                found = MISSING
            if found is MISSING:
                return MISSING
            if id(owner) not in self._slots:
                if isinstance(owner, FunctionType) and is_own_file(owner.__code__.co_filename):
                    return self.trusted(found)
                self._slots[id(owner)] = self._guard(0, _object(owner), None)
            self._read[id(owner), key] = self._adopt(self._slots[id(owner)], fetch, name)
        return self._read[id(owner), key]

    def _guard(self, parent: int, fetch: Expression, test: Expression | None) -> int:
        return self._keep(fetch.of(self.captured[parent]), parent, fetch, test)

    def _keep(self, host: object, parent: int, fetch: Expression, test: Expression | None) -> int:
        self.guards.append(Guard(parent, fetch, type(host), test))
        self.captured.append(host)
        return len(self.guards)

    def _instance(self, host: object) -> Instance:
        if id(host) not in self._instances:
            self._instances[id(host)] = Instance(type(host), host=host)
        return self._instances[id(host)]

    def _adopt(self, parent: int, fetch: Expression, name: str) -> Value:
        host = fetch.of(self.captured[parent])

        def guard(test: Expression | None) -> int:
            return self._keep(host, parent, fetch, test)

        if _is_constant(host):
            guard(None if host is None else _same_constant_as(host))
            return host
        if known := NUMBER_TYPES.get(type(host)):
            slot = guard(_FITS_INT64 if type(host) is int else None)
            argument = Op(Opcode.ARGUMENT, (), known.dtype, Argument(name, itemgetter(slot)))
            self._sources[argument] = slot
            return Scalar(argument, known.weak)
        if isinstance(host, Storage):
            dtype, space = host.dtype, host.space
            slot = guard(Expression("{it}.space is {0} and ({it}.dtype is {1} or {it}.dtype == {1})", (space, dtype)))
            return MemoryChoice((Memory(name, space, dtype, slot),))
        if isinstance(host, np.void) and host.dtype.names:
            as_record = Expression("{0}({it})", (import_module("syclref.lang.layout").from_numpy,))
            return self._adopt(guard(None), as_record, name)
        if isinstance(host, tuple):
            length = len(host)
            slot = guard(Expression(f"len({{it}}) == {length}"))
            return rebuilt(host, [self._adopt(slot, _item("{it}", index), name) for index in range(length)])
        if isinstance(host, MethodType):
            slot = guard(None)
            function, receiver = (self._adopt(slot, _attribute(part), name) for part in ("__func__", "__self__"))
            return Bound(function, (receiver,), {})
        if isinstance(host, partial):
            keys = tuple(host.keywords)
            slot = guard(Expression("tuple({it}.keywords) == {0}", (keys,)))
            function, args = (self._adopt(slot, _attribute(part), name) for part in ("func", "args"))
            values = self._adopt(slot, Expression("tuple({it}.keywords.values())"), name)
            return Bound(function, args, dict(zip(keys, values, strict=True)))
        if isinstance(host, FunctionType) or is_dataclass(host):
            return self._adopt_object(host, guard, name)
        guard(None)
        return Unusable(_why_unusable(name, host))

    def _adopt_object(self, host: Any, guard: Callable[[Expression | None], int], name: str) -> Value:
        if (earlier := self._slots.get(id(host))) is not None:
            guard(Expression("{it} is " + variable(earlier)))
        elif id(host) in self._instances:
            guard(Expression("{it} is {0}", (host,)))
        elif isinstance(host, FunctionType):
            self._slots[id(host)] = guard(Expression("{it}.__code__ is {0}", (host.__code__,)))
        else:
            form = getattr(host, "__dict__", {}).get("_form") if is_stable(type(host).__module__) else None
            self._slots[id(host)] = slot = guard(form and Expression("{it}._form == {0}", (form,)))
            self._names[id(host)] = name
            if form:
                self._forms.add(slot)
        return host if isinstance(host, FunctionType) else self._instance(host)


def _is_constant(host: Any) -> bool:
    if type(host) is int:
        return not _FITS_INT64.of(host)
    if type(host) is FunctionType:
        return host in COMPILE_TIME or (is_stable(host.__module__) and not host.__closure__)
    if type(host) is not tuple and isinstance(host, _CONSTANTS):
        return True
    if isinstance(host, tuple):
        return len(host) > _LONGEST_PASSED_TUPLE and all(type(item) in NUMBER_TYPES for item in host)
    if isinstance(host, (Storage, MethodType, partial)) or is_dataclass(host):
        return False
    # NumPy wraps many functions in objects, and the runtime has tags whose identity is all that matters.
    package = type(host).__module__.partition(".")[0]
    return package == "syclref" or (package == "numpy" and callable(host)) or hasattr(type(host), "__get__")


def _why_unusable(name: str, host: object) -> str:
    if isinstance(host, np.ndarray):
        advice = "it is host memory; copy it to USM or to a buffer"
    elif isinstance(host, list):
        advice = "use a tuple, or USM"
    else:
        advice = "a kernel captures numbers, tuples, functions, dataclasses, USM and accessors"
    return f"a kernel cannot capture '{name}', of type {type(host).__name__}: {advice}"
