"""The small changes that are made to a prototype, each of which should make it wrong."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from syclspec.model import Position

_OTHER_OPERATOR: dict[type, Any] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_OTHER_FUNCTION = {"min": "max", "max": "min", "any": "all", "all": "any"}
_LONGEST_SHOWN = 70


@dataclass(frozen=True, slots=True)
class Mutant:
    position: Position
    change: str
    original: bytes = field(repr=False)
    span: tuple[int, int]
    replacement: str

    @property
    def source(self) -> str:
        start, end = self.span
        return self.original[:start].decode() + self.replacement + self.original[end:].decode()


def mutants_of(path: Path) -> Iterator[Mutant]:
    text = decode_source(path.read_bytes())
    original, starts = text.encode(), [0]
    for line in original.split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    for node, changed in _changes_within(ast.parse(text)):
        # ast counts columns in bytes.
        span = starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
        before, after = _brief(node), _brief(changed)
        change = f"`{before}` is left out" if isinstance(changed, ast.Pass) else f"`{before}` becomes `{after}`"
        replacement = f"({ast.unparse(changed)})" if isinstance(changed, ast.expr) else ast.unparse(changed)
        yield Mutant(Position(path, node.lineno), change, original, span, replacement)


def _changes_within(node: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
    if isinstance(node, ast.If) and ast.unparse(node.test).endswith(("TYPE_CHECKING", "__name__ == '__main__'")):
        return  # An import does not run this.
    inner = [change for child in _behaviour_of(node) for change in _changes_within(child)]
    yield from ((node, changed) for changed in _changes_of(node))
    yield from inner
    # What has no operator or constant to change may still be wrong, or never be reached.
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) if all(each is not test for each, _ in inner):
            yield test, ast.UnaryOp(ast.Not(), test)
        case ast.Return(ast.expr() as value) if not inner and ast.unparse(value) != "None":
            yield value, ast.Constant(None)


def _behaviour_of(node: ast.AST) -> list[ast.AST]:
    """A node's children, without the types, messages and settings that no specification speaks of."""
    match node:
        case ast.Raise() | ast.JoinedStr() | ast.arg() | ast.pattern() | ast.Call(ast.Name("print")):
            return []
        case ast.Assign([ast.Name("__tracebackhide__")]):
            return []
        case ast.Call(ast.Attribute(attr="require"), [condition, *_]) | ast.Assert(condition):
            return [condition]
    types = getattr(node, "annotation", None), getattr(node, "returns", None)
    return [child for child in ast.iter_child_nodes(node) if child not in types]


def _changes_of(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=operator) | ast.BoolOp(operator) | ast.AugAssign(op=operator):
            if other := _OTHER_OPERATOR.get(type(operator)):
                yield _with(node, op=other())
        case ast.Compare(ops=operators):
            for index, each in enumerate(operators):
                yield _with(node, ops=[*operators[:index], _OTHER_OPERATOR[type(each)](), *operators[index + 1 :]])
        case ast.UnaryOp(ast.Not() | ast.USub() | ast.Invert(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(number) | float(number)):
            yield ast.Constant(number + 1)
        case ast.Call(ast.Name(name)) if name in _OTHER_FUNCTION:
            yield _with(node, func=ast.Name(_OTHER_FUNCTION[name]))
        case ast.Call(ast.Attribute(owner, name)) if name in _OTHER_FUNCTION:
            yield _with(node, func=ast.Attribute(owner, _OTHER_FUNCTION[name]))
        case ast.Expr(ast.Call(function)) if ast.unparse(function) != "print":
            yield ast.Pass()
        case ast.Raise() | ast.Break() | ast.Continue() | ast.Assign([ast.Subscript() | ast.Attribute()]):
            yield ast.Pass()


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _brief(node: ast.AST) -> str:
    """A statement's start identifies it. An expression is shown whole, since the change may be anywhere in it."""
    text = ast.unparse(node)
    is_cut = len(text) > _LONGEST_SHOWN and isinstance(node, ast.Expr | ast.Raise | ast.Assign)
    return f"{text[:_LONGEST_SHOWN]}..." if is_cut else text
