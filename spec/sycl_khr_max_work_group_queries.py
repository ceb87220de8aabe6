"""Prototype: limits on the number of work-groups, which it states and enforces."""

import math

import syclref as sycl
from syclref.extension import Extension

__tracebackhide__ = True

# syclref splits a launch that is too large for a GPU's grid, so one limit serves every device and dimension.
MOST_GROUPS = 2**31 - 1

extension = Extension("sycl_khr_max_work_group_queries")


@extension.descriptor(sycl.info.device)
def max_work_group_range(device, dimensions=3):
    if dimensions not in (1, 2, 3):
        raise sycl.compile_error(f"max_work_group_range has 1, 2 or 3 dimensions, not {dimensions!r}")
    return sycl.range((MOST_GROUPS,) * dimensions)


@extension.descriptor(sycl.info.device)
def max_work_group_range_size(device):
    return MOST_GROUPS


@extension.launch_check
def stay_within_limits(device, global_range, local_range):
    if local_range is not None and all(local_range):
        groups = math.prod(global_range) // math.prod(local_range)
        extension.require(groups <= MOST_GROUPS, "within-limits", "{} work-groups exceed {}", groups, MOST_GROUPS)
