"""The properties of queues, buffers, accessors and reductions, and how constructors sort their arguments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from syclref.api.catalog import HostObject, Scope
from syclref.api.tracebacks import ill_formed, public
from syclref.errors import errc, exception

__tracebackhide__ = True


class Property:
    """`applies_to` names the classes that accept it."""

    applies_to: tuple[str, ...] = ()

    def check_beside(self, given: Mapping[type, Property]) -> None:
        """It may raise, if it does not go with the properties that an object is given. They include this one."""

    def __call__(self) -> Property:
        return self

    def __repr__(self) -> str:
        return f"sycl.{type(self).__qualname__}()"


class property(metaclass=Scope):
    class queue(metaclass=Scope):
        _path = "sycl.property.queue"

        class in_order(Property):
            applies_to = ("queue",)

        class enable_profiling(Property):
            applies_to = ("queue",)

    class buffer(metaclass=Scope):
        _path = "sycl.property.buffer"

        class use_host_ptr(Property):
            applies_to = ("buffer",)

        class context_bound(Property):
            applies_to = ("buffer",)

            def __init__(self, context: Any) -> None:
                self._context = context

            def get_context(self) -> Any:
                return self._context

    class reduction(metaclass=Scope):
        _path = "sycl.property.reduction"

        class initialize_to_identity(Property):
            applies_to = ("reduction",)

    class no_init(Property):
        applies_to = ("accessor", "host_accessor")


no_init = property.no_init()


class property_list(tuple[Any, ...]):
    def __new__(cls, *properties: Any) -> property_list:
        return super().__new__(cls, _flattened(properties))


def _flattened(items: Iterable[Any]) -> list[Any]:
    return [each for item in items for each in (item if isinstance(item, (list, tuple, set)) else (item,))]


def _is_property(item: object) -> bool:
    return isinstance(item, Property) or (isinstance(item, type) and issubclass(item, Property))


def split_properties(
    owner: str, arguments: Iterable[Any], listed: Any = (), **switches: bool
) -> tuple[list[Any], dict[type, Property]]:
    """The other arguments, and the properties: alone or in a list, as classes or instances, or as `in_order=True`."""
    others, given = [], _flattened([listed])
    for argument in arguments:
        several = isinstance(argument, (list, tuple, set)) and all(map(_is_property, argument))
        if several or _is_property(argument):
            given += _flattened([argument])
        else:
            others.append(argument)
    if not given and not switches:
        return others, {}
    scope = vars(property).get(owner, property)
    for name, wanted in switches.items():
        if not _is_property(vars(scope).get(name)):
            raise ill_formed(f"sycl.{owner} has no parameter or property named '{name}'")
        given += [vars(scope)[name]] if wanted else []
    properties: dict[type, Property] = {}
    for item in given:
        if not _is_property(item):
            raise ill_formed(f"{item!r} is not a property")
        instance = item()
        if owner not in instance.applies_to:
            raise exception(errc.invalid, f"{instance!r} is not a property of sycl.{owner}")
        properties[type(instance)] = instance
    for instance in properties.values():
        instance.check_beside(properties)
    return others, properties


def _class_of(wanted: Any) -> type:
    return wanted if isinstance(wanted, type) else type(wanted)


@public
class WithProperties(HostObject):
    _properties: dict[type, Property]

    def has_property(self, wanted: Any) -> bool:
        return _class_of(wanted) in self._properties

    def get_property(self, wanted: Any) -> Any:
        if not self.has_property(wanted):
            message = f"this {type(self).__name__} was not given sycl.{_class_of(wanted).__qualname__}"
            raise exception(errc.invalid, message)
        return self._properties[_class_of(wanted)]
