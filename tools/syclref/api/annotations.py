"""Reads a function's annotations, which from Python 3.14 are evaluated only when they are asked for."""

from __future__ import annotations

import sys
from types import CellType, FunctionType
from typing import Any, TypeAliasType

from syclref.errors import compile_error

__tracebackhide__ = True


def annotation_of(function: FunctionType, name: str) -> Any:
    """None if it cannot be evaluated: Python lets an annotation be any text, or name what only a type checker sees."""
    try:
        annotation = _annotations(function).get(name)
        if isinstance(annotation, str):
            annotation = eval(annotation, function.__globals__, closure_of(function))
        while isinstance(annotation, TypeAliasType):
            annotation = annotation.__value__
    except compile_error:  # such as for `sycl.item[4]`
        raise
    except Exception:
        return None
    return annotation


def closure_of(function: FunctionType) -> dict[str, Any]:
    """Unlike `inspect.getclosurevars`, this passes over a variable that has no value yet."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != CellType()}


def _annotations(function: FunctionType) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        # One annotation's undefined name then leaves the others readable.
        return annotationlib.get_annotations(function, format=annotationlib.Format.FORWARDREF)
    return function.__annotations__
