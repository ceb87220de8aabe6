"""The vocabulary that kernels, the compiler and the devices share. Scalar types are NumPy's dtypes."""

from __future__ import annotations

from enum import Enum, IntEnum, StrEnum, auto
from functools import cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

type DType = np.dtype[Any]

VOID: DType = np.dtype(np.void)
BOOL: DType = np.dtype(np.bool_)
I32: DType = np.dtype(np.int32)
I64: DType = np.dtype(np.int64)
U32: DType = np.dtype(np.uint32)
U64: DType = np.dtype(np.uint64)
F16: DType = np.dtype(np.float16)
F32: DType = np.dtype(np.float32)
F64: DType = np.dtype(np.float64)


def is_scalar(dtype: DType) -> bool:
    return dtype.kind in "biuf" and dtype.itemsize <= 8 and dtype.isnative


class Cell(NamedTuple):
    """One scalar inside an element. It is the unit of every access, so two fields never race with each other."""

    offset: int
    dtype: DType


@cache
def count_cells(dtype: DType) -> int:
    """Quick however long its subarrays are. Raises TypeError unless a device can hold the type."""
    if dtype.subdtype is not None:
        return prod(dtype.shape) * count_cells(dtype.base)
    if dtype.names is not None:
        return sum(count_cells(dtype[name]) for name in dtype.names)
    return len(cells_of(dtype))


@cache
def cells_of(dtype: DType) -> tuple[Cell, ...]:
    """The scalars of an element type, in declaration order. A packed structure's may be unaligned."""
    if dtype.subdtype is not None:
        base, shape = dtype.subdtype
        parts = [(base, index * base.itemsize) for index in range(prod(shape))]
    elif dtype.names is not None and dtype.fields is not None:
        parts = [dtype.fields[name][:2] for name in dtype.names]
    elif is_scalar(dtype):
        return (Cell(0, dtype),)
    else:
        raise TypeError(f"{dtype} is not a type that a device can hold")
    return tuple(Cell(start + cell.offset, cell.dtype) for part, start in parts for cell in cells_of(part))


class address_space(Enum):
    global_space = auto()
    local_space = auto()
    private_space = auto()
    generic_space = auto()  # A property of pointers only: every memory lies in one of the others.


class memory_order(Enum):
    relaxed = auto()
    acquire = auto()
    release = auto()
    acq_rel = auto()
    seq_cst = auto()


def for_reading(order: memory_order) -> memory_order:
    if order is memory_order.release:
        return memory_order.relaxed
    return memory_order.acquire if order is memory_order.acq_rel else order


def for_writing(order: memory_order) -> memory_order:
    if order is memory_order.acquire:
        return memory_order.relaxed
    return memory_order.release if order is memory_order.acq_rel else order


class memory_scope(IntEnum):
    work_item = auto()
    sub_group = auto()
    work_group = auto()
    device = auto()
    system = auto()


class Query(StrEnum):
    """What a work-item can ask about itself. Dimensions are in SYCL's order: the last varies fastest.

    A range launch has the first two alone. Sub-groups take no dimension; they are runs of consecutive local linear
    ids, and the last may be short.
    """

    global_id = auto()
    global_range = auto()
    local_id = auto()
    local_range = auto()
    group_id = auto()
    group_range = auto()
    sub_group_local_id = auto()
    sub_group_local_range = auto()
    sub_group_max_local_range = auto()
    sub_group_id = auto()
    sub_group_range = auto()


class AtomicOperation(StrEnum):
    """Each gives the value that was there before. Integers wrap."""

    load = auto()
    store = auto()
    exchange = auto()
    compare_exchange = auto()  # Strong, and on the bits.
    add = auto()
    sub = auto()
    bit_and = auto()
    bit_or = auto()
    bit_xor = auto()
    min = auto()
    max = auto()


class LaunchKind(StrEnum):
    single_task = auto()
    range = auto()
    nd_range = auto()


class Launch(NamedTuple):
    """What is known about a launch when its kernel is compiled."""

    kind: LaunchKind
    dimensions: int
    # The device's limits, by which group algorithms size their scratch memory.
    max_work_group_size: int = 1024
    min_sub_group_size: int = 1
    # What the kernel's attributes demand.
    work_group_size: tuple[int, ...] | None = None
    sub_group_size: int | None = None
    attributes: frozenset[str] = frozenset()


class Storage:
    """Memory as the host sees it. A kernel that captures one gets it as a parameter."""

    def __init__(self, space: address_space, dtype: DType, shape: tuple[int, ...]) -> None:
        self.space = space
        self.dtype = dtype
        self.shape = shape
        self.count = prod(shape)
        self.nbytes = self.count * dtype.itemsize

    def __str__(self) -> str:
        return "memory"
