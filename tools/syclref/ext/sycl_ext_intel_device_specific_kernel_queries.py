"""SYCL 2020 adopted this extension, so its descriptors are the core's `info::kernel_device_specific`."""

from syclref.extension import Extension

extension = Extension("sycl_ext_intel_device_specific_kernel_queries", version=None)
