"""Prototype: a cast to an address space that the caller vouches for."""

import syclref as sycl
from syclref.extension import Extension

__tracebackhide__ = True

extension = Extension("sycl_khr_static_addrspace_cast")


@extension.function
def static_addrspace_cast(space, ptr):
    if not isinstance(space, sycl.address_space):
        raise sycl.compile_error("the first argument of static_addrspace_cast is a sycl.address_space")
    # Only the check uses the dynamic cast, so a device that skips checks pays nothing.
    extension.require(bool(sycl.address_space_cast(space, ptr)), "in-space", f"this pointer is not to {space.name}")
    return sycl.multi_ptr(ptr)
