"""Keeps compiled kernels, so that a repeated launch only has to read its captures."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from syclref.compiler.frontend import compile_kernel
from syclref.compiler.guards import Guards
from syclref.ir.nodes import Kernel
from syclref.ir.types import Launch
from syclref.sites import Site

__tracebackhide__ = True


MOST_KERNELS = 512
MOST_VARIANTS = 64


class KernelCache[Built]:
    """A kernel has a variant for each set of types and constants that it has captured. Old entries make way."""

    def __init__(self, entry: Callable[..., Any], launch: Launch, build: Callable[[Kernel], Built]) -> None:
        self._entry, self._launch, self._build = entry, launch, build
        self._variants: dict[int, list[tuple[Guards, Built]]] = {}

    def lookup(self, arguments: tuple[Any, ...], site: Site) -> tuple[Built, list[Any]]:
        """What `build` made of `entry(*arguments)`, and the captured values to run it with."""
        key = id(getattr(arguments[0], "__code__", type(arguments[0])))
        variants = self._variants.get(key, ())
        root = (self._entry, *arguments)
        for guards, built in variants:
            if (captured := guards.capture(root)) is not None:
                return built, captured
        kernel, captured, guards = compile_kernel(self._entry, arguments, self._launch, site)
        built = self._build(kernel)
        self._variants.pop(key, None)
        self._variants[key] = [(guards, built), *variants[: MOST_VARIANTS - 1]]
        if len(self._variants) > MOST_KERNELS:
            del self._variants[next(iter(self._variants))]
        return built, captured
