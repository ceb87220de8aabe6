"""Finds the operands that Intel's CPU driver must not see through.

Its vectoriser knows which values grow by a fixed stride from one work-item to the next. It computes them for the first
few, and adds the stride for the rest. But it takes for such a value some that are not: a shift by an id, and an id's
multiple that was cut to 16 or 32 bits. So only arithmetic that truly keeps a stride may see one.

It also makes every division safe and then runs it whatever its guard says, after it has used that guard to narrow the
operands or to drop the safety. So it may know nothing of the operands of a division by a variable.
"""

from __future__ import annotations

from syclref.ir.intervals import LIMITS, Interval, at_sight, exact_result, result_of, within
from syclref.ir.nodes import DIVISIONS, EFFECTS, Jump, Kernel, Loop, Op, Opcode, phi_inputs, walk
from syclref.ir.ranges import query_bounds
from syclref.ir.types import Query

_VARYING = {Query.global_id, Query.local_id, Query.sub_group_local_id, Query.sub_group_id}


def operands_to_hide(kernel: Kernel, largest_range: int) -> dict[Op, set[Op]]:
    """For each operation that has any, if no dimension of the launch is above `largest_range`."""
    strides = _Strides(kernel, largest_range)
    while strides.spread():
        pass
    return strides.hidden


class _Strides:
    """Its intervals owe nothing to branches, since the driver also computes for work-items that a branch leaves out."""

    def __init__(self, kernel: Kernel, largest_range: int) -> None:
        self.hidden: dict[Op, set[Op]] = {}
        self._nodes = list(walk(kernel.body))
        self._queries = query_bounds(kernel.launch, largest_range)
        self._strided: set[Op] = set()  # all that the driver may think so
        self._intervals: dict[Op, Interval] = {}

    def spread(self) -> bool:
        """Go through the kernel once, and say whether a loop carries a new stride back to its start."""
        again = False
        for node in self._nodes:
            if isinstance(node, Op):
                self._operation(node)
            elif isinstance(node, Loop):
                self._pass_on(node)
            elif isinstance(node, Jump):
                again |= self._pass_on(node) and isinstance(node.target, Loop)
        return again

    def _pass_on(self, node: Jump | Loop) -> bool:
        new = {phi for phi, value in phi_inputs(node) if value in self._strided} - self._strided
        self._strided |= new
        return bool(new)

    def _operation(self, op: Op) -> None:
        if op.opcode is Opcode.QUERY:
            self._intervals[op] = self._queries(*op.detail)
            if op.detail[0] in _VARYING:
                self._strided.add(op)
        elif op.opcode not in EFFECTS and op.type.kind != "b" and op.args[0].type.kind != "f":
            operands = [self._intervals.get(arg) or at_sight(arg) for arg in op.args]
            self._intervals[op] = result_of(op, operands)
            if op.opcode in DIVISIONS and op.args[1].opcode is not Opcode.CONSTANT:
                self.hidden[op] = {arg for arg in op.args if arg.opcode is not Opcode.CONSTANT}
            elif strided := self._strided.intersection(op.args):
                if self._keeps_stride(op, operands):
                    self._strided.add(op)
                else:
                    self.hidden[op] = strided

    def _keeps_stride(self, op: Op, operands: list[Interval]) -> bool:
        """A result that may wrap does not, unless it has all 64 bits."""
        is_wide, limits = op.type.itemsize == 8, LIMITS[op.type]
        match op.opcode:
            case Opcode.SELECT:
                return True
            case Opcode.CONVERT if op.type.kind != "f":
                return is_wide or within(operands[0], limits)
            case Opcode.ADD | Opcode.SUB | Opcode.MUL:
                # An optimiser makes masks out of products that wrap.
                is_exact = is_wide and (op.opcode is not Opcode.MUL or op.detail is True)
                return is_exact or within(exact_result(op.opcode, *operands), limits)
            case Opcode.SHL:
                return op.args[1] not in self._strided and within(exact_result(op.opcode, *operands), limits)
        return False
