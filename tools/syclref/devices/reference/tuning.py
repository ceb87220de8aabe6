"""Chooses, and keeps, the tuned code for a launch."""

from __future__ import annotations

from typing import Any

from syclref.devices.reference.code import Code, compile_variant
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.prologue import Variant
from syclref.devices.reference.workspace import Geometry


class Tuner:
    def __init__(self, plan: Plan) -> None:
        self._code = compile_variant(plan, Variant(plan.kernel, tuned=True))

    def code_for(self, geometry: Geometry, scalars: tuple[Any, ...]) -> tuple[Code, bool]:
        return self._code, False
