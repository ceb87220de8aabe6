"""What is known while a file and one of its functions are translated, and the lines written so far."""

from __future__ import annotations

from bisect import bisect_left
from collections import ChainMap, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum

from tree_sitter import Node

from syclspec.migrate import memory
from syclspec.migrate.c_types import VOID, Array, Pointer, Scalar, Type
from syclspec.migrate.names import python_name
from syclspec.migrate.syntax import Refusal, quoted, unsupported
from syclspec.migrate.tokens import Comment
from syclspec.migrate.usage import Usage
from syclspec.migrate.values import Value

INDENT = "    "
ACTIVE = "\x05"  # In a masked function, it stands for the flag that says whether this thread runs.


class Meeting(Enum):
    """Who CUDA needs at an operation. In a masked function, the value starts a line that every thread runs."""

    NONE = "\x01"
    LANES = "\x02"  # Those of a mask, or of a tile that is smaller than a warp.
    WARP = "\x03"
    BLOCK = "\x04"


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: Type
    is_reference: bool
    is_const: bool
    default: Node | None


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    python: str
    node: Node
    result: Type
    parameters: tuple[Parameter, ...]
    is_kernel: bool


@dataclass(frozen=True, slots=True)
class Shared:
    """Shared memory that a kernel passes down, since C has one instance however often a function is called."""

    name: str = field(compare=False)
    type: Array | Scalar
    offset: int | None  # Of its declaration. All that is `extern` is one piece of memory, and has none.


@dataclass(slots=True)
class Needs:
    """What a function, with those that it calls, asks of its kernel."""

    warps: bool = False
    shared: dict[Shared, str] = field(default_factory=dict)  # With this function's name for each.
    has_effects: bool = False
    tiles_of_block: bool = False  # It takes a tile that it is given to be part of the block, not of another tile.
    meetings: set[Meeting] = field(default_factory=set)


# A Refusal stands for a declaration that is an error only if device code uses it.
Symbol = Value | Function | Shared | Refusal | Type


@dataclass(slots=True)
class Unit:
    """The file."""

    comments: list[Comment]
    needs_of: Callable[[Function, Node], Needs]
    symbols: dict[str, Symbol] = field(default_factory=dict)
    masked_forms: dict[Function, str] = field(default_factory=dict)  # The names of those that masked code calls.
    names: set[str] = field(default_factory=set)

    def new_name(self, name: str) -> str:
        self.names.add(chosen := python_name(name, lambda each: each not in self.names, in_module=True))
        return chosen

    def comments_in(self, first: int, last: int) -> list[Comment]:
        start, stop = (bisect_left(self.comments, line, key=lambda each: each.line) for line in (first, last + 1))
        return self.comments[start:stop]

    def references_of(self, name: str) -> list[int]:
        function = self.symbols.get(name)
        parameters = function.parameters if isinstance(function, Function) else ()
        return [position for position, each in enumerate(parameters) if each.is_reference]


Expression = Callable[["Context", Node], Value]
Statement = Callable[["Context", Node], None]


