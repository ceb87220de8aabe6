"""Devices, platforms and contexts. Each device is a platform of its own, so a context holds one device."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum, auto
from typing import Any, NoReturn

from syclref.api import aspects
from syclref.api.catalog import HostObject
from syclref.api.descriptors import Descriptor, ask
from syclref.api.properties import WithProperties, split_properties
from syclref.api.tracebacks import ill_formed, public
from syclref.devices import registry
from syclref.devices.base import Device
from syclref.errors import DeviceUnavailable, errc, exception

__tracebackhide__ = True

Selector = Callable[["device"], int]


class device_type(StrEnum):
    cpu = auto()
    gpu = auto()
    accelerator = auto()
    custom = auto()
    automatic = auto()
    host = auto()
    all = auto()


class backend(StrEnum):
    """SYCL leaves the enumerators to the implementation. A kind of device that is not listed is its own name."""

    reference = auto()
    python = auto()
    dpctl = auto()
    cuda = auto()


class StandardSelector:
    """Accepts devices by their aspects. It takes the default device if it can, so that no other need be opened."""

    def __init__(self, required: Any = (), denied: Any = ()) -> None:
        self.required = [aspects.as_aspect(name) for name in required]
        self.denied = [aspects.as_aspect(name) for name in denied]

    def __call__(self, dev: device) -> int:
        return 1 if all(map(dev.has, self.required)) and not any(map(dev.has, self.denied)) else -1

    def __repr__(self) -> str:
        return f"aspect_selector({self.required}, {self.denied})"


default_selector_v = StandardSelector()
cpu_selector_v = StandardSelector(["cpu"])
gpu_selector_v = StandardSelector(["gpu"])
accelerator_selector_v = StandardSelector(["accelerator"])


@public
def aspect_selector(*required: Any, deny_list: Any = ()) -> StandardSelector:
    """Takes aspects, or a list of those to require and a list of those to avoid."""
    if required and not isinstance(required[0], str):
        return StandardSelector(*(*required, deny_list)[:2])
    return StandardSelector(required, deny_list)


@public
def any_device_has(aspect: str) -> bool:
    """Of the devices that the program can see. C++ asks this of those that it is compiled for."""
    return any(each.has(aspect) for each in device.get_devices())


@public
def all_devices_have(aspect: str) -> bool:
    return all(each.has(aspect) for each in device.get_devices())


any_device_has_v, all_devices_have_v = any_device_has, all_devices_have


def _visible() -> list[Device]:
    """Naming a device hides the others, so that a result is always that device's."""
    if name := registry.requested_name():
        return [registry.load(name)]
    found = [registry.load(registry.DEFAULT)]
    for kind in registry.kinds()[1:]:
        with suppress(DeviceUnavailable):
            found += [registry.load(name) for name in registry.names_of(kind)]
    return list(dict.fromkeys(found))


def is_sycl_queue(selector: Any) -> bool:
    """Without importing dpctl."""
    return type(selector).__name__ == "SyclQueue"


def select(selector: Any = None) -> device:
    """From a device, a device's name, a selector or a `dpctl.SyclQueue`."""
    if isinstance(selector, device):
        return selector
    if selector is None or isinstance(selector, str):
        return device_for(registry.load(selector or registry.requested_name() or registry.DEFAULT))
    if is_sycl_queue(selector):
        from syclref.devices.dpctl import device_of

        return device_for(device_of(selector))
    if not callable(selector):
        raise ill_formed(f"expected a device, a device's name or a selector, not {type(selector).__name__}")
    if isinstance(selector, StandardSelector) and selector(select()) > 0:
        return select()
    score, best = max(((selector(each), each) for each in device.get_devices()), key=lambda scored: scored[0])
    if score < 0:
        offered = ", ".join(each.name for each in _visible())
        raise exception(errc.runtime, f"{selector!r} accepts none of the devices: {offered}")
    return best


