"""The record through which Python, the schedulers and a compiled kernel talk. Each thread has its own."""

from __future__ import annotations

import ctypes
from math import prod
from typing import Any

import numpy as np

from syclref.intrinsics import compile_time, load
from syclref.ir.types import DType, Storage

# A stamp says who made an access, and when: (time + work-item) << SITE_BITS | the number of its place in the source.
# Time never goes back, so what an earlier launch left in a shadow is simply old, and nothing has to be cleared.
SITE_BITS = 16
# How many bytes `witnesses` may take for two accesses, and the bits that each then has for its place and local id.
WITNESS_BITS = {6: 22, 7: 26}

# A work-item's step ends with a token: the number of the point where it waits, these flags, and above ITERATION_SHIFT
# a digest of the iteration counts of the loops around that point. A group has converged if its tokens are equal.
WAITS_FOR_SUB_GROUP = 1
ORDERS_SUB_GROUP = 2
ORDERS_WORK_GROUP = 4
PAUSED = 8  # It has only run out of fuel.
POINT_SHIFT = 4
ITERATION_SHIFT = 24
FINISHED = 0
STOPPED = -1
NO_TOKEN = -2

# What `fault` holds. A missing barrier often shows first as a read of what is not yet written, so such a read lets
# the launch, or the group, go on for as long as a racing write could still turn up and explain it.
UNWRITTEN_SO_FAR_IN_LAUNCH = 1
UNWRITTEN_SO_FAR_IN_GROUP = 2
UNWRITTEN = 3
RACE = 4
DIVERGENCE = 5
FAILED_CHECK = 6
SIDE_TABLE_FULL = 7

WRITTEN = 1  # The bit of a cell's state that `ordering.Touch` leaves free.
STATES_MARGIN = 64  # Vector code may read this far beyond either end of an array of states.

_WORDS = (
    # The work: positions count work-groups, or the work-items of a plain range, in the order in which they run.
    "position",
    "last",
    "piece",  # how many work-items of a plain range to run at a time
    "group_count",
    "group_stride",  # A position runs group (position * stride + offset) % count.
    "group_offset",
    "group_size",
    "run_size",  # how many work-items run together: a sub-group, or the group if sub-groups never meet
    "order",  # -> the local ids in the order in which they run, unless that is their own
    "end",  # of the work-items that are running now
    "threads",  # how many share the launch
    "contended",  # counts the atomics for which threads would contend
    "group",  # the running group, or row of a plain range
    # The code, and its memory.
    "items",
    "step",
    "frames",
    "local_states",
    "local_states_size",
    # Asking Python.
    "host",
    "thread",
    "request",  # 0 to be let go on, or the number of a message to print
    "fuel",  # counts down to the next request
    # Time, in the units of stamps.
    "time",
    "tick",  # room for a stamp of each work-item of a group
    "item_mask",
    "sub_group_mask",
    "launch_start",
    "group_start",
    "group_barrier",  # when the running group last passed one
    "sub_group_barrier",
    "sub_group_barriers",  # -> that of each sub-group, at its lowest local id
    "group_starts",  # -> that of each position, if a report may need it and groups may take more than one tick
    "place_traits",  # -> what `witnesses` knows of each place
    # Release and acquire.
    "side_table",
    "side_table_size",
    # The first fault.
    "fault",
    "fault_group",
    "fault_group_start",
    "fault_item",
    "fault_what",  # a stamp, a token or a message's number
    "fault_other",  # the other stamp or token
    "fault_cell",
    "leader",  # the first work-item to have brought a token
)
# A launch's last dimension is always the third of these.
_TRIPLES = ("global_range", "local_range", "group_range", "group_id", "reciprocals")


class Context(ctypes.Structure):
    """The values of a message, then the kernel's parameters, follow it in memory."""

    _fields_ = [(name, ctypes.c_int64) for name in _WORDS] + [(name, ctypes.c_int64 * 3) for name in _TRIPLES]


def offset_of(field: str) -> int:
    offset: int = getattr(Context, field).offset
    return offset


@compile_time
def index_of(field: str) -> int:
    return offset_of(field) // 8


def field(context: Storage, name: str) -> Any:
    """For routines in the kernel language."""
    return load(context, index_of(name))


HEADER_BYTES = ctypes.sizeof(Context)


def reciprocal(extents: tuple[int, ...]) -> int:
    """To multiply a local id by this, and shift by 32, is to divide it by their product."""
    return -(-(1 << 32) // prod(extents))


def bits_type(dtype: DType) -> DType:
    """The type in which to compare two values bit for bit."""
    return np.dtype(f"u{dtype.itemsize}") if dtype.kind == "f" else dtype
