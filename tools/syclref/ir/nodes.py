"""A kernel as structured SSA: every call is inlined, and every access names its memory.

A value may be used wherever its definition dominates. The body of a `Block` or a `Loop` never runs off its end, the
arms of an `If` may, and a work-item is done when it runs off the end of the kernel's body.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from math import prod
from types import FunctionType
from typing import Any, NamedTuple
from weakref import WeakSet

from syclref.errors import Fault
from syclref.ir.types import AtomicOperation, DType, Launch, address_space, memory_order, memory_scope
from syclref.sites import Site


class Opcode(StrEnum):
    """Operands have the result's type unless noted. The type decides between signed, unsigned and float."""

    # Values that stand in no body.
    CONSTANT = auto()  # detail: a NumPy scalar, whose bits count
    ARGUMENT = auto()  # detail: Argument
    PHI = auto()  # one of the `phis` of a Block or Loop

    ADD = auto()  # Integers wrap, unless detail is True: then a check has ruled overflow out.
    SUB = auto()
    MUL = auto()
    NEG = auto()  # floats
    DIV = auto()  # Floats, and integers toward zero. No integer division here or below overflows or is by zero.
    REM = auto()  # integers, with the dividend's sign
    FLOOR_DIV = auto()  # signed integers, as Python's //
    FLOOR_MOD = auto()  # signed integers, as Python's %
    AND = auto()  # integers and bool
    OR = auto()
    XOR = auto()
    SHL = auto()  # The count is below the width.
    SHR = auto()
    EQ = auto()  # -> bool. NE alone is true of a NaN.
    NE = auto()
    LT = auto()
    LE = auto()
    IN_RANGE = auto()  # (int64 index, int64 extent that is not negative) -> 0 <= index < extent
    OVERFLOWS = auto()  # (signed, signed) -> bool. detail: ADD, SUB or MUL. Feeds checks alone.
    SELECT = auto()  # (bool, if true, if false)
    CONVERT = auto()  # Any scalar to any but bool, as C++. A float fits its integer target.
    BITCAST = auto()  # equal sizes, neither bool
    MATH = auto()  # detail: a key of math_functions.MATH
    QUERY = auto()  # -> int64. detail: (Query, dimension)

    ALLOCATE = auto()  # detail: a static Memory. Private memory is indeterminate again from here.
    LOAD = auto()  # (int64 element index). detail: Access
    STORE = auto()  # (int64 element index, value). detail: Access
    ATOMIC = auto()  # (int64 element index[, expected][, value]) -> the old value, or nothing. detail: Access
    # Only `reference` adds this one.
    WRITTEN = auto()  # (int64 element index, its LOAD) -> whether the cell was written. detail: Access
    FENCE = auto()  # detail: (memory_order, memory_scope)

    # Every work-item of the group must reach the same one of these, in the same iteration of each loop around it.
    BARRIER = auto()  # detail: (sub_group or work_group, the memory_scope of its release and acquire fences)
    SHUFFLE = auto()  # (value, int64 lane in range) -> that lane's value. Orders no memory by itself.
    UNIFORM = auto()  # (value): a check that its bits are the same in all. detail: (group scope, Check)

    REQUIRE = auto()  # (bool, values for the message...): a fault unless true. detail: Check
    PRINT = auto()  # (values...). detail: a str.format template, which ends with its own newline


@dataclass(slots=True, eq=False)
class Memory:
    """An array that the kernel touches. Two captured ones may be the same allocation."""

    name: str
    space: address_space
    dtype: DType
    slot: int | None = None  # Where its Storage is among the captured values, unless it is static.
    shape: tuple[int, ...] = ()  # Of static memory.
    is_untyped: bool = False  # Its user counts in bytes.

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize

    def value(self, captured: Sequence[Any]) -> Any:
        assert self.slot is not None
        return captured[self.slot]


class Argument(NamedTuple):
    """A scalar parameter. `value(captured)` is a Python or NumPy number that the parameter's type holds exactly."""

    name: str
    value: Callable[[Sequence[Any]], Any]


class Access(NamedTuple):
    """Checks of the index come before the access. `cell` counts in `cells_of(memory.dtype)`."""

    memory: Memory
    cell: int = 0
    operation: AtomicOperation | None = None
    order: memory_order = memory_order.relaxed
    scope: memory_scope = memory_scope.device
    failure_order: memory_order = memory_order.relaxed
    is_copy: bool = False  # It only moves a value, which may be indeterminate.


class Check(NamedTuple):
    """`message` is a str.format template for the operands that follow the condition."""

    kind: Fault
    message: str


