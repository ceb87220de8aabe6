"""`buffer`: data that the runtime moves, and whose accessors order commands."""

from __future__ import annotations

import weakref
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from syclref.api import faults, scheduler
from syclref.api.contents import Contents
from syclref.api.elements import element_type, is_type, same_elements
from syclref.api.handlers import handler
from syclref.api.launches import Sizes, shape_of, sizes_of
from syclref.api.properties import WithProperties, split_properties
from syclref.api.tracebacks import ill_formed, public
from syclref.devices.base import Allocation, AllocationKind
from syclref.errors import errc, exception
from syclref.ir.types import DType
from syclref.lang import ranges
from syclref.sites import calling_site

__tracebackhide__ = True


def check_within(shape: Sizes, part: Sizes, origin: Sizes) -> None:
    if not len(shape) == len(part) == len(origin):
        raise ill_formed(f"the buffer has {len(shape)} dimension(s), but the range is {part} and the offset {origin}")
    if any(start + size > extent for start, size, extent in zip(origin, part, shape, strict=True)):
        raise exception(errc.invalid, f"a range of {part} at offset {origin} exceeds the buffer's, {shape}")


class _Ending:
    """What a buffer's destructor does."""

    def __init__(self, contents: Contents, start: int, destination: NDArray[Any] | None) -> None:
        self.contents, self.start, self.destination = contents, start, destination
        self.writes_back = True
        self.host_list: tuple[list[Any], NDArray[Any]] | None = None  # With the array that stands in for it.

    def __call__(self) -> None:
        if self.destination is None and self.contents.host_data is None:
            return
        with scheduler.lock:
            try:
                self.contents.wait(writes=True)
                if self.destination is not None and self.writes_back and self.contents.was_written:
                    self.contents.write_to(self.destination, self.start)
                    if self.host_list:
                        given, array = self.host_list
                        given[:] = array.tolist()
            except Exception as error:  # A finaliser has nobody to raise it to.
                faults.keep(error)


