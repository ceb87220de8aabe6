"""`event`: a handle on a submitted command."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any
from weakref import ref

from syclref.api import faults, scheduler
from syclref.api.catalog import HostObject
from syclref.api.descriptors import Descriptor, ask
from syclref.api.ordering import Command
from syclref.api.platforms import select
from syclref.api.tracebacks import ill_formed, public
from syclref.errors import errc, exception

if TYPE_CHECKING:
    from syclref.api.queues import queue

__tracebackhide__ = True


@public
class event(HostObject):
    """One that is constructed directly is complete."""

    _command: Command | None = None
    _queue: queue | None = None
    _dependencies: Sequence[ref[event]] = ()  # Weak, or the last event would keep all those before it.
    _times: list[int] | None = None  # submit, start and end

    def wait(self: event | Iterable[event]) -> None:
        """`event.wait(events)` waits for several."""
        with scheduler.lock:
            for each in events_in(self):
                if (command := each._command) is not None:
                    scheduler.wait_until(command.is_issued)
                    command.mark_awaited()
            faults.raise_pending()

    def wait_and_throw(self: event | Iterable[event]) -> None:
        events = events_in(self)
        event.wait(events)
        for waited in list(faults.undelivered):
            if any(each._queue is not None and each._queue._context is waited._context for each in events):
                faults.deliver(waited)

    def get_wait_list(self) -> list[event]:
        return [found for dependency in self._dependencies if (found := dependency()) is not None]

    def get_backend(self) -> str:
        return (self._queue or select()).get_backend()

    def get_info(self, descriptor: Descriptor) -> Any:
        return ask(descriptor, "event", self)

    def get_profiling_info(self, descriptor: Descriptor) -> Any:
        if self._times is None:
            raise exception(errc.invalid, "the event's queue was not given sycl.property.queue.enable_profiling")
        return ask(descriptor, "event_profiling", self)


def events_in(given: object) -> Sequence[event]:
    """One event, or several."""
    if isinstance(given, event):
        return (given,)
    events = tuple(given) if isinstance(given, Iterable) else (given,)
    for each in events:
        if not isinstance(each, event):
            raise ill_formed(f"expected an event or a list of events, not {type(each).__name__}")
    return events
