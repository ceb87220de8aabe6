"""Every public host call of the runtime, as a statement that runtime.py times, and the objects that they work on."""

from importlib.util import find_spec
from itertools import islice
from types import FunctionType
from typing import NamedTuple

import numpy as np
import syclref as sycl


class Size(NamedTuple):
    elements: int  # in each array and buffer
    count: int  # of the allocations and events that are alive, and of the calls in a sequence
    kernels: int  # in each bundle


class Call(NamedTuple):
    """Beside ours, NumPy's and dpctl's own ways to do the same."""

    ours: str
    numpy: str | None = None
    dpctl: str | None = None


SMALL, LARGE = Size(10, 10, 1), Size(4_000_000, 10_000, 100)


def cpu_devices():
    return ["reference", *(["dpctl:opencl:cpu"] if find_spec("dpctl") else [])]


def objects(device, size):
    """The names that statements use."""
    n, count, q = size.elements, size.count, sycl.queue(device, enable_profiling=True)
    dev, ctx, states = q.get_device(), q.get_context(), sycl.bundle_state
    profiled, q = q, sycl.queue(dev)
    values, target = np.ones(n, np.int32), np.ones(n, np.int32)
    shared, other, total = (sycl.malloc_shared(np.int32, each, q) for each in (n, n, 1))
    grid, remote = sycl.malloc_shared(np.int32, (n // 2, 2), q), sycl.malloc_device(np.int32, n, q)
    alive = [sycl.malloc_shared(np.int32, 1, q) for _ in range(count)]
    events = [q.fill(array, 1) for array in (shared, other, total, grid, remote, *alive)]
    done = q.host_task(lambda: None, depends_on=events)
    timed = profiled.fill(total, 0, depends_on=done)
    timed.wait()
    buf, rows = sycl.buffer(values.copy(), sycl.property.buffer.use_host_ptr), sycl.buffer(values.reshape(-1, 2).copy())
    placeholder, held = sycl.accessor(buf, sycl.no_init), sycl.host_accessor(sycl.buffer(values.copy()))
    constant, local = sycl.specialization_id(np.int32, 1), sycl.local_accessor(np.int32)

    def fill(i):
        shared[i] = 1

    def task():
        total[0] = 0

    def add(i, reducer):
        reducer.combine(other[i])

    def larger(a, b):
        return max(a, b)

    def scaled(i: sycl.item[1], kh: sycl.kernel_handler):
        shared[i] = kh.get_specialization_constant(constant)

    copies = (
        FunctionType(scaled.__code__.replace(), globals(), closure=scaled.__closure__) for _ in range(size.kernels)
    )
    ids = [sycl.get_kernel_id(_annotated_as(scaled, copy)) for copy in copies]
    source, compiled, bundle = (sycl.get_kernel_bundle(state, ctx, ids) for state in states)
    kernel, spread, platform = bundle.get_kernel(ids[-1]), sycl.span(shared), dev.get_platform()
    return {
        "islice": islice,
        "np": np,
        "sycl": sycl,
        "info": sycl.info,
        "i32": np.int32,
        **locals(),
        **_peers(q, remote),
    }


def _annotated_as(original, copy):
    copy.__annotations__ = original.__annotations__
    return copy


def _peers(q, remote):
    if q.get_backend() != "dpctl":
        return {}
    import dpctl
    import dpctl.memory

    return {"dpctl": dpctl, "their_q": q.sycl_queue, "theirs": dpctl.memory.as_usm_memory(remote)}


def getters(subject, names):
    return [f"{subject}.{name}()" for name in names.split()]


def descriptors(subject, *scopes, ask="get_info", rest=""):
    """Each of them, but for a template and those that SYCL makes an error here."""
    refused = ("num_args", "global_work_size", "max_work_item_sizes", "parent_device")
    names = (f"{scope}.{name}" for scope in scopes for name in vars(getattr(sycl.info, scope)) if name[0] != "_")
    return [f"{subject}.{ask}(info.{name}{rest})" for name in names if not name.endswith(refused)]


def group(*statements):
    return [f"q.submit(lambda h: {statement}).wait()" for statement in statements]


def allocations(*calls):
    return [f"sycl.free(sycl.{call}, q)" for call in calls]


KINDS = ("device", "host", "shared")
FAMILIES = {
    "Devices and contexts": [
        Call("sycl.device(device)", dpctl="dpctl.SyclDevice('opencl:cpu')"),
        Call("sycl.context(dev)", dpctl="dpctl.SyclContext(their_q.sycl_device)"),
        *("sycl.platform(device)", "sycl.device.get_devices()", "sycl.platform.get_platforms()"),
        *("sycl.device(sycl.aspect_selector('cpu'))", "dev.has('fp64')", "platform.has('fp64')"),
        *getters("dev", "get_backend get_platform is_cpu is_gpu is_accelerator"),
        *("sycl.any_device_has('fp64')", "sycl.all_devices_have('fp64')"),
        *getters("platform", "get_backend get_devices"),
        *getters("ctx", "get_backend get_platform get_devices"),
    ],
    "Information descriptors": [
        *(*descriptors("platform", "platform"), *descriptors("dev", "device")),
        *("dev.get_info(info.device.max_work_item_sizes[3])", *descriptors("ctx", "context")),
        *(*descriptors("q", "queue"), *descriptors("done", "event"), *descriptors("kernel", "kernel")),
        *descriptors("timed", "event_profiling", ask="get_profiling_info"),
        *descriptors("kernel", "kernel_device_specific", rest=", dev"),
    ],
    "Queues and events": [
        Call("sycl.queue(dev)", dpctl="dpctl.SyclQueue(their_q.sycl_context, their_q.sycl_device)"),
        Call("q.wait()", dpctl="their_q.wait()"),
        *getters("q", "get_backend get_context get_device is_in_order wait_and_throw throw_asynchronous"),
        *getters("done", "wait wait_and_throw get_backend get_wait_list"),
        *(
            "sycl.event()",
            "sycl.event.wait(events)",
            "sycl.exception_list().size()",
            "sycl.property_list(sycl.no_init)",
        ),
        *("q.has_property(sycl.property.queue.in_order)", "buf.get_property(sycl.property.buffer.use_host_ptr)"),
        *("q.host_task(lambda: None).wait()", *group("h.host_task(lambda: None)", "h.depends_on(events)")),
    ],
    "USM": [
        *(
            Call(
                *allocations(f"malloc_{kind}(i32, n, q)"),
                "np.empty(n, i32)",
                f"dpctl.memory.{name}(4 * n, queue=their_q)",
            )
            for kind, name in zip(KINDS, ("MemoryUSMDevice", "MemoryUSMHost", "MemoryUSMShared"), strict=True)
        ),
        *allocations(*(f"aligned_alloc_{kind}(i32, 64, n, q)" for kind in KINDS)),
        *allocations("malloc(i32, n, q, sycl.usm.alloc.host)", "aligned_alloc(i32, 64, n, q, sycl.usm.alloc.host)"),
        *("sycl.get_pointer_type(shared, ctx)", "sycl.get_pointer_device(shared, ctx)", "shared + 1"),
        *getters("shared", "begin end cbegin rbegin rend crbegin crend byte_size empty get_multi_ptr get_range"),
    ],
    "Copies and fills": [
        Call("q.memcpy(remote, values).wait()", "target[:] = values", "their_q.memcpy(theirs, values, 4 * n)"),
        Call("q.memcpy(target, remote).wait()", "target[:] = values", "their_q.memcpy(target, theirs, 4 * n)"),
        Call("q.copy(other, shared).wait()", "target[:] = values"),
        Call("q.memset(remote, 0).wait()", "target.fill(0)", "theirs.memset(0)"),
        Call("q.fill(remote, 7).wait()", "target.fill(7)"),
        Call("q.fill(target, 7).wait()", "target.fill(7)"),
        *("q.prefetch(shared).wait()", "q.mem_advise(shared, 4 * n, 0).wait()"),
        *group("h.memcpy(remote, values)", "h.copy(values, remote)", "h.memset(remote, 0)", "h.fill(remote, 7)"),
        *group("h.prefetch(shared)", "h.mem_advise(shared, 4 * n, 0)"),
    ],
    "Host access": [
        *(
            Call(form.format("shared"), form.format("target"))
            for form in ("{}[5]", "{}[5] = 1", "{}[:] = 1", "{}[::2]")
        ),
        *(
            Call(form.format("shared"), form.format("target"))
            for form in ("{}[::2] = 1", "np.asarray({})", "np.sum({})")
        ),
        *(Call(form.format("shared"), form.format("target")) for form in ("{}.tolist()", "{}[values]")),
        *(Call(form.format("grid"), form.format("target.reshape(-1, 2)")) for form in ("{}[3, 1]", "{}[:, 1] = 1")),
        *(Call(form.format("held"), form.format("target")) for form in ("{}[5]", "{}[:] = 1")),
    ],
    "Buffers and accessors": [
        Call("sycl.buffer(values)", "values.copy()"),
        *("sycl.buffer(i32, n)", "sycl.buffer(buf, 0, n // 2)", "buf.reinterpret(np.float32)"),
        *("buf.set_final_data(None)", *getters("buf", "get_range size byte_size is_sub_buffer set_write_back")),
        *("sycl.accessor(buf)", "sycl.host_accessor(buf)", "buf.get_host_access(sycl.read_only)"),
        *("sycl.host_accessor(buf, sycl.no_init)[:] = 1", "sycl.host_accessor(rows, (n // 2, 1), sycl.no_init)[:] = 1"),
        *getters("placeholder", "size get_offset begin is_placeholder"),
        *("placeholder.has_property(sycl.no_init)", "local.size()", "q.update_host(sycl.accessor(buf)).wait()"),
        *group("h.require(sycl.accessor(buf))", "buf.get_access(h)", "sycl.local_accessor(i32, 64, h)"),
        *group("h.update_host(sycl.accessor(buf, h))", "h.fill(sycl.accessor(buf, h, sycl.no_init), 1)"),
        Call(*group("h.fill(sycl.accessor(rows, h, (n // 2, 1)), 1)"), "target.reshape(-1, 2)[:, 0] = 1"),
        Call(*group("h.copy(values, sycl.accessor(rows, h, (n // 2, 1)))"), "target[::2] = values[: n // 2]"),
    ],
    "Launches": [
        Call("q.parallel_for(n, fill).wait()", "target.fill(1)"),
        Call("q.parallel_for(n, sycl.reduction(total, 0, larger), add).wait()", "values.max()"),
        Call("total[0] = 0; q.parallel_for(n, sycl.reduction(total, sycl.plus), add).wait()", "values.sum()"),
        *("q.single_task(task).wait()", *group("h.single_task(task)", "h.parallel_for(n, fill)")),
        *("sycl.span(shared)", "spread.size()", "sycl.reqd_work_group_size(8)(fill)", "sycl.work_group_size_hint(8)"),
        *("sycl.reqd_sub_group_size(8)", "sycl.device_has('fp64')", "sycl.vec_type_hint(sycl.float4)"),
    ],
    "Bundles and constants": [
        *("sycl.get_kernel_id(fill)", "sycl.get_kernel_ids()", "ids[0].get_name()", "sycl.is_compatible(ids, dev)"),
        *(f"sycl.{name}_kernel_bundle(states.input, ctx, ids)" for name in ("get", "has")),
        *("sycl.compile(source)", "sycl.link(compiled)", "sycl.build(source)", "sycl.join([bundle, bundle])"),
        *getters("bundle", "empty get_backend get_context get_devices get_kernel_ids"),
        *getters("bundle", "contains_specialization_constants native_specialization_constant"),
        *("bundle.has_kernel(ids[-1])", "bundle.get_kernel(ids[-1])", "bundle.has_specialization_constant(constant)"),
        *("source.set_specialization_constant(constant, 1)", "bundle.get_specialization_constant(constant)"),
        *("sycl.specialization_id(i32, 1)", *getters("kernel", "get_backend get_context get_kernel_bundle")),
        *group("h.set_specialization_constant(constant, 1)", "h.get_specialization_constant(constant)"),
        *group("h.use_kernel_bundle(bundle)", "h.parallel_for(1, kernel)"),
    ],
    "Sequences, with no wait between": [
        "for each in [sycl.malloc_shared(i32, 16, q) for _ in range(count)]: sycl.free(each, q)",
        "for each in islice(shared, count): pass",
        "sycl.event.wait([q.fill(each, 1) for each in alive])",
        "sycl.event.wait([q.fill(shared + k, 1, 1) for k in range(count)])",
        "last = done\nfor _ in range(count): last = q.single_task(last, task)\nq.wait()",
        "for _ in range(count): q.host_task(lambda: None)\nq.wait()",
        "for _ in range(count): q.submit(lambda h: sycl.accessor(buf, h, sycl.read_only))\nq.wait()",
        "with sycl.host_accessor(buf):\n  for _ in range(count): q.submit(buf.get_access)\nq.wait()",
        "[buf.get_host_access(sycl.read_only) for _ in range(count)]",
    ],
}
# Only there does the runtime share memory with another library.
ON_DPCTL = [
    Call("sycl.from_usm(theirs, q)"),
    Call("remote.__sycl_usm_array_interface__"),
    Call("sycl.queue(q.sycl_queue)"),
]
CALLS = {
    family: [Call(each) if isinstance(each, str) else each for each in calls] for family, calls in FAMILIES.items()
}
