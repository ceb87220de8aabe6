"""Gives a kernel's calls of `np.zeros` and its kin the checked private arrays that they make when compiled."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from syclref.compiler.snapshot import snapshot
from syclref.intrinsics import on_device
from syclref.ir.nodes import Kernel, Op, Opcode, walk
from syclref.ir.types import address_space
from syclref.lang.private import CONSTRUCTORS

__tracebackhide__ = True


def _in_kernels(original: Any, checked: Any) -> Callable[..., Any]:
    return lambda *arguments, **keywords: (checked if on_device() else original)(*arguments, **keywords)


@cache
def _stand_ins() -> dict[int, Any]:
    """By the id of what each replaces. NumPy itself is left alone."""
    functions = {original: _in_kernels(original, checked) for original, checked in CONSTRUCTORS.items()}
    module = ModuleType(np.__name__)
    vars(module).update(vars(np), **{original.__name__: function for original, function in functions.items()})
    return {id(original): function for original, function in functions.items()} | {id(np): module}


@contextmanager
def with_checked_arrays(kernel: Kernel, body: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Functions are copied with stand-ins. Classes and modules cannot be, so their globals change for the launch."""
    allocations = (op for op in walk(kernel.body) if isinstance(op, Op) and op.opcode is Opcode.ALLOCATE)
    private = [op for op in allocations if op.detail.space is address_space.private_space]
    if not private:
        yield body
        return
    files, stand_ins = {site.file for op in private if op.site for site in op.site.user_frames()}, _stand_ins()
    body = snapshot(body, dict(stand_ins))
    originals = [
        (names, name, value) for names in _namespaces(files) for name, value in names.items() if id(value) in stand_ins
    ]
    for names, name, value in originals:
        names[name] = stand_ins[id(value)]
    try:
        yield body
    finally:
        for names, name, value in originals:
            names[name] = value


def _namespaces(files: set[str]) -> Iterator[dict[str, Any]]:
    """An example or a notebook cell is no module, but is among the callers."""
    modules = (vars(module) for module in list(sys.modules.values()) if isinstance(module, ModuleType))
    yield from (names for names in modules if names.get("__file__") in files)
    yield from (frame.f_globals for frame, _ in traceback.walk_stack(None) if frame.f_code.co_filename in files)
