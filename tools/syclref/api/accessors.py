"""Accessors to buffers, for commands and for the host."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any, Self

from syclref.api import faults, scheduler
from syclref.api.boxes import Box
from syclref.api.buffers import buffer, check_within
from syclref.api.elements import element_type, is_type
from syclref.api.handlers import handler
from syclref.api.host_arrays import HostArray, host_fault
from syclref.api.launches import sizes_of
from syclref.api.modes import BASE_ALIGNMENT, access_mode, target
from syclref.api.ordering import Command
from syclref.api.properties import Property, WithProperties, property, split_properties
from syclref.api.tracebacks import ill_formed, public
from syclref.devices.base import Allocation, Indices
from syclref.errors import Fault, compile_error, errc, exception
from syclref.intrinsics import on_device
from syclref.lang import ranges
from syclref.lang.arrays import Array
from syclref.lang.operators import value_class

__tracebackhide__ = True

_WRITING_ONLY = access_mode.write, access_mode.discard_write
_DISCARDING = access_mode.discard_write, access_mode.discard_read_write


def _named_arguments(keywords: dict[str, Any]) -> list[Any]:
    """Takes them out of the keywords, and gives them in their positional order."""
    mode = keywords.pop("mode", None)
    extent, offset = (keywords.pop(f"access_{name}", keywords.pop(name, None)) for name in ("range", "offset"))
    return [each for each in (mode, extent, offset) if each is not None]


def _buffer_and_rest(arguments: Sequence[Any]) -> tuple[buffer, list[Any]]:
    """Template arguments may come first. The type and the dimensions must be the buffer's."""
    if arguments and isinstance(arguments[0], buffer):
        return arguments[0], [*arguments[1:]]
    position = next((k for k, each in enumerate(arguments) if isinstance(each, buffer)), None)
    if position is None:
        raise ill_formed(f"an accessor takes a buffer, not {type(next(iter(arguments), None)).__name__}")
    source, rest = arguments[position], list(arguments[position + 1 :])
    for each in arguments[:position]:
        if isinstance(each, (access_mode, target)):
            rest.append(each)
        elif (element_type(each) != source.dtype) if is_type(each) else (each != len(source.shape)):
            raise ill_formed(f"{each!r} does not match a buffer of {source.dtype} in {len(source.shape)} dimension(s)")
    return source, rest


@value_class
class _BufferAccessor(HostArray):
    """After the buffer come, in any order, a mode, properties, and a range followed by an offset."""

    origin: tuple[int, ...] | None  # Of a ranged accessor, within its buffer.
    base: int | None  # The flat index at which a sub-buffer starts.

    has_property = WithProperties.has_property
    get_property = WithProperties.get_property

    def _configure(self, source: buffer, arguments: Sequence[Any], keywords: dict[str, Any]) -> None:
        source._check_alive()
        has_offset = "offset" in keywords or "access_offset" in keywords
        modes, places = [], []
        for each in [*arguments, *_named_arguments(keywords)] if keywords else arguments:
            if type(each) is access_mode:
                modes.append(each)
            elif isinstance(each, handler):
                raise ill_formed("an accessor takes one handler, and a host_accessor none")
            elif type(each) is not target:
                places.append(each)
        self._properties: dict[type, Property] = {}
        if places or keywords:
            listed = keywords.pop("properties", ())
            places, self._properties = split_properties(type(self).__name__, places, listed, **keywords)
        if len(modes) > 1 or len(places) > 2:
            raise ill_formed("an accessor takes at most one mode, one range and one offset")
        if has_offset and len(places) < 2:
            raise ill_formed("an accessor with an offset needs a range too")
        self._contents, self._identity = source._contents, object()  # Its copies and pointers have both too.
        mode = modes[0] if modes else access_mode.read_write
        self._reads, self._writes = mode not in _WRITING_ONLY, mode is not access_mode.read
        self._discards = mode in _DISCARDING or property.no_init in self._properties
        if self._discards and not self._writes:
            raise exception(errc.invalid, "a read-only accessor cannot have the property no_init")
        self.base = offset = source._start // source.dtype.itemsize or None
        self.origin, shape, pitch = None, source.shape, None
        if places:
            shape, pitch = sizes_of(places[0]), source.shape
            self.origin = sizes_of(places[1], "an offset") if len(places) == 2 else (0,) * len(shape)
            check_within(source.shape, shape, self.origin)
            offset = (self.base or 0) + ranges.linear(self.origin, pitch)
        Array.__init__(self, source._unbound, shape, offset, pitch, "read_write" if self._writes else "read")

    def _elements(self) -> Indices:
        box = Box.of(self)
        return range(box.start, box.start + box.shape[0]) if len(box.shape) == 1 else box.indices()

    def _bring_to_host(self) -> None:
        self.storage, self._backend = self._contents.host_replica(self.dtype)
        self._contents.move_to(self.storage, self._backend, self._writes)
        self._backend.finish()
        vars(self).pop("_view", None)

    def size(self) -> int:
        return prod(self.shape)

    def get_offset(self) -> ranges.id:
        return ranges.id((0,) * len(self.shape) if self.origin is None else self.origin)

    def begin(self) -> Any:
        if self.origin is not None and len(self.shape) > 1:
            raise compile_error("a ranged accessor of several dimensions has no iterators: use subscripts")
        return self.get_multi_ptr() + (0 if self.origin is None else self.origin[0])

    def flattened(self) -> Array:
        whole = (prod(self.shape if self.pitch is None else self.pitch),)
        if on_device():
            return Array(self.storage, whole, self.base, None, self.access)
        flat = copy.copy(self)
        vars(flat).pop("_view", None)
        vars(flat)["_keeper"] = self  # A pointer keeps its host accessor alive.
        flat.shape, flat.offset, flat.pitch = whole, self.base, None
        return flat

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.dtype}{list(self.shape)}, to the buffer from {self._contents.site}>"


