"""What the dpctl and cuda devices do for themselves: launches, the log, and keeping memory alive."""

import gc
import sys
import weakref

import numpy as np
import pytest
import syclref as sycl
from syclref.api.programs import forget_all
from syclref.devices.base import AllocationKind, Span
from syclref.devices.offload.executable import OffloadExecutable
from syclref.devices.registry import load
from syclref.sites import calling_site


def backend_of(q):
    return load(q.get_device().get_backend())


@pytest.fixture(params=["whole", "in pieces"])
def launches(request, monkeypatch, offload):
    """A grid too large for one launch would take too long to run."""
    if request.param == "in pieces":
        (executable,) = (
            kind for kind in OffloadExecutable.__subclasses__() if offload.get_backend() in kind.__module__
        )
        monkeypatch.setattr(executable, "largest_grid", lambda _self, block, _groups: (1,) * len(block))
    forget_all()
    yield
    forget_all()


@pytest.mark.usefixtures("launches")
@pytest.mark.parametrize("local_range", [(6,), (3, 5), (7, 1), (2, 3, 7), (4, 1, 33)])
def test_sub_groups_are_runs_of_linear_ids_in_any_shape(offload, local_range):
    dimensions = len(local_range)
    global_range = tuple(2 * size for size in local_range)
    out = sycl.malloc_shared(np.int64, global_range, offload)
    width = sycl.malloc_shared(np.int64, 1, offload)

    def kernel(it):
        sub_group = it.get_sub_group()
        size = sub_group.get_max_local_range()[0]
        first = sycl.group_broadcast(sub_group, it.get_local_linear_id(), 0)
        agrees = first == sub_group.get_group_linear_id() * size and it.get_global_range(0) == global_range[0]
        out[it.get_global_id()] = first + sub_group.get_local_linear_id() if agrees else -1
        if it.get_global_linear_id() == 0:
            width[0] = size

    offload.parallel_for(sycl.nd_range(global_range, local_range), kernel).wait()
    linear_ids = np.arange(np.prod(local_range)).reshape(local_range)
    assert np.array_equal(np.asarray(out), np.tile(linear_ids, (2,) * dimensions))
    assert width[0] in offload.get_device().get_info(sycl.info.device.sub_group_sizes)


