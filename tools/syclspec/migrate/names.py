"""Chooses Python names that are legal, and that hide nothing which the migrated code needs."""

import ast
import builtins
import keyword
import re
from collections.abc import Callable
from functools import cache
from itertools import chain, count
from pathlib import Path


@cache
def _support() -> dict[str, tuple[str, set[str]]]:
    """The text of each definition in support.py, and the names in it."""
    source = Path(__file__).with_name("support.py").read_text(encoding="utf-8")
    lines = source.split("\n")
    return {
        node.name: ("\n".join(lines[node.lineno - 1 : node.end_lineno]), _names_in(node))
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def support_for(names: set[str]) -> list[str]:
    """The definitions that code with these names needs."""
    needed, pending = set(), names & _support().keys()
    while pending:
        needed.add(name := pending.pop())
        pending |= (_support()[name][1] & _support().keys()) - needed
    return [definition for name, (definition, _) in _support().items() if name in needed]


@cache
def reserved(in_module: bool) -> frozenset[str]:
    """A local variable cannot hide a built-in from the support code, so it has more names to choose from."""
    words = {*keyword.kwlist, *_support(), "np", "sycl", "item", "range", "print", "__debug__"}
    used = set().union(*(names for _, names in _support().values()))
    return frozenset(words | (used & vars(builtins).keys()) if in_module else words)


def python_name(name: str, is_free: Callable[[str], bool], in_module: bool = False) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "_", name)
    if name in reserved(in_module) or (name.startswith("__") and name.endswith("__")):
        name += "_" if not name.endswith("_") else "1"
    return next(filter(is_free, chain([name], (f"{name}_{number}" for number in count(2)))))
