"""`info::kernel_device_specific::local_static_mem_used`."""

import syclref as sycl
from syclref.extension import Extension, kernel_traits

extension = Extension("sycl_ext_intel_static_local_memory_query", version=None)


@extension.descriptor(sycl.info.kernel_device_specific, namespace="sycl.info.kernel_device_specific")
def local_static_mem_used(kernel: sycl.kernel, device: sycl.device) -> int:
    return kernel_traits(kernel, device).local_static_mem_used
