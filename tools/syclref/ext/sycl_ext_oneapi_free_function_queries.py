"""Intel's names for the work-item queries, and its deprecated ones."""

from typing import Any

import syclref as sycl
from syclref.ext.sycl_khr_work_item_queries import current
from syclref.extension import Extension, LaunchKind

__tracebackhide__ = True

extension = Extension("sycl_ext_oneapi_free_function_queries")


@extension.function(namespace="this_work_item")
def get_nd_item(dimensions: int) -> Any:
    return current(extension, sycl.nd_item, dimensions)


@extension.function(namespace="this_work_item")
def get_work_group(dimensions: int) -> Any:
    return current(extension, sycl.group, dimensions)


@extension.function(namespace="this_work_item")
def get_sub_group() -> Any:
    return current(extension, sycl.sub_group, None)


def this_item(dimensions: int) -> Any:
    return current(extension, sycl.item, dimensions, (LaunchKind.range, LaunchKind.nd_range))


def this_id(dimensions: int) -> Any:
    return this_item(dimensions).get_id()


extension.add(
    this_item,
    this_id,
    this_nd_item=get_nd_item,
    this_group=get_work_group,
    this_sub_group=get_sub_group,
    namespace="experimental",
)
