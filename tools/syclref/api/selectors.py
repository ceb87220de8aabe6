"""Tells a device selector from an asynchronous handler, without calling it.

C++ goes by their types: a selector takes a device and returns an int, and a handler takes an exception_list and returns
nothing. Here either type must be declared or evident. If it is neither, the caller has to say.
"""

from __future__ import annotations

import ast
import builtins
import inspect
from collections import ChainMap
from collections.abc import Iterator
from functools import partial
from types import FunctionType
from typing import Any

from syclref.api.annotations import annotation_of, closure_of
from syclref.api.faults import exception_list
from syclref.api.platforms import StandardSelector, device
from syclref.api.signatures import free_parameters, function_of
from syclref.api.tracebacks import ill_formed
from syclref.compiler.source import NoSource, definition_of
from syclref.errors import compile_error

__tracebackhide__ = True

_DEVICE_NAMES = ("d", "dev", "device")
_ERRORS_PREFIXES = ("err", "exc")
_GIVE_NUMBERS = (abs, bool, int, len, max, min, round, sum)
_GIVE_NOTHING = ("add", "append", "extend", "print", "put", "setattr", "update", "warn")  # if they are built in
_NUMERIC = (ast.BinOp, ast.Compare, ast.UnaryOp)


def is_selector(given: Any) -> bool:
    if isinstance(given, StandardSelector):
        return True
    if (function := _python_function(given)) is None:
        return False
    parameter = next(iter(free_parameters(given)), "")
    declared = annotation_of(function, parameter)
    if declared is device or declared is exception_list:
        return declared is device
    if parameter in _DEVICE_NAMES or parameter.startswith(_ERRORS_PREFIXES):
        return parameter in _DEVICE_NAMES
    if (returns_a_number := _returns_a_number(function, ())) is not None:
        return returns_a_number
    if not vars(device).keys().isdisjoint(function.__code__.co_names):
        return True
    raise ill_formed(
        f"nothing shows whether {function.__name__} is a device selector or an asynchronous handler: "
        "pass it as device= or as async_handler="
    )


def _python_function(given: Any) -> FunctionType | None:
    try:
        return function_of(given)[0]
    except compile_error:
        return None


def _returns_a_number(function: FunctionType, callers: tuple[FunctionType, ...]) -> bool | None:
    """False if it returns nothing, and None if its source does not show which."""
    if annotation_of(function, "return") is int:
        return True
    try:
        definition = definition_of(function)
    except NoSource:
        return None
    results = [definition.body] if isinstance(definition, ast.Lambda) else _returned(definition)
    return None if function in callers else _combined([_is_number(each, (*callers, function)) for each in results])


def _returned(parent: ast.AST) -> Iterator[ast.expr]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Return) and node.value:
            yield node.value
        elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from _returned(node)


def _combined(answers: list[bool | None]) -> bool | None:
    """A selector returns a number on every path, so one that surely does not settles it."""
    return False if False in answers or not answers else any(answers) or None


def _is_number(result: ast.expr, callers: tuple[FunctionType, ...]) -> bool | None:
    match result:
        case ast.Constant(value):
            return isinstance(value, (int, float))
        case ast.IfExp(_, then, otherwise):
            return _combined([_is_number(then, callers), _is_number(otherwise, callers)])
        case ast.ListComp() | ast.List() | ast.Tuple():
            return False
        case ast.Call(callee):
            return _gives_a_number(_value_of(callee, callers[-1]), callers)
    return True if isinstance(result, _NUMERIC) else None


def _gives_a_number(callee: Any, callers: tuple[FunctionType, ...]) -> bool | None:
    if function := _python_function(callee):
        return _returns_a_number(function, callers)
    if isinstance(callee, partial):
        return _gives_a_number(callee.func, callers)
    if any(callee is each for each in _GIVE_NUMBERS):
        return True
    return False if getattr(callee, "__name__", None) in _GIVE_NOTHING else None


def _value_of(node: ast.expr, function: FunctionType) -> Any:
    """What a dotted name from outside the function stands for, or None. No property is run."""
    if isinstance(node, ast.Attribute):
        return inspect.getattr_static(_value_of(node.value, function), node.attr, None)
    return ChainMap(closure_of(function), function.__globals__, vars(builtins)).get(getattr(node, "id", ""))
