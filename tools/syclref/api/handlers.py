"""`handler`: collects one command and what it requires."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from syclref.api import faults, scheduler, signatures
from syclref.api.attributes import NONE, KernelAttributes
from syclref.api.catalog import HostObject, missing
from syclref.api.events import event, events_in
from syclref.api.launches import IndexSpace, KernelLaunch, index_space
from syclref.api.ordering import Command
from syclref.api.tracebacks import ill_formed, public
from syclref.errors import errc, exception, undefined_behavior
from syclref.ir.types import LaunchKind, Storage
from syclref.sites import Site, calling_site

if TYPE_CHECKING:
    from syclref.api.accessors import accessor
    from syclref.api.bundles import kernel_bundle
    from syclref.api.queues import queue
    from syclref.api.specialization import specialization_id

__tracebackhide__ = True

SINGLE_TASK = (LaunchKind.single_task, (1,), None)


def _transfers() -> Any:
    from syclref.api import transfers

    return transfers


@public
class handler(HostObject):
    """Only `queue.submit` makes one. The defaults are the class's, so that a simple launch pays for none of them."""

    _queue: queue
    _site: Site
    _steps: Sequence[scheduler.Action] | None = None
    _events: Sequence[event] = ()
    _accessors: Sequence[accessor] = ()
    _accessed: Any = ()  # Each accessor's storage and identity. A host task makes it a list, to see those added later.
    _buffers: Sequence[object] = ()  # So that a temporary one is written back after the command, not before it.
    _locals: Sequence[Storage] = ()
    _constants: dict[specialization_id, Any] | None = None
    _bundle: kernel_bundle | None = None
    _relaunch: tuple[IndexSpace, Sequence[Any]] | None = None  # Constants that are set after a launch apply to it.
    _submitted = False

    def __init__(self) -> None:
        raise ill_formed("only queue.submit makes a handler")

    def depends_on(self, events: event | Sequence[event]) -> None:
        self._check_open()
        self._events = (*self._events, *events_in(events))

    def require(self, placeholder: accessor) -> None:
        if not hasattr(placeholder, "_bind"):
            raise ill_formed(f"require takes an accessor, not {type(placeholder).__name__}")
        if placeholder.is_placeholder():
            placeholder._bind(self)

    def single_task(self, *arguments: Any) -> None:
        """`single_task([attributes], kernel)`"""
        self._begin()
        self._launch(SINGLE_TASK, arguments)

    def parallel_for(self, range: Any, *arguments: Any) -> None:
        """`parallel_for(range, [attributes], [reductions], kernel)`"""
        self._begin()
        self._launch(index_space(range), arguments)

    def host_task(self, task: Callable[[], object]) -> None:
        self._begin()
        if not callable(task):
            raise ill_formed(f"a host task is a function, not {type(task).__name__}")
        if hasattr(task, "__code__") and signatures.free_parameters(task):
            raise missing("sycl", "interop_handle")
        self._accessed = [*self._accessed]
        self._steps = (HostTask(self._queue, task, self._accessed),)

    def memcpy(self, dest: Any, src: Any, num_bytes: int | None = None) -> None:
        self._begin()
        self._steps = (_transfers().memcpy(self, dest, src, num_bytes),)

    def copy(self, *arguments: Any, count: int | None = None) -> None:
        """`copy([T], src, dest, [count])`"""
        self._begin()
        self._steps = (_transfers().copy(self, arguments, count),)

    def memset(self, ptr: Any, value: int, num_bytes: int | None = None) -> None:
        self._begin()
        self._steps = (_transfers().memset(self, ptr, value, num_bytes),)

    def fill(self, *arguments: Any, count: int | None = None) -> None:
        """`fill([T], dest, pattern, [count])`"""
        self._begin()
        self._steps = (_transfers().fill(self, arguments, count),)

    def prefetch(self, ptr: Any, num_bytes: int | None = None) -> None:
        """A hint, which is checked and then ignored."""
        self._begin()
        self._steps = (_transfers().hint(self, ptr, num_bytes),)

    def mem_advise(self, ptr: Any, num_bytes: int | None = None, advice: int = 0) -> None:
        self.prefetch(ptr, num_bytes)

    def update_host(self, source: accessor) -> None:
        self._begin()
        self._steps = (_transfers().update_host(self, source),)

    def use_kernel_bundle(self, bundle: kernel_bundle) -> None:
        self._check_open()
        if not hasattr(bundle, "_constants_for"):
            raise ill_formed(f"use_kernel_bundle takes a kernel bundle, not {type(bundle).__name__}")
        self._use_bundle(bundle)
        if self._relaunch is not None:
            self._launch(*self._relaunch)

    def set_specialization_constant(self, name: specialization_id, value: Any) -> None:
        from syclref.api.specialization import with_value

        self._check_no_bundle()
        self._constants = with_value(self._constants or {}, name, value)
        if self._relaunch is not None:
            self._launch(*self._relaunch)

    def get_specialization_constant(self, name: specialization_id) -> Any:
        from syclref.api.specialization import value_in

        self._check_no_bundle()
        return value_in(self._constants or {}, name)

    def _use_bundle(self, bundle: kernel_bundle) -> None:
        if self._constants is not None and self._bundle is None:
            raise exception(errc.invalid, "a kernel bundle cannot be used after set_specialization_constant")
        self._bundle, self._constants = bundle, bundle._constants_for(self._queue._context)

    def _check_no_bundle(self) -> None:
        self._check_open()
        if self._bundle is not None:
            raise exception(errc.invalid, "after use_kernel_bundle, specialization constants are the bundle's")

    def _check_open(self) -> None:
        if self._submitted:
            raise exception(errc.invalid, "a handler cannot be used after its command group function has returned")

    def _begin(self) -> None:
        """Reports name the line of the command, not that of the submit."""
        self._check_open()
        if self._steps is not None:
            raise exception(errc.invalid, f"a command group holds one command, and has the one at {self._site}")
        self._site = calling_site(own_frames=2)  # this and a method

    def _launch(self, space: IndexSpace, arguments: Sequence[Any]) -> None:
        if not arguments:
            raise ill_formed("the last argument of a launch is the kernel, which is missing")
        self._relaunch = space, arguments
        kernel = arguments[-1]
        if not callable(kernel) and hasattr(kernel, "get_kernel_bundle"):
            self._use_bundle(kernel.get_kernel_bundle())
            kernel = kernel._function
        if self._bundle is not None:
            self._bundle._check_contains(kernel)
        if len(arguments) == 1:
            self._steps = (KernelLaunch(self, kernel, space),)
            return
        attributes, reductions = NONE, []
        for argument in arguments[:-1]:
            if isinstance(found := getattr(argument, "kernel_attributes", argument), KernelAttributes):
                attributes |= found
            else:
                reductions.append(argument)
        if kernel is not arguments[-1] and attributes._replace(checks=NONE.checks) != NONE:
            raise ill_formed("a sycl.kernel is already compiled, so its launch cannot give it attributes")
        if reductions:
            from syclref.api.reductions import reducing_steps

            self._steps = reducing_steps(self, kernel, space, reductions, attributes)
        else:
            self._steps = (KernelLaunch(self, kernel, space, (), attributes),)


class HostTask:
    """An action for the scheduler. What it raises is an asynchronous error, unless it is undefined behaviour."""

    def __init__(self, owner: queue, task: Callable[[], object], accessed: Sequence[object]) -> None:
        self.owner = owner
        self.accessed = accessed
        self.task = task

    def __call__(self, command: Command) -> None:
        scheduler.finish_device()
        thread = scheduler.this_thread
        outer, thread.host_task, thread.accessed = (thread.host_task, thread.accessed), command, self.accessed
        try:
            self.task()
        except undefined_behavior:
            raise
        except Exception as error:
            faults.keep_asynchronous(self.owner, self.owner._async_handler, error)
        finally:
            thread.host_task, thread.accessed = outer
