"""Checks that this device adds to a kernel's IR, each of which makes its own report."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from syclref.errors import Fault
from syclref.ir.clone import clone
from syclref.ir.nodes import ACCESSES, Check, Kernel, Memory, Op, Opcode, constant, expand
from syclref.ir.types import VOID

if TYPE_CHECKING:
    from syclref.devices.reference.reports import Report


class Trap(NamedTuple):
    """The detail of a REQUIRE. `explain` is given the report, the REQUIRE, and the values of its other operands."""

    kind: Fault
    explain: Callable[..., Exception]


def trap(beside: Op, condition: Op, kind: Fault, explain: Callable[..., Exception], *values: Op) -> Op:
    return Op(Opcode.REQUIRE, (condition, *values), VOID, Trap(kind, explain), beside.site)


def number(value: Any) -> Op:
    return constant(np.int64(value))


def with_traps_on(kernel: Kernel, slots: Collection[int]) -> Kernel:
    """A copy in which any access to the memory that was captured in these slots is a fault."""
    names = tuple(f"{each.name}[" for each in kernel.parameters if isinstance(each, Memory) and each.slot in slots)

    def guarded(op: Op) -> Iterator[Op]:
        if op.opcode in ACCESSES and op.detail.memory.slot in slots:
            yield trap(op, constant(np.False_), Fault.invalid_access, partial(_misuse, op), op.args[0])
        elif (
            op.opcode is Opcode.REQUIRE
            and op.detail.kind is Fault.out_of_bounds
            and op.detail.message.startswith(names)
        ):
            op.detail = Check(
                Fault.invalid_access, f"the memory is freed or of another context, and {op.detail.message}"
            )
        yield op

    copy = clone(kernel)
    expand(copy, guarded)
    return copy


def _misuse(access: Op, report: Report, _: Op, index: int) -> Exception:
    return report.misuse(access, index)
