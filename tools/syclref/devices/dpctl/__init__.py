"""The `dpctl` device: finding Intel's drivers, and choosing among their devices."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from syclref.devices.base import Device
from syclref.errors import DeviceUnavailable

_BACKENDS = ("level_zero", "opencl")  # dpctl loads SPIR-V on these alone.
_CPU_LIBRARIES = ("libintelocl.so", "intelocl64.dll")


def preload() -> None:
    """Import the code generator, which opens no driver."""
    import_module("syclref.codegen.spirv")
    import_module("syclref.devices.offload.executable")


def device_names() -> list[str]:
    return [f"dpctl:{device.filter_string}" for device in _usable_devices()]


def open_device(option: str | None) -> Device:
    dpctl, usable = _import_dpctl(), _usable_devices()
    try:
        device = dpctl.SyclDevice(option) if option else usable[0]
    except dpctl.SyclDeviceCreationError:
        device = None
    if device not in usable:
        raise DeviceUnavailable(f"dpctl has no device that matches {option!r}", f"Use {' or '.join(device_names())}")
    return device_of(dpctl.get_device_cached_queue(device))


def device_of(sycl_queue: Any) -> Device:
    """One serves all the `dpctl.SyclQueue`s of a context and a device, so that they share its memory and kernels."""
    if not _is_usable(sycl_queue.sycl_device):
        cause = f"dpctl cannot run kernels on {sycl_queue.sycl_device.name}"
        raise DeviceUnavailable(cause, "Use a Level Zero or OpenCL device that has USM")
    return _device_in(sycl_queue.sycl_context, sycl_queue.sycl_device)


@cache
def _device_in(sycl_context: Any, sycl_device: Any) -> Device:
    from syclref.devices.dpctl.device import DpctlDevice

    # dpnp's arrays are on this queue unless they name another, and it computes only with those that share one.
    return DpctlDevice(_import_dpctl().get_device_cached_queue((sycl_context, sycl_device)))


def _is_usable(device: Any) -> bool:
    return device.backend.name in _BACKENDS and bool(device.has_aspect_usm_device_allocations)


def _usable_devices() -> list[Any]:
    """GPUs first, and Level Zero before OpenCL."""
    devices = [device for device in _import_dpctl().get_devices() if _is_usable(device)]
    if not devices:
        raise DeviceUnavailable("dpctl finds no Level Zero or OpenCL device", _cure_for_no_device())
    return sorted(devices, key=lambda device: (not device.is_gpu, _BACKENDS.index(device.backend.name)))


def _cure_for_no_device() -> str:
    if not _cpu_drivers():
        return "Install Intel's GPU driver, or run `pip install 'syclspec[dpctl-cpu]'` to use the CPU"
    return (
        "The CPU driver is installed: make sure that ONEAPI_DEVICE_SELECTOR does not hide it, "
        'and call `sycl.device("dpctl")` before anything else asks dpctl for a device'
    )


@cache
def _import_dpctl() -> Any:
    _announce_cpu_driver()
    try:
        import dpctl
    except ImportError as error:
        cause = "dpctl is not installed" if error.name == "dpctl" else f"dpctl cannot be imported ({error})"
        cure = "Run `pip install 'syclspec[dpctl]'` for an Intel GPU, or 'syclspec[dpctl-cpu]' for the CPU"
        raise DeviceUnavailable(cause, cure) from None
    return dpctl


def _announce_cpu_driver() -> None:
    """Name the CPU driver to the OpenCL loader, since its wheel registers it under a path that does not exist.

    The loader reads the variable once, when the process first asks for a device.
    """
    known = [name for name in os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep) if name]
    if not any(Path(name).name in _CPU_LIBRARIES for name in known) and (drivers := _cpu_drivers()):
        os.environ["OCL_ICD_FILENAMES"] = os.pathsep.join(known + drivers)


def _cpu_drivers() -> list[str]:
    try:
        files = metadata.files("intel-opencl-rt") or []
    except metadata.PackageNotFoundError:
        return []
    return [str(Path(file.locate()).resolve()) for file in files if file.name in _CPU_LIBRARIES]
