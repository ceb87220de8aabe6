"""Python's binary operators, all routed to one method."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

__tracebackhide__ = True

Operation = Callable[[Any, Any], Any]

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


def _forward(operation: Operation) -> Operation:
    def method(self: Operators, other: Any) -> Any:
        return self._combine(operation, self, other)

    return method


def _both_ways(operation: Operation) -> tuple[Operation, Operation]:
    def reflected(self: Operators, other: Any) -> Any:
        return self._combine(operation, other, self)

    return _forward(operation), reflected


class Operators:
    __array_ufunc__ = None  # A NumPy scalar on the left defers to the reflected method.

    def _combine(self, operation: Operation, left: Any, right: Any) -> Any:
        """One of the operands is this object."""
        raise NotImplementedError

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
    __eq__ = _forward(operator.eq)
    __ne__ = _forward(operator.ne)
    __lt__ = _forward(operator.lt)
    __le__ = _forward(operator.le)
    __gt__ = _forward(operator.gt)
    __ge__ = _forward(operator.ge)
