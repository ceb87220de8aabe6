"""Which cells are written, as the host, copies, fills and accessors leave them."""

import numpy as np
import pytest
import syclref as sycl


def unwritten(q, array):
    """The elements that a kernel may not read."""

    def is_unwritten(index):
        def kernel():
            array[index]

        try:
            q.single_task(kernel).wait()
        except sycl.undefined_behavior as fault:
            return fault.kind == "uninitialized_read"
        return False

    return [index for index in range(len(array)) if is_unwritten(index)]


def test_a_fill_and_the_host_write_only_what_they_touch(q):
    values = sycl.malloc_shared(np.int32, 8, q)
    q.fill(values + 2, np.int32(1), 3).wait()
    values[7] = 1
    assert unwritten(q, values) == [0, 1, 5, 6]


def test_a_copy_carries_what_is_unwritten(q):
    source, target = (sycl.malloc_shared(np.int32, 4, q) for _ in range(2))
    source[1], target[:] = 1, 0
    q.memcpy(target, source, 12).wait()
    assert unwritten(q, target) == [0, 2]


@pytest.mark.parametrize(
    ("dtype", "expected"), [(np.int8, [4, 5, 6, 7]), (np.int64, [0]), (np.dtype([("a", "i2"), ("b", "i2")]), [1])]
)
def test_a_copy_carries_it_between_types(q, dtype, expected):
    source, target = sycl.malloc_shared(np.int32, 4, q), sycl.malloc_shared(dtype, 16 // np.dtype(dtype).itemsize, q)
    source[0], source[2:] = 1, 1
    q.memcpy(target, source, 16).wait()
    if target.dtype.names:
        with pytest.raises(sycl.undefined_behavior, match=r"element \[1\]\['a'\]"):
            target.tolist()
    else:
        assert unwritten(q, target) == expected


def test_the_host_may_not_read_it_either(q):
    values = sycl.malloc_shared(np.float32, (2, 3), q)
    values[0, 0] = 1
    assert values[0, 0] == 1
    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: the host reads element \[1, 2\]"):
        values[1, 2]


def test_a_view_counts_as_writing_all(q):
    values = sycl.malloc_shared(np.int32, 4, q)
    np.asarray(values)
    assert unwritten(q, values) == []


def test_no_init_discards_what_a_buffer_held(q):
    buffer = sycl.buffer(np.ones(4, np.int32))

    def command_group(h):
        values = sycl.accessor(buffer, h, sycl.read_write, sycl.no_init)

        def kernel(i):
            values[i] += 1

        h.parallel_for(4, kernel)

    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: values\[0\]"):
        q.submit(command_group).wait()


def test_a_kernel_may_not_use_freed_memory(q):
    values = sycl.malloc_shared(np.int32, 4, q)
    sycl.free(values, q)

    def kernel(i):
        values[i] = 1

    with pytest.raises(sycl.undefined_behavior, match="invalid_access"):
        q.parallel_for(4, kernel).wait()


def test_only_a_copy_command_may_copy_a_partly_written_structure(q):
    source, target = (sycl.malloc_shared(np.dtype([("x", np.int32), ("y", np.int32)]), 1, q) for _ in range(2))

    def write_x():
        source[0]["x"] = 1

    def copy():
        target[0] = source[0]

    q.single_task(write_x).wait()
    q.copy(source, target, 1).wait()
    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: source\[0\]\['y'\]"):
        q.single_task(copy).wait()
