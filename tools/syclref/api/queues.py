"""`queue`: submits command groups, and waits for them."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter_ns
from typing import Any
from weakref import ref

from syclref.api import faults, scheduler
from syclref.api.descriptors import Descriptor, ask
from syclref.api.events import event, events_in
from syclref.api.handlers import SINGLE_TASK, handler
from syclref.api.launches import KernelLaunch, index_space
from syclref.api.ordering import NOTHING, Command, Past, Period
from syclref.api.platforms import context, device, is_sycl_queue, select
from syclref.api.properties import WithProperties, property, split_properties
from syclref.api.tracebacks import ill_formed, public
from syclref.sites import calling_site

__tracebackhide__ = True

Events = event | Sequence[event]


def _shortcut(name: str) -> Callable[..., event]:
    """A command group with one call of the handler's method. Events may come among the arguments, as in C++."""

    def submit(self: queue, *arguments: Any, depends_on: Events = (), **keywords: Any) -> event:
        group = self._new_handler(depends_on)
        getattr(group, name)(*_without_events(group, arguments), **keywords)
        return self._enqueue(group)

    submit.__name__ = submit.__qualname__ = name
    return submit


def _without_events(group: handler, arguments: Sequence[Any]) -> list[Any]:
    others = []
    for argument in arguments:
        listed = argument if isinstance(argument, (list, tuple)) else (argument,)
        if all(isinstance(each, event) for each in listed):
            group.depends_on(listed)
        else:
            others.append(argument)
    return others


