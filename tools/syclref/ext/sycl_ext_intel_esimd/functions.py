"""Reductions, conversions and math on simd values."""

from __future__ import annotations

import functools
from typing import Any

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.operands import element_type_of, promoted
from syclref.ext.sycl_ext_intel_esimd.restrictions import extension, require_esimd_kernel
from syclref.ext.sycl_ext_intel_esimd.vectors import simd
from syclref.extension.vectors import Elements, operation_of

__tracebackhide__ = True


@extension.function
def convert(element: Any, values: Any) -> Any:
    return simd(element, len(values), values)


@extension.function
def reduce(*arguments: Any) -> Any:
    """`([T], values, operation)`. The elements are converted to T first."""
    *element, values, operation = arguments
    function = operation_of(operation)
    if getattr(function, "name", None) not in ("plus", "multiplies", "minimum", "maximum"):
        raise sycl.compile_error("an ESIMD reduction is by sycl.plus, multiplies, minimum or maximum")
    converted = convert(element[0] if len(element) else element_type_of(values), values)
    return functools.reduce(function.operation, converted.scalars())


@extension.function
def hmax(*arguments: Any) -> Any:
    return reduce(*arguments, sycl.maximum)


@extension.function
def hmin(*arguments: Any) -> Any:
    return reduce(*arguments, sycl.minimum)


@extension.function
def merge(on: Any, off: Any, mask: Any) -> Any:
    vector = on if isinstance(on, Elements) else off
    result = simd(promoted(type(on), type(off)), len(mask)) if not isinstance(vector, Elements) else vector.copy()
    result.merge(on, off, mask)
    return result


@extension.function
def barrier() -> None:
    require_esimd_kernel("esimd.barrier")
    sycl.group_barrier(sycl.group())


# SYCL's built-ins map over any vector, and are at least as accurate as ESIMD asks.
_SAME_NAMES = "abs ceil clamp cos exp exp2 floor log log2 max min pow rsqrt sin sqrt trunc"
extension.add(**{name: getattr(sycl, name) for name in _SAME_NAMES.split()})
extension.add(inv=sycl.native.recip, rndd=sycl.floor, rndu=sycl.ceil, rnde=sycl.rint, rndz=sycl.trunc)
