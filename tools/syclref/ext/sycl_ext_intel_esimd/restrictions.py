"""The extension's declaration, and what a whole ESIMD kernel must keep to."""

from __future__ import annotations

from typing import Any

import numpy as np

import syclref as sycl
from syclref.extension import Extension, launch, on_device
from syclref.extension.inspection import Allocation, allocations, first_access, local_accessor_names
from syclref.extension.primitives import UNIT_SUB_GROUPS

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
def _inspect(kernel: Any, captured: list[Any]) -> None:
    for accessor in (each for each in captured if isinstance(each, (sycl.accessor, sycl.local_accessor))):
        if (accessor.ndim > 1 or accessor.pitch is not None) and (use := first_access(kernel, captured, accessor)):
            kind = "has more than one dimension" if accessor.ndim > 1 else "has a range or an offset"
            raise sycl.compile_error(f"an ESIMD kernel cannot use an accessor that {kind}", use)
    _check_slm_init(kernel, [each for each in allocations(kernel) if each.dtype.metadata])


def _check_slm_init(kernel: Any, calls: list[Allocation]) -> None:
    if len(calls) > 1:
        raise sycl.compile_error(f"a kernel calls slm_init once, and this one has at {calls[0].site}", calls[1].site)
    for call in calls:
        if not call.opens_kernel:
            message = "slm_init must start the kernel: before any access or group function, outside any branch or loop"
            raise sycl.compile_error(message, call.site)
        for name in local_accessor_names(kernel):
            raise sycl.compile_error(f"slm_init cannot be used with the local_accessor '{name}'", call.site)
