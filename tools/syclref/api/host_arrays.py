"""The host's side of an array: NumPy's indexing, with each access shown to the device's checks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from math import prod
from typing import Any

import numpy as np

from syclref.api import faults, scheduler
from syclref.api.chains import is_subscripted_again
from syclref.api.elements import natural
from syclref.api.selections import View, cells_selected, cells_viewed, view_at
from syclref.api.tracebacks import hide_own_frames, public
from syclref.devices.base import Allocation, Device, Indices
from syclref.errors import Fault, failed_check, undefined_behavior
from syclref.intrinsics import element_access, on_device
from syclref.lang.arrays import Array
from syclref.lang.ranges import Coordinates
from syclref.sites import calling_site

__tracebackhide__ = True


class IndexOutOfBounds(undefined_behavior, IndexError):
    """On the host it is Python's error too."""


def host_fault(kind: Fault, message: str) -> Exception:
    return failed_check(kind, message, calling_site())


def byte_strides(pitch: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    return tuple(prod(pitch[axis + 1 :]) * itemsize for axis in range(len(pitch)))


class HostArray(Array):
    """An array that the host can reach too. A slice, a row or a structure that is kept is a NumPy view."""

    storage: Allocation
    _backend: Device

    def _check_reachable(self) -> None:
        raise NotImplementedError

    @cached_property
    def _view(self) -> View:
        dtype = self.storage.dtype
        if 0 in self.shape:
            return natural(np.empty(self.shape, dtype))
        strides = byte_strides(self.pitch or self.shape, dtype.itemsize)
        view = np.ndarray(self.shape, dtype, self.storage.host_bytes, (self.offset or 0) * dtype.itemsize, strides)
        view.flags.writeable = self.access != "read"
        return natural(view)

    def _enter(self) -> View:
        if faults.pending and scheduler.this_thread.host_task is None:
            faults.raise_pending()
        self._check_reachable()
        return self._view

    def _note(self, find: Callable[[], Indices], *, reads: bool = False, writes: bool = False) -> None:
        """To find the cells may cost more than the access, so that waits until a check needs them."""
        task, backend = scheduler.this_thread.host_task, self._backend
        with scheduler.lock:
            if backend.checks and (task is not None or backend.has_host_checks(self.storage)) and len(found := find()):
                backend.note_host_access(self.storage, found, reads=reads, writes=writes, task=task)

    def _cells_at(self, flat: int) -> Indices:
        flat += self.offset or 0
        return self.storage.cells_of_elements(range(flat, flat + 1))

    def _cells_selected(self, view: View, key: Any) -> Indices:
        indices = key if type(key) is tuple else (key,)
        if view is self._view and len(indices) == len(self.shape) and all(type(index) is int for index in indices):
            flat = 0
            for index, extent, pitch in zip(indices, self.shape, self.pitch or self.shape, strict=True):
                flat = flat * pitch + index % extent
            return self._cells_at(flat)
        return cells_selected(self.storage, view, key)

    def get_on_host(self, key: Any) -> Any:
        view = self._enter()
        if type(key) is int and view.ndim == 1 and 0 <= key < len(view) and view.dtype.names is None:
            self._note(partial(self._cells_at, key), reads=True)
            return view[key]
        return self._read(view, key)

    def set_on_host(self, key: Any, value: Any) -> None:
        view = self._enter()
        if type(key) is int and len(self.shape) == 1 and 0 <= key < len(view) and self.access != "read":
            self._note(partial(self._cells_at, key), writes=True)
            view[key] = value
        else:
            self._write(view, key, value)

    def _read(self, view: View, key: Any) -> Any:
        part = _selected(view, key := _numpy_key(view, key))
        is_view = _is_view(part, view)
        if is_view and is_subscripted_again():
            return _Link(self, part if isinstance(part, np.ndarray) else view_at(view, key))
        self._note(partial(self._cells_selected, view, key), reads=not is_view)
        return part

    def _write(self, view: View, key: Any, value: Any) -> None:
        if self.access == "read":
            raise host_fault(Fault.invalid_access, "the host writes through a read-only accessor")
        _selected(view, key := _numpy_key(view, key))
        self._note(partial(self._cells_selected, view, key), writes=True)
        view[key] = value

    def _whole(self, *, reads: bool = False, writes: bool = False) -> View:
        view = self._enter()
        self._note(partial(cells_viewed, self.storage, view), reads=reads, writes=writes)
        return view

    @element_access
    def __getitem__(self, key: Any) -> Any:
        if on_device():
            return super().__getitem__(key)
        try:
            return self.get_on_host(key)
        except Exception as error:
            hide_own_frames(error)
            raise

    @element_access
    def __setitem__(self, key: Any, value: Any) -> None:
        if on_device():
            return super().__setitem__(key, value)
        try:
            return self.set_on_host(key, value)
        except Exception as error:
            hide_own_frames(error)
            raise

    @public
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> View:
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


class _Link:
    """Stands for `grid[1]` in `grid[1][2]`, so that only what the last subscript selects is touched."""

    def __init__(self, array: HostArray, view: View) -> None:
        self._array, self._view = array, view

    @public
    def __getitem__(self, key: Any) -> Any:
        return self._array._read(self._view, key)

    @public
    def __setitem__(self, key: Any, value: Any) -> None:
        self._array._write(self._view, key, value)


@public
def _as_numpy(value: Any, *, reads: bool = False, writes: bool = False) -> Any:
    return value._whole(reads=reads, writes=writes).view() if isinstance(value, HostArray) else value


def _selected(view: View, key: Any) -> Any:
    try:
        return view[key] if view.ndim or view.dtype.names is None else view[()][key]
    except IndexError as error:
        if "out of bounds" not in str(error):
            raise
        raise IndexOutOfBounds(Fault.out_of_bounds, f"{error}\n{calling_site().quote()}") from None


def _is_view(part: Any, view: View) -> bool:
    if isinstance(part, np.ndarray):
        return part.size == 0 or np.may_share_memory(part, view)
    return isinstance(part, np.void)


def _numpy_key(view: View, key: Any) -> Any:
    if isinstance(key, Coordinates):
        return key.values
    if isinstance(key, tuple):
        return tuple(int(part) if isinstance(part, (np.integer, Coordinates)) else part for part in key)
    if isinstance(key, (int, np.integer)) and view.ndim == 0 and view.dtype.names:
        return view.dtype.names[key]  # A structure's fields have numbers too.
    return int(key) if isinstance(key, np.integer) else key
