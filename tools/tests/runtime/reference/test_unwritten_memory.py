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


PAIR = np.dtype([("x", np.int32), ("y", np.int32)])


def half_written_pairs(q):
    """`y` is written where `x` is even."""
    pairs = sycl.malloc_shared(PAIR, 32, q)

    def kernel(i):
        pairs[i]["x"] = i[0]
        if i[0] % 2 == 0:
            pairs[i]["y"] = 100 + i[0]

    q.parallel_for(32, kernel).wait()
    return pairs


def directly(it, source, target, me):
    target[me] = source[me]


def through_local_memory(it, source, target, me):
    tile = sycl.ext.oneapi.group_local_memory_for_overwrite(PAIR, 32, it.get_group())
    tile[31 - me] = source[31 - me]
    sycl.group_barrier(it.get_group())
    target[me] = tile[me]


def through_private_memory(it, source, target, me):
    own = sycl.private_array(PAIR, 2)
    own[1] = source[me]
    target[me] = own[1]


def through_a_variable_in_a_loop(it, source, target, me):
    best = np.void(source[0], PAIR)
    for index in range(len(source)):
        if source[index]["x"] == me:
            best = np.void(source[index], PAIR)
    target[me] = best


def through_a_shuffle(it, source, target, me):
    target[me] = sycl.permute_group_by_xor(it.get_sub_group(), source[me ^ 1], 1)


def through_a_broadcast(it, source, target, me):
    for sender in range(len(source)):
        pair = sycl.group_broadcast(it.get_group(), source[me], sender)
        if sender == me:
            target[me] = pair


