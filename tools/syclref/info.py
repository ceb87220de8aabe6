"""`sycl.info`: the information descriptors."""

from syclref.api.device_info import (
    context,
    device,
    execution_capability,
    fp_config,
    global_mem_cache_type,
    local_mem_type,
    partition_affinity_domain,
    partition_property,
    platform,
)
from syclref.api.platforms import device_type
from syclref.api.runtime_info import (
    event,
    event_command_status,
    event_profiling,
    kernel,
    kernel_device_specific,
    queue,
)

__all__ = [
    "context",
    "device",
    "device_type",
    "event",
    "event_command_status",
    "event_profiling",
    "execution_capability",
    "fp_config",
    "global_mem_cache_type",
    "kernel",
    "kernel_device_specific",
    "local_mem_type",
    "partition_affinity_domain",
    "partition_property",
    "platform",
    "queue",
]
