"""SYCL 2020 adopted this extension, so its function is the core's `sycl::bit_cast`."""

import syclref as sycl
from syclref.extension import Extension

extension = Extension("sycl_ext_intel_bit_cast", version=None)
extension.add(bit_cast=sycl.bit_cast)
