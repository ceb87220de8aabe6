"""Finds the work-item of a finished launch that touched a cell, by running again the part of it that chooses cells.

To note a work-item at every access would take more time and memory than all the other checks.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from syclref.devices.base import AllocationKind, Invocation
from syclref.devices.ordering import Culprit, Touch
from syclref.devices.reference.allocation import CheckedAllocation
from syclref.devices.reference.launch import run_launch
from syclref.devices.reference.plan import LOCAL, Plan
from syclref.devices.reference.program import Program
from syclref.devices.reference.recordings import Recording
from syclref.devices.reference.setups import Setup
from syclref.devices.reference.traps import number, trap
from syclref.errors import Fault, undefined_behavior
from syclref.ir.clone import clone
from syclref.ir.dead_code import remove_dead_code
from syclref.ir.nodes import (
    ACCESSES,
    CHECKS,
    DIVISIONS,
    EFFECTS,
    Kernel,
    Memory,
    Op,
    Opcode,
    constant,
    expand,
    substitute,
    walk,
)
from syclref.ir.types import BOOL, I64, Query, Storage, count_cells

if TYPE_CHECKING:
    from syclref.devices.reference.reports import Report


class _Found(Exception):
    def __init__(self, report: Report, op: Op, *global_id: int) -> None:
        self.culprit, self.global_id = Culprit(report.named_culprit, op.site), global_id


def _gone_astray(*_: Any) -> Exception:
    return undefined_behavior(Fault.precondition, "the launch does not repeat")


def find_culprit(recording: Recording, array: Memory, touch: Touch, cell: int, is_touched: bool) -> Culprit | None:
    """None if it did not touch the cell so, or if it takes data that is gone to tell who did."""
    if isinstance(found := _replay(recording, _steering_part(recording, array, touch, cell)), _Found):
        return found.culprit
    if not is_touched or (candidates := _candidates(recording, array, touch, cell, ())) is None:
        return None
    if not isinstance(found := _replay(recording, candidates), _Found):
        return None
    others = _candidates(recording, array, touch, cell, found.global_id)
    assert others is not None
    return found.culprit._replace(site=None) if _replay(recording, others) is None else None


def _replay(recording: Recording, kernel: Kernel) -> Exception | None:
    """What stopped it, if anything did."""
    plan, geometry = recording.plan, recording.geometry
    storages: dict[Memory, Storage] = {
        local: Storage(LOCAL, local.dtype, shape)
        for local, shape in zip(plan.local_arrays, geometry.local_shapes, strict=True)
    }
    memories = [parameter for parameter in kernel.parameters if isinstance(parameter, Memory)]
    for each, contents in zip(plan.global_arrays, recording.contents, strict=True):
        if any(plan.array_of[memory] is each for memory in memories):
            if contents is None or (data := contents.recall()) is None:
                return _gone_astray()
            shape = (len(data) // each.dtype.itemsize,)
            storages[each] = copy = CheckedAllocation(each.dtype, shape, AllocationKind.device, recording.command.site)
            copy.mark(range(copy.cell_count), True)
            copy.data[:] = data
    captured: Any = {memory.slot: storages[plan.array_of[memory]] for memory in memories}
    expand(kernel, lambda op: _guarded(op, captured))
    arrays = [plan.array_of[memory] for memory in memories]
    program = Program(Plan(kernel, list(map(arrays.index, arrays)), plan.profile))
    invocation = Invocation(recording.command, captured, geometry.global_range, geometry.local_range, None)
    try:
        run_launch(Setup(program, invocation), invocation)
    except (_Found, undefined_behavior) as cause:
        return cause
    return None


def _steering_part(recording: Recording, array: Memory, touch: Touch, cell: int) -> Kernel:
    """The kernel with a trap on the cell, and without all on which the trap does not depend."""
    plan, steering = recording.plan, set[Memory]()
    element, within = divmod(cell, count_cells(array.dtype))

    def array_of(op: Op) -> Memory:
        memory: Memory = op.detail.memory
        return plan.array_of.get(memory, memory)

    def watched(op: Op) -> Iterator[Op]:
        yield op
        if op.opcode in ACCESSES and array_of(op) is array and op.detail.cell == within:
            yield from _traps(op, [kind.touch is touch for kind in plan.kinds(op)], element)

    while True:
        kernel = _as_launched(recording)
        optional = {op: op for op in _operations(kernel, {*ACCESSES, *CHECKS, Opcode.PRINT})}
        for op in _operations(kernel, {Opcode.STORE, Opcode.ATOMIC}):
            if array_of(op) in steering:
                del optional[op]
        expand(kernel, watched)
        remove_dead_code(kernel, optional)
        needed = set(map(array_of, _operations(kernel, ACCESSES)))
        if needed <= steering:
            return kernel
        steering |= needed


def _candidates(recording: Recording, array: Memory, touch: Touch, cell: int, but: tuple[int, ...]) -> Kernel | None:
    """A kernel that traps in each work-item, but one, that would touch the cell if it took every branch.

    None unless the indices follow from ids and arguments alone.
    """
    plan, kernel = recording.plan, _as_launched(recording)
    element, within = divmod(cell, count_cells(array.dtype))
    operations = _operations(kernel, set(Opcode))
    fixed: dict[Op, None] = {}
    for op in operations:
        if op.opcode not in EFFECTS and all(arg in fixed or arg.opcode is Opcode.CONSTANT for arg in op.args):
            fixed[op] = None
    global_id = [Op(Opcode.QUERY, (), I64, (Query.global_id, axis)) for axis in range(kernel.launch.dimensions)]
    kernel.body, is_excused = [*fixed, *global_id], constant(np.bool_(bool(but)))
    for own, other in zip(global_id, but, strict=False):
        is_same = Op(Opcode.EQ, (own, number(other)), BOOL)
        kernel.body += is_same, (is_excused := Op(Opcode.AND, (is_excused, is_same), BOOL))
    for op in operations:
        is_access = op.opcode in ACCESSES and plan.array_of.get(op.detail.memory) is array
        if is_access and op.detail.cell == within and any(kind.touch is touch for kind in plan.kinds(op)):
            if op.args[0] not in fixed and op.args[0].opcode is not Opcode.CONSTANT:
                return None
            is_other = Op(Opcode.NE, (op.args[0], number(element)), BOOL)
            is_clear = Op(Opcode.OR, (is_other, is_excused), BOOL)
            kernel.body += is_other, is_clear, trap(op, is_clear, Fault.unsynchronized_access, _Found, *global_id)
    remove_dead_code(kernel)
    return kernel


def _as_launched(recording: Recording) -> Kernel:
    kernel, values = clone(recording.plan.kernel), zip(recording.plan.scalars, recording.scalars, strict=True)
    substitute(kernel.body, {op: constant(op.type.type(value)) for op, value in values})
    return kernel


def _operations(kernel: Kernel, opcodes: Collection[Opcode]) -> list[Op]:
    return [node for node in walk(kernel.body) if isinstance(node, Op) and node.opcode in opcodes]


def _traps(access: Op, wanted: list[bool], element: int) -> Iterator[Op]:
    """`wanted` has an answer for each of the access's kinds: a compare-and-exchange has success and failure."""
    if any(wanted):
        yield (is_other := Op(Opcode.NE, (access.args[0], number(element)), BOOL))
        if not all(wanted):
            yield (is_other_kind := Op(Opcode.NE if wanted[0] else Opcode.EQ, (access, access.args[1]), BOOL))
            yield (is_other := Op(Opcode.OR, (is_other, is_other_kind), BOOL))
        yield trap(access, is_other, Fault.unsynchronized_access, _Found)


def _guarded(op: Op, captured: Any) -> Iterator[Op]:
    """The kernel's own checks are gone, and the host may have changed its data unseen, through a NumPy view."""
    is_safe = None
    if op.opcode in ACCESSES:
        memory = op.detail.memory
        storage = memory if memory.slot is None else memory.value(captured)
        is_safe = Op(Opcode.IN_RANGE, (op.args[0], number(storage.nbytes // memory.dtype.itemsize)), BOOL)
    elif op.opcode in DIVISIONS and op.type.kind != "f":
        is_safe = Op(Opcode.NE, (op.args[1], constant(op.type.type(0))), BOOL)
    if is_safe is not None:
        yield from (is_safe, trap(op, is_safe, Fault.precondition, _gone_astray))
    yield op