@public
class queue(WithProperties):
    """`queue([context], [device | selector | name | dpctl.SyclQueue], [async_handler], [properties])`"""

    def __init__(self, *arguments: Any, async_handler: Any = None, properties: Any = (), **keywords: Any) -> None:
        given, selector = keywords.pop("context", None), keywords.pop("device", None)
        rest, self._properties = split_properties("queue", arguments, properties, **keywords)
        if rest and isinstance(rest[0], context):
            given = rest.pop(0)
        if rest and callable(rest[-1]):
            from syclref.api.selectors import is_selector

            if len(rest) > 1 or selector or not (async_handler or is_selector(rest[-1])):
                async_handler = rest.pop()
        if len(rest) > 1:
            raise ill_formed("a queue takes a context, a device, an asynchronous handler and properties, in that order")
        selector = rest[0] if rest else selector
        self._device: device = given._device if given and selector is None else select(selector)
        self._context: context = given or self._device._platform._default_context
        self._context._require(self._device)
        self._sycl_queue = (
            selector if is_sycl_queue(selector) else getattr(self._device._backend, "default_queue", None)
        )
        self._async_handler = async_handler or self._context._async_handler
        self._in_order = property.queue.in_order in self._properties
        self._profiles = property.queue.enable_profiling in self._properties
        self._period = Period()
        self._last: Command | None = None  # Since the last wait.
        self._followed = Past()  # Waiting for this queue waits for these too.

    def get_backend(self) -> str:
        return self._device.get_backend()

    def get_context(self) -> context:
        return self._context

    def get_device(self) -> device:
        return self._device

    def is_in_order(self) -> bool:
        return self._in_order

    def get_info(self, descriptor: Descriptor) -> Any:
        return ask(descriptor, "queue", self)

    def submit(
        self, command_group: Callable[[handler], object], secondary: queue | None = None, *, depends_on: Events = ()
    ) -> event:
        """SYCL lets an implementation never fall back on the secondary queue."""
        group = self._new_handler(depends_on)
        try:
            command_group(group)
        finally:
            group._submitted = True
        return self._enqueue(group)

    def single_task(self, *arguments: Any, depends_on: Events = ()) -> event:
        """`single_task([events], [attributes], kernel)`"""
        group = self._new_handler(depends_on)
        group._launch(SINGLE_TASK, arguments if len(arguments) == 1 else _without_events(group, arguments))
        return self._enqueue(group)

    def parallel_for(self, range: Any, *arguments: Any, depends_on: Events = ()) -> event:
        """`parallel_for(range, [events], [attributes], [reductions], kernel)`"""
        group = self._new_handler(depends_on)
        group._launch(index_space(range), arguments if len(arguments) == 1 else _without_events(group, arguments))
        return self._enqueue(group)

    memcpy = _shortcut("memcpy")
    copy = _shortcut("copy")
    memset = _shortcut("memset")
    fill = _shortcut("fill")
    prefetch = _shortcut("prefetch")
    mem_advise = _shortcut("mem_advise")
    update_host = _shortcut("update_host")
    host_task = _shortcut("host_task")

    def wait(self) -> None:
        with scheduler.lock:
            scheduler.wait_until(self._is_issued)
            if self._last is not None:
                self._period.awaited = True
                self._period, self._last = Period(), None
                if self._followed:
                    self._followed.mark_awaited()
                    self._followed.clear()
            faults.raise_pending()

    def wait_and_throw(self) -> None:
        self.wait()
        faults.deliver(self)

    def throw_asynchronous(self) -> None:
        faults.deliver(self)
        faults.raise_pending()

    @builtins.property
    def sycl_queue(self) -> Any:
        """The `dpctl.SyclQueue` behind a queue of the dpctl device."""
        if self._sycl_queue is None:
            raise AttributeError(f"{self!r} has no sycl_queue, since it is not of the dpctl device")
        return self._sycl_queue

    def __repr__(self) -> str:
        return f"queue({self._device._backend.name!r})"

    def _directed[Result](self, work: Callable[..., Result]) -> Callable[..., Result]:
        """Work for the device, which on dpctl goes to this queue's own `SyclQueue`."""
        backend: Any = self._device._backend
        return work if self._sycl_queue is None else partial(backend.through, self._sycl_queue, work)

    def _is_issued(self) -> bool:
        task = scheduler.this_thread.host_task
        return not scheduler.holds_back(self._period) and (task is None or task.chain.period is not self._period)

    def _new_handler(self, depends_on: Events) -> handler:
        group = object.__new__(handler)
        group._queue, group._site = self, calling_site(own_frames=3)  # this, a public method and its wrapper
        if depends_on:
            group._events = events_in(depends_on)
        return group

    def _predecessors(self, group: handler) -> Past:
        after = Past()
        if self._in_order and self._last is not None:
            after.add(self._last)
        for dependency in group._events:
            if dependency._command is not None:
                after.add(dependency._command)
        for accessor in group._accessors:
            after.merge(accessor._contents.conflicts(accessor._writes))
        return after

    def _enqueue(self, group: handler) -> event:
        steps, backend = group._steps or (), self._device._backend
        made = event()
        with scheduler.lock:
            ordered = group._events or group._accessors or (self._in_order and self._last)
            command = Command(group._site, self._period, self._predecessors(group) if ordered else NOTHING)
            made._command, made._queue, self._last = command, self, command
            if not self._in_order:
                command.event = ref(made)
            if command.past:
                self._followed.merge(command.past)
            if group._events:
                made._dependencies = [ref(dependency) for dependency in group._events]
            holds: list[scheduler.Hold] = []
            if group._accessors:
                for accessor in group._accessors:
                    holds += accessor._contents.record(command, accessor._writes)
                steps = (*(accessor._preparation(group._accessors) for accessor in group._accessors), *steps)
            if self._profiles:
                made._times = [perf_counter_ns()]
                steps = (partial(_stamp, made._times), *steps, partial(_stamp, made._times))
            action = steps[0] if len(steps) == 1 else partial(_take_steps, steps)
            if self._sycl_queue is not None:
                action = self._directed(action)
            if scheduler.can_start(command, holds):
                scheduler.start(command, backend, action)
            else:
                for step in steps:
                    if isinstance(step, KernelLaunch):
                        step.keep_captures()
                scheduler.defer(command, backend, action, holds)
        return made


def has_waiting_commands(queue: queue) -> bool:
    """Whether a command of the queue cannot start yet, or is the running host task. `wait()` completes all others."""
    return not queue._is_issued()


def _take_steps(steps: Sequence[scheduler.Action], command: Command) -> None:
    for step in steps:
        step(command)


def _stamp(times: list[int], command: Command) -> None:
    scheduler.finish_device()
    times.append(perf_counter_ns())
