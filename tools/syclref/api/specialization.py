"""Specialization constants. A kernel is compiled for the values of those that it reads, and knows of no others."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from itertools import count
from typing import Any

import numpy as np

from syclref.api import signatures
from syclref.api.elements import element_type, is_type
from syclref.api.launches import unlaunched
from syclref.api.tracebacks import ill_formed, public
from syclref.compiler.frontend import compile_kernel
from syclref.errors import compile_error
from syclref.intrinsics import compile_time, constant
from syclref.ir.types import DType, cells_of
from syclref.lang.arrays import library
from syclref.lang.ranges import value_class
from syclref.sites import calling_site

__tracebackhide__ = True

_serial = count()
_listeners: list[set[str]] = []


@value_class
class specialization_id:
    """`specialization_id(T, *arguments)`: the default is `T(*arguments)`. T is a NumPy type or a value class."""

    key: str
    structure: DType | None  # A structure is held as its scalars, because a kernel cannot capture NumPy's.
    default: Any

    @public
    def __init__(self, value_type: Any, *arguments: Any, **keywords: Any) -> None:
        if not is_type(value_type):
            value_type, arguments = (
                type(value_type) if not isinstance(value_type, np.void) else value_type.dtype,
                (value_type,),
            )
        self.key = f"constant_{next(_serial)}"
        self._is_class = is_dataclass(value_type) or hasattr(value_type, "_fields") or value_type is tuple
        self._is_class |= callable(value_type) and not isinstance(value_type, type)
        self.value_type = value_type if self._is_class else element_type(value_type)
        self.structure = None if self._is_class or self.value_type.names is None else self.value_type
        self.default = self._held(*arguments, **keywords)

    def _held(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            if self._is_class:
                given = len(arguments) == 1 and type(arguments[0]) is self.value_type
                return copy.deepcopy(arguments[0]) if given else self.value_type(*arguments, **keywords)
            element = np.zeros(1, self.value_type)
            if arguments:
                element[0] = arguments[0] if len(arguments) == 1 else arguments
        except (TypeError, ValueError, OverflowError) as error:
            raise ill_formed(f"a specialization constant of type {self.value_type} cannot hold this: {error}") from None
        if self.structure is None:
            return element[0]
        raw = element.tobytes()
        return tuple(np.frombuffer(raw, cell.dtype, 1, cell.offset)[0] for cell in cells_of(self.structure))

    def _given_back(self, held: Any) -> Any:
        if self.structure is None:
            return copy.deepcopy(held)
        raw = np.zeros(self.structure.itemsize, np.uint8)
        for cell, scalar in zip(cells_of(self.structure), held, strict=True):
            raw[cell.offset : cell.offset + cell.dtype.itemsize] = np.frombuffer(scalar.tobytes(), np.uint8)
        return raw.view(self.structure)[0]


Constants = Mapping[specialization_id, Any]


def _checked(name: object) -> specialization_id:
    if not isinstance(name, specialization_id):
        raise ill_formed(f"expected a specialization_id, not {type(name).__name__}")
    return name


def with_value(constants: Constants, name: specialization_id, value: Any) -> dict[specialization_id, Any]:
    return {**constants, name: _checked(name)._held(value)}


def value_in(constants: Constants, name: specialization_id) -> Any:
    return _checked(name)._given_back(constants.get(name, name.default))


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
        value = constant(getattr(self, key) if hasattr(self, key) else name.default)
        return value if name.structure is None else library("records").record_of(name.structure, value)


def constants_read(kernel: Callable[..., Any], constants: Constants) -> set[str]:
    """The keys of those that the compiler meets in the kernel."""
    if signatures.form_of(kernel) is None:
        return set()
    _listeners.append(read := set[str]())
    try:
        compile_kernel(*unlaunched(kernel, constants=constants), calling_site())
    finally:
        _listeners.pop()
    return read
