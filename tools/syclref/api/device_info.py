"""The descriptors of platforms, contexts and devices. Where drivers differ, the answer is what all of them provide."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import StrEnum, auto
from typing import Any, NoReturn

from syclref.api import platforms
from syclref.api.aspects import aspect
from syclref.api.catalog import Scope, load_builtins
from syclref.api.descriptors import Descriptor
from syclref.api.modes import BASE_ALIGNMENT
from syclref.api.tracebacks import ill_formed
from syclref.errors import errc, exception
from syclref.ir.types import memory_order, memory_scope
from syclref.lang import ranges

__tracebackhide__ = True

VERSION = "SYCL 2020"


class fp_config(StrEnum):
    denorm = auto()
    inf_nan = auto()
    round_to_nearest = auto()
    round_to_zero = auto()
    round_to_inf = auto()
    fma = auto()
    correctly_rounded_divide_sqrt = auto()
    soft_float = auto()


class execution_capability(StrEnum):
    exec_kernel = auto()
    exec_native_kernel = auto()


class partition_property(StrEnum):
    no_partition = auto()
    partition_equally = auto()
    partition_by_counts = auto()
    partition_by_affinity_domain = auto()


class partition_affinity_domain(StrEnum):
    not_applicable = auto()
    numa = auto()
    L4_cache = auto()
    L3_cache = auto()
    L2_cache = auto()
    L1_cache = auto()
    next_partitionable = auto()


class global_mem_cache_type(StrEnum):
    none = auto()
    read_only = auto()
    read_write = auto()


class local_mem_type(StrEnum):
    none = auto()
    local = auto()
    global_ = "global"


class _Figure(Descriptor):
    """A fact of the hardware, which a device may be unable to tell. It is 0 without the aspect that it `needs`."""

    def __init__(self, kind: Callable[[Any], Any] = int, needs: str | None = None, if_emulated: Any = None) -> None:
        def answer(subject: platforms.device) -> Any:
            if needs is not None and not subject.has(needs):
                return 0
            if if_emulated is not None and subject.has("emulated"):
                return if_emulated
            if (figure := subject._backend.figure(self.name)) is None:
                raise exception(errc.feature_not_supported, f"neither the driver nor the system gives {self!r}")
            return kind(figure)

        super().__init__(answer)


def _trait(name: str) -> Descriptor:
    return Descriptor(lambda subject: getattr(subject._backend.traits, name))


def _always(answer: Any) -> Descriptor:
    return Descriptor(lambda subject: list(answer) if isinstance(answer, tuple) else answer)


def _fp_config(needed: str | None) -> Descriptor:
    common = [fp_config.inf_nan, fp_config.round_to_nearest, fp_config.fma]
    return Descriptor(lambda subject: list(common) if needed is None or subject.has(needed) else [])


def _work_item_sizes(subject: platforms.device, dimensions: int = 3) -> ranges.range:
    if dimensions not in (1, 2, 3):
        raise ill_formed(f"max_work_item_sizes has 1, 2 or 3 dimensions, not {dimensions}")
    return ranges.range(subject._backend.traits.max_work_item_sizes[-dimensions:])


def _most_sub_groups(subject: platforms.device) -> int:
    traits = subject._backend.traits
    return -(-traits.max_work_group_size // min(traits.sub_group_sizes))


def _aspects(subject: platforms.device) -> list[aspect]:
    list(load_builtins())
    return [each for each in aspect if subject.has(each)]


def _no_parent(subject: platforms.device) -> NoReturn:
    raise exception(errc.invalid, f"{subject!r} is not a sub-device")


class platform(metaclass=Scope):
    _path = "sycl.info.platform"

    name = Descriptor(lambda subject: f"syclref {subject._device._backend.name}")
    vendor = Descriptor(lambda subject: subject._device._backend.traits.vendor)
    version = _always(VERSION)
    extensions = _always(())


class context(metaclass=Scope):
    _path = "sycl.info.context"

    platform = Descriptor(platforms.context.get_platform)
    devices = Descriptor(platforms.context.get_devices)
    atomic_memory_order_capabilities = _always(tuple(memory_order))
    atomic_fence_order_capabilities = _always(tuple(memory_order))
    atomic_memory_scope_capabilities = _always(tuple(memory_scope))
    atomic_fence_scope_capabilities = _always(tuple(memory_scope))


class device(metaclass=Scope):
    _path = "sycl.info.device"

    device_type = Descriptor(lambda subject: platforms.device_type(subject._backend.traits.device_type))
    platform = Descriptor(platforms.device.get_platform)
    name = _trait("hardware")
    vendor = _trait("vendor")
    vendor_id = _Figure()
    driver_version = _trait("driver")
    backend_version = _trait("driver")
    version = _always(VERSION)
    aspects = Descriptor(_aspects)
    extensions = _always(())

    max_compute_units = _trait("max_compute_units")
    max_work_item_dimensions = _always(3)
    max_work_item_sizes = Descriptor(_work_item_sizes)
    max_work_group_size = _trait("max_work_group_size")
    max_num_sub_groups = Descriptor(_most_sub_groups)
    sub_group_sizes = Descriptor(lambda subject: list(subject._backend.traits.sub_group_sizes))

    max_clock_frequency = _Figure()
    preferred_vector_width_char = _Figure()
    preferred_vector_width_short = _Figure()
    preferred_vector_width_int = _Figure()
    preferred_vector_width_long = _Figure()
    preferred_vector_width_half = _Figure(needs="fp16")
    preferred_vector_width_float = _Figure()
    preferred_vector_width_double = _Figure(needs="fp64")
    native_vector_width_char = _Figure()
    native_vector_width_short = _Figure()
    native_vector_width_int = _Figure()
    native_vector_width_long = _Figure()
    native_vector_width_half = _Figure(needs="fp16")
    native_vector_width_float = _Figure()
    native_vector_width_double = _Figure(needs="fp64")

    address_bits = _always(64)
    is_endian_little = _always(sys.byteorder == "little")
    global_mem_size = _trait("global_mem_size")
    global_mem_cache_type = _Figure(global_mem_cache_type)
    global_mem_cache_size = _Figure()
    global_mem_cache_line_size = _Figure()
    local_mem_type = _Figure(local_mem_type)
    max_mem_alloc_size = _trait("max_mem_alloc_size")
    local_mem_size = _trait("local_mem_size")
    mem_base_addr_align = _always(BASE_ALIGNMENT)
    max_parameter_size = _always(1024)
    error_correction_support = _Figure(bool, if_emulated=False)
    image_support = _always(False)

    half_fp_config = _fp_config("fp16")
    single_fp_config = _fp_config(None)
    double_fp_config = _fp_config("fp64")
    atomic_memory_order_capabilities = _always(tuple(memory_order))
    atomic_fence_order_capabilities = _always(tuple(memory_order))
    atomic_memory_scope_capabilities = _always(tuple(memory_scope))
    atomic_fence_scope_capabilities = _always(tuple(memory_scope))

    is_available = _always(True)
    is_compiler_available = _always(True)
    is_linker_available = _always(True)
    queue_profiling = _always(True)
    profiling_timer_resolution = _always(1)
    execution_capabilities = _always((execution_capability.exec_kernel,))
    built_in_kernel_ids = _always(())
    built_in_kernels = _always(())

    parent_device = Descriptor(_no_parent)
    partition_max_sub_devices = _always(0)
    partition_properties = _always(())
    partition_affinity_domains = _always(())
    partition_type_property = _always(partition_property.no_partition)
    partition_type_affinity_domain = _always(partition_affinity_domain.not_applicable)
