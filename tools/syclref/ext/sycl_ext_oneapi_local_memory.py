"""Local memory that a kernel allocates for itself."""

from typing import Any

import numpy as np

import syclref as sycl
from syclref.extension import Extension, local_memory

__tracebackhide__ = True

_NUMBERS = (int, float, np.number, np.bool_)

extension = Extension("sycl_ext_oneapi_local_memory")


def _allocate(dtype: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any, tuple[Any, ...]]:
    """From `[shape], group, *values`, gives the array, the group and the values."""
    if len(arguments) > 0 and isinstance(arguments[0], sycl.group):
        return local_memory(dtype), arguments[0], arguments[1:]
    if len(arguments) < 2 or not isinstance(arguments[1], sycl.group):
        raise sycl.compile_error("expected a type, a shape and the work-group, which must be a sycl.group")
    return local_memory(dtype, arguments[0]), arguments[1], arguments[2:]


@extension.function
def group_local_memory_for_overwrite(dtype: Any, *arguments: Any) -> Any:
    """`(T, [shape], group)`. Without a shape it holds one element."""
    memory, _, values = _allocate(dtype, arguments)
    if len(values) > 0:
        raise sycl.compile_error("group_local_memory_for_overwrite takes no initial value")
    return memory


@extension.function
def group_local_memory(dtype: Any, *arguments: Any) -> Any:
    """`(T, [shape], group, *values)`. As in C++, values are for the first elements, or a lone structure's fields."""
    memory, group, values = _allocate(dtype, arguments)
    elements = memory.flattened()
    for index in range(group.get_local_linear_id(), len(elements), group.get_local_linear_range()):
        elements[index] = 0
    sycl.group_barrier(group)
    if len(values) > 0:
        _construct(elements, group, values)
        sycl.group_barrier(group)
    return memory


def _construct(elements: Any, group: Any, values: tuple[Any, ...]) -> None:
    fields = elements.dtype.names
    by_field = fields is not None and len(elements) == 1 and isinstance(values[0], _NUMBERS)
    if len(values) > (len(fields) if by_field else len(elements)):
        raise sycl.compile_error("group_local_memory is given more initial values than there is room for")
    for index, value in enumerate(values):
        if isinstance(value, _NUMBERS):
            extension.require_uniform(group, value, "same-arguments", "the work-items pass different initial values")
        if group.leader():
            if by_field:
                elements[0][fields[index]] = value
            else:
                elements[index] = value
