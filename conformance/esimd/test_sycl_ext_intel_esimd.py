"""ESIMD against NumPy, and each of its restrictions."""

import operator

import numpy as np
import pytest
import syclref as sycl
from esimd_helpers import covers

esimd = sycl.ext.intel.esimd
simd, simd_mask = esimd.simd, esimd.simd_mask

pytestmark = pytest.mark.requires("ext_intel_esimd")
TYPES = [
    *(np.int8, np.uint16, np.int32, np.uint64, np.float32),
    pytest.param(np.float16, marks=pytest.mark.requires("fp16")),
    pytest.param(np.float64, marks=pytest.mark.requires("fp64")),
]


@covers("construction", "subscript")
def test_constructors_and_subscripts(evaluate):
    def body(data):
        changed = simd[np.int16, 4](simd(np.int32, 4, data + 1))
        changed[data[2]] = changed[0] + 40
        return simd(np.int32, 3, 7), simd(np.uint8, 4, data[5], 3), simd(np.float32, 2, (8, 9)), changed

    assert evaluate(body) == [[7, 7, 7], [5, 8, 11, 14], [8, 9], [1, 2, 41, 4]]


@covers("promotion")
@pytest.mark.parametrize(
    ("left", "right", "result"),
    [
        (np.uint8, np.uint8, np.int32),
        (np.int16, int, np.int32),
        (np.int32, np.uint32, np.uint32),
        (np.uint32, np.int64, np.int64),
        (np.int64, np.uint64, np.uint64),
        (np.int64, np.float32, np.float32),
        (np.float32, float, np.float32),
    ],
)
def test_operands_are_promoted_as_in_cxx(evaluate, left, right, result):
    def body(data):
        total = simd(left, 2, data[50] * 4) + right(100)
        return total, simd_mask(1, total.element_type is result)

    assert evaluate(body) == [[300, 300], [1]]


@covers("promotion", "compound-assignment")
def test_operators(evaluate):
    def body(data):
        v = simd(np.int32, 4, data) * 5 - 7
        small = simd(np.uint8, 2, 200)
        small += small
        return v / 2, v % 3, 1 << (v & 3), -v, ~v, v ^ 1, small, simd(np.uint8, 2, 200) << 4

    v = np.array([-7, -2, 3, 8])
    expected = np.trunc(v / 2), np.fmod(v, 3), 1 << (v & 3), -v, ~v, v ^ 1, [144] * 2, [3200] * 2
    assert evaluate(body) == [list(each) for each in expected]


@covers("mask", "merge")
def test_masks_and_merges(evaluate):
    def body(data):
        v = simd(np.int32, 4, data)
        mask, one, two = simd_mask(4, (2, 1, 0, 9)), simd(np.int32, 4, 7), simd(np.int32, 4)
        one.merge(v, mask)
        two.merge(v + 10, -1, ~mask | (v == 0))
        return v > 1, mask & (v > 0), one, two, esimd.merge(v, 5, v < 2), simd_mask(2, mask.any(), mask.all())

    assert evaluate(body) == [[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 7, 3], [10, -1, 12, -1], [0, 1, 5, 5], [1, 0]]


@covers("select", "compound-assignment")
def test_a_view_writes_through(evaluate):
    def body(data):
        v = simd(np.int32, 8, data)
        odd = v.select(4, 2, 1)
        before = odd.read()
        odd *= 10
        odd.select(2, 1, data[2]).assign(-1)
        v.select(4, 1, 1).assign(v.select(4, 1, 0))
        v[6:] = v[:2]
        return before, v, odd

    assert evaluate(body) == [[1, 3, 5, 7], [0, 0, 10, 2, 30, -1, 0, 0], [0, 2, -1, 0]]


@covers("select-2d", "bit-cast-view")
def test_a_matrix_view(evaluate):
    def body(data):
        v = simd(np.int32, 32, data)
        matrix = v.bit_cast_view(np.int32, 4, 8)
        corners = matrix.select(2, 2, 2, 4, 1, 2).read()
        matrix.column(data[7]).assign(0)
        matrix[2, 1] = 99
        return corners, matrix.row(data[2]), v

    expected = np.arange(32).reshape(4, 8)
    expected[:, 7], expected[2, 1] = 0, 99
    assert evaluate(body) == [[10, 14, 26, 30], list(expected[2]), list(expected.ravel())]


@covers("bit-cast-view")
@pytest.mark.parametrize("viewed", [np.int8, np.uint16, np.int64])
def test_a_bit_cast_view_shares_the_bytes(evaluate, viewed):
    values = np.int32([1, -2, 0x12345678, -(2**31)])

    def body(data):
        v = simd(np.int32, 4, data)
        view = v.bit_cast_view(viewed)
        before = view.read()
        view[data[0]] = 77
        return before, v

    changed = values.copy()
    changed.view(viewed)[1] = 77
    assert evaluate(body, values) == [list(values.view(viewed)), list(changed)]


