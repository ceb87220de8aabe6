"""Does in 32 bits the int64 arithmetic that is proved to fit. A GPU needs two to five instructions for each of 64."""

from __future__ import annotations

from syclref.ir.intervals import Interval, within
from syclref.ir.nodes import DIVISIONS, Body, If, Jump, Loop, Op, Opcode, constant
from syclref.ir.ranges import Ranges
from syclref.ir.types import I32, I64, U32, DType

_FITTING = (-(2**31) + 1, 2**31 - 1)  # Without the one number whose remainder by -1 overflows.
_SHIFTS = {Opcode.SHL, Opcode.SHR}
_SHRINKABLE = {
    *(Opcode.ADD, Opcode.SUB, Opcode.MUL, *DIVISIONS, *_SHIFTS),
    *(Opcode.AND, Opcode.OR, Opcode.XOR, Opcode.EQ, Opcode.NE, Opcode.LT, Opcode.LE, Opcode.IN_RANGE, Opcode.SELECT),
}


def shrink_integers(ranges: Ranges) -> None:
    """Each such value becomes the extension of an int32, which dead code removal takes away if nothing needs it."""
    kernel = ranges.kernel
    kernel.body = _Shrinker(ranges).body(kernel.body)


def _fits(interval: Interval) -> bool:
    return within(interval, _FITTING)


def _become_extension(value: Op, small: Op) -> Op:
    value.opcode, value.args, value.detail = Opcode.CONVERT, (small,), None
    return value


class _Shrinker:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges

    def body(self, body: Body) -> Body:
        out: Body = []
        for node in body:
            after: Body = []
            if isinstance(node, Op):
                self._operation(node, out)
            elif isinstance(node, If):
                node.then, node.otherwise = self.body(node.then), self.body(node.otherwise)
            elif isinstance(node, Jump):
                node.args = self._for_phis(node.args, node.target.phis, out)
            else:
                old = node.phis
                node.phis = [Op(Opcode.PHI, (), I32) if self._is_small(phi) else phi for phi in old]
                after = [_become_extension(a, b) for a, b in zip(old, node.phis, strict=True) if a is not b]
                if isinstance(node, Loop):
                    node.initial = self._for_phis(node.initial, node.phis, out)
                    node.body, after = after + self.body(node.body), []
                else:
                    node.body = self.body(node.body)
            out += [node, *after]
        return out

    def _is_small(self, value: Op) -> bool:
        return value.type == I64 and _fits(self.ranges.of(value))

    def _for_phis(self, values: list[Op], phis: list[Op], out: Body) -> list[Op]:
        return [v if v.type == phi.type else _truncated(v, out) for v, phi in zip(values, phis, strict=True)]

    def _operation(self, op: Op, out: Body) -> None:
        to_float = op.opcode is Opcode.CONVERT and op.type.kind == "f"
        if not (op.opcode in _SHRINKABLE or to_float) or op.args[-1].type != I64:
            return
        operands = self.ranges.of_operands(op)
        if not all(map(_fits, operands)) or (op.opcode in _SHIFTS and operands[1][1] >= 32):
            return
        if op.type == I64 and not self._is_small(op):
            if op.opcode is Opcode.MUL:  # Hardware has one instruction for the wide product of two narrow numbers.
                op.args = tuple(_extended(_truncated(arg, out), out) for arg in op.args)
            return
        # Signs cost a division a fifth of its instructions.
        is_unsigned = op.opcode in (Opcode.DIV, Opcode.REM) and min(low for low, _ in operands) >= 0
        dtype = U32 if is_unsigned else I32
        args = tuple(_truncated(arg, out, dtype) if arg.type == I64 else arg for arg in op.args)
        if op.type == I64:
            small = Op(op.opcode, args, dtype, op.detail, op.site)
            out.append(small)
            _become_extension(op, small)
        else:
            op.args = args


def _extended(small: Op, out: Body) -> Op:
    wide = Op(Opcode.CONVERT, (small,), I64, None, small.site)
    out.append(wide)
    return wide


def _truncated(value: Op, out: Body, dtype: DType = I32) -> Op:
    if value.opcode is Opcode.CONSTANT:
        return constant(value.detail.astype(dtype))
    if value.opcode is Opcode.CONVERT and value.args[0].type == dtype:
        return value.args[0]
    small = Op(Opcode.CONVERT, (value,), dtype, None, value.site)
    out.append(small)
    return small
