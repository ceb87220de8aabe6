"""What stays the same while a kernel is launched again and again on the same memory and range."""

from __future__ import annotations

from math import prod

from syclref.devices.base import Invocation
from syclref.devices.reference.program import Program
from syclref.devices.reference.workspace import Geometry


class Setup:
    """It keeps no allocation alive."""

    __slots__ = ("addresses", "geometry", "items", "operations", "program", "roles")

    def __init__(self, program: Program, invocation: Invocation) -> None:
        plan, captured = program.plan, invocation.captured
        shapes = [array.shape if array.slot is None else captured[array.slot].shape for array in plan.local_arrays]
        self.program = program
        self.geometry = Geometry(invocation.global_range, invocation.local_range, tuple(shapes))
        self.items = prod(invocation.global_range)
        self.operations = self.items * len(plan.operations)
        self.addresses = [captured[role.slot].addresses_for(role, self.items) for role in plan.roles]
        self.roles = list(plan.roles)
        for array, role in zip(plan.global_arrays, plan.roles, strict=True):
            if role.reads and captured[role.slot].is_affordable(self.items) and array in plan.steering:
                self.roles[role.position] = role._replace(steers=True)
