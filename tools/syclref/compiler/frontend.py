"""Compiles one kernel, from a Python function to IR."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from syclref.compiler import calls, expressions, statements
from syclref.compiler.captures import Captures
from syclref.compiler.context import Context, Hints, Jumped, Language, Restart
from syclref.compiler.guards import Guards
from syclref.errors import compile_error
from syclref.intrinsics import INSPECTORS
from syclref.ir.dead_code import remove_dead_code
from syclref.ir.nodes import Kernel
from syclref.ir.types import Launch
from syclref.sites import Site

__tracebackhide__ = True

_LANGUAGE = Language(expressions.HANDLERS | statements.HANDLERS, calls.call, expressions.argument, statements.assign)
# Each level of a kernel's nesting takes several of the compiler's frames.
_STACK_DEPTH = 6000


def compile_kernel(
    entry: Callable[..., Any], arguments: tuple[Any, ...], launch: Launch, site: Site
) -> tuple[Kernel, list[Any], Guards]:
    """The IR of `entry(*arguments)`, the values that it captures, and the guards that read them again."""
    usual_depth = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual_depth, _STACK_DEPTH))
    try:
        ctx = _interpret((entry, *arguments), launch, site)
    except compile_error as error:
        failure = compile_error(error.message, error.site or site)
    except RecursionError:
        failure = compile_error("the kernel is nested too deeply", site)
    else:
        name = getattr(arguments[0], "__name__", type(arguments[0]).__name__)
        kernel = _finish(Kernel(name, launch, ctx.body, [], [], {}, ctx.source), ctx)
        for attribute in launch.attributes & INSPECTORS.keys():
            INSPECTORS[attribute](kernel, ctx.captures.captured)
        return kernel, ctx.captures.captured, ctx.captures.guards
    finally:
        sys.setrecursionlimit(usual_depth)
    raise failure  # outside the handlers, so that it carries none of the compiler's frames


def _interpret(root: tuple[Any, ...], launch: Launch, site: Site) -> Context:
    hints = Hints(set(), set(), set())
    while True:
        ctx = Context(_LANGUAGE, Captures(root), hints, launch, site)
        body = ctx.body
        with suppress(Restart):
            with suppress(Jumped):  # A kernel may never end.
                ctx.call(*ctx.captures.root())
            ctx.body = body
            return ctx


def _finish(kernel: Kernel, ctx: Context) -> Kernel:
    remove_dead_code(kernel, ctx.checks_of)
    if "fp64" in kernel.aspects:
        from syclref.ir.narrow import narrow_doubles

        narrow_doubles(kernel)
        remove_dead_code(kernel)
    return kernel
