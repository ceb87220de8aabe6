"""Reads which requirements the conformance tests say they cover, without running them."""

import ast
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from syclspec.layout import CONFORMANCE
from syclspec.model import Position
from syclspec.readers.discovery import files_under
from syclspec.readers.markers import comment_markers
from syclspec.readers.source import Refused, read_source


class Marker(NamedTuple):
    """A `*` in `id` stands for a part that only running the test would give.

    `test` is the function or class that is marked, or empty for the whole file. `lines` are its lines, from 0.
    """

    position: Position
    id: str
    test: str = ""
    lines: tuple[int, int] = (0, sys.maxsize)


def find_markers(root: Path) -> Iterator[Marker]:
    for path in files_under(root / CONFORMANCE):
        try:
            if path.suffix in (".py", ".cpp") and "covers" in (text := read_source(path, root)):
                yield from _markers_in(path, text)
        except Refused, SyntaxError, ValueError, RecursionError, MemoryError:
            continue  # Such a test covers nothing, and the runner says why.


@lru_cache(maxsize=1024)  # `serve` asks at each save.
def _markers_in(path: Path, text: str) -> tuple[Marker, ...]:
    return tuple((_in_cpp if path.suffix == ".cpp" else _in_python)(path, text))


def _in_cpp(path: Path, text: str) -> Iterator[Marker]:
    for marker in comment_markers(text):
        if marker.key == "covers":
            yield from (Marker(Position(path, marker.line), name) for name in marker.names)


def _in_python(path: Path, text: str) -> Iterator[Marker]:
    module = ast.parse(text)
    constants = {
        target.id: statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    for statement in module.body:
        test, lines = "", (0, sys.maxsize)
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            test, lines = statement.name, (statement.lineno - 1, statement.end_lineno or statement.lineno)
        for call in ast.walk(statement):
            if isinstance(call, ast.Call) and _is_covers(call.func, constants):
                for argument in _arguments(call, constants):
                    yield Marker(Position(path, argument.lineno), _spelling(argument, constants), test, lines)


def _is_covers(callee: ast.expr, constants: Mapping[str, ast.expr]) -> bool:
    match constants.get(callee.id) if isinstance(callee, ast.Name) else callee:
        case ast.Attribute(ast.Attribute(attr="mark") | ast.Name("mark"), "covers"):
            return True
    return False


def _arguments(call: ast.Call, constants: Mapping[str, ast.expr]) -> Iterator[ast.expr]:
    for argument in call.args:
        if not isinstance(argument, ast.Starred):
            yield argument
            continue
        value = constants.get(argument.value.id) if isinstance(argument.value, ast.Name) else argument.value
        if isinstance(value, ast.List | ast.Tuple):
            yield from value.elts
        elif isinstance(value, ast.GeneratorExp | ast.ListComp):
            yield value.elt


def _spelling(node: ast.expr, constants: Mapping[str, ast.expr]) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Name(name) if name in constants:
            return _spelling(constants[name], _literals(constants))
        case ast.JoinedStr(parts):
            return "".join(_spelling(part, constants) for part in parts)
        case ast.FormattedValue(value):
            return _spelling(value, constants)
        case ast.BinOp(left, ast.Add(), right):
            return _spelling(left, constants) + _spelling(right, constants)
    return "*"


def _literals(constants: Mapping[str, ast.expr]) -> dict[str, ast.expr]:
    """Following only these from a name keeps a chain of names from growing without bound."""
    return {name: value for name, value in constants.items() if isinstance(value, ast.Constant)}
