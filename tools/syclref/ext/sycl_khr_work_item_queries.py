"""The calling work-item's nd_item and groups, without passing them around."""

from typing import Any

import syclref as sycl
from syclref.extension import Extension, LaunchKind, constant, launch

__tracebackhide__ = True

extension = Extension("sycl_khr_work_item_queries")


def current(
    owner: Extension, kind: Any, dimensions: int | None, launches: tuple[LaunchKind, ...] = (LaunchKind.nd_range,)
) -> Any:
    """The work-item's object of a kind, which only those launches have."""
    dimensions = constant(dimensions)
    if dimensions is not None and dimensions not in (1, 2, 3):
        raise sycl.compile_error(f"a {kind.__name__} has 1, 2 or 3 dimensions, not {dimensions}")
    actual = launch().kind
    owner.require(actual in launches, "nd-range", f"there is no {kind.__name__} in a {actual.value} launch")
    if dimensions is None:
        return kind()
    message = f"this asks for {dimensions} dimension(s), but the kernel has {launch().dimensions}"
    owner.require(dimensions == launch().dimensions, "dimensions", message)
    return kind(dimensions)


@extension.function
def this_nd_item(dimensions: int) -> Any:
    return current(extension, sycl.nd_item, dimensions)


@extension.function
def this_group(dimensions: int) -> Any:
    return current(extension, sycl.group, dimensions)


@extension.function
def this_sub_group() -> Any:
    return current(extension, sycl.sub_group, None)
