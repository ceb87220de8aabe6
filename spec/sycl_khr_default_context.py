"""Prototype: a platform's default context."""

import syclref as sycl
from syclref.extension import Extension

extension = Extension("sycl_khr_default_context")


@extension.member(sycl.platform)
def khr_get_default_context(self):
    # Core SYCL gives the default context to a queue that names none.
    return sycl.queue(self.get_devices()[0]).get_context()
