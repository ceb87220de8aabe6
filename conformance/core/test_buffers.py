"""Buffers, accessors and the dependencies that they imply."""

import numpy as np
import pytest
import syclref as sycl


def add(q, buffer, amount, *placement):
    def command_group(h):
        values = sycl.accessor(buffer, h, *placement, sycl.read_write)

        def kernel(i):
            values[i] += amount

        h.parallel_for(values.get_range(), kernel)

    return q.submit(command_group)


def contents(buffer):
    return sycl.host_accessor(buffer, sycl.read_only).tolist()


def code_of(call, *arguments):
    with pytest.raises(sycl.exception) as caught:
        call(*arguments)
    return caught.value.code


def test_the_end_of_a_buffer_writes_it_back(q):
    first, second, kept, final = (np.zeros(4, np.int32) for _ in range(4))
    with sycl.buffer(first) as buffer:
        add(q, buffer, 1)
    buffer = sycl.buffer(second)
    add(q, buffer, 2)
    del buffer
    with sycl.buffer(kept) as buffer:
        buffer.set_write_back(False)
        add(q, buffer, 3)
    with sycl.buffer(kept) as buffer:
        buffer.set_final_data(final)
        add(q, buffer, 4)
    assert [each[3] for each in (first, second, kept, final)] == [1, 2, 0, 4]


def test_readers_and_writers_are_ordered_across_queues(q):
    source, copies = sycl.buffer(np.zeros(4, np.int32)), [sycl.buffer(np.int32, 4) for _ in range(3)]
    for copy in copies:
        add(sycl.queue(), source, 1)
        q.submit(
            lambda h, copy=copy: h.copy(
                source.get_access(h, sycl.read_only), copy.get_access(h, sycl.write_only, sycl.no_init)
            )
        )
    assert [contents(copy) for copy in copies] == [[1] * 4, [2] * 4, [3] * 4]


def test_a_ranged_accessor_is_indexed_from_its_offset(q):
    buffer = sycl.buffer(np.zeros((3, 4), np.int32))
    add(q, buffer, 1, (2, 2), (1, 1))
    assert contents(buffer) == [[0, 0, 0, 0], [0, 1, 1, 0], [0, 1, 1, 0]]
    with sycl.host_accessor(buffer, (2, 2), sycl.id(1, 2)) as corner:
        assert (corner.tolist(), corner.size(), corner.get_offset()) == ([[1, 0], [1, 0]], 4, sycl.id(1, 2))
    assert code_of(add, q, buffer, 1, (2, 2), (2, 0)) == sycl.errc.invalid


def test_copy_and_fill_keep_to_an_accessor_s_range(q):
    buffer, out = sycl.buffer(np.zeros((3, 3), np.int32)), np.empty(3, np.int32)
    q.submit(lambda h: h.fill(sycl.accessor(buffer, h, (3, 1), (0, 0), sycl.write_only), 9))
    q.submit(lambda h: h.copy(np.arange(1, 5, dtype=np.int32), sycl.accessor(buffer, h, (2, 2), (1, 1))))
    q.copy(sycl.accessor(buffer, (3, 1), (0, 2), sycl.read_only), out).wait()
    assert (contents(buffer), out.tolist()) == ([[9, 0, 0], [9, 1, 2], [9, 3, 4]], [0, 2, 4])
    small = sycl.buffer(np.int32, 2)
    assert code_of(q.copy, sycl.accessor(buffer), sycl.accessor(small)) == sycl.errc.invalid


def test_a_host_accessor_holds_commands_back(q):
    buffer, amount = sycl.buffer(np.zeros(2, np.int32)), 1

    def command_group(h):
        values = sycl.accessor(buffer, h)

        def kernel(i):
            values[i] += amount

        h.parallel_for(2, kernel)

    with sycl.host_accessor(buffer) as values:
        held = q.submit(command_group)
        amount = 1000
        values[:] = 10
        assert held.get_info(sycl.info.event.command_execution_status) == sycl.info.event_command_status.submitted
    assert contents(buffer) == [11, 11]


def test_a_reading_host_accessor_lets_readers_run(q):
    buffer, out = sycl.buffer(np.ones(2, np.int32)), np.zeros(2, np.int32)
    with sycl.host_accessor(buffer, sycl.read_only) as values:
        q.copy(sycl.accessor(buffer, sycl.read_only), out).wait()
        assert out.tolist() == values.tolist() == [1, 1]


