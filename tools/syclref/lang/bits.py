"""`bit_cast`: the bytes of one value as a value of another type."""

from __future__ import annotations

from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import compile_time, constant, on_device, reinterpret, require
from syclref.ir.types import DType, cells_of, is_scalar
from syclref.lang.arrays import Array, library
from syclref.lang.layout import NUMBERS, Aggregate, from_numpy, scalars_of
from syclref.lang.operators import as_number
from syclref.sites import calling_site

__tracebackhide__ = True


def bit_cast(target: Any, value: Any) -> Any:
    """`target` is a scalar, structured or subarray dtype, or a vec or marray type."""
    if not on_device():
        return _on_host(target, value)
    if isinstance(value := from_numpy(value), Aggregate):
        source, scalars = value.dtype, value.scalars()
    elif isinstance(value, Array):
        source, scalars = np.dtype((value.dtype, constant(value.shape))), _scalars_in(value)
    elif isinstance(as_number(value), NUMBERS):
        source = np.dtype(type(as_number(value)))
        scalars = (source.type(as_number(value)),)
    else:
        raise compile_error(f"bit_cast takes a number, a vector, a structure or an array, not {type(value).__name__}")
    dtype = _checked_target(target.dtype if isinstance(target, Aggregate) else target, source)
    result = recast(source, scalars, dtype)
    return result[0] if dtype.kind != "V" else library("records").record_of(dtype, result)


def _scalars_in(array: Array) -> tuple[Any, ...]:
    elements = array.flattened()
    return tuple(scalar for k in range(len(elements)) for scalar in scalars_of(elements[k]))


@compile_time
def _checked_target(target: Any, source: DType) -> DType:
    dtype: DType = np.dtype(target)
    for each in source, dtype:
        try:
            cells_of(each)
        except TypeError as error:
            raise compile_error(f"bit_cast: {error}", calling_site()) from None
    if dtype.itemsize != source.itemsize:
        sizes = f"{source} has {source.itemsize} byte(s) and {dtype} has {dtype.itemsize}"
        raise compile_error(f"bit_cast needs types of equal size, but {sizes}", calling_site())
    return dtype


@compile_time
def _overlaps(source: DType, target: DType) -> tuple[tuple[DType, tuple[tuple[int, int], ...]], ...]:
    """For each cell of the target: its type, and the cells of the source in it, each with its shift to the left."""
    cells = cells_of(source)
    owners = {cell.offset + byte: index for index, cell in enumerate(cells) for byte in range(cell.dtype.itemsize)}
    plan = []
    for offset, dtype in cells_of(target):
        parts = dict.fromkeys(owners[byte] for byte in range(offset, offset + dtype.itemsize) if byte in owners)
        plan.append((dtype, tuple((index, 8 * (cells[index].offset - offset)) for index in parts)))
    return tuple(plan)


@compile_time
def unsigned_type(scalar_type: Any) -> type[Any]:
    return np.dtype(f"u{np.dtype(scalar_type).itemsize}").type


def bits_of(scalar: Any) -> Any:
    return (
        np.uint8(scalar) if isinstance(scalar, np.bool_) else reinterpret(np.dtype(unsigned_type(type(scalar))), scalar)
    )


def recast(source: DType, scalars: tuple[Any, ...], target: DType) -> tuple[Any, ...]:
    """The target's scalars from the source's. Every device is little-endian, and padding reads as zeros."""
    return tuple(_assembled(dtype, parts, scalars) for dtype, parts in _overlaps(source, target))


def _assembled(dtype: DType, parts: tuple[tuple[int, int], ...], scalars: tuple[Any, ...]) -> Any:
    unsigned = unsigned_type(dtype)
    bits = unsigned(0)
    for position, (index, shift) in enumerate(parts):
        part = bits_of(scalars[index])
        part = unsigned(part >> -shift) if shift < 0 else unsigned(part) << shift if shift else unsigned(part)
        bits = bits | part if position else part
    if dtype.kind != "b":
        return reinterpret(dtype, bits)
    require(bits <= 1, Fault.precondition, "bit_cast makes a bool of the byte {}", bits)
    return bits != 0


def _on_host(target: Any, value: Any) -> Any:
    if isinstance(value, Aggregate):
        source, data = value.dtype, bytearray(value.dtype.itemsize)
        for cell, scalar in zip(cells_of(source), value.scalars(), strict=True):
            data[cell.offset : cell.offset + cell.dtype.itemsize] = scalar.tobytes()
    else:
        array = np.asarray(value if isinstance(value, Array) else as_number(value))
        source, data = np.dtype((array.dtype, array.shape)), bytearray(array.tobytes())
    dtype = _checked_target(target, source)
    if dtype.kind == "b":
        return _assembled(dtype, ((0, 0),), (np.uint8(data[0]),))
    result = np.frombuffer(data, dtype)[0]
    vector = None if is_scalar(dtype) else library("templates").vector_type_of(dtype)
    return result if vector is None else vector.of(tuple(result[0]))
