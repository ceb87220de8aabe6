"""Views at offsets that only the running kernel knows, vectors that meet in loops, and optional arguments."""

import numpy as np
import pytest
import syclref as sycl
from esimd_helpers import covers

esimd = sycl.ext.intel.esimd
simd = esimd.simd

pytestmark = pytest.mark.requires("ext_intel_esimd")


@covers("select")
@pytest.mark.parametrize(("length", "size", "stride"), [(8, 8, 1), (13, 3, 2), (32, 4, 3), (32, 1, 1)])
def test_select_at_every_run_time_offset(q, shared, length, size, stride):
    offsets = length - (size - 1) * stride
    out = shared(np.zeros((offsets, length), np.int32))

    @esimd.explicit_simd
    def kernel(i):
        values = simd(np.int32, length, 1, 1)
        part = values.select(size, stride, offset=i)
        part *= -100
        values.copy_to(out[i])

    q.parallel_for(offsets, kernel).wait()
    expected = np.tile(np.arange(1, length + 1), (offsets, 1))
    for offset, row in enumerate(expected):
        row[offset::stride][:size] *= -100
    assert np.array_equal(out, expected)


@covers("select", "select-2d")
def test_views_of_views_at_run_time_offsets(evaluate):
    def body(data):
        values = simd(np.int32, 16, 0, 1)
        matrix = values.bit_cast_view(np.int32, 4, 4)
        block = matrix.select(2, 1, 2, 1, v_offset=data[1], h_offset=data[2])
        block.row(data[1])[...] = -1
        values.select(4, 1, data[2]).select(2, 2, offset=data[1]).assign(50)
        return block, matrix.column(data[3]), values

    changed = [0, 1, 2, 50, 4, 50, 6, 7, 8, 9, -1, -1, 12, 13, 14, 15]
    assert evaluate(body) == [[6, 7, -1, -1], [50, 7, -1, 15], changed]


@covers("promotion")
def test_a_narrow_vector_accumulates_in_a_loop(evaluate):
    def body(data):
        total = simd(np.uint8, 2, [1, 2])
        for _ in range(data[3]):
            total = total + 100
        return (total,)

    assert evaluate(body) == [[301, 302]]


@covers("block", "slm")
def test_optional_arguments_by_name_or_left_out(evaluate):
    def body(data):
        esimd.slm_init(32)
        values = esimd.block_load(np.int32, 4, data, byte_offset=4, alignment=4)
        esimd.slm_block_store(np.int32, 16, values)
        esimd.slm_scalar_store(20, np.int32(9))
        esimd.block_store(data, byte_offset=32, vals=values)
        values.merge(0, mask=values > 2)
        return values, esimd.slm_gather(np.int32, simd(np.uint32, 4, 16, 4)), simd(np.int32, 2, data + 8)

    assert evaluate(body) == [[1, 2, 0, 0], [1, 9, 3, 4], [1, 2]]


@covers("block")
def test_a_stated_length_must_be_the_vector_s(evaluate):
    with pytest.raises(sycl.compile_error, match="N is 4, but the simd has 8"):
        evaluate(lambda data: esimd.block_store(np.int32, 4, data, simd(np.int32, 8, 0)))


@covers("slm")
def test_a_late_narrow_access_to_slm_sees_the_earlier_words(evaluate):
    def body(data):
        esimd.slm_init(16)
        esimd.slm_block_store(0, simd(np.int32, 4, data))
        esimd.slm_scalar_store(np.uint8, 5, 1)
        return esimd.slm_block_load(np.int32, 4, 0), esimd.slm_block_load(np.int64, 1, 0)

    assert evaluate(body) == [[0, 257, 2, 3], [257 << 32]]