@dataclass(slots=True, eq=False, repr=False)
class Op:
    opcode: Opcode
    args: tuple[Op, ...]
    type: DType  # VOID if it has no result
    detail: Any = None
    site: Site | None = None


@dataclass(slots=True, eq=False, repr=False)
class If:
    condition: Op
    then: Body
    otherwise: Body


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """A jump to it goes on after it, with its arguments as the `phis`."""

    body: Body
    phis: list[Op]


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    """A jump to it starts the next iteration. It is left only by a jump to something around it."""

    body: Body
    phis: list[Op]
    initial: list[Op]


@dataclass(slots=True, eq=False, repr=False)
class Jump:
    target: Block | Loop
    args: list[Op]


type Node = Op | If | Block | Loop | Jump
type Body = list[Node]


class Source:
    """What the compiler has learnt of the user's code, for the device that has CPython run it."""

    def __init__(self) -> None:
        self.functions: WeakSet[FunctionType] = WeakSet()
        # By the file, line and column at which a subscript of a tuple ends: its constant indices, and None for others.
        self.tuple_indices: dict[tuple[str, int | None, int | None], set[int | None]] = {}


@dataclass(slots=True, eq=False, repr=False)
class Kernel:
    """The passes keep `parameters`, `static_memory` and `aspects` true to the body."""

    name: str
    launch: Launch
    body: Body
    parameters: list[Op | Memory]  # ARGUMENT values, and captured global and local memory
    static_memory: list[Memory]  # local and private
    aspects: dict[str, Site]  # fp16, fp64 or atomic64, with the first line that needs it
    source: Source = field(default_factory=Source)

    def arguments(self, captured: Sequence[Any]) -> list[Any]:
        """A number or a Storage for each parameter."""
        return [(p if isinstance(p, Memory) else p.detail).value(captured) for p in self.parameters]

    @property
    def static_local_bytes(self) -> int:
        return sum(memory.nbytes for memory in self.static_memory if memory.space is address_space.local_space)


def walk(body: Body) -> Iterator[Node]:
    """Every node in program order, each before those that it holds."""
    pending = body[::-1]
    while pending:
        node = pending.pop()
        yield node
        if type(node) is Op:
            continue
        if isinstance(node, If):
            pending += node.otherwise[::-1]
            pending += node.then[::-1]
        elif isinstance(node, (Block, Loop)):
            pending += node.body[::-1]


def phi_inputs(node: Jump | Loop) -> Iterator[tuple[Op, Op]]:
    """Each phi that a jump, or the entry to a loop, sets, with the value that it gets."""
    phis, values = (node.target.phis, node.args) if isinstance(node, Jump) else (node.phis, node.initial)
    return zip(phis, values, strict=True)


def bodies_in(body: Body) -> list[Body]:
    """The body and every one that it holds, however deeply."""
    bodies = [body]
    for node in walk(body):
        if isinstance(node, If):
            bodies += node.then, node.otherwise
        elif isinstance(node, (Block, Loop)):
            bodies.append(node.body)
    return bodies


def expand(kernel: Kernel, replacement: Callable[[Op], Iterable[Node]]) -> None:
    """Put some nodes in the place of each operation."""
    for body in bodies_in(kernel.body):
        body[:] = [new for node in body for new in (replacement(node) if isinstance(node, Op) else [node])]


def substitute(body: Body, replacements: Mapping[Op, Op]) -> None:
    """Replace every use of each key with its value, which may itself have a replacement."""

    def final(value: Op) -> Op:
        while value in replacements:
            value = replacements[value]
        return value

    for node in walk(body):
        if isinstance(node, Op):
            node.args = tuple(map(final, node.args))
        elif isinstance(node, If):
            node.condition = final(node.condition)
        elif isinstance(node, Jump):
            node.args = list(map(final, node.args))
        elif isinstance(node, Loop):
            node.initial = list(map(final, node.initial))


def constant(number: Any) -> Op:
    """The value of a NumPy scalar."""
    return Op(Opcode.CONSTANT, (), number.dtype, number)


DIVISIONS = frozenset({Opcode.DIV, Opcode.REM, Opcode.FLOOR_DIV, Opcode.FLOOR_MOD})
COLLECTIVES = frozenset({Opcode.BARRIER, Opcode.SHUFFLE, Opcode.UNIFORM})
CHECKS = frozenset({Opcode.REQUIRE, Opcode.UNIFORM})
ACCESSES = frozenset({Opcode.LOAD, Opcode.STORE, Opcode.ATOMIC})
EFFECTS = COLLECTIVES | CHECKS | ACCESSES | {Opcode.ALLOCATE, Opcode.FENCE, Opcode.PRINT}
