"""The state of one compilation, and the emitting of IR."""

from __future__ import annotations

import ast
from ast import Constant, Name
from collections.abc import Callable, Hashable
from itertools import count
from types import FunctionType
from typing import Any, NamedTuple, NoReturn, cast

from syclref.compiler.captures import Captures
from syclref.compiler.source import Definition
from syclref.compiler.values import MaybeBound, Scope, State, Unusable, Value, Variable
from syclref.errors import Fault, compile_error
from syclref.ir.evaluate import PURE, fold
from syclref.ir.nodes import Block, Body, Check, Loop, Memory, Op, Opcode, Source, constant
from syclref.ir.types import VOID, DType, Launch
from syclref.sites import Site

MAX_OPERATIONS = 200_000
_UNKNOWN = Unusable("")
_NOT_PLAIN = frozenset({Unusable, MaybeBound})


class Jumped(Exception):
    """Control has left the code that was being compiled, so what follows it is not reached."""


class Restart(Exception):
    """Something was added to the hints, and the compilation must begin again."""


class Hints(NamedTuple):
    unrolled: set[ast.AST]  # Loops whose counter is needed as a constant.
    maybe_bound: set[tuple[ast.AST, str]]  # Variables that are read where only some paths have assigned them.
    retracted: set[str]  # Assumptions that library code has found not to hold.


class Edge:
    """A way to reach a block's end or a loop's start. Its jump is added to `body` once all such ways are known."""

    __slots__ = ("body", "site", "state", "target", "value")

    def __init__(self, target: Block | Loop, body: Body, state: State, site: Site, value: Value = None) -> None:
        self.target = target
        self.body = body
        self.state = state
        self.site = site
        self.value = value


class Call:
    """One inlined call, and where its `return`, `break` and `continue` go."""

    __slots__ = ("args", "caller", "definition", "depth", "end", "loops", "position")

    def __init__(
        self, caller: Call | None, position: ast.AST | None, definition: ast.AST | None, args: Value, end: Block
    ) -> None:
        self.caller = caller
        self.position = position
        self.definition = definition
        self.args = args
        self.depth: int = caller.depth + 1 if caller else 0
        self.end = end
        self.loops: list[tuple[Block, Block | Loop]] = []


class Language(NamedTuple):
    """The entry points that the compiler's parts need of each other, so that imports can run one way."""

    handlers: dict[type, Callable[[Context, Any], Value]]
    call: Callable[[Context, Value, tuple[Value, ...], dict[str, Value]], Value]
    argument: Callable[[Context, ast.expr], Value]
    assign: Callable[[Context, ast.expr, Value], None]


