"""What is kept of a launch until the host has waited for it, so that a report can run it again."""

from __future__ import annotations

from functools import partial
from itertools import repeat
from operator import call

from syclref.devices.base import Invocation
from syclref.devices.ordering import Culprit, Use
from syclref.devices.reference.contents import Contents
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.touches import Usage
from syclref.devices.reference.workspace import Geometry


class Recording:
    """It keeps no large allocation alive."""

    __slots__ = ("command", "contents", "geometry", "has_finished", "plan", "principal", "scalars")

    def __init__(self, plan: Plan, geometry: Geometry, invocation: Invocation, contents: list[Contents | None]) -> None:
        self.plan, self.geometry = plan, geometry
        self.command, self.principal = invocation.command, invocation.principal
        self.scalars = tuple(map(call, plan.scalar_readers, repeat(invocation.captured)))
        self.contents = contents  # of the plan's global arrays
        self.has_finished = False

    def use(self, usage: Usage) -> Use:
        kernel, name = self.principal or (self.plan.kernel.name, usage.name)
        finders = (partial(self._find_culprit, usage),) if self.has_finished and not self.principal else ()
        return Use(self.command, usage.touch, f"kernel '{kernel}'", name, usage.sites, finders)

    def _find_culprit(self, usage: Usage, cell: int, is_touched: bool) -> Culprit | None:
        from syclref.devices.reference.replays import find_culprit

        return find_culprit(self, usage.array, usage.touch, cell, is_touched)
