"""Obtaining kernel bundles, and taking them from one state to the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from syclref.api.bundles import bundle_state, ids_in, kernel_bundle, kernel_id, new_bundle, obstacle
from syclref.api.platforms import context, device
from syclref.api.properties import split_properties
from syclref.api.tracebacks import ill_formed, public
from syclref.errors import errc, exception

__tracebackhide__ = True


def _check_devices(owner: context, devices: Sequence[device]) -> None:
    if not devices:
        raise exception(errc.invalid, "the list of devices is empty")
    for each in devices:
        owner._require(each)


def _request(arguments: tuple[Any, ...]) -> tuple[bundle_state, context, list[kernel_id] | None]:
    """`([kernel], state, context, [devices], [kernel ids])`"""
    kernels: Any = None
    if arguments and callable(arguments[0]):
        kernels, arguments = [arguments[0]], arguments[1:]
    if not 2 <= len(arguments) <= 4 or not isinstance(arguments[0], bundle_state):
        raise ill_formed("expected a sycl.bundle_state, a context, and perhaps devices and kernel ids")
    state, owner, *lists = arguments
    if not isinstance(owner, context):
        raise ill_formed(f"expected a context, not {type(owner).__name__}")
    lists = [list(each) if isinstance(each, (list, tuple)) else [each] for each in lists]
    if len(lists) == 2 or (lists and all(isinstance(each, device) for each in lists[0])):
        _check_devices(owner, lists.pop(0))
    kernels = lists[0] if lists else kernels
    return state, owner, None if kernels is None else ids_in(kernels)


@public
def get_kernel_bundle(*arguments: Any) -> kernel_bundle:
    """`get_kernel_bundle(state, context, [devices], [kernel ids])`, or with a kernel before the state."""
    state, owner, ids = _request(arguments)
    for identifier in ids or ():
        if reason := obstacle(identifier, owner._device):
            raise exception(errc.invalid, reason)
    return new_bundle(state, owner, ids, {})


@public
def has_kernel_bundle(*arguments: Any) -> bool:
    _, owner, ids = _request(arguments)
    return not any(obstacle(identifier, owner._device) for identifier in ids or ())


def _merged(bundles: Any, state: bundle_state | None, name: str, others: tuple[Any, ...] = ()) -> kernel_bundle:
    bundles = list(bundles) if isinstance(bundles, (list, tuple)) else [bundles]
    if not bundles or not all(isinstance(each, kernel_bundle) for each in bundles):
        raise ill_formed(f"{name} takes kernel bundles")
    owner, state = bundles[0]._context, state or bundles[0]._state
    for each in bundles:
        each._require_state(state, name)
        if each._context is not owner:
            raise exception(errc.invalid, f"{name} is given bundles of different contexts")
    if others and isinstance(others[0], (list, tuple)) and not others[0]:
        _check_devices(owner, ())
    for devices in split_properties(name, others)[0]:
        _check_devices(owner, devices)
    everything = any(each._ids is None for each in bundles)
    ids = None if everything else ids_in(identifier for each in bundles for identifier in each._ids)
    return new_bundle(state, owner, ids, {key: value for each in bundles for key, value in each._constants.items()})


def _advanced(bundle: kernel_bundle, state: bundle_state) -> kernel_bundle:
    """Constants may have changed what a kernel needs. One that the device can no longer run is left out."""
    ids = bundle._ids and [
        each for each in bundle._ids if not obstacle(each, bundle._context._device, bundle._constants)
    ]
    return new_bundle(state, bundle._context, ids, bundle._constants)


@public
def join(bundles: Sequence[kernel_bundle]) -> kernel_bundle:
    return _merged(bundles, None, "join")


@public
def compile(bundle: kernel_bundle, *devices_and_properties: Any) -> kernel_bundle:
    return _advanced(_merged(bundle, bundle_state.input, "compile", devices_and_properties), bundle_state.object)


@public
def link(bundles: kernel_bundle | Sequence[kernel_bundle], *devices_and_properties: Any) -> kernel_bundle:
    return _advanced(_merged(bundles, bundle_state.object, "link", devices_and_properties), bundle_state.executable)


@public
def build(bundle: kernel_bundle, *devices_and_properties: Any) -> kernel_bundle:
    return _advanced(_merged(bundle, bundle_state.input, "build", devices_and_properties), bundle_state.executable)
