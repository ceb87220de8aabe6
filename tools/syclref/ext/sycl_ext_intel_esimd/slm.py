"""Shared local memory: one block of bytes for each work-group, which `slm_init` allocates."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd import memory
from syclref.ext.sycl_ext_intel_esimd.addressing import Untyped
from syclref.ext.sycl_ext_intel_esimd.restrictions import SLM_BYTE, extension, require_esimd_kernel
from syclref.ext.sycl_ext_intel_esimd.vectors import simd
from syclref.extension import constant
from syclref.intrinsics import allocate, recall, remember

__tracebackhide__ = True


@extension.function
def slm_init(size: int) -> None:
    """The kernel is specialised on the size, so it may be a specialization constant."""
    require_esimd_kernel("slm_init")
    shape = (constant(operator.index(size)),)
    slm = allocate(sycl.address_space.local_space, SLM_BYTE, shape)
    remember("slm", (slm, shape))


def _slm() -> Untyped:
    if recall("slm") is None:
        raise sycl.compile_error("the kernel uses SLM before it calls slm_init")
    return Untyped(*recall("slm"))


def _on_slm(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """SLM goes where the pointer would: after `T` and `N`, which a call may leave out."""
    leading = 2 if isinstance(arguments[0], (type, np.dtype)) else 0
    return (*arguments[:leading], _slm(), *arguments[leading:])


@extension.function
def slm_block_load(element: Any, count: int, *arguments: Any, **keywords: Any) -> Any:
    return memory.block_load(element, count, _slm(), *arguments, **keywords)


@extension.function
def slm_block_store(*arguments: Any, **keywords: Any) -> None:
    memory.block_store(*_on_slm(arguments), **keywords)


@extension.function
def slm_gather(element: Any, count: int, *arguments: Any, **keywords: Any) -> Any:
    return memory.gather(element, count, _slm(), *arguments, **keywords)


@extension.function
def slm_scatter(*arguments: Any, **keywords: Any) -> None:
    memory.scatter(*_on_slm(arguments), **keywords)


@extension.function
def slm_scalar_load(element: Any, byte_offset: Any) -> Any:
    return simd(element, 1, _slm(), byte_offset)[0]


@extension.function
def slm_scalar_store(element: Any, byte_offset: Any, value: Any) -> None:
    simd(element, 1, value).copy_to(_slm(), byte_offset)
