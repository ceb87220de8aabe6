"""Prototype: local memory that belongs to a declaration."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import syclref as sycl
from syclref.extension import Extension, call_site, local_memory, on_device

__tracebackhide__ = True

_serial = count()

extension = Extension("sycl_ext_oneapi_work_group_static", namespace="ext.oneapi.experimental")


@extension.function
@dataclass
class work_group_static:
    dtype: np.dtype
    shape: object  # None unless T is an array.
    key: str

    def __init__(self, dtype, shape=None):
        self.dtype = np.dtype(dtype)
        self.shape = shape
        # In a kernel the declaration is implicitly static. On the host, one line may declare many objects.
        self.key = call_site() if on_device() else f"work_group_static {next(_serial)}"

    def get(self):
        """`operator T&`"""
        return local_memory(self.dtype, 1 if self.shape is None else self.shape, self.key)

    def address(self):
        """`operator&`"""
        return sycl.multi_ptr(self.get())

    def assign(self, value):
        """`operator=`"""
        if self.shape is not None:
            raise sycl.compile_error("a work_group_static that holds an array cannot be assigned as a whole")
        self[0] = value
        return self

    def __getitem__(self, index):
        return self.get()[index]

    def __setitem__(self, index, value):
        self.get()[index] = value

    def __len__(self):
        return len(self.get())
