"""The code that a kernel has been compiled to so far, and what its launches have shown about it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from syclref.devices.reference import costs
from syclref.devices.reference.code import Code, compile_variant, optimised
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.variant import Variant
from syclref.devices.reference.workspace import Geometry, Workspace

if TYPE_CHECKING:
    from syclref.devices.reference.tuning.tuner import Tuner


class Program:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.workspaces = [Workspace(plan)]
        self.allowance = costs.tuning(len(plan.operations))  # how much longer quick code may run before tuning pays
        self.seconds_per_item = 0.0  # in the last tuned launch
        self.is_contended = False  # Threads would spend longer on their atomics than they would save.
        self._tuner: Tuner | None = None

    @cached_property
    def quick(self) -> Code:
        return compile_variant(self.plan, Variant(self.plan.kernel))

    @cached_property
    def optimised(self) -> Code:
        return optimised(self.quick)

    def already_tuned(self, geometry: Geometry, scalars: tuple[Any, ...], items: int) -> Code | None:
        return None if self._tuner is None else self._tuner.find(geometry, scalars, self._is_brief(items))

    def tune(self, geometry: Geometry, scalars: tuple[Any, ...], items: int) -> Code:
        """A launch that needs yet other code must earn it anew."""
        from syclref.devices.reference.tuning.tuner import Tuner

        self._tuner, self.allowance = self._tuner or Tuner(self.plan), costs.tuning(len(self.plan.operations))
        return self._tuner.build(geometry, scalars, self._is_brief(items))

    def _is_brief(self, items: int) -> bool:
        return 0 < self.seconds_per_item * items < costs.PROOF
