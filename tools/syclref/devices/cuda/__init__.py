"""The `cuda` device: finding NVIDIA's driver, and choosing among its GPUs."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from syclref.devices.base import Device
from syclref.errors import DeviceUnavailable


def preload() -> None:
    """Import the code generator, which opens no driver."""
    import_module("syclref.codegen.ptx")
    import_module("syclref.devices.offload.executable")


def device_names() -> list[str]:
    return [f"cuda:{ordinal}" for ordinal in range(_count_gpus())]


def open_device(option: str | None) -> Device:
    names, name = device_names(), f"cuda:{option or 0}"
    if name not in names:
        raise DeviceUnavailable(f"there is no GPU {name}", f"Use {' or '.join(names)}")
    return _open(names.index(name))


@cache
def _open(ordinal: int) -> Device:
    from syclref.devices.cuda.device import CudaDevice

    return CudaDevice(ordinal)


def _count_gpus() -> int:
    try:
        from cuda.bindings import driver
    except ImportError:
        raise DeviceUnavailable("cuda-bindings is not installed", "Run `pip install 'syclspec[cuda]'`") from None
    try:
        (status,) = driver.cuInit(0)
    except RuntimeError:
        cure = "Install NVIDIA's driver, on a machine that has one of its GPUs"
        raise DeviceUnavailable("NVIDIA's driver library (libcuda) was not found", cure) from None
    if status:
        cure = "Check that `nvidia-smi` lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it"
        raise DeviceUnavailable(f"NVIDIA's driver cannot start ({status.name})", cure)
    return int(driver.cuDeviceGetCount()[1])
