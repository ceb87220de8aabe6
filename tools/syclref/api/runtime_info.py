"""The descriptors of queues, events and kernels."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, NoReturn

from syclref.api import scheduler
from syclref.api.attributes import attributes_of
from syclref.api.catalog import Scope
from syclref.api.descriptors import Descriptor
from syclref.devices.base import KernelTraits
from syclref.errors import errc, exception
from syclref.lang import ranges

if TYPE_CHECKING:
    from syclref.api import bundles, platforms

__tracebackhide__ = True


class event_command_status(StrEnum):
    submitted = auto()
    running = auto()
    complete = auto()


class queue(metaclass=Scope):
    _path = "sycl.info.queue"

    context = Descriptor(lambda subject: subject.get_context())
    device = Descriptor(lambda subject: subject.get_device())


def _status(subject: Any) -> event_command_status:
    """To learn that a command is complete is as good as waiting for it."""
    if subject._command is not None and not subject._command.is_issued():
        running = subject._command is scheduler.this_thread.host_task
        return event_command_status.running if running else event_command_status.submitted
    subject.wait()
    return event_command_status.complete


class event(metaclass=Scope):
    _path = "sycl.info.event"

    command_execution_status = Descriptor(_status)


def _time_after_waiting(index: int) -> Descriptor:
    def answer(subject: Any) -> int:
        subject.wait()
        return int(subject._times[min(index, len(subject._times) - 1)])  # A command that failed has no end.

    return Descriptor(answer)


class event_profiling(metaclass=Scope):
    _path = "sycl.info.event_profiling"

    command_submit = Descriptor(lambda subject: subject._times[0])
    command_start = _time_after_waiting(1)
    command_end = _time_after_waiting(2)


def _only_for(name: str, kernels: str) -> Descriptor:
    def refuse(*subjects: object) -> NoReturn:
        raise exception(errc.invalid, f"{name} can be asked only of {kernels}")

    return Descriptor(refuse)


def _attribute_text(subject: Any) -> str:
    given = attributes_of(subject._function)
    sizes = {
        "reqd_work_group_size": given.work_group_size,
        "work_group_size_hint": given.work_group_size_hint,
        "reqd_sub_group_size": given.sub_group_size and (given.sub_group_size,),
    }
    return " ".join(f"{name}({','.join(map(str, size))})" for name, size in sizes.items() if size)


class kernel(metaclass=Scope):
    _path = "sycl.info.kernel"

    num_args = _only_for("num_args", "a built-in kernel, or one from a backend")
    attributes = Descriptor(_attribute_text)


def kernel_traits(kernel: bundles.kernel, device: platforms.device) -> KernelTraits:
    """What a device knows about a `sycl.kernel` once it has built it."""
    return kernel._compiled(device).program.executable.traits


def _trait(name: str) -> Descriptor:
    return Descriptor(lambda subject, target: getattr(kernel_traits(subject, target), name))


def _required_work_group(subject: Any, target: Any) -> ranges.range:
    """Fewer than three dimensions are padded as a launch's are: the last still varies fastest."""
    sizes = subject._compiled(target).attributes.work_group_size
    return ranges.range((0, 0, 0) if sizes is None else (1, 1, *sizes)[-3:])


class kernel_device_specific(metaclass=Scope):
    _path = "sycl.info.kernel_device_specific"

    global_work_size = _only_for("global_work_size", "a built-in kernel, or on a custom device")
    work_group_size = _trait("work_group_size")
    compile_work_group_size = Descriptor(_required_work_group)
    preferred_work_group_size_multiple = _trait("preferred_work_group_size_multiple")
    private_mem_size = _trait("private_mem_size")
    max_num_sub_groups = _trait("max_num_sub_groups")
    compile_num_sub_groups = Descriptor(lambda subject, target: 0)  # No attribute of SYCL 2020 specifies it.
    max_sub_group_size = _trait("max_sub_group_size")
    compile_sub_group_size = Descriptor(
        lambda subject, target: subject._compiled(target).attributes.sub_group_size or 0
    )
