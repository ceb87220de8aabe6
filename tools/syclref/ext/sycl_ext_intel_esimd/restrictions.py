"""The extension's declaration, and what a whole ESIMD kernel must keep to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import syclref as sycl
from syclref.extension import Extension, launch, on_device
from syclref.ir.nodes import ACCESSES, COLLECTIVES, Block, Body, Kernel, Memory, Op, Opcode, walk
from syclref.lang.items import UNIT_SUB_GROUPS

__tracebackhide__ = True

extension = Extension("sycl_ext_intel_esimd", namespace="ext.intel.esimd", version=None)
extension.aspect("ext_intel_esimd")
extension.kernel_attribute("explicit_simd", needs=["ext_intel_esimd"], names=[UNIT_SUB_GROUPS])

# The cells of SLM. Their metadata tells the memory of slm_init from any other.
SLM_BYTE = np.dtype(np.uint8, metadata={"slm": True})
SLM_WORD = np.dtype(np.uint32, metadata={"slm": True})
WHOLE_WORDS = "every access to SLM is of whole words"


def require_esimd_kernel(what: str) -> None:
    if on_device() and "explicit_simd" not in launch().attributes:
        raise sycl.compile_error(f"{what} needs a kernel that is decorated with esimd.explicit_simd")


@extension.inspector("explicit_simd")
def _inspect(kernel: Kernel, captured: list[Any]) -> None:
    ops = [node for node in walk(kernel.body) if isinstance(node, Op)]
    accesses = [op for op in ops if op.opcode in ACCESSES and op.detail.memory.slot is not None]
    for accessor in captured:
        if isinstance(accessor, (sycl.accessor, sycl.local_accessor)):
            uses = (op for op in accesses if op.detail.memory.value(captured) is accessor.storage)
            if (accessor.ndim > 1 or accessor.pitch is not None) and (use := next(uses, None)):
                kind = "has more than one dimension" if accessor.ndim > 1 else "has a range or an offset"
                raise sycl.compile_error(f"an ESIMD kernel cannot use an accessor that {kind}", use.site)
    _check_slm_init(kernel, [op for op in ops if op.opcode is Opcode.ALLOCATE and op.detail.dtype.metadata])


def _check_slm_init(kernel: Kernel, calls: list[Op]) -> None:
    if len(calls) > 1:
        raise sycl.compile_error(f"a kernel calls slm_init once, and this one has at {calls[0].site}", calls[1].site)
    for call in calls:
        if call not in _opening(kernel.body):
            message = "slm_init must start the kernel: before any access or group function, outside any branch or loop"
            raise sycl.compile_error(message, call.site)
        for each in kernel.parameters:
            if isinstance(each, Memory) and each.space is sycl.address_space.local_space:
                raise sycl.compile_error(f"slm_init cannot be used with the local_accessor '{each.name}'", call.site)


def _opening(body: Body) -> Iterator[Op]:
    """What the kernel does unconditionally, before it first touches memory or waits."""
    for node in body:
        if isinstance(node, Op):
            yield node
        elif isinstance(node, Block):
            yield from _opening(node.body)
        if any(isinstance(op, Op) and op.opcode in ACCESSES | COLLECTIVES for op in walk([node])):
            return
