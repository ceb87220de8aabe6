"""Specialization constants. A kernel is compiled for the values of those that it reads, and knows of no others."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from itertools import count
from typing import Any

import numpy as np

from syclref.api.elements import bytes_of, element_type, is_type
from syclref.api.launches import unlaunched
from syclref.api.tracebacks import ill_formed, public
from syclref.compiler.frontend import compile_kernel
from syclref.errors import compile_error
from syclref.intrinsics import compile_time, constant
from syclref.ir.types import cells_of
from syclref.lang.arrays import library
from syclref.lang.layout import rebuilt, scalars_of
from syclref.lang.operators import value_class
from syclref.sites import calling_site

__tracebackhide__ = True

_serial = count()
_listeners: list[set[str]] = []


@value_class
class specialization_id:
    """`specialization_id(T, *arguments)`: the default is `T(*arguments)`. T is a NumPy type or a value class."""

    key: str
    default: Any

    @public
    def __init__(self, value_type: Any, *arguments: Any, **keywords: Any) -> None:
        if not is_type(value_type):
            value_type, arguments = getattr(value_type, "dtype", type(value_type)), (value_type,)
        is_class = isinstance(value_type, type) and (is_dataclass(value_type) or issubclass(value_type, tuple))
        self.value_type: Any = value_type if is_class else element_type(value_type)
        self.key = f"constant_{next(_serial)}"
        if not is_class and keywords:
            if arguments or set(keywords) != {"default"}:
                raise ill_formed(f"a specialization constant of type {self.value_type} takes one default value")
            arguments = (keywords.pop("default"),)
        self.default = self._converted(*arguments, **keywords)

    def _converted(self, *arguments: Any, **keywords: Any) -> Any:
        kind = self.value_type
        try:
            if isinstance(kind, type):
                given = len(arguments) == 1 and type(arguments[0]) is kind
                return copy.deepcopy(arguments[0]) if given else kind(*arguments, **keywords)
            raw = bytes_of(arguments[0] if len(arguments) == 1 else arguments or 0, kind)
        except (TypeError, ValueError, OverflowError) as error:
            raise ill_formed(f"a specialization constant of type {kind} cannot hold this: {error}") from None
        scalars = tuple(np.frombuffer(raw, cell.dtype, 1, cell.offset)[0] for cell in cells_of(kind))
        return library("records").record_of(kind, scalars) if kind.kind == "V" else scalars[0]


Constants = Mapping[specialization_id, Any]


def _checked(name: object) -> specialization_id:
    if not isinstance(name, specialization_id):
        raise ill_formed(f"expected a specialization_id, not {type(name).__name__}")
    return name


def with_value(constants: Constants, name: specialization_id, value: Any) -> dict[specialization_id, Any]:
    return {**constants, name: _checked(name)._converted(value)}


def value_in(constants: Constants, name: specialization_id) -> Any:
    return copy.deepcopy(constants.get(_checked(name), name.default))


@compile_time
def _noting(key: str) -> str:
    for listener in _listeners:
        listener.add(key)
    return key


@value_class
class kernel_handler:
    """A kernel's last parameter. Each constant that was set is an attribute, which is captured only if it is read."""

    def __init__(self, constants: Constants) -> None:
        vars(self).update((name.key, value) for name, value in constants.items())

    def get_specialization_constant(self, name: specialization_id) -> Any:
        if not isinstance(name, specialization_id):
            raise compile_error(f"expected a specialization_id, not {type(name).__name__}")
        key = _noting(name.key)
        value = getattr(self, key) if hasattr(self, key) else name.default
        return rebuilt(value, constant(scalars_of(value)))


def constants_read(kernel: Callable[..., Any], constants: Constants) -> set[str]:
    """The keys of those that the compiler meets in the kernel."""
    _listeners.append(read := set[str]())
    try:
        compile_kernel(*unlaunched(kernel, constants=constants), calling_site())
    finally:
        _listeners.pop()
    return read
