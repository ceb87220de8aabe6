"""Shared local memory: one block of bytes for each work-group, which `slm_init` allocates."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd import memory
from syclref.ext.sycl_ext_intel_esimd.addressing import Untyped
from syclref.ext.sycl_ext_intel_esimd.restrictions import (
    SLM_BYTE,
    SLM_WORD,
    WHOLE_WORDS,
    extension,
    require_esimd_kernel,
)
from syclref.ext.sycl_ext_intel_esimd.vectors import simd
from syclref.extension import constant
from syclref.extension.primitives import allocate, assume, recall, remember
from syclref.extension.vectors import Elements

__tracebackhide__ = True


@extension.function
def slm_init(size: int) -> None:
    """The kernel is specialised on the size, so it may be a specialization constant."""
    require_esimd_kernel("slm_init")
    nbytes = constant(operator.index(size))
    cell = SLM_WORD if nbytes % SLM_WORD.itemsize == 0 and assume(WHOLE_WORDS) else SLM_BYTE
    shape = (nbytes // cell.itemsize,)
    slm = allocate(sycl.address_space.local_space, cell, shape, untyped="SLM")
    remember("slm", (slm, shape))


def _slm() -> Untyped:
    if recall("slm") is None:
        raise sycl.compile_error("the kernel uses SLM before it calls slm_init")
    return Untyped(*recall("slm"))


def _on_slm(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """SLM goes where the pointer would: after `T` and `N`, which a call may leave out."""
    has_type = len(arguments) > 0 and isinstance(arguments[0], (type, np.dtype))
    leading = 0 if not has_type else 2 if len(arguments) > 1 and isinstance(arguments[1], int) else 1
    return (*arguments[:leading], _slm(), *arguments[leading:])


@extension.function
def slm_block_load(element: Any, count: int, *arguments: Any, **keywords: Any) -> Any:
    return memory.block_load(element, count, _slm(), *arguments, **keywords)


@extension.function
def slm_block_store(*arguments: Any, **keywords: Any) -> None:
    if len(arguments) > 2 and isinstance(arguments[0], (type, np.dtype)) and isinstance(arguments[2], Elements):
        # The one number between `T` and the values is the offset, and not `N`.
        memory.block_store(arguments[0], _slm(), *arguments[1:], **keywords)
    else:
        memory.block_store(*_on_slm(arguments), **keywords)


@extension.function
def slm_gather(element: Any, *arguments: Any, **keywords: Any) -> Any:
    return memory.gather(*_on_slm((element, *arguments)), **keywords)


@extension.function
def slm_scatter(*arguments: Any, **keywords: Any) -> None:
    memory.scatter(*_on_slm(arguments), **keywords)


@extension.function
def slm_scalar_load(element: Any, byte_offset: Any) -> Any:
    return simd(element, 1, _slm(), byte_offset)[0]


@extension.function
def slm_scalar_store(*arguments: Any) -> None:
    """`([T], byte_offset, value)`"""
    *element, byte_offset, value = arguments
    (simd(element[0], 1, value) if len(element) else simd(value)).copy_to(_slm(), byte_offset)