@public
class buffer(WithProperties):
    """`buffer([T], host_data, [range])`, `buffer(T, [dimensions], range)` or `buffer(parent, offset, range)`.

    Its life ends with its last reference, or with its `with` block.
    """

    dtype: DType
    shape: Sizes
    _parent: buffer | None = None  # Which must outlive this one.
    _is_sub_buffer = False

    def __init__(self, *arguments: Any, properties: Any = (), **switches: bool) -> None:
        dtype = element_type(arguments[0]) if arguments and is_type(arguments[0]) else None
        first, *others = arguments[dtype is not None :] or [None]
        rest, self._properties = split_properties("buffer", others, properties, **switches)
        if isinstance(first, buffer) and len(rest) == 2:
            self._become_part(first, sizes_of(rest[0], "an offset"), sizes_of(rest[1]))
        elif isinstance(first, (np.ndarray, list)) and len(rest) <= 1:
            self._take(first, dtype, sizes_of(rest[0]) if rest else None)
        elif dtype is not None and first is not None and len(rest) <= 1:
            shape = shape_of([first, *rest])
            self._begin(Contents(shape, dtype, calling_site(), None), dtype, shape, 0, None)
        else:
            raise ill_formed("a buffer takes a NumPy array, or a type and a range, or a buffer, an offset and a range")

    def _take(self, given: Any, dtype: DType | None, shape: Sizes | None) -> None:
        whole = data = np.array(given, dtype) if isinstance(given, list) else given
        dtype = element_type(data.dtype) if dtype is None else dtype
        if not same_elements(dtype, data.dtype):
            raise ill_formed(f"the host data holds {data.dtype}, not {dtype}")
        width = dtype.itemsize // data.itemsize
        shape = shape or sizes_of((data.shape if width == 1 else data.shape[:-1]) or 1, "a buffer's range")
        count = prod(shape) * width
        if count > data.size or (count < data.size and not data.flags.c_contiguous):
            raise exception(errc.invalid, f"the host data has {data.size} elements, but the range is {shape}")
        data = data if count == data.size else data.reshape(-1)[:count]
        self._begin(
            Contents(shape, dtype, calling_site(), data), dtype, shape, 0, data if data.flags.writeable else None
        )
        if isinstance(given, list):
            self._ending.host_list = given, whole

    def _become_part(self, parent: buffer, origin: Sizes, shape: Sizes) -> None:
        if parent._is_sub_buffer:
            raise exception(errc.invalid, "a sub-buffer cannot be made from a sub-buffer")
        check_within(parent.shape, shape, origin)
        outermost = next((axis for axis, size in enumerate(shape) if size != 1), len(shape))
        if shape[outermost + 1 :] != parent.shape[outermost + 1 :]:
            raise exception(errc.invalid, f"a range of {shape} is not a contiguous part of {parent.shape}")
        self._alias(parent, parent.dtype, shape, ranges.linear(origin, parent.shape) * parent.dtype.itemsize)
        self._is_sub_buffer = True

    def _alias(self, parent: buffer, dtype: DType, shape: Sizes, start: int) -> None:
        self._parent, self._properties, self._is_sub_buffer = parent, parent._properties, parent._is_sub_buffer
        self._begin(parent._contents, dtype, shape, parent._start + start, None)

    def _begin(self, contents: Contents, dtype: DType, shape: Sizes, start: int, final: NDArray[Any] | None) -> None:
        self._contents, self.dtype, self.shape, self._start = contents, dtype, shape, start
        self._unbound = Allocation(dtype, shape, AllocationKind.device, contents.site)  # what a placeholder refers to
        self._ending = _Ending(contents, start, final)
        self._destructor = weakref.finalize(self, self._ending)
        self._destructor.atexit = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._destructor()
        if error[0] is None:
            faults.raise_pending()

    def _check_alive(self) -> None:
        if not self._destructor.alive:
            raise exception(errc.invalid, f"the buffer from {self._contents.site} ended with its `with` block")

    def get_range(self) -> ranges.range:
        return ranges.range(self.shape)

    def size(self) -> int:
        return prod(self.shape)

    def byte_size(self) -> int:
        return self.size() * self.dtype.itemsize

    def is_sub_buffer(self) -> bool:
        return self._is_sub_buffer

    def get_access(self, *arguments: Any, **keywords: Any) -> Any:
        """Without a handler it is SYCL 1.2.1's way to a host accessor."""
        from syclref.api.accessors import accessor

        if any(isinstance(each, handler) for each in (*arguments, *keywords.values())):
            return accessor(self, *arguments, **keywords)
        return self.get_host_access(*arguments, **keywords)

    def get_host_access(self, *arguments: Any, **keywords: Any) -> Any:
        from syclref.api.accessors import host_accessor

        return host_accessor(self, *arguments, **keywords)

    def set_final_data(self, destination: NDArray[Any] | None = None) -> None:
        if destination is not None:
            if not isinstance(destination, np.ndarray) or not same_elements(destination.dtype, self.dtype):
                raise ill_formed(f"the final data must be a NumPy array of {self.dtype}, or None")
            if destination.nbytes != self.byte_size() or not destination.flags.writeable:
                raise exception(errc.invalid, f"the final data must be {self.size()} writeable elements")
        self._ending.destination = destination

    def set_write_back(self, flag: bool = True) -> None:
        self._ending.writes_back = flag

    def reinterpret(self, dtype: Any, *sizes: Any) -> buffer:
        """`reinterpret(T, [dimensions], [range])`. A lone 1 means one dimension, which is so of a range of 1 too."""
        dtype = element_type(dtype)
        match sizes:
            case () if dtype.itemsize == self.dtype.itemsize:
                shape = self.shape
            case () | (int(1),):
                shape = (self.byte_size() // dtype.itemsize,)
            case _:
                shape = shape_of(sizes)
        if prod(shape) * dtype.itemsize != self.byte_size() or self._start % dtype.itemsize:
            raise exception(errc.invalid, f"{shape} elements of {dtype} do not make up {self.byte_size()} bytes")
        made = object.__new__(buffer)
        made._alias(self, dtype, shape, 0)
        return made

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<buffer: {self.dtype}{list(self.shape)}, from {self._contents.site}>"
