"""The meaning of the IR's pure operations, for folding constants and for values that the host can work out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from syclref.ir.math_functions import MATH
from syclref.ir.nodes import Op, Opcode

_PLAIN: dict[Opcode, Callable[..., Any]] = {
    Opcode.ADD: operator.add,
    Opcode.SUB: operator.sub,
    Opcode.MUL: operator.mul,
    Opcode.NEG: operator.neg,
    Opcode.DIV: lambda a, b: a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b,
    Opcode.REM: np.fmod,
    Opcode.FLOOR_DIV: operator.floordiv,
    Opcode.FLOOR_MOD: operator.mod,
    Opcode.AND: operator.and_,
    Opcode.OR: operator.or_,
    Opcode.XOR: operator.xor,
    Opcode.SHL: operator.lshift,
    Opcode.SHR: operator.rshift,
    Opcode.EQ: operator.eq,
    Opcode.NE: operator.ne,
    Opcode.LT: operator.lt,
    Opcode.LE: operator.le,
    Opcode.IN_RANGE: lambda index, extent: (index >= 0) & (index < extent),
    Opcode.SELECT: lambda condition, a, b: a if condition else b,
}
PURE = frozenset({*_PLAIN, Opcode.OVERFLOWS, Opcode.CONVERT, Opcode.BITCAST, Opcode.MATH})


def fold(op: Op, operands: Sequence[Any]) -> Any:
    """The result of a pure operation on NumPy scalars."""
    with np.errstate(all="ignore"):
        match op.opcode:
            case Opcode.CONVERT:
                return operands[0].astype(op.type)
            case Opcode.BITCAST:
                return operands[0].view(op.type)
            case Opcode.MATH:
                return MATH[op.detail](*operands)
            case Opcode.OVERFLOWS:
                operation = _PLAIN[op.detail]
                return np.bool_(int(operation(*operands)) != operation(*map(int, operands)))
        return _PLAIN[op.opcode](*operands)


def dependencies(value: Op) -> Iterator[Op]:
    """The value and all that it is purely computed from, each once and after its operands."""
    seen: set[Op] = set()
    pending = [(value, False)]
    while pending:
        op, ready = pending.pop()
        if ready:
            yield op
        elif op not in seen:
            seen.add(op)
            pending.append((op, True))
            if op.opcode in PURE:
                pending += [(operand, False) for operand in reversed(op.args)]


def on_host(value: Op) -> Callable[[Sequence[Any]], Any]:
    """A function from the captured values to a value that depends on constants and arguments alone."""
    steps = [(op, op.args) for op in dependencies(value)]  # Later passes may give the operations other operands.

    def compute(captured: Sequence[Any]) -> Any:
        known: dict[Op, Any] = {}
        for op, operands in steps:
            if op.opcode is Opcode.CONSTANT:
                known[op] = op.detail
            elif op.opcode is Opcode.ARGUMENT:
                known[op] = op.type.type(op.detail.value(captured))
            else:
                known[op] = fold(op, [known[operand] for operand in operands])
        return known[value]

    return compute
