"""Compiles the routines, once, into functions of the context, the side table, and their own parameters."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from syclref.codegen.emitter import Emitter
from syclref.compiler.frontend import compile_kernel
from syclref.devices.reference import jit
from syclref.devices.reference.release_acquire.routines import EXPORTED
from syclref.devices.reference.release_acquire.table import Table
from syclref.intrinsics import store
from syclref.ir.dead_code import drop_checks
from syclref.ir.nodes import Memory
from syclref.ir.types import I64, Launch, LaunchKind, Storage, address_space
from syclref.sites import calling_site


def _call(routine: Callable[..., Any], result: Storage, context: Storage, words: Storage, *parameters: Any) -> None:
    answer = routine(Table(context, words), *parameters)
    store(result, 0, 0 if answer is None else answer)


def _function(routine: Callable[..., Any]) -> str:
    """Each parameter gets a stand-in, by which the kernel's parameters are matched with the function's."""
    types = ["Storage", "Storage", "Storage", *list(routine.__annotations__.values())[1:-1]]
    stand_ins = [
        Storage(address_space.global_space, I64, (1,)) if name == "Storage" else n for n, name in enumerate(types)
    ]
    kernel, captured, _ = compile_kernel(
        _call, (routine, *stand_ins), Launch(LaunchKind.single_task, 1), calling_site()
    )
    drop_checks(kernel)
    emitter = Emitter()
    for parameter, stand_in in zip(kernel.parameters, kernel.arguments(captured), strict=True):
        if isinstance(parameter, Memory):
            emitter.bases[parameter] = f"%p{stand_ins.index(stand_in)}"
        else:
            emitter.values[parameter] = f"%p{stand_in}"
    emitter.do("%p0 = alloca i64")
    emitter.body(kernel.body)
    emitter.do(f"ret i64 {emitter.let('load i64, ptr %p0')}")
    parameters = [f"{'ptr noalias' if name == 'Storage' else 'i64'} %p{n}" for n, name in enumerate(types)][1:]
    return "\n".join([f"define i64 @{routine.__name__}({', '.join(parameters)}) {{", *emitter.lines, "}", ""])


@cache
def library(optimise: bool) -> jit.Library:
    return jit.Library(_text(), [routine.__name__ for routine in EXPORTED], optimise=optimise)


@cache
def _text() -> str:
    return "".join(map(_function, EXPORTED))