class Context:
    """One function, or the file's own scope. The two tables say how each kind of node is translated."""

    def __init__(
        self, unit: Unit, expressions: dict[str, Expression], statements: dict[str, Statement], node: Node | None = None
    ) -> None:
        self.unit, self._expressions, self._statements = unit, expressions, statements
        self.in_function, self.is_kernel = node is not None, False
        self.result: Type = VOID
        self.usage = Usage(node, unit.references_of)
        self.symbols = ChainMap(unit.symbols)
        self.needs = Needs()
        self.own_shared_bytes = 0
        self.lines: list[str] = []
        self.comments: deque[Comment] = deque()
        self.on_continue: list[Callable[[], None]] = []  # What `continue` writes in each enclosing loop or switch.
        self.postponed: tuple[Node, list[str]] | None = None  # A statement, and its `i++` that can wait for its end.
        self.effects = self.loads = 0  # Counts, by which to tell whether a subexpression had any.
        self.implied_breaks: set[Node] = set()  # Those that end a `case`.
        self.uses_item = False
        self.meetings: dict[Node, set[Meeting]] = {}  # The calls that reach a group operation.
        self.masked_around: list[Node] = []  # The same, from an earlier translation, if this one is masked.
        self.known_to_all: set[str] = set()  # Memory whose name is bound even in a thread that is masked off.
        self.held: dict[str, object] = {}  # What kind of thing each local name has held.
        self._live: list[set[str]] = [set()]

    def value(self, node: Node) -> Value:
        if node.type not in self._expressions:
            raise unsupported(node)
        return self._expressions[node.type](self, node)

    def number(self, node: Node) -> Value:
        return require_number(self.value(node), node)

    def constant(self, node: Node) -> int:
        value = self.number(node)
        if value.number is None or value.scalar.is_float:
            raise Refusal(node, f"{quoted(node)} must be an integer constant")
        return int(value.number)

    def statement(self, node: Node) -> None:
        if node.type not in self._statements:
            raise unsupported(node)
        self._statements[node.type](self, node)

    def item(self, method: str) -> str:
        self.uses_item = True
        return f"item.{method}"

    def note_effect(self) -> None:
        self.effects += 1
        self.needs.has_effects = True

    def meet(self, node: Node, kinds: set[Meeting], value: Value) -> Value:
        """A call that reaches group operations. In a masked function it is a statement of its own."""
        self.note_effect()
        self.meetings[node] = kinds
        self.needs.meetings |= kinds
        if not self.masked_around:
            return value
        mark = max(each.value for each in kinds)
        if value.type == VOID:
            self.emit(mark + value.code)
            return Value("None", VOID)
        self.emit(f"{mark}{(name := self.new_name('answer', value.type))} = {value.code}")
        return Value(name, value.type, weak=value.weak)

    def emit_for_all(self, line: str) -> None:
        """A line that does no harm in a thread that is masked off, and that a group operation may depend on."""
        self.emit(Meeting.NONE.value * bool(self.masked_around) + line)

    def new_name(self, name: str, kind: object = None) -> str:
        """A name whose block has ended is used again for the same kind of thing, since a variable has one type."""
        if not self.in_function:
            return self.unit.new_name(name)

        def is_free(each: str) -> bool:
            is_taken = each in self.unit.names or any(each in names for names in self._live)
            return not is_taken and (each not in self.held or (kind is not None and self.held[each] == kind))

        chosen = python_name(name, is_free)
        self.held[chosen] = kind
        self._live[-1].add(chosen)
        return chosen

    def name_of(self, shared: Shared) -> str:
        if shared not in self.needs.shared:
            self.needs.shared[shared] = self.new_name(shared.name)
            self._live[0].add(self.needs.shared[shared])
            self.known_to_all.add(self.needs.shared[shared])
        return self.needs.shared[shared]

    def saved(self, value: Value, name: str = "value") -> Value:
        """The value as it is now, whatever later statements change."""
        if value.number is not None:
            return value
        if self.masked_around and isinstance(value.type, Pointer):
            value = memory.as_multi_ptr(value)
        self.emit(f"{(name := self.new_name(name, value.type))} = {value.code}")
        return Value(name, value.type, weak=value.weak, known=value.known)

    def emit(self, *lines: str) -> None:
        self.lines += lines

    def emit_block(self, header: str, lines: list[str]) -> None:
        has_code = any(line and not line.startswith("#") for line in lines)
        while lines and not lines[-1]:
            lines = lines[:-1]
        while lines and not lines[0]:
            lines = lines[1:]
        self.emit(header, *(INDENT + line if line else "" for line in (lines if has_code else [*lines, "pass"])))

    @contextmanager
    def aside(self) -> Iterator[list[str]]:
        """Collects lines without emitting them. They may run conditionally, so nothing in them is postponed."""
        outer, postponed = self.lines, self.postponed
        self.lines, self.postponed = [], None
        try:
            yield self.lines
        finally:
            self.lines, self.postponed = outer, postponed

    @contextmanager
    def file_scope(self) -> Iterator[None]:
        local, self.symbols = self.symbols, ChainMap(self.unit.symbols)
        yield
        self.symbols = local

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.symbols = self.symbols.new_child()
        self._live.append(set())
        yield
        self.symbols = self.symbols.parents
        self._live.pop()


def require_number(value: Value, node: Node) -> Value:
    if not isinstance(value.type, Scalar):
        raise Refusal(node, f"a number is needed here, but {quoted(node)} has the type `{value.type}`")
    return value
