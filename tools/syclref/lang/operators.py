"""Python's operators, routed to one method, for the classes that act as numbers or hold them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from syclref.errors import compile_error

__tracebackhide__ = True

Operation = Callable[[Any, Any], Any]

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)

# Generating a dataclass's methods would cost more than the rest of the import, so classes write their own.
value_class = dataclass(init=False, repr=False, eq=False)


def _operator(operation: Operation, reflected: bool = False) -> Operation:
    return lambda self, other: self.combine(operation, other, reflected)


def _both_ways(operation: Operation) -> tuple[Operation, Operation]:
    return _operator(operation), _operator(operation, reflected=True)


class Operators:
    __array_ufunc__: Any = None  # A NumPy scalar on the left defers to the reflected method.

    def combine(self, operation: Operation, other: Any, reflected: bool) -> Any:
        raise NotImplementedError

    def scalar(self) -> Any:
        """The number that this converts to."""
        raise compile_error(f"a number is needed here, not a {type(self).__name__}")

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __lshift__, __rlshift__ = _both_ways(operator.lshift)
    __rshift__, __rrshift__ = _both_ways(operator.rshift)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __eq__ = _operator(operator.eq)
    __ne__ = _operator(operator.ne)
    __lt__ = _operator(operator.lt)
    __le__ = _operator(operator.le)
    __gt__ = _operator(operator.gt)
    __ge__ = _operator(operator.ge)


def as_number(value: Any) -> Any:
    return value.scalar() if isinstance(value, Operators) else value


def listed(numbers: tuple[Any, ...]) -> str:
    """Unlike `str.join`, this can be compiled, so that a kernel can print them."""
    text = f"{numbers[0]!s}"
    for number in numbers[1:]:
        text = f"{text}, {number!s}"
    return text


class Proxy(Operators):
    """It stands for the number that `scalar` gives, as a C++ class with a conversion operator does."""

    def combine(self, operation: Operation, other: Any, reflected: bool) -> Any:
        return operation(other, self.scalar()) if reflected else operation(self.scalar(), other)

    def __decay__(self, classes: tuple[type, ...]) -> Any:
        """What the compiler merges where paths meet with objects of these classes."""
        return self.scalar()

    def __number__(self) -> Any:
        """What the compiler casts and formats, so that no cast goes through a double."""
        return self.scalar()

    def __format__(self, spec: str) -> str:
        return format(self.scalar(), spec) if spec else str(self)

    def __bool__(self) -> bool:
        return bool(self.scalar())

    def __int__(self) -> int:
        return int(self.scalar())

    def __float__(self) -> float:
        return float(self.scalar())

    def __neg__(self) -> Any:
        return -self.scalar()

    def __pos__(self) -> Any:
        return +self.scalar()

    def __invert__(self) -> Any:
        return ~self.scalar()

    def __abs__(self) -> Any:
        return abs(self.scalar())


@value_class
class Partial:
    """A class template with some of its arguments, which lead the call."""

    template: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __init__(self, template: Callable[..., Any], *arguments: Any) -> None:
        self.template = template
        self.arguments = arguments

    def __getitem__(self, more: Any) -> Partial:
        return Partial(self.template, *self.arguments, *(more if isinstance(more, tuple) else (more,)))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.template(*self.arguments, *arguments, **keywords)
