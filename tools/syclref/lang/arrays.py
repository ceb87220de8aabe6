"""Memory as a kernel indexes it. USM arrays, accessors, local and private arrays are all an `Array`."""

from __future__ import annotations

from importlib import import_module
from math import prod
from typing import Any

from syclref.errors import Fault, compile_error, errc, exception
from syclref.intrinsics import (
    compile_time,
    element_access,
    iterate_by_index,
    lies_in,
    load,
    locate,
    on_device,
    require,
    store,
)
from syclref.ir.types import DType, Storage, address_space
from syclref.lang import ranges
from syclref.lang.operators import Operators, value_class
from syclref.lang.ranges import indices_of
from syclref.sites import calling_site

__tracebackhide__ = True


@compile_time
def library(name: str) -> Any:
    """A module of this package that most kernels never need, and so should not pay to import."""
    return import_module(f"{__package__}.{name}")


def require_writable(storage: Storage, access: str, flat: int | None = None) -> None:
    message = "{} is written through a read-only accessor"
    if flat is None:
        require(access != "read", Fault.invalid_access, message, storage)
    else:
        require(access != "read", Fault.invalid_access, "element {} of " + message, flat, storage)


@value_class
class Array:
    """A box of elements within a storage. Fields that are None cost a kernel no parameter and no arithmetic."""

    storage: Storage
    shape: tuple[int, ...]
    offset: int | None  # The flat index of the first element.
    pitch: tuple[int, ...] | None  # The shape of the whole, if this is a ranged accessor's part of it.
    access: str  # "read_write" or "read". A string, so that kernels are specialised on it.
    outer: tuple[int, ...]  # The subscripts that led to this row, for reports.

    __array_ufunc__ = None

    def __init__(
        self,
        storage: Storage,
        shape: tuple[int, ...],
        offset: int | None = None,
        pitch: tuple[int, ...] | None = None,
        access: str = "read_write",
        outer: tuple[int, ...] = (),
    ) -> None:
        self.storage = storage
        self.shape = shape
        self.offset = offset
        self.pitch = pitch
        self.access = access
        self.outer = outer

    @element_access
    def __getitem__(self, key: Any) -> Any:
        if not on_device():
            return self.get_on_host(key)
        if not isinstance(key, (str, slice)):
            indices = indices_of(key)
            if len(indices) == len(self.shape) and self.storage.dtype.names is None:
                return load(self.storage, self.locate(indices))
        return library("views").part_of(self, key)

    @element_access
    def __setitem__(self, key: Any, value: Any) -> None:
        if not on_device():
            self.set_on_host(key, value)
            return
        if not isinstance(key, (str, slice)):
            indices = indices_of(key)
            if len(indices) == len(self.shape) and self.storage.dtype.names is None:
                if self.access == "read":
                    require_writable(self.storage, self.access, self.locate(indices))
                store(self.storage, self.locate(indices), value.scalar() if isinstance(value, Operators) else value)
                return
        library("views").assign_part(self, key, value)

    locate = locate

    def get_on_host(self, key: Any) -> Any:
        raise exception(errc.invalid, f"{calling_site()}: a {type(self).__name__} can be indexed only in a kernel")

    def set_on_host(self, key: Any, value: Any) -> None:
        self.get_on_host(key)

    @property
    def dtype(self) -> DType:
        return self.storage.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Any:
        """An attribute, as in NumPy. Accessors make it a method, as in SYCL."""
        return prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    __iter__ = iterate_by_index

    def __bool__(self) -> bool:
        if on_device() and lies_in(self.storage, address_space.private_space):
            raise compile_error("an array is neither true nor false: test its elements, with any(...) or all(...)")
        return self.shape[0] != 0

    def __eq__(self, other: object) -> Any:
        if on_device() and other is not None and not isinstance(other, library("pointers").multi_ptr):
            raise compile_error("a kernel compares an array's elements, or pointers, but not whole arrays")
        return NotImplemented

    __hash__ = object.__hash__

    def get_range(self) -> ranges.range:
        return ranges.range(self.shape)

    def byte_size(self) -> int:
        return prod(self.shape) * self.storage.dtype.itemsize

    def empty(self) -> bool:
        return prod(self.shape) == 0

    def flattened(self) -> Array:
        """The elements that a pointer to this array may reach. A ranged accessor's pointer is to its whole buffer."""
        if self.pitch is None:
            return Array(
                self.storage, (prod(self.shape),), 0 if self.offset is None else self.offset, None, self.access
            )
        return Array(self.storage, (prod(self.pitch),), 0, None, self.access)

    def get_multi_ptr(self, decorated: object = None) -> Any:
        return library("pointers").multi_ptr(self)

    get_pointer = get_multi_ptr

    def begin(self) -> Any:
        """An iterator is a pointer."""
        return self.get_multi_ptr()

    def end(self) -> Any:
        return self.begin() + prod(self.shape)

    def rbegin(self) -> Any:
        return library("iterators").iterator(self.begin(), prod(self.shape) - 1, -1)

    def rend(self) -> Any:
        return self.rbegin() + prod(self.shape)

    def cbegin(self) -> Any:
        """A method of its own, since a ranged accessor has another `begin`."""
        return self.begin()

    cend, crbegin, crend = end, rbegin, rend

    def __decay__(self, classes: tuple[type, ...]) -> Any:
        plain = Array(self.storage, self.shape, self.offset or 0, self.pitch if self.ndim > 1 else None, self.access)
        return plain if self.ndim > 1 or all(issubclass(each, Array) for each in classes) else plain + 0

    def __add__(self, count: int) -> Any:
        return self.get_multi_ptr() + count

    __radd__ = __add__
