"""The host's side of an array: NumPy's indexing, with each access shown to the device's checks."""

from __future__ import annotations

from functools import cached_property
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
from syclref.lang.arrays import Array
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

    def _note(self, elements: Elements, *, reads: bool = False, writes: bool = False) -> None:
        if len(elements):
            task = scheduler.this_thread.host_task
            with scheduler.lock:
                self._backend.note_host_access(self.storage, elements, reads=reads, writes=writes, task=task)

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

    def _select(self, view: NDArray[Any], key: Any) -> tuple[Any, Elements, bool]:
        """What NumPy makes of the key, the elements that this involves, and whether it is a view of them."""
        try:
            part = view[key]
        except IndexError as error:
            if "out of bounds" not in str(error):
                raise
            raise IndexOutOfBounds(Fault.out_of_bounds, f"{error}\n{calling_site().quote()}") from None
        indices = key if type(key) is tuple else (key,)
        if len(indices) == view.ndim == len(self.shape) and all(type(index) is int for index in indices):
            flat = 0
            for index, extent, pitch in zip(indices, self.shape, self.pitch or self.shape, strict=True):
                flat = flat * pitch + index % extent
            return part, self._element_at(flat), isinstance(part, np.void)
        if isinstance(part, np.ndarray) and (part.size == 0 or np.may_share_memory(part, view)):
            return part, self._elements_of(part), True
        offsets = np.ravel(_offsets(view.shape, view.strides, key))
        return part, (self.offset or 0) + offsets // self.storage.dtype.itemsize, isinstance(part, np.void)

    def get_on_host(self, key: Any) -> Any:
        view = self._enter()
        if type(key) is int and view.ndim == 1 and 0 <= key < len(view) and view.dtype.names is None:
            self._note(self._element_at(key), reads=True)
            return view[key]
        part, elements, is_view = self._select(view, _numpy_key(key))
        self._note(elements, reads=not is_view)
        return part

    def set_on_host(self, key: Any, value: Any) -> None:
        view, key = self._enter(), _numpy_key(key)
        if self.access == "read":
            raise host_fault(Fault.invalid_access, "the host writes through a read-only accessor")
        is_plain = type(key) is int and len(self.shape) == 1 and 0 <= key < len(view)
        self._note(self._element_at(key) if is_plain else self._select(view, key)[1], writes=True)
        view[key] = value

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
        view = self._enter()
        self._note(self._elements_of(view))
        return np.array(view.view(), dtype, copy=copy)

    @public
    def tolist(self) -> Any:
        view = self._enter()
        self._note(self._elements_of(view), reads=True)
        return view.tolist()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:  # type: ignore[override]
        """On the host `np.sum(array)` and `expected == array` see the elements. Adding an integer gives a pointer."""
        if on_device() or (ufunc is np.add and method == "__call__" and np.ndim(inputs[0]) == 0):
            return self + inputs[0] if ufunc is np.add else NotImplemented
        if "out" in keywords:
            keywords["out"] = tuple(map(_as_numpy, keywords["out"]))
        return getattr(ufunc, method)(*map(_as_numpy, inputs), **keywords)


def _as_numpy(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, HostArray) else value


def _numpy_key(key: Any) -> Any:
    if isinstance(key, Coordinates):
        return key.values
    if isinstance(key, tuple):
        return tuple(int(part) if isinstance(part, (np.integer, Coordinates)) else part for part in key)
    return int(key) if isinstance(key, np.integer) else key