def from_either_array(it, source, target, me):
    target[me] = source[me]
    target[me] = (source if me % 3 else target)[me]


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize(
    "copy",
    [
        *(directly, through_local_memory, through_private_memory),
        *(through_a_variable_in_a_loop, through_a_shuffle, through_a_broadcast, from_either_array),
    ],
)
def test_a_kernel_s_copy_of_a_structure_is_as_written_as_its_source(q, copy):
    source, target = half_written_pairs(q), sycl.malloc_shared(PAIR, 32, q)
    out, target[:] = sycl.malloc_shared(np.int32, 32, q), 0

    def reading(step):
        def kernel(i):
            out[i] = target[i]["x"] + target[i[0] // step * step]["y"]

        return kernel

    q.parallel_for(sycl.nd_range(32, 32), lambda it: copy(it, source, target, it.get_local_id(0))).wait()
    q.parallel_for(32, reading(2)).wait()
    assert list(out) == [me + 100 + me // 2 * 2 for me in range(32)]
    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: target\[1\]\['y'\]"):
        q.parallel_for(32, reading(1)).wait()
    with pytest.raises(sycl.undefined_behavior, match=r"the host reads element \[1\]\['y'\]"):
        target.tolist()


@pytest.mark.usefixtures("tier")
def test_only_a_use_of_the_unwritten_part_of_a_copy_is_a_fault(q):
    pairs, out = half_written_pairs(q), sycl.malloc_shared(np.int32, 32, q)

    def using(careless):
        def kernel(i):
            pair = np.void(pairs[i], PAIR)
            if pair["x"] % 2 == 0 or i[0] == careless:
                out[i] = pair["y"] + 1

        return kernel

    q.parallel_for(32, using(-1)).wait()
    with pytest.raises(sycl.undefined_behavior, match=r"pairs\[21\]\['y'\] .* work-item 21\n.*\n +out\[i\] = pair"):
        q.parallel_for(32, using(21)).wait()


@pytest.mark.usefixtures("tier")
def test_one_field_is_no_copy_of_a_structure(q):
    pairs, target = half_written_pairs(q), sycl.malloc_shared(PAIR, 32, q)

    def kernel(i):
        target[i]["y"] = pairs[i]["y"]

    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: pairs\[1\]\['y'\]"):
        q.parallel_for(32, kernel).wait()


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("vector", [sycl.vec[np.float32, 4], sycl.marray[np.float32, 5]])
def test_a_partly_written_vector_may_be_copied_but_not_added(q, vector):
    source, target = (sycl.malloc_shared(vector, 16, q) for _ in range(2))

    def copy(i):
        source[i][1] = 2
        target[i] = source[i]
        source[i][0] = target[i][1]

    def add(i):
        source[i] = target[i] + 1

    q.parallel_for(16, copy).wait()
    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: target\[0\]"):
        q.parallel_for(16, add).wait()


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("shape", [(8,), (2, 4)])
def test_a_private_array_s_copy_is_as_written_as_its_source(q, shape):
    out = sycl.malloc_shared(np.int32, 64, q)

    def using(careless):
        def kernel(i):
            own = sycl.private_array(np.int32, shape)
            sycl.multi_ptr(own)[i[0] % 8] = i[0]
            twin = np.array(own.copy())
            out[i] = sycl.multi_ptr(twin)[0 if i[0] == careless else i[0] % 8]

        return kernel

    q.parallel_for(64, using(-1)).wait()
    assert list(out) == list(range(64))
    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: twin\[0.* work-item 21"):
        q.parallel_for(64, using(21)).wait()


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("dtype", [PAIR, np.dtype([("y", np.int32)])])
def test_an_empty_structure_is_unwritten(q, dtype):
    out = sycl.malloc_shared(np.int32, 64, q)

    def using(careless):
        def kernel(i):
            kept = np.empty((), dtype)
            for turn in range(i[0] % 4):
                fresh = np.empty((), dtype)
                fresh["y"] = turn
                kept = fresh
            out[i] = kept["y"] if i[0] % 4 or i[0] == careless else -1

        return kernel

    q.parallel_for(64, using(-1)).wait()
    assert list(out) == [-1, 0, 1, 2] * 16
    with pytest.raises(sycl.undefined_behavior, match=r"uninitialized_read: kept\['y'\] .* work-item 20"):
        q.parallel_for(64, using(20)).wait()


@pytest.mark.parametrize(
    "write", [lambda q, target: q.memset(target, 1, 6), lambda q, target: q.memcpy(target, np.ones(6, np.uint8))]
)
def test_to_write_part_of_a_scalar_is_not_to_write_it(q, write):
    fresh, used = (sycl.malloc_shared(np.int32, 3, q) for _ in range(2))
    pairs, small = sycl.malloc_shared(PAIR, 1, q), sycl.malloc_shared(np.uint8, 6, q)
    used[:] = 0
    for each in fresh, used, pairs:
        write(q, each).wait()
    assert (unwritten(q, fresh), unwritten(q, used)) == ([1, 2], [])
    with pytest.raises(sycl.undefined_behavior, match=r"element \[0\]\['y'\]"):
        pairs.tolist()
    q.memcpy(small, fresh, 6).wait()
    assert list(small) == [1] * 6


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize(
    "use",
    [
        lambda pair, wanted: wanted and pair["y"] > 0,
        lambda pair, wanted: not wanted or pair["y"] > 0,
        lambda pair, wanted: pair["y"] & 7 if wanted else 0,
        lambda pair, wanted: max(pair["y"], pair["x"]) if wanted else 0,
    ],
)
def test_a_branch_that_is_not_taken_uses_nothing(q, use):
    """The compiler computes both arms of such short ones."""
    pairs, out = half_written_pairs(q), sycl.malloc_shared(np.int32, 32, q)

    def using(careless):
        def kernel(i):
            out[i] = use(pairs[i].copy(), i[0] % 2 == 0 or i[0] == careless)

        return kernel

    q.parallel_for(32, using(-1)).wait()
    with pytest.raises(sycl.undefined_behavior, match=r"pairs\[21\]\['y'\] .* work-item 21"):
        q.parallel_for(32, using(21)).wait()
