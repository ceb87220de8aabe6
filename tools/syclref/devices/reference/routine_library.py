"""Compiles routines of the checker that are written in the kernel language, for kernels to call."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from syclref.codegen.emitter import Emitter
from syclref.codegen.text import TYPES
from syclref.compiler.frontend import compile_kernel
from syclref.devices.reference import jit
from syclref.intrinsics import store
from syclref.ir.dead_code import drop_checks
from syclref.ir.nodes import Memory, Op
from syclref.ir.types import I64, Launch, LaunchKind, Storage, address_space
from syclref.sites import calling_site

type Routine = Callable[..., Any]
type Bytes = Storage  # A parameter that is a plain `Storage` points to int64.

_POINTEES = {"Storage": I64, "Bytes": np.dtype(np.uint8)}


class _RoutineEmitter(Emitter):
    def emit_allocate(self, op: Op) -> None:
        """Its room is made in the entry block."""


def _call(routine: Routine, subject: type, result: Storage, fields: tuple[Any, ...], others: tuple[Any, ...]) -> None:
    answer = routine(subject(*fields), *others)
    store(result, 0, 0 if answer is None else answer)


def _function(subject: type, routine: Routine) -> str:
    """Each parameter gets a stand-in, by which the kernel's parameters are matched with the function's."""
    fields = list(subject.__annotations__.values())
    types = ["Storage", *fields, *list(routine.__annotations__.values())[1:-1]]
    stand_ins = [
        Storage(address_space.global_space, _POINTEES[name], (1,)) if name in _POINTEES else number
        for number, name in enumerate(types)
    ]
    result, *given = stand_ins
    arguments = routine, subject, result, tuple(given[: len(fields)]), tuple(given[len(fields) :])
    kernel, captured, _ = compile_kernel(_call, arguments, Launch(LaunchKind.single_task, 1), calling_site())
    drop_checks(kernel)
    emitter = _RoutineEmitter()
    for parameter, stand_in in zip(kernel.parameters, kernel.arguments(captured), strict=True):
        if isinstance(parameter, Memory):
            emitter.bases[parameter] = f"%p{stand_ins.index(stand_in)}"
        else:
            emitter.values[parameter] = f"%p{stand_in}"
    emitter.do("%p0 = alloca i64")
    for memory in kernel.static_memory:
        emitter.bases[memory] = emitter.let(f"alloca {TYPES[memory.dtype]}, i64 {memory.shape[0]}")
    emitter.body(kernel.body)
    emitter.do(f"ret i64 {emitter.let('load i64, ptr %p0')}")
    parameters = [f"{'ptr noalias' if name in _POINTEES else 'i64'} %p{n}" for n, name in enumerate(types)][1:]
    return "\n".join([f"define i64 @{routine.__name__}({', '.join(parameters)}) {{", *emitter.lines, "}", ""])


class RoutineLibrary:
    """Each routine's first parameter is a `subject`, a dataclass. A caller passes its fields, and then the others."""

    def __init__(self, subject: type, *routines: Routine) -> None:
        self._subject, self._routines = subject, routines
        self._compiled: dict[bool, jit.Library] = {}

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {routine.__name__: _function(self._subject, routine) for routine in self._routines}

    def compiled(self, optimise: bool) -> jit.Library:
        if optimise not in self._compiled:
            self._compiled[optimise] = jit.Library("".join(self._texts.values()), self._texts, optimise=optimise)
        return self._compiled[optimise]

    def inlined(self, module: str, name: str) -> str:
        """The module's text, with a routine that LLVM will inline in place of its declaration, if it has few calls."""
        if jit.has_too_many_to_inline(module, name):
            return module
        return jit.without_declarations(module, [name]) + self._texts[name].replace(") {", ") alwaysinline {", 1)