@covers("replicate")
def test_replicate(evaluate):
    def body(data):
        v = simd(np.int32, 8, data)
        return (
            v[:2].replicate(2),
            v.replicate_w(2, 3, 1),
            v.replicate_vs_w(3, 1, 2, 4),
            v.replicate_vs_w_hs(2, 1, 3, 2, 1),
        )

    assert evaluate(body) == [[0, 1, 0, 1], [1, 2, 3, 1, 2, 3], [4, 5, 5, 6, 6, 7], [1, 3, 5, 2, 4, 6]]


@covers("reductions")
def test_reductions_work_in_the_type_that_is_asked_for(evaluate):
    def body(data):
        v = simd(np.uint8, 3, data)
        sums = esimd.reduce(np.int32, v, sycl.plus), esimd.reduce(v, operator.add)
        return (
            simd(np.int32, 5, *sums, esimd.reduce(np.int32, v, sycl.multiplies), esimd.hmax(v), esimd.hmin(int, v)),
        )

    assert evaluate(body, np.uint8([200, 3, 100])) == [[303, 47, 60000, 200, 3]]


@covers("block")
@pytest.mark.parametrize("dtype", TYPES)
def test_blocks_of_every_type(q, shared, dtype):
    source, target = shared(np.arange(48).astype(dtype)), shared(np.zeros(48, dtype))

    @esimd.explicit_simd
    def kernel(i):
        esimd.block_store(target, i * 16 * source.dtype.itemsize, esimd.block_load(dtype, 16, source + (2 - i) * 16))

    q.parallel_for(3, kernel).wait()
    assert np.array_equal(target, np.arange(48).reshape(3, 16)[::-1].ravel())


@covers("block", "accessors")
def test_an_accessor_holds_bytes_of_any_type(q):
    buffer = sycl.buffer(np.arange(16, dtype=np.uint16))

    def command_group(h):
        values = sycl.accessor(buffer, h)
        h.single_task(
            esimd.explicit_simd(lambda: esimd.block_store(values, 16, esimd.block_load(np.uint64, 2, values) + 1))
        )

    q.submit(command_group)
    assert list(sycl.host_accessor(buffer)) == [*range(8), 1, 1, 2, 3, 5, 5, 6, 7]


@covers("predicate")
def test_a_block_that_is_off_is_not_touched(evaluate):
    def body(data):
        on, off, other = simd_mask(1, data[1]), simd_mask(1, data[0]), simd(np.int32, 4, -1)
        esimd.block_store(data, 4096, other, off)
        esimd.block_store(data, 16, other, on)
        return esimd.block_load(np.int32, 4, data, 4096, off, other), esimd.block_load(np.int32, 4, data, 8, on, other)

    assert evaluate(body) == [[-1] * 4, [2, 3, -1, -1]]


@covers("gather", "scatter")
def test_a_lane_that_is_off_is_not_touched(evaluate):
    def body(data):
        offsets = simd(np.uint32, 4, (12, 4000, 0, 20))
        inside = offsets < 256
        gathered = esimd.gather(np.int32, 4, data, offsets, inside, simd(np.int32, 4, -1))
        esimd.scatter(data, offsets, gathered + 100, inside)
        return gathered, esimd.gather(data + 1, simd(np.int32, 6, -4, 4))

    assert evaluate(body) == [[3, -1, 0, 5], [100, 1, 2, 103, 4, 105]]


@covers("slm", "slm-counted")
def test_slm_is_shared_by_a_group_and_counted(q, shared, query):
    out = shared(np.zeros((8, 5), np.int32))

    @esimd.explicit_simd
    def kernel(it: sycl.nd_item[1]):
        esimd.slm_init(1000)
        me, first = it.get_local_id(0), it.get_global_id(0) * 4
        esimd.slm_block_store(me * 16, simd(np.int32, 4, first, 1))
        esimd.slm_scatter(simd(np.uint32, 1, 64 + me), simd(np.uint8, 1, me))
        esimd.barrier()
        esimd.slm_gather(np.int32, 4, simd(np.uint32, 4, me * 4, 16)).copy_to(out[it.get_global_id(0)])
        out[it.get_global_id(0), 4] = esimd.slm_scalar_load(np.int32, 64) + esimd.slm_block_load(np.int16, 2, 0)[1]

    assert query(kernel, sycl.info.kernel_device_specific.local_static_mem_used) >= 1000
    q.parallel_for(sycl.nd_range(8, 4), kernel).wait()
    assert np.array_equal(out[:, :4], np.arange(32).reshape(2, 4, 4).transpose(0, 2, 1).reshape(8, 4))
    assert (out[:, 4] == 0x03020100).all()


