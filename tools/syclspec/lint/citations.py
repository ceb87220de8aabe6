"""Reads which requirements a prototype's checks cite, without running it."""

import ast
from collections.abc import Iterator
from pathlib import Path

from syclspec.model import Position
from syclspec.readers.source import Refused, read_source

# Which argument of each of an Extension's checks is the requirement.
_PLACES = {"require": 1, "require_uniform": 2}


def find_citations(prototype: Path, root: Path) -> Iterator[tuple[Position, str]]:
    if not prototype.is_file():
        return
    try:
        module = ast.parse(read_source(prototype, root))
    except Refused, SyntaxError, ValueError, RecursionError, MemoryError:
        return  # The runner says why.
    extensions = set(_extension_variables(module))
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), check), arguments, keywords):
                if owner in extensions and check in _PLACES:
                    named = (keyword.value for keyword in keywords if keyword.arg == "requirement")
                    match [*named, *arguments[_PLACES[check] :]]:
                        case [ast.Constant(str(cited), lineno=line), *_]:
                            yield Position(prototype, line), cited


def _extension_variables(module: ast.Module) -> Iterator[str]:
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("Extension") | ast.Attribute(attr="Extension"))):
                yield name
