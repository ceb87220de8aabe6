"""The host's side of an array: NumPy's indexing, with each access shown to the device's checks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from syclref.api import faults, scheduler
from syclref.api.elements import natural
from syclref.api.tracebacks import hide_own_frames, public
from syclref.devices.base import Allocation, Device
from syclref.errors import Fault, failed_check, undefined_behavior
from syclref.intrinsics import on_device
from syclref.ir.types import cells_of
from syclref.lang.arrays import Array, library
from syclref.lang.ranges import Coordinates
from syclref.sites import calling_site

__tracebackhide__ = True

Elements = range | NDArray[np.intp]


class IndexOutOfBounds(undefined_behavior, IndexError):
    """On the host it is Python's error too."""


def host_fault(kind: Fault, message: str) -> Exception:
    return failed_check(kind, message, calling_site())


def byte_strides(pitch: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    return tuple(prod(pitch[axis + 1 :]) * itemsize for axis in range(len(pitch)))


def _offsets(shape: tuple[int, ...], strides: tuple[int, ...], key: Any = ...) -> Any:
    """The byte offset of each entry that the key selects, in time that depends on their number, not the array's."""
    axes = np.indices(shape, np.intp, sparse=True)
    return sum(np.broadcast_to(axis * stride, shape)[key] for axis, stride in zip(axes, strides, strict=True))


class HostArray(Array):
    """An array that the host can reach too. A slice, a row or a structure is a NumPy view."""

    storage: Allocation
    _backend: Device

    def _check_reachable(self) -> None:
        raise NotImplementedError

    @cached_property
    def _view(self) -> NDArray[Any]:
        dtype = self.storage.dtype
        if 0 in self.shape:
            return natural(np.empty(self.shape, dtype))
        strides = byte_strides(self.pitch or self.shape, dtype.itemsize)
        view = np.ndarray(self.shape, dtype, self.storage.host_bytes, (self.offset or 0) * dtype.itemsize, strides)
        view.flags.writeable = self.access != "read"
        return natural(view)

    def _enter(self) -> NDArray[Any]:
        if faults.pending and scheduler.this_thread.host_task is None:
            faults.raise_pending()
        self._check_reachable()
        return self._view

    def _note(
        self, find: Callable[[], Elements], key: Any = None, *, reads: bool = False, writes: bool = False
    ) -> None:
        """To find the elements may cost more than the access, so that waits until a check needs them."""
        task, backend = scheduler.this_thread.host_task, self._backend
        with scheduler.lock:
            if backend.checks and (task is not None or backend.has_host_checks(self.storage)) and len(found := find()):
                part = self._cells_of_field(key) if type(key) is str else None
                backend.note_host_access(self.storage, found, reads=reads, writes=writes, task=task, part=part)

    def _cells_of_field(self, name: str) -> range:
        dtype, first = library("records").field_of(self.storage.dtype, name)
        return range(first, first + len(cells_of(dtype)))

    def _element_at(self, flat: int) -> Elements:
        flat += self.offset or 0
        return range(flat, flat + 1)

    def _elements_of(self, part: Any) -> Elements:
        """Of a view."""
        size = self.storage.dtype.itemsize
        if part.size == 0:
            return range(0)
        start = part.__array_interface__["data"][0] - self.storage.host_bytes.__array_interface__["data"][0]  # type: ignore[union-attr]
        if part.flags.c_contiguous:
            return range(start // size, -(-(start + part.nbytes) // size))
        return np.ravel((start + _offsets(part.shape, part.strides)) // size)

    def _elements_selected(self, key: Any, part: Any) -> Elements:
        """`part` is what NumPy makes of the key."""
        view, indices = self._view, key if type(key) is tuple else (key,)
        if len(indices) == view.ndim == len(self.shape) and all(type(index) is int for index in indices):
            flat = 0
            for index, extent, pitch in zip(indices, self.shape, self.pitch or self.shape, strict=True):
                flat = flat * pitch + index % extent
            return self._element_at(flat)
        if type(key) is str:
            return self._elements_of(view)
        if isinstance(part, np.ndarray) and _is_view(part, view):
            return self._elements_of(part)
        offsets = np.ravel(_offsets(view.shape, view.strides, key))
        return (self.offset or 0) + offsets // self.storage.dtype.itemsize

    def get_on_host(self, key: Any) -> Any:
        view = self._enter()
        if type(key) is int and view.ndim == 1 and 0 <= key < len(view) and view.dtype.names is None:
            self._note(partial(self._element_at, key), reads=True)
            return view[key]
        part = _selected(view, key := _numpy_key(key))
        self._note(partial(self._elements_selected, key, part), key, reads=not _is_view(part, view))
        return part

    def set_on_host(self, key: Any, value: Any) -> None:
        view, key = self._enter(), _numpy_key(key)
        if self.access == "read":
            raise host_fault(Fault.invalid_access, "the host writes through a read-only accessor")
        if type(key) is int and len(self.shape) == 1 and 0 <= key < len(view):
            self._note(partial(self._element_at, key), writes=True)
        else:
            self._note(partial(self._elements_selected, key, _selected(view, key)), key, writes=True)
        view[key] = value

    def _whole(self, *, reads: bool = False, writes: bool = False) -> NDArray[Any]:
        view = self._enter()
        self._note(partial(self._elements_of, view), reads=reads, writes=writes)
        return view

    def __getitem__(self, key: Any) -> Any:
        if on_device():
            return super().__getitem__(key)
        try:
            return self.get_on_host(key)
        except Exception as error:
            hide_own_frames(error)
            raise

    def __setitem__(self, key: Any, value: Any) -> None:
        if on_device():
            return super().__setitem__(key, value)
        try:
            return self.set_on_host(key, value)
        except Exception as error:
            hide_own_frames(error)
            raise

    @public
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._whole().view(), dtype, copy=copy)

    @public
    def tolist(self) -> Any:
        return self._whole(reads=True).tolist()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:  # type: ignore[override]
        """On the host `np.sum(array)` and `expected == array` see the elements. Adding an integer gives a pointer."""
        if on_device() or (ufunc is np.add and method == "__call__" and np.ndim(inputs[0]) == 0):
            return self + inputs[0] if ufunc is np.add else NotImplemented
        is_whole = method != "at" and "where" not in keywords  # Otherwise it is as if the host took views.
        operands = [_as_numpy(each, reads=is_whole) for each in inputs]
        if "out" in keywords:
            keywords["out"] = tuple(_as_numpy(each, writes=is_whole) for each in keywords["out"])
        return getattr(ufunc, method)(*operands, **keywords)


@public
def _as_numpy(value: Any, *, reads: bool = False, writes: bool = False) -> Any:
    return value._whole(reads=reads, writes=writes).view() if isinstance(value, HostArray) else value


def _selected(view: NDArray[Any], key: Any) -> Any:
    try:
        return view[key]
    except IndexError as error:
        if "out of bounds" not in str(error):
            raise
        raise IndexOutOfBounds(Fault.out_of_bounds, f"{error}\n{calling_site().quote()}") from None


def _is_view(part: Any, view: NDArray[Any]) -> bool:
    if isinstance(part, np.ndarray):
        return part.size == 0 or np.may_share_memory(part, view)
    return isinstance(part, np.void)


def _numpy_key(key: Any) -> Any:
    if isinstance(key, Coordinates):
        return key.values
    if isinstance(key, tuple):
        return tuple(int(part) if isinstance(part, (np.integer, Coordinates)) else part for part in key)
    return int(key) if isinstance(key, np.integer) else key
