"""Copies what a kernel captures, for CPython to run later as if it had run at submission."""

from __future__ import annotations

import copy
from dataclasses import fields, is_dataclass
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from syclref.compiler.captures import is_stable
from syclref.compiler.values import rebuilt
from syclref.devices.python.rewriting import hooked_code
from syclref.ir.types import Storage


def snapshot(value: Any, copies: dict[int, Any] | None = None) -> Any:
    copies = {} if copies is None else copies
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, np.void):
        return value.copy()
    if isinstance(value, tuple):
        return rebuilt(value, [snapshot(item, copies) for item in value])
    if isinstance(value, MethodType):
        return MethodType(snapshot(value.__func__, copies), snapshot(value.__self__, copies))
    if isinstance(value, partial):
        keywords = {name: snapshot(each, copies) for name, each in value.keywords.items()}
        return partial(snapshot(value.func, copies), *snapshot(value.args, copies), **keywords)
    if isinstance(value, FunctionType) and (value.__closure__ or not is_stable(value.__module__)):
        return _copy_function(value, copies)
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in fields(value) if hasattr(value, field.name)}
        if not any(isinstance(part, Storage) for part in parts.values()):  # An array is a pointer, and stays itself.
            duplicate = copies[id(value)] = copy.copy(value)
            for name, part in parts.items():
                object.__setattr__(duplicate, name, snapshot(part, copies))
            return duplicate
    return value


def _copy_function(function: FunctionType, copies: dict[int, Any]) -> FunctionType:
    names, cells = dict(function.__globals__), tuple(CellType() for _ in function.__closure__ or ())
    duplicate = copies[id(function)] = FunctionType(hooked_code(function), names, function.__name__, None, cells)
    duplicate.__defaults__ = snapshot(function.__defaults__, copies)
    duplicate.__kwdefaults__ = {name: snapshot(each, copies) for name, each in (function.__kwdefaults__ or {}).items()}
    vars(duplicate).update(vars(function))
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        if original != CellType():
            cell.cell_contents = snapshot(original.cell_contents, copies)
    for name in _names_in(function.__code__) & names.keys():
        names[name] = snapshot(names[name], copies)
    return duplicate


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
