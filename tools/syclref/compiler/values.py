"""What an expression is to the compiler.

Whatever is known when compiling stands for itself: a number, a string, a type, a module, a function. A tuple is a
tuple of values. The classes here are the rest.
"""

from __future__ import annotations

import ast
import builtins
import functools
from dataclasses import dataclass
from enum import Enum
from functools import cache
from types import EllipsisType, FunctionType, NotImplementedType
from typing import Any, NamedTuple, SupportsAbs, TypeAliasType, TypeVar

import numpy as np

from syclref.ir.nodes import Memory, Op, Opcode
from syclref.ir.types import BOOL, F64, I64, DType, is_scalar

type Value = Any

# What leaves a gap among a partial's arguments, from Python 3.14.
PLACEHOLDER: Any = getattr(functools, "Placeholder", TypeVar("PLACEHOLDER"))
# The class of `Pair[int]` for a generic class, which has no public name.
GENERIC_ALIAS: type = type(SupportsAbs[int])
# Objects that only ever stand for themselves. `sentinel` is from Python 3.15.
MARKERS = (
    *(NotImplementedType, EllipsisType, TypeVar, TypeAliasType, GENERIC_ALIAS),
    *(type(PLACEHOLDER), getattr(builtins, "sentinel", TypeVar)),
)


class NumberType(NamedTuple):
    """A weak type is Python's bool, int or float, which gives way to a NumPy type that it meets."""

    dtype: DType
    weak: bool = False

    @staticmethod
    def of(value: Value) -> NumberType:
        found = number_type(value)
        assert found is not None
        return found

    @property
    def python_type(self) -> type:
        return _PYTHON_TYPES[self.dtype] if self.weak else self.dtype.type


WEAK_BOOL, WEAK_INT, WEAK_FLOAT = NumberType(BOOL, True), NumberType(I64, True), NumberType(F64, True)
_PYTHON_TYPES = {BOOL: bool, I64: int, F64: float}
NUMBER_TYPES: dict[type, NumberType] = {
    bool: WEAK_BOOL,
    int: WEAK_INT,
    float: WEAK_FLOAT,
    **{dtype.type: NumberType(dtype) for dtype in map(np.dtype, "?bBhHiIlLqQefd") if is_scalar(dtype)},
}


_number_type = cache(NumberType)


class Symbolic:
    """A value that does not stand for itself."""

    __slots__ = ()


class Scalar(Symbolic):
    """A number that is not known until the kernel runs."""

    __slots__ = ("op", "type")

    def __init__(self, op: Op, weak: bool) -> None:
        self.op = op
        self.type = _number_type(op.type, weak)


class Variable:
    """A place whose value can change: a local variable, or a field of a mutable object."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


type State = dict[Variable, Value]


class Instance(Symbolic):
    """An object of a value class. Its fields are in `fixed`, or in the state by way of `variables`, or on the host."""

    __slots__ = ("born", "cls", "fixed", "host", "origins", "stand_ins", "variables")

    def __init__(self, cls: type, born: int = 0, host: object = None) -> None:
        self.cls = cls
        self.born = born
        self.host = host
        self.fixed: dict[str, Value] = {}
        self.variables: dict[str, Variable] | None = None
        # Where paths meet, a new instance stands in for whichever of its origins the work-item really has.
        self.origins: tuple[Instance, ...] = (self,)
        self.stand_ins: list[Instance] = []


class Scope:
    """The names of one call, or of one comprehension."""

    __slots__ = ("definition", "file", "function", "is_enclosed", "outer", "outer_names", "variables")

    def __init__(
        self, definition: ast.AST, function: FunctionType, outer_names: dict[str, Value], outer: Scope | None = None
    ) -> None:
        self.definition = definition
        self.function = function  # The host function whose closure and globals lie around it.
        self.file = function.__code__.co_filename
        self.outer = outer
        self.outer_names = outer_names  # What has been found in that closure and those globals, if nothing hides it.
        self.variables: dict[str, Variable] = {}
        self.is_enclosed = False

    def end(self, state: State) -> None:
        """Its variables go, unless a closure may still read them."""
        if not self.is_enclosed:
            for variable in self.variables.values():
                state.pop(variable, None)


@dataclass(slots=True, eq=False, repr=False)
class Closure(Symbolic):
    """A function or lambda that is defined in a kernel."""

    definition: ast.FunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Value]


@dataclass(slots=True, eq=False, repr=False)
class Bound(Symbolic):
    """A bound method or a functools.partial."""

    function: Value
    args: tuple[Value, ...]
    keywords: dict[str, Value]


class Unbound(Symbolic):
    """A class's member that is no plain function, but becomes a method as one does."""

    def __init__(self, function: Value) -> None:
        self.function = function


