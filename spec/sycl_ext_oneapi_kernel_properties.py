"""Prototype: kernel attributes as a property list, with as much of sycl_ext_oneapi_properties as that needs."""

import inspect
import operator
from dataclasses import dataclass
from functools import partial, reduce

import syclref as sycl
from syclref.extension import Extension, KernelAttributes

__tracebackhide__ = True

extension = Extension("sycl_ext_oneapi_kernel_properties", namespace="ext.oneapi.experimental")


@dataclass(frozen=True)
class property_value:
    key_t: type
    value: object
    attributes: KernelAttributes

    def __getitem__(self, dimension):
        return self.value[dimension]


def _require_dimensions(sizes, device, global_range, local_range):
    message = "the size {} is for a launch of {} dimension(s), but this has {}"
    extension.require(len(sizes) == len(global_range), "dimensions", message, sizes, len(sizes), len(global_range))


def _size_property(key, attribute, sizes):
    check = KernelAttributes(checks=frozenset({partial(_require_dimensions, sizes)}))
    return property_value(key, sizes, attribute(*sizes) | check)


class work_group_size_key:
    @classmethod
    def value_t(cls, *sizes):
        return _size_property(cls, sycl.reqd_work_group_size, sizes)


class work_group_size_hint_key:
    @classmethod
    def value_t(cls, *sizes):
        return _size_property(cls, sycl.work_group_size_hint, sizes)


class sub_group_size_key:
    @classmethod
    def value_t(cls, size):
        return property_value(cls, size, sycl.reqd_sub_group_size(size))


class device_has_key:
    @classmethod
    def value_t(cls, *aspects):
        return property_value(cls, aspects, sycl.device_has(*aspects))


class properties:
    def __init__(self, *values):
        if not all(isinstance(each, property_value) for each in values):
            raise sycl.compile_error("a property list holds property values, such as work_group_size(8, 8)")
        if len({each.key_t for each in values}) < len(values):
            raise sycl.compile_error("a property list holds each property at most once")
        self.kernel_attributes = reduce(operator.or_, (each.attributes for each in values), KernelAttributes())


class properties_tag:
    """The parameter of the `get` by which a kernel embeds its properties."""


def has_compile_time_kernel_effect(value):
    return isinstance(value, property_value)


@extension.attribute_finder
def embedded(kernel):
    """C++ picks the overload of `get` by its parameter's type. Here its annotation or its name must tell."""
    get = getattr(kernel, "get", None)
    parameters = inspect.signature(get).parameters.values() if inspect.ismethod(get) else ()
    if [each.name == "tag" or "properties_tag" in str(each.annotation) for each in parameters] != [True]:
        return None
    if not isinstance(found := get(properties_tag()), properties):
        raise sycl.compile_error(f"get(properties_tag) must return a property list, not {type(found).__name__}")
    return found.kernel_attributes


for _key in (work_group_size_key, work_group_size_hint_key, sub_group_size_key, device_has_key):
    extension.add(_key, **{_key.__name__.removesuffix("_key"): _key.value_t})
extension.add(property_value, properties, properties_tag, has_compile_time_kernel_effect)
extension.add(has_compile_time_kernel_effect_v=has_compile_time_kernel_effect)