class Context:
    def __init__(self, language: Language, captures: Captures, hints: Hints, launch: Launch, site: Site) -> None:
        self._handlers = language.handlers
        self._language = language
        self.captures = captures
        self.hints = hints
        self.launch = launch
        self.site = site
        self.scope = Scope(ast.Pass(), cast(FunctionType, Context.run), {})  # Nothing looks a name up in it.
        self.node: ast.AST | None = None
        self.body: Body = []
        self.state: State = {}
        self.edges: list[Edge] = []
        self.current_call = Call(None, None, None, (), Block([], []))
        self.serials = count(1)
        self.checks_of: dict[Op, Op] = {}
        self.loop_of: dict[Op, ast.AST] = {}
        self.maybe_bound: list[Variable] = []
        self.local_memory: dict[Hashable, Memory] = {}
        self.private_memory: dict[Memory, int] = {}  # with its serial
        self.decayed: set[int] = set()  # The serials of copies that stand in for views.
        self.class_members: dict[tuple[type, str, type | None], Value] = {}
        self.inlined: dict[FunctionType, tuple[Definition, dict[str, Value]]] = {}  # with the outer names found so far
        self.notes: dict[str, Value] = {}
        self.source = Source()
        self._operations = 0

    def evaluate(self, node: Any) -> Value:
        """Compile an expression or a statement."""
        kind = type(node)
        if kind is Name:  # Nearly half of all nodes, and most are plain to look up.
            if variable := self.scope.variables.get(node.id):
                value = self.state.get(variable, _UNKNOWN)
            else:
                value = self.scope.outer_names.get(node.id, _UNKNOWN)
            if type(value) not in _NOT_PLAIN:
                return value
        elif kind is Constant and type(node.value) is not complex:
            return node.value
        outer_site, outer_node = self.site, self.node
        if node.lineno != outer_site.line:
            self.site = tuple.__new__(Site, (outer_site.file, node.lineno, outer_site.caller))
        self.node = node
        value = self._handlers.get(kind, _refuse)(self, node)
        self.site, self.node = outer_site, outer_node
        return value

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.evaluate(statement)

    def call(self, callee: Value, /, *args: Value, **keywords: Value) -> Value:
        return self._language.call(self, callee, args, keywords)

    def argument(self, node: ast.expr) -> Value:
        """Compile an expression where a list or a generator may stand too, since nothing can keep it."""
        return self._language.argument(self, node)

    def assign(self, target: ast.expr, value: Value) -> None:
        self._language.assign(self, target, value)

    def call_path(self) -> tuple[ast.AST | None, ...]:
        path, call = [self.node], self.current_call
        while call.caller is not None:
            path.append(call.position)
            call = call.caller
        return tuple(path)

    def fail(self, message: str) -> NoReturn:
        raise compile_error(message, self.site)

    def usable(self, value: Value) -> Value:
        if type(value) is Unusable:
            self.fail(value.reason)
        return value

    def emit(self, opcode: Opcode, args: tuple[Op, ...], result: DType = VOID, detail: Any = None) -> Op:
        op = Op(opcode, args, result, detail, self.site)
        if opcode in PURE:
            for operand in args:
                if operand.opcode is not Opcode.CONSTANT:
                    break
            else:
                return constant(fold(op, [operand.detail for operand in args]))
        self.spend(1)
        self.body.append(op)
        return op

    def spend(self, operations: int) -> None:
        self._operations += operations
        if self._operations > MAX_OPERATIONS:
            self.fail(f"the kernel is too large: over {MAX_OPERATIONS:,} operations, with calls inlined and unrolled")

    def require(self, condition: Op, kind: Fault, message: str, *values: Op) -> Op | None:
        if condition.opcode is Opcode.CONSTANT and condition.detail:
            return None
        return self.emit(Opcode.REQUIRE, (condition, *values), VOID, Check(kind, message))

    def jump(self, target: Block | Loop, value: Value = None) -> NoReturn:
        self.edges.append(Edge(target, self.body, self.state, self.site, value))
        raise Jumped


def _refuse(ctx: Context, node: ast.AST) -> NoReturn:
    ctx.fail(f"the kernel language has no {_CONSTRUCTS.get(type(node).__name__, type(node).__name__)}")


# By the names of their nodes, which not every Python has.
_CONSTRUCTS = {
    **dict.fromkeys(("List", "ListComp"), "lists; use a tuple, or a private array such as np.zeros(4, np.int32)"),
    **dict.fromkeys(("Dict", "DictComp"), "dicts"),
    **dict.fromkeys(("Set", "SetComp"), "sets"),
    **dict.fromkeys(("Try", "TryStar"), "'try'"),
    **dict.fromkeys(("Yield", "YieldFrom"), "'yield'"),
    **dict.fromkeys(("Import", "ImportFrom"), "'import'; move it out of the kernel"),
    "GeneratorExp": "generators, except as the argument of a call or in a 'for'",
    "TemplateStr": "t-strings; use an f-string",
    "ClassDef": "'class'; move it out of the kernel",
    "Global": "'global': what a kernel captures is a read-only copy",
    "AsyncFunctionDef": "'async'",
    "Constant": "complex numbers",
    "With": "'with'",
    "Match": "'match'",
    "Delete": "'del'",
}