def test_a_placeholder_must_be_required(q):
    buffer = sycl.buffer(np.int32, 1)
    values = sycl.accessor(buffer, sycl.write_only, sycl.no_init)

    def kernel():
        values[0] = 5

    assert values.is_placeholder()
    q.submit(lambda h: (h.require(values), h.single_task(kernel)))
    assert contents(buffer) == [5]
    assert code_of(q.single_task, kernel) == sycl.errc.kernel_argument


def test_no_init_discards_only_its_range(q):
    buffer = sycl.buffer(np.ones(3, np.int32))
    q.fill(sycl.accessor(buffer, 1, 1, sycl.no_init), 7)
    assert contents(buffer) == [1, 7, 1]
    assert code_of(sycl.host_accessor, buffer, sycl.read_only, sycl.no_init) == sycl.errc.invalid


def test_a_host_task_uses_accessors(q):
    buffer = sycl.buffer(np.ones(2, np.int32))

    def command_group(h):
        values = sycl.accessor(buffer, h, sycl.read_write_host_task)

        def task():
            values[1] *= 10

        h.host_task(task)

    add(q, buffer, 1)
    q.submit(command_group)
    add(q, buffer, 1)
    assert contents(buffer) == [3, 21]


def test_sub_buffers(q):
    row = q.get_device().get_info(sycl.info.device.mem_base_addr_align) // 32
    whole = sycl.buffer(np.zeros((3, row), np.int32))
    part = sycl.buffer(whole, (1, 0), (1, row))
    add(q, part, 4)
    assert [line[-1] for line in contents(whole)] == [0, 4, 0]
    assert code_of(sycl.buffer, part, (0, 0), (1, 1)) == sycl.errc.invalid
    assert code_of(sycl.buffer, whole, (0, 0), (2, 1)) == sycl.errc.invalid
    assert code_of(add, q, sycl.buffer(whole, (0, 1), (1, 2)), 1) == sycl.errc.invalid


def test_reinterpret(q):
    floats = sycl.buffer(np.ones(2, np.float32))
    add(q, floats.reinterpret(np.int32), 1 << 23)
    assert contents(floats) == [2.0, 2.0]
    assert code_of(floats.reinterpret, np.int32, 3) == sycl.errc.invalid


@pytest.mark.parametrize("dtype", [np.int8, np.float32, "i2,i2,i2"])
@pytest.mark.parametrize(
    ("shape", "part", "offset"),
    [((90, 3), (80, 1), (7, 2)), ((9, 8, 7), (6, 5, 4), (1, 3, 2)), ((40, 6, 2), (30, 4, 2), (9, 1, 0))],
)
def test_copy_and_fill_on_many_short_rows(q, dtype, shape, part, offset):
    expected = (np.arange(np.prod(shape)) % 100).astype(dtype).reshape(shape)
    inner = tuple(slice(start, start + size) for start, size in zip(offset, part, strict=True))
    corner = tuple(map(slice, part))
    first, second = sycl.buffer(expected.copy()), sycl.buffer(np.zeros(shape, dtype))
    out, usm = np.zeros(part, dtype), sycl.malloc_device(dtype, part, q)

    q.copy(sycl.accessor(first, part, offset), out).wait()
    assert out.tolist() == expected[inner].tolist()
    q.copy(sycl.accessor(first, part, offset), sycl.accessor(second, part))
    copied = np.zeros(shape, dtype)
    copied[corner] = expected[inner]
    assert contents(second) == copied.tolist()

    q.copy(sycl.accessor(first, part), usm).wait()
    q.copy(usm, sycl.accessor(second, part, offset)).wait()
    copied[inner] = expected[corner]
    assert contents(second) == copied.tolist()

    q.fill(sycl.accessor(first, part, offset), expected.flat[5])
    q.copy(sycl.accessor(sycl.buffer(np.zeros(3, dtype))), sycl.accessor(first, part, offset))
    expected[inner] = expected.flat[5]
    expected[inner].flat[:3] = np.zeros(3, dtype)
    assert contents(first) == expected.tolist()


def test_an_accessor_has_reverse_and_const_iterators(q):
    source, target = sycl.buffer(np.arange(8, dtype=np.int32)), sycl.buffer(np.int32, 4)

    def command_group(h):
        part, out = sycl.accessor(source, h, 4, 2, sycl.read_only), sycl.accessor(target, h, sycl.write_only)

        def kernel(i):
            out[i] = 100 * (part.crend() - part.crbegin()) + 10 * part.cbegin()[i] + part.rbegin()[i]

        h.parallel_for(4, kernel)

    q.submit(command_group)
    with sycl.host_accessor(target) as out:
        assert [out.rbegin()[k] for k in range(out.cend() - out.cbegin())] == [452, 443, 434, 425]
