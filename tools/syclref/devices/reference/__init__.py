"""The `reference` device: kernels compiled for this CPU, with a check for each kind of undefined behaviour."""

from __future__ import annotations

from syclref.devices.base import Device
from syclref.devices.reference.device import ReferenceDevice
from syclref.devices.reference.profiles import Profile, load_profile, profile_files
from syclref.ir.nodes import Kernel, Memory

__tracebackhide__ = True


def device_names() -> list[str]:
    return ["reference", *(f"reference:{name}" for name in profile_files())]


def open_device(option: str | None) -> Device:
    if option is None:
        return ReferenceDevice("reference", Profile())
    return ReferenceDevice(f"reference:{option}", load_profile(option))


def preload() -> None:
    """Import and compile what every launch needs."""
    from syclref.devices.reference import executable, jit, reports  # noqa: F401

    jit.quick_runtime()


def lower(kernel: Kernel, opt: int) -> tuple[str, bytes]:
    """The LLVM text and the object code of a kernel with every check, if no two of its captures are one array."""
    from syclref.devices.reference import jit
    from syclref.devices.reference.code import module_of
    from syclref.devices.reference.plan import Plan
    from syclref.devices.reference.variant import Variant

    memories = sum(isinstance(parameter, Memory) for parameter in kernel.parameters)
    variant = Variant(kernel, tuned=opt > 0)
    source = module_of(Plan(kernel, range(memories), Profile()), variant)
    module = jit.parse(source.text, variant.tuned, [source.entry])
    return str(module), jit.object_code(module, variant.tuned)