@public
class device(HostObject):
    _backend: Device
    _platform: platform

    def __new__(cls, selector: Selector | str | device | None = None) -> device:
        return _public_select(selector)

    def get_backend(self) -> str:
        kind = self._backend.name.partition(":")[0]
        return backend.__members__.get(kind, kind)

    def get_platform(self) -> platform:
        return self._platform

    def is_cpu(self) -> bool:
        return self.has("cpu")

    def is_gpu(self) -> bool:
        return self.has("gpu")

    def is_accelerator(self) -> bool:
        return self.has("accelerator")

    def has(self, aspect: str) -> bool:
        traits = self._backend.traits
        if aspect in traits.aspects or aspect in aspects.UNIVERSAL or aspect == traits.device_type:
            return True
        test = aspects.extension_tests.get(aspects.as_aspect(aspect))
        return test is not None and bool(test(self))

    def get_info(self, descriptor: Descriptor) -> Any:
        return ask(descriptor, "device", self)

    def create_sub_devices(self, *partition: object) -> NoReturn:
        raise exception(errc.feature_not_supported, f"{self!r} cannot be partitioned into sub-devices")

    @staticmethod
    @public
    def get_devices(type: device_type = device_type.all) -> list[device]:
        return [found for each in _visible() for found in device_for(each).get_platform().get_devices(type)]

    def __repr__(self) -> str:
        return f"device({self._backend.name!r})"


@public
class platform(HostObject):
    _device: device
    _default_context: context

    def __new__(cls, selector: Selector | str | None = None) -> platform:
        return _public_select(selector)._platform

    def get_backend(self) -> str:
        return self._device.get_backend()

    def get_devices(self, type: device_type = device_type.all) -> list[device]:
        own = self._device._backend.traits.device_type
        return [self._device] if type in (own, device_type.all, device_type.automatic) else []

    def has(self, aspect: str) -> bool:
        return self._device.has(aspect)

    def get_info(self, descriptor: Descriptor) -> Any:
        return ask(descriptor, "platform", self)

    @staticmethod
    @public
    def get_platforms() -> list[platform]:
        return [each.get_platform() for each in device.get_devices()]

    def __repr__(self) -> str:
        return f"platform({self._device._backend.name!r})"


@public
class context(WithProperties):
    """`context([device | platform | devices], [async_handler], [properties])`"""

    def __init__(self, *arguments: Any, async_handler: Any = None, properties: Any = ()) -> None:
        if arguments and isinstance(arguments[0], (list, tuple)) and not arguments[0]:
            raise exception(errc.invalid, "a context needs at least one device")
        rest, self._properties = split_properties("context", arguments, properties)
        if rest and callable(rest[-1]) and not isinstance(rest[-1], StandardSelector):
            async_handler = rest.pop()
        if len(rest) > 1:
            raise ill_formed("a context takes devices, an asynchronous handler and properties, in that order")
        given = rest[0].get_devices() if rest and isinstance(rest[0], platform) else rest[0] if rest else None
        devices = {select(each) for each in (given if isinstance(given, (list, tuple)) else [given])}
        if len(devices) > 1:
            raise exception(errc.invalid, "the devices of a context must belong to one platform")
        self._device = devices.pop()
        self._async_handler = async_handler

    def get_backend(self) -> str:
        return self._device.get_backend()

    def get_platform(self) -> platform:
        return self._device._platform

    def get_devices(self) -> list[device]:
        return [self._device]

    def get_info(self, descriptor: Descriptor) -> Any:
        return ask(descriptor, "context", self)

    def _require(self, member: device) -> None:
        if member is not self._device:
            raise exception(errc.invalid, f"the context does not contain {member!r}")


_public_select = public(select)
wrapped: dict[Device, device] = {}


def device_for(opened: Device) -> device:
    if opened not in wrapped:
        made = object.__new__(device)
        made._backend, made._platform = opened, object.__new__(platform)
        made._platform._device, made._platform._default_context = made, context(made)
        wrapped.setdefault(opened, made)
    return wrapped[opened]