class accessor(_BufferAccessor):
    """`accessor(buffer, [handler], [range, [offset]], [mode], [no_init])`. Without a handler it is a placeholder."""

    @public
    def __init__(self, *given: Any, **keywords: Any) -> None:
        source, arguments = _buffer_and_rest(given)
        group = keywords.pop("handler", None)
        for position, each in enumerate(arguments):
            if isinstance(each, handler):
                group = arguments.pop(position)
                break
        self._configure(source, arguments, keywords)
        self._start = source._start
        self._bound_context = source._properties.get(property.buffer.context_bound)
        self._is_placeholder = group is None
        if group is not None:
            if not isinstance(group, handler):
                raise ill_formed(f"an accessor's handler is that of a command group, not {type(group).__name__}")
            self._bind(group)
            group._buffers = (*group._buffers, source)

    def is_placeholder(self) -> bool:
        return self._is_placeholder

    def _bind(self, group: handler) -> None:
        group._check_open()
        for other in group._accessors:
            if other is self:
                return
            if other._contents is self._contents and other.dtype != self.dtype and (other._writes or self._writes):
                message = f"one command cannot write a buffer that it sees as both {other.dtype} and {self.dtype}"
                raise exception(errc.feature_not_supported, message)
        if 8 * self._start % BASE_ALIGNMENT:
            message = f"the sub-buffer starts at byte {self._start}, but mem_base_addr_align is {BASE_ALIGNMENT} bits"
            raise exception(errc.invalid, message)
        if self._bound_context is not None and self._bound_context.get_context() is not group._queue._context:  # type: ignore[attr-defined]
            raise exception(errc.invalid, "the buffer is bound to another context than this queue's")
        self._backend = group._queue._device._backend
        with scheduler.lock:
            self.storage = self._contents.replica(self._backend, self.dtype)
        vars(self).pop("_view", None)
        group._accessors = (*group._accessors, self)
        group._accessed += (self.storage, self._identity)

    def _preparation(self, together: Sequence[accessor]) -> scheduler.Action:
        """What another accessor of the command needs is not discarded."""
        discards = self._discards and all(each._discards for each in together if each._contents is self._contents)
        return partial(self._prepare, self.storage, self._backend, discards)

    def _prepare(self, allocation: Allocation, backend: Any, discards: bool, command: Command) -> None:
        self._contents.move_to(allocation, backend, self._writes)
        if discards and len(elements := self._elements()):
            backend.note_indeterminate(allocation, elements)

    def _check_reachable(self) -> None:
        if self._identity not in scheduler.this_thread.accessed:
            raise host_fault(
                Fault.invalid_access, "an accessor works only in its command; the host needs a host_accessor"
            )
        if self.storage.host_bytes is None or self.storage not in self._contents._current:
            self._bring_to_host()


class host_accessor(_BufferAccessor):
    """`host_accessor(buffer, [range, [offset]], [mode], [no_init])`

    It waits for the commands that conflict with it, and holds back later ones until its last reference or its `with`
    block ends.
    """

    @public
    def __init__(self, *given: Any, **keywords: Any) -> None:
        source, arguments = _buffer_and_rest(given)
        self._configure(source, arguments, keywords)
        self._buffer: buffer | None = source
        with scheduler.lock:
            self._contents.wait(self._writes)
            faults.raise_pending()
            self._bring_to_host()
            if self._discards and len(elements := self._elements()):
                self._backend.note_indeterminate(self.storage, elements)
            self._hold = self._contents.hold(self._writes)
        weakref.finalize(self, self._hold.release).atexit = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._hold.release()
        self._buffer = None

    def _check_reachable(self) -> None:
        if self._hold.released:
            raise host_fault(Fault.invalid_access, f"the host accessor from {self._hold.site} is used after its end")
