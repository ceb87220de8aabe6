"""Turns the fault that a context records into an exception that names the user's variables and lines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from syclref.devices.base import Invocation
from syclref.devices.host import element_name
from syclref.devices.reference import context as codes
from syclref.devices.reference.meetings import meeting_scope
from syclref.devices.reference.plan import Place
from syclref.devices.reference.traps import Trap
from syclref.devices.reference.workspace import Geometry, Workspace
from syclref.errors import Fault, errc, exception, failed_check, undefined_behavior
from syclref.ir.nodes import Memory, Op, Opcode
from syclref.ir.types import DType, LaunchKind, count_cells, memory_scope
from syclref.sites import Site


def posted_values(workspace: Workspace, types: Iterable[DType]) -> list[Any]:
    offsets = range(codes.HEADER_BYTES, len(workspace.bytes), 8)
    return [
        np.bool_(workspace.bytes[offset] & 1)
        if dtype.kind == "b"
        else np.frombuffer(workspace.bytes, dtype, 1, offset)[0]
        for dtype, offset in zip(types, offsets, strict=False)
    ]


class Report:
    def __init__(self, workspace: Workspace, geometry: Geometry, invocation: Invocation) -> None:
        self.workspace, self.geometry, self.invocation = workspace, geometry, invocation
        self.plan, self.context = workspace.plan, workspace.context
        self.culprit = self._work_item(self.context.fault_group, self.context.fault_item)
        is_single = self.plan.kernel.launch.kind is LaunchKind.single_task
        self.named_culprit = None if is_single or invocation.principal else self.culprit

    def exception(self) -> Exception:
        match self.context.fault:
            case codes.FAILED_CHECK:
                return self._failed_check()
            case codes.DIVERGENCE:
                return self._divergence()
            case codes.RACE:
                return self._race()
            case codes.SIDE_TABLE_FULL:
                cause = "makes more release and acquire operations than this machine has the memory to check"
                return exception(errc.memory_allocation, f"kernel '{self.plan.kernel.name}' {cause}")
        place = self._place(self.context.fault_what)
        message = f"{self._element(place.memory, self.context.fault_cell)} is read before anything has written it"
        return self.failure(Fault.uninitialized_read, message, place)

    def failure(self, kind: Fault, message: str, source: Op | Place) -> Exception:
        return failed_check(kind, message, self._site(source), self.named_culprit)

    def misuse(self, access: Op, index: int) -> Exception:
        memory, writes = access.detail.memory, self.plan.kinds(access)[0].writes
        kernel, name = self.invocation.principal or (self.plan.kernel.name, memory.name)
        deed = f"kernel '{kernel}' {'writes' if writes else 'reads'} {self.part(access, index)}"
        allocation = memory.value(self.invocation.captured)
        cause = f"was allocated at {allocation.site} in another context than this queue's"
        if allocation.freed_at is not None:
            cause = f"is used after its free at {allocation.freed_at}"
        return self.failure(Fault.invalid_access, f"'{name}' {cause}: {deed}", access)

    def part(self, access: Op, index: int) -> str:
        memory = access.detail.memory
        return self._element(memory, index * count_cells(memory.dtype) + access.detail.cell)

    def _site(self, source: Op | Place) -> Site:
        submission = self.invocation.command.site
        return (source.site and source.site.submitted_at(submission)) or submission

    def _work_item(self, group: int, item: int) -> str:
        """Its global id, and in an nd_range its place in its group."""
        geometry = self.geometry
        if geometry.local_range is None:
            linear = group if self.plan.in_groups else group * geometry.global_range[-1] + item
            return _spell(np.unravel_index(linear, geometry.global_range))
        group_id, local_id = np.unravel_index(group, geometry.group_range), np.unravel_index(item, geometry.local_range)
        global_id = np.multiply(group_id, geometry.local_range) + local_id
        return f"{_spell(global_id)} (local id {_spell(local_id)} of group {_spell(group_id)})"

    def _maker_of(self, stamp: int) -> str:
        context = self.context
        if not self.plan.in_groups:
            return self._work_item(0, (stamp - context.launch_start) >> codes.SITE_BITS)
        group = context.fault_group
        if stamp < context.fault_group_start:
            position = (stamp - context.launch_start) // context.tick - 1
            if self.plan.groups_vary_in_time:
                starts = self.workspace.integers("starts", context.position)
                position = int(np.searchsorted(starts, stamp, side="right")) - 1
            group = (position * context.group_stride + context.group_offset) % context.group_count
        return self._work_item(group, (stamp & context.item_mask) >> codes.SITE_BITS)

    def _place(self, stamp: int) -> Place:
        return list(self.plan.places)[stamp % (1 << codes.SITE_BITS)]

    def _element(self, memory: Memory, cell: int) -> str:
        principal = self.invocation.principal
        if memory.is_untyped:
            first = cell * memory.dtype.itemsize
            return f"{memory.name}[{first}:{first + memory.dtype.itemsize}]"
        shape = memory.shape if memory.slot is None else memory.value(self.invocation.captured).shape
        return element_name(principal.variable if principal else memory.name, memory.dtype, shape, cell)

    def _failed_check(self) -> Exception:
        op = self.plan.numbered[self.context.fault_what]
        if op.opcode is Opcode.REQUIRE:
            values = posted_values(self.workspace, (arg.type for arg in op.args[1:]))
            if isinstance(op.detail, Trap):
                return op.detail.explain(self, op, *map(int, values))
            return self.failure(op.detail.kind, op.detail.message.format(*values), op)
        scope, check = op.detail
        theirs, mine = posted_values(self.workspace, [op.args[0].type] * 2)
        first = self.context.fault_item & -self.plan.sub_group_size if scope is memory_scope.sub_group else 0
        leader = self._work_item(self.context.fault_group, first)
        passes = f"work-item {leader} passes {theirs!s}, and work-item {self.culprit} passes {mine!s}"
        return undefined_behavior(check.kind, f"{check.message.format()}: {passes}\n{self._site(op).quote()}")

    def _divergence(self) -> Exception:
        context = self.context
        leader = self._work_item(context.fault_group, context.leader)
        arrivals = [
            (leader, self._collective(context.fault_other)),
            (self.culprit, self._collective(context.fault_what)),
        ]
        (waiter, awaited), (other, instead) = sorted(arrivals, key=lambda arrival: arrival[1] is None)
        assert awaited is not None
        if instead is None:
            deed = "ends without reaching it"
        elif instead is awaited:
            deed = "reaches it in another iteration of a loop"
        else:
            deed = f"waits at another, or by another path\n{self._site(instead).quote()}"
        group = "sub-group" if meeting_scope(awaited) is memory_scope.sub_group else "work-group"
        return undefined_behavior(
            Fault.divergence,
            f"work-item {waiter} waits for its {group} at a group function\n{self._site(awaited).quote()}\n"
            f"but work-item {other} {deed}",
        )

    def _collective(self, token: int) -> Op | None:
        op: Op | None = self.plan.numbered[token % (1 << codes.ITERATION_SHIFT) >> codes.POINT_SHIFT]
        return op

    def _race(self) -> Exception:
        earlier, later = self._place(self.context.fault_other), self._place(self.context.fault_what)
        cell = self.context.fault_cell
        deeds = (
            f"work-item {who} {_deed(place)} {self._element(place.memory, cell)}\n{self._site(place).quote()}"
            for who, place in ((self._maker_of(self.context.fault_other), earlier), (self.culprit, later))
        )
        space = later.memory.space.name.removesuffix("_space")
        heading = f"two work-items use {self._element(later.memory, cell)} in {space} memory, and nothing orders them"
        return undefined_behavior(Fault.data_race, "\n".join([heading, *deeds]))


def _deed(place: Place) -> str:
    verb = "writes" if place.kind.writes else "reads"
    return verb if place.atomic_scope is None else f"{verb} atomically, with scope {place.atomic_scope.name},"


def _spell(indices: Iterable[Any]) -> str:
    numbers = [int(index) for index in indices]
    return str(numbers[0] if len(numbers) == 1 else tuple(numbers))