@dataclass(slots=True, eq=False, repr=False)
class MemoryChoice(Symbolic):
    """The memory at index `chosen`. Most often there is only one."""

    memories: tuple[Memory, ...]
    chosen: Value = 0


@dataclass(slots=True, eq=False, repr=False)
class Range(Symbolic):
    start: Value
    stop: Value
    step: Value


@dataclass(slots=True, eq=False, repr=False)
class Generator(Symbolic):
    expression: ast.GeneratorExp | ast.ListComp
    scope: Scope


@dataclass(slots=True, eq=False, repr=False)
class Enumerated(Symbolic):
    iterable: Value
    start: Value


class Items(tuple[Value, ...]):
    """What zip and its like give. Under CPython it can be consumed only once, so no variable may hold it."""

    __slots__ = ()


@dataclass(slots=True, eq=False, repr=False)
class EnumChoice(Symbolic):
    """The member at index `chosen`."""

    members: tuple[Enum, ...]
    chosen: Value


@dataclass(slots=True, eq=False, repr=False)
class Text(Symbolic):
    """A string with run-time numbers in it, as a str.format template."""

    template: str
    numbers: tuple[Op, ...] = ()


@dataclass(slots=True, eq=False, repr=False)
class Keywords(Symbolic):
    """A `**kwargs`, which can only be passed on."""

    values: dict[str, Value]


@dataclass(slots=True, eq=False, repr=False)
class Super(Symbolic):
    instance: Value
    after: type


@dataclass(slots=True, eq=False, repr=False)
class MaybeBound(Symbolic):
    """A variable that only some paths have assigned."""

    value: Value
    is_bound: Value


@dataclass(slots=True, eq=False, repr=False)
class Unusable(Symbolic):
    """Something that a kernel may hold, but whose use is an error."""

    reason: str


_HOST_TYPES: dict[type, type] = {Closure: FunctionType, Bound: FunctionType, Range: range, Text: str, Keywords: dict}


def number_type(value: Value) -> NumberType | None:
    if type(value) is Scalar:
        return value.type
    return NUMBER_TYPES.get(type(value)) or (WEAK_INT if isinstance(value, int) else None)


def number(op: Op, weak: bool) -> Value:
    if op.opcode is Opcode.CONSTANT:
        return op.detail.item() if weak else op.detail
    return Scalar(op, weak)


def python_type(value: Value) -> type:
    """What `type(value)` is under CPython."""
    if type(value) is Scalar:
        return value.type.python_type
    if type(value) is EnumChoice:
        return type(value.members[0])
    return value.cls if type(value) is Instance else _HOST_TYPES.get(type(value), type(value))


def rebuilt(template: tuple[Value, ...], items: list[Value]) -> tuple[Value, ...]:
    """A tuple or named tuple like the template."""
    return tuple.__new__(type(template), items)


def same_constant(a: object, b: object) -> bool:
    """Stricter than ==: 1 is not 1.0, and 0.0 is not -0.0."""
    if a is b:
        return True
    if type(a) is not type(b) or isinstance(a, Symbolic):
        return False
    if isinstance(a, (float, np.floating)):
        return np.asarray(a).tobytes() == np.asarray(b).tobytes()
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(same_constant, a, b))
    return bool(a == b)


def describe(value: Value) -> str:
    """The value's type, for a message."""
    if isinstance(value, tuple):
        return f"tuple of {len(value)}"
    if isinstance(value, MemoryChoice):
        return f"array of {value.memories[0].dtype}"
    return "None" if value is None else python_type(value).__name__