@covers("slm", "slm-init")
def test_the_size_of_slm_may_be_a_specialization_constant(q):
    size, out = sycl.specialization_id(np.uint32, 16), sycl.malloc_shared(np.int32, 1, q)

    @esimd.explicit_simd
    def kernel(it, kh: sycl.kernel_handler):
        esimd.slm_init(kh.get_specialization_constant(size))
        esimd.slm_scalar_store(np.int32, 60, 5)
        out[0] = esimd.slm_scalar_load(np.int32, 60)

    def command_group(h):
        h.set_specialization_constant(size, 64)
        h.parallel_for(sycl.nd_range(1, 1), kernel)

    q.submit(command_group).wait()
    assert out[0] == 5


@covers("sub-group-size")
def test_each_work_item_is_a_sub_group(q):
    out = sycl.malloc_shared(np.int32, (8, 5), q)

    @esimd.explicit_simd
    def kernel(it):
        sg, me = it.get_sub_group(), it.get_local_id(0)
        if me % 2:
            sycl.group_barrier(sg)
        own = sycl.reduce_over_group(sg, me, sycl.plus) + sycl.shift_group_left(sg, 0, me)
        total = sycl.reduce_over_group(it.get_group(), me, sycl.plus)
        out[me] = sg.get_max_local_range()[0], sg.get_group_id(), sg.get_group_linear_range(), own, total

    q.parallel_for(sycl.nd_range(8, 8), kernel).wait()
    assert np.asarray(out).tolist() == [[1, me, 8, me, 28] for me in range(8)]


@covers("attribute")
def test_an_ordinary_kernel_cannot_use_esimd(q):
    with pytest.raises(sycl.compile_error, match="explicit_simd"):
        q.single_task(lambda: simd(np.int32, 4))


def twice(data):
    esimd.slm_init(16)
    esimd.slm_init(16)
    return ()


def late(data):
    data[0] = 1
    esimd.slm_init(16)
    return ()


def in_a_branch(data):
    if len(data) > 3:
        esimd.slm_init(16)
    return ()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        pytest.param(lambda _: simd(np.bool_, 4), "cannot hold bool", marks=covers("element-types"), id="bool"),
        pytest.param(lambda _: simd(int, 4) + simd(int, 8), "is needed here", marks=covers("promotion"), id="lengths"),
        pytest.param(lambda _: simd(int, 4).select(3, 2), "spans 5 elements", marks=covers("select"), id="region"),
        pytest.param(lambda _: simd(int, 4).merge(1, simd_mask(2)), "has 2 lanes", marks=covers("merge"), id="mask"),
        pytest.param(
            lambda _: simd(np.int16, 3).bit_cast_view(np.int32), "exactly", marks=covers("bit-cast-view"), id="bytes"
        ),
        pytest.param(
            lambda data: esimd.block_load(np.int32, 5, data, simd_mask(1, 1)),
            "cannot have a predicate",
            marks=covers("predicate"),
            id="predicate",
        ),
        pytest.param(lambda _: esimd.slm_block_load(int, 2, 0), "before it calls", marks=covers("slm"), id="no-slm"),
        pytest.param(lambda data: simd(np.int16, 4, data), "does not match", marks=covers("block"), id="pointer"),
        pytest.param(twice, "calls slm_init once", marks=covers("slm-init"), id="twice"),
        pytest.param(late, "must start the kernel", marks=covers("slm-init"), id="late"),
        pytest.param(in_a_branch, "must start the kernel", marks=covers("slm-init"), id="branch"),
    ],
)
def test_ill_formed_kernels(evaluate, body, message):
    with pytest.raises(sycl.compile_error, match=rf"test_sycl_ext_intel_esimd\.py:\d+: .*{message}"):
        evaluate(body)


@covers("slm-or-accessor")
def test_slm_init_excludes_a_local_accessor(q):
    def command_group(h):
        scratch = sycl.local_accessor(np.int32, 4, h)

        @esimd.explicit_simd
        def kernel(it):
            esimd.slm_init(16)
            scratch[0] = 1

        h.parallel_for(sycl.nd_range(1, 1), kernel)

    with pytest.raises(sycl.compile_error, match="local_accessor 'scratch'"):
        q.submit(command_group)


@covers("accessors")
@pytest.mark.parametrize(("shape", "window"), [((2, 4), ()), ((8,), (4,)), ((8,), (4, 2))], ids=str)
def test_only_a_whole_accessor_of_one_dimension_will_do(q, shape, window):
    buffer = sycl.buffer(np.zeros(shape, np.int32))

    def command_group(h):
        values = sycl.accessor(buffer, h, *window)
        h.single_task(esimd.explicit_simd(lambda: simd(np.int32, 4, 1).copy_to(values, 0)))

    with pytest.raises(sycl.compile_error, match="cannot use an accessor"):
        q.submit(command_group)


@covers("alignment")
def test_a_smaller_alignment_can_be_declared(evaluate):
    def body(data):
        return (esimd.block_load(np.uint8, 3, data, 1, esimd.alignment[1]),)

    assert evaluate(body, np.uint8([5, 6, 7, 8])) == [[6, 7, 8]]
