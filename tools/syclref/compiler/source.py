"""Finds the syntax tree of a function."""

from __future__ import annotations

import ast
import inspect
import linecache
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from syclref.sites import is_own_file

Definition = ast.FunctionDef | ast.Lambda

_DEFINITION = re.compile(r"( *)(def |@)")
_BINDING_NOTHING = frozenset({ast.Constant, ast.Lambda, ast.comprehension})
_own_definitions: dict[int, Definition] = {}


class NoSource(Exception):
    """The message says why."""


def is_generated(function: object) -> bool:
    """Whether the dataclass decorator wrote this method. `python -c` gives its own text the same name."""
    return (
        isinstance(function, FunctionType) and function.__code__.co_filename == "<string>" and not _lines_of(function)
    )


def _lines_of(function: Callable[..., Any]) -> list[str]:
    file = function.__code__.co_filename
    linecache.checkcache(file)
    try:  # Only inspect knows where the interactive interpreter keeps what it was given.
        return linecache.getlines(file, function.__globals__) or inspect.findsource(function)[0]
    except OSError:
        return []


def definition_of(function: Callable[..., Any]) -> Definition:
    code = function.__code__
    if known := _own_definitions.get(id(code)):
        return known
    if not (lines := _lines_of(function)):
        raise NoSource(f"{code.co_filename} has no source text to compile; put the code in a file")
    definition = _find(_parse(_excerpt(lines, code.co_firstlineno)), code) or _find(_parse("".join(lines)), code)
    if definition is None:
        raise NoSource(f"{code.co_filename} has changed since it was loaded, or the function is async")
    if is_own_file(code.co_filename):
        _own_definitions[id(code)] = definition
    return definition


def _excerpt(lines: list[str], first: int) -> str:
    """The `def` that starts on this line, in its place. Parsing a whole file takes longer than most compilations.

    If a string or a bracket misleads this, the excerpt ends inside that, and so does not parse.
    """
    if first > len(lines) or not (start := _DEFINITION.match(lines[first - 1])):
        return ""
    indent, last = start[1], first
    while last < len(lines) and not lines[last - 1].startswith(indent + "def "):  # its decorators
        last += 1
    inside = re.compile(rf"{indent}[ )]|\s*(#|$)| *[\t\f\\]").match
    while last < len(lines) and inside(lines[last]):
        last += 1
    return ("if 1:" if indent else "") + "\n" * (first - 1) + "".join(lines[first - 1 : last])


@lru_cache(maxsize=512)
def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.Module([], [])


def _find(module: ast.Module, code: CodeType) -> Definition | None:
    names = code.co_varnames[: code.co_argcount]
    candidates = [
        node
        for node in _definitions_at(module, code.co_firstlineno)
        if getattr(node, "name", "<lambda>") == code.co_name
        and tuple(parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)) == names
    ]
    if len(candidates) > 1:
        candidates = [node for node in candidates if isinstance(node, ast.Lambda) and _covers(node.body, code)]
    return candidates[-1] if candidates else None


def _definitions_at(parent: ast.AST, line: int) -> Iterator[Definition]:
    """Outermost first."""
    node: Any
    for node in ast.iter_child_nodes(parent):
        if getattr(node, "end_lineno", line) < line:
            continue
        decorators = getattr(node, "decorator_list", None)
        first = decorators[0].lineno if decorators else getattr(node, "lineno", line)
        if first <= line:
            if first == line and isinstance(node, Definition):
                yield node
            yield from _definitions_at(node, line)


def _covers(body: Any, code: CodeType) -> bool:
    """Tells apart lambdas on one line, by the columns of their instructions."""
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    return bool(spans) and all(first <= start and end <= last for start, end in spans)


@lru_cache(maxsize=1024)
def assigned_names(node: ast.AST) -> frozenset[str]:
    """The names that a function or statement binds in its own scope."""
    names = set()
    pending = list(ast.iter_child_nodes(node))
    for child in pending:
        if type(child) is ast.Name:
            if type(child.ctx) is ast.Store:
                names.add(child.id)
        elif type(child) is ast.FunctionDef:
            names.add(child.name)
        elif isinstance(child, ast.AST) and type(child) not in _BINDING_NOTHING:
            for field in child._fields:  # Several times quicker than iter_child_nodes.
                value = getattr(child, field)
                pending += value if type(value) is list else (value,)
    return frozenset(names)
