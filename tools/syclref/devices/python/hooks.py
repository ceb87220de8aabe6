"""What rewritten code calls, to check in a kernel what CPython lets pass. On the host they change nothing."""

from __future__ import annotations

import functools
import math
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.devices.python.turns import Turns, counted, counting_calls
from syclref.errors import Fault
from syclref.intrinsics import on_device, require, running
from syclref.lang import private
from syclref.sites import source_span

__tracebackhide__ = True
__all__ = ["Turns", "callee", "counted", "failed_assertion", "indexed"]


def _applying(builtin: Callable[..., Any]) -> Callable[..., Any]:
    return lambda function, *rest, **keywords: builtin(counting_calls(callee(function)), *rest, **keywords)


def _choosing(builtin: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values, key=None, **keywords: builtin(*values, key=key and counting_calls(key), **keywords)


def _consuming(builtin: Callable[..., Any]) -> Callable[..., Any]:
    return lambda values, *rest, **keywords: builtin(counted(values), *rest, **keywords)


class _Indexed:
    """A sequence of Python's or NumPy's own, in which a negative index would count from the end."""

    def __init__(self, sequence: Any) -> None:
        self._sequence = sequence

    def __getitem__(self, key: Any) -> Any:
        return _item_of(self._sequence, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _item_of(self._sequence, key)
        self._sequence[key] = value


def indexed(container: Any) -> Any:
    return _Indexed(container) if isinstance(container, (tuple, list, np.ndarray)) and on_device() else container


def _item_of(container: Any, key: Any) -> Any:
    item = container[key]
    if isinstance(container, np.ndarray):  # In a kernel, that is a field of a structure.
        for index, extent in zip(key if isinstance(key, tuple) else (key,), container.shape, strict=False):
            require(not _is_negative(index), Fault.out_of_bounds, "index {} is outside a field of {}", index, extent)
    elif isinstance(container, (tuple, list)) and _is_negative(key):
        message = "index {} is outside a tuple of {}"
        require(_may_be_constant(operator.index(key)), Fault.out_of_bounds, message, key, len(container))
    return item


def _is_negative(key: Any) -> bool:
    return not isinstance(key, (str, slice)) and hasattr(type(key), "__index__") and operator.index(key) < 0


def _may_be_constant(index: int) -> bool:
    """Only the compiler knows which indices are constants."""
    assert running.work_item is not None
    frame = sys._getframe()
    while frame.f_globals is globals() and frame.f_back:
        frame = frame.f_back
    _, line, _, column = source_span(frame.f_code, frame.f_lasti)
    seen = running.work_item.source.tuple_indices.get((frame.f_code.co_filename, line, column), ())
    return None not in seen or index in seen


# By the id of what each stands in for, since not all that can be called can be hashed.
_STAND_INS = {
    id(original): stand_in
    for original, stand_in in {
        **private.CONSTRUCTORS,
        **{each: _applying(each) for each in (map, functools.reduce)},
        **{each: _choosing(each) for each in (min, max)},
        **{each: _consuming(each) for each in (sum, math.prod)},
        operator.getitem: _item_of,
    }.items()
}


def callee(function: Any) -> Any:
    """A kernel's `np.zeros` and its kin make the checked private arrays that they make when compiled."""
    if type(function) is functools.partial and (inner := callee(function.func)) is not function.func:
        return functools.partial(inner, *function.args, **function.keywords)
    return _STAND_INS[id(function)] if id(function) in _STAND_INS and on_device() else function


def failed_assertion(test: str, *message: object) -> None:
    """Raises what a compiled device reports, which names the work-item."""
    require(False, Fault.assertion, "{}", ": ".join([f"assert {test} failed", *map(str, message)]))
