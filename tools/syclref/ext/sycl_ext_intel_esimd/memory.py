"""Block and scattered access to global memory and SLM. Every offset counts bytes."""

from __future__ import annotations

from typing import Any

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.addressing import blocks, offset_and_rest, without_alignment
from syclref.ext.sycl_ext_intel_esimd.operands import lanes_of
from syclref.ext.sycl_ext_intel_esimd.restrictions import extension
from syclref.ext.sycl_ext_intel_esimd.vectors import simd
from syclref.extension import constant
from syclref.extension.primitives import lies_in
from syclref.extension.vectors import Elements, instantiate

__tracebackhide__ = True

# The sizes in bytes that a predicated block may have, for elements of up to 4 bytes and of 8.
_PREDICATED_BYTES = (4, 8, 12, 16, 32, 64, 128, 256), (8, 16, 24, 32, 64, 128, 256)


def _block_alignment(base: Any, element: Any, declared: int | None, in_local_memory: int = 16) -> int:
    size = np.dtype(element).itemsize
    if declared is not None:
        return declared or size
    is_local = constant(lies_in(sycl.multi_ptr(base).array.storage, sycl.address_space.local_space))
    return max(in_local_memory if is_local else 4, size)


def _is_on(predicate: Any, element: Any, count: int) -> Any:
    size = np.dtype(element).itemsize
    if size * count not in _PREDICATED_BYTES[size == 8]:
        raise sycl.compile_error(f"a block of {count} {np.dtype(element)} cannot have a predicate")
    return lanes_of(predicate, 1)[0]


@extension.function
def block_load(
    element: Any,
    count: int,
    base: Any,
    *arguments: Any,
    byte_offset: Any = None,
    pred: Any = None,
    pass_thru: Any = None,
    alignment: Any = None,
) -> Any:
    """`(T, N, pointer or accessor, [byte_offset], [pred, [pass_thru]], [alignment])`"""
    kind = instantiate(simd, element, count)
    given, declared = without_alignment((byte_offset, *arguments, pred, pass_thru), alignment)
    offset, rest = offset_and_rest(given)
    if len(rest) and not _is_on(rest[0], element, kind.count):
        return kind(*rest[1:])
    return kind.of(blocks(base, element, kind.count, _block_alignment(base, element, declared)).read(offset))


def _template_arguments(arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """Takes off the template arguments that a call may leave out. Gives the element type, or None."""
    if not isinstance(arguments[0], (type, np.dtype)):
        return None, arguments
    if not isinstance(arguments[1], int):
        return arguments[0], arguments[1:]
    if isinstance(arguments[2], int):
        if constant(arguments[2]) != 1:
            raise sycl.compile_error("syclref has no gather or scatter of several elements a lane")
        return _template_arguments((*arguments[:2], *arguments[3:]))
    for length in tuple(len(each) for each in arguments if isinstance(each, Elements))[:1]:
        if length != constant(arguments[1]):
            raise sycl.compile_error(f"N is {arguments[1]}, but the simd has {length} elements")
    return arguments[0], arguments[2:]


def _as_simd(values: Any, element: Any) -> Any:
    if not isinstance(values, Elements):
        raise sycl.compile_error(f"a simd is needed here, not {type(values).__name__}")
    return values if element is None else simd(element, len(values), values)


@extension.function
def block_store(
    *arguments: Any, byte_offset: Any = None, vals: Any = None, pred: Any = None, alignment: Any = None
) -> None:
    """`([T, N], pointer or accessor, [byte_offset], values, [pred], [alignment])`"""
    element, (base, *others) = _template_arguments((*arguments, vals))
    given, declared = without_alignment((byte_offset, *others, pred), alignment)
    offset, (values, *predicate) = offset_and_rest(given)
    values = _as_simd(values, element)
    if len(predicate) == 0 or _is_on(predicate[0], values.element_type, len(values)):
        aligned_to = _block_alignment(base, values.element_type, declared, 4 if len(predicate) else 16)
        blocks(base, values.element_type, len(values), aligned_to).write(offset, values.scalars())


def _scattered(arguments: tuple[Any, ...]) -> tuple[Any, Any, tuple[Any, ...], tuple[Any, ...], int | None]:
    element, (base, *others) = _template_arguments(arguments)
    (offsets, *rest), declared = without_alignment(tuple(others))
    if not issubclass(_as_simd(offsets, None).element_type, np.integer):
        raise sycl.compile_error(f"byte offsets are integers, not {offsets.element_type.__name__}")
    return element, base, offsets.scalars(), tuple(rest), declared


@extension.function
def gather(*arguments: Any, mask: Any = None, pass_thru: Any = None) -> Any:
    """`([T, N], pointer or accessor, byte_offsets, [mask, [pass_thru]], [alignment])`"""
    element, base, offsets, rest, declared = _scattered((*arguments, mask, pass_thru))
    kind = instantiate(simd, base.dtype if element is None else element, len(offsets))
    source = blocks(base, kind.element_type, 1, declared)
    lanes = zip(offsets, lanes_of(rest[0] if len(rest) else True, kind.count), kind(*rest[1:]).scalars(), strict=True)
    return kind.of(tuple(source.read(at)[0] if on else old for at, on, old in lanes))


@extension.function
def scatter(*arguments: Any, mask: Any = None) -> None:
    """`([T, N], pointer or accessor, byte_offsets, values, [mask], [alignment])`"""
    element, base, offsets, (values, *masks), declared = _scattered((*arguments, mask))
    values = _as_simd(values, element)
    if len(values) != len(offsets):
        raise sycl.compile_error(f"scatter is given {len(offsets)} offsets for {len(values)} values")
    target = blocks(base, values.element_type, 1, declared)
    lanes = lanes_of(masks[0] if len(masks) else True, len(offsets))
    for at, on, value in zip(offsets, lanes, values.scalars(), strict=True):
        if on:
            target.write(at, (value,))