@pytest.mark.usefixtures("launches")
def test_every_query_describes_the_whole_launch(offload):
    out = sycl.malloc_shared(np.int64, (6, 4), offload)

    def kernel(it):
        ranges = it.get_group_range(0) * 100 + it.get_global_range(1) * 10 + it.get_local_range(0)
        out[it.get_global_id()] = ranges * 100 + it.get_group_linear_id() * 10 + it.get_local_linear_id()

    offload.parallel_for(sycl.nd_range((6, 4), (2, 2)), kernel).wait()
    rows, columns = np.indices((6, 4))
    assert np.array_equal(np.asarray(out), 34200 + (rows // 2 * 2 + columns // 2) * 10 + rows % 2 * 2 + columns % 2)


@pytest.mark.parametrize("shape", [(70_000, 2), (2, 70_000, 1), (70_000, 1, 2)])
def test_more_work_groups_than_a_gpu_launches_at_once(offload, shape):
    out = sycl.malloc_shared(np.int64, int(np.prod(shape)), offload)

    def kernel(it):
        out[it.get_global_linear_id()] = it.get_group_linear_id() + it.get_group_range(0)

    offload.parallel_for(sycl.nd_range((1,) * len(shape), (1,) * len(shape)), kernel).wait()
    offload.parallel_for(sycl.nd_range(shape, (1,) * len(shape)), kernel).wait()
    assert np.array_equal(np.asarray(out), np.arange(out.size) + shape[0])


@pytest.mark.parametrize("shape", [(1009,), (5, 3), (131, 1, 1), (3, 70, 301), (66_000, 129)])
def test_a_range_runs_each_work_item_once(offload, shape):
    counts = sycl.malloc_device(np.uint8, int(np.prod(shape)) + 1, offload)
    offload.fill(counts, 0).wait()

    def kernel(i):
        counts[i.get_linear_id()] += 1

    offload.parallel_for(shape, kernel).wait()
    result = np.empty(counts.size, np.uint8)
    offload.memcpy(result, counts).wait()
    assert (result[:-1] == 1).all()
    assert result[-1] == 0


def test_ids_past_32_bits(offload):
    out = sycl.malloc_shared(np.int64, 1, offload)

    def kernel(i):
        if i[0] == i.get_range(0) - 1:
            out[0] = i[0] // 3

    for count in 7, 2**32 + 7:
        offload.parallel_for(count, kernel).wait()
        assert out[0] == (count - 1) // 3


@pytest.mark.parametrize("static_bytes", [5, 4096])
def test_a_local_accessor_may_fill_what_static_memory_leaves(offload, static_bytes):
    device, out = offload.get_device(), sycl.malloc_shared(np.int32, 1, offload)

    def kernel_with(h, count):
        rest = sycl.local_accessor(np.int8, count, h)

        def kernel(it):
            sycl.ext.oneapi.group_local_memory_for_overwrite(np.int8, static_bytes, it.get_group())
            rest[count - 1] = 9
            sycl.group_barrier(it.get_group())
            out[0] = rest[len(rest) - 1]

        h.parallel_for(sycl.nd_range(1, 1), kernel)

    room = device.get_info(sycl.info.device.local_mem_size) - (static_bytes + -static_bytes % 16)
    offload.submit(lambda h: kernel_with(h, room)).wait()
    assert out[0] == 9
    with pytest.raises(sycl.exception, match="static local memory"):
        offload.submit(lambda h: kernel_with(h, room + 16))


def add_up_captures(q, blocks):
    numbers, out = (((3,) * 16,) * 16,) * blocks, sycl.malloc_shared(np.int64, 1, q)

    def kernel():
        out[0] = sum(sum(sum(row) for row in block) for block in numbers)

    q.single_task(kernel).wait()
    return out[0]


def test_captures_may_fill_more_than_4_kib(on_cuda):
    assert add_up_captures(on_cuda, 3) == 3 * 3 * 256


def test_a_kernel_that_the_driver_refuses_gives_its_reason(on_cuda):
    with pytest.raises(sycl.exception, match="too much parameter space"):
        add_up_captures(on_cuda, 16)


def test_print_formats_as_cpython_does(offload, capsys):
    big, small, flag = np.uint64(2**64 - 1), np.int8(-3), np.True_

    def kernel():
        print("{literal}", big, small, flag, np.float32(0.1) * small, f"{small * np.float32(1.5):7.2f}")
        print("done", end="!")

    offload.single_task(kernel).wait()
    on_device = capsys.readouterr().out
    kernel()
    assert on_device == capsys.readouterr().out


def test_a_flood_of_prints_is_cut_short_and_hides_no_assertion(offload, capsys):
    def kernel(i):
        print(i[0])
        assert i[0] != 99_999

    with pytest.raises(AssertionError, match="work-item 99999"):
        offload.parallel_for(100_000, kernel).wait()
    *numbers, last = capsys.readouterr().out.splitlines()
    assert len(set(numbers)) == len(numbers) > 80_000
    assert "more was printed" in last


def test_a_failed_assertion_stops_its_work_item_and_is_raised_once(offload):
    out = sycl.malloc_shared(np.int32, (2, 3), offload)
    out[:] = 0

    def kernel(i):
        assert i.get_linear_id() != 5, f"row {i[0]}"
        out[i] = 1

    with pytest.raises(AssertionError, match=r"(?s)row 1, in work-item \(1, 2\).*test_offload_devices.py"):
        offload.parallel_for((2, 3), kernel).wait()
    offload.parallel_for((1, 3), kernel).wait()
    assert np.asarray(out).tolist() == [[1, 1, 1], [1, 1, 0]]


def test_a_failed_assertion_before_a_barrier_hangs_nothing(offload):
    def kernel(it):
        assert it.get_local_id(0) != 3
        sycl.group_barrier(it.get_group())

    with pytest.raises(AssertionError, match="work-item 3"):
        offload.parallel_for(sycl.nd_range(64, 64), kernel).wait()


def test_memory_outlives_the_commands_that_use_it_and_no_more(offload):
    device = backend_of(offload)
    device.finish()
    source, target = (device.allocate(np.dtype("u1"), (64,), AllocationKind.device, calling_site()) for _ in range(2))
    device.copy(None, Span(target, 0, 64), Span(source, 0, 64))
    dropped = weakref.ref(source)
    del source
    gc.collect()
    assert dropped() is not None
    device.finish()
    assert dropped() is None


def test_free_gives_device_memory_back_while_a_variable_still_refers_to_it(on_cuda):
    from cuda.bindings import driver

    array = sycl.malloc_device(np.int32, 2**20, on_cuda)
    on_cuda.fill(array, 1)
    sycl.free(array, on_cuda)
    status, *_ = backend_of(on_cuda).attempt(driver.cuMemGetAddressRange, array.storage.address)
    assert status


def test_free_lets_go_of_the_memory_of_dpctl(on_dpctl):
    array = sycl.malloc_device(np.int32, 8, on_dpctl)
    memory, unshared = array.storage.memory, object()
    on_dpctl.fill(array, 1)
    sycl.free(array, on_dpctl)
    assert sys.getrefcount(memory) == sys.getrefcount(unshared)
    with pytest.raises(sycl.undefined_behavior, match="after its free"):
        on_dpctl.fill(array, 2).wait()


@pytest.mark.parametrize("pattern", [b"abc", b"\xff\xff\xff"])
@pytest.mark.parametrize("start", [0, 1])
def test_a_fill_covers_its_span_and_nothing_else(offload, start, pattern):
    device, count = backend_of(offload), 3 * 1_500_001
    memory = device.allocate(np.dtype("u1"), (count + 2,), AllocationKind.device, calling_site())
    device.fill(None, Span(memory, 0, count + 2), b".")
    device.fill(None, Span(memory, start, start + count), pattern)
    result = np.empty(count + 2, np.uint8)
    device.copy(None, result, Span(memory, 0, count + 2))
    assert result.tobytes() == b"." * start + pattern * (count // 3) + b"." * (2 - start)
