"""The less common forms of ESIMD's calls: defaults, optional arguments, and the smallest and largest sizes."""

import numpy as np
import pytest
import syclref as sycl
from esimd_helpers import covers

esimd = sycl.ext.intel.esimd
simd, simd_mask = esimd.simd, esimd.simd_mask

pytestmark = pytest.mark.requires("ext_intel_esimd")


@covers("construction", "mask")
def test_other_constructors(evaluate):
    def body(data):
        loaded, written = simd(np.int32, 2), simd(np.int32, 2)
        loaded.copy_from(data, 8)
        written.write(loaded + 1)
        loaded.copy_to(data, 16, esimd.alignment(16))
        joined = simd(np.int32, 4, loaded, written)
        return (
            joined,
            simd(np.int32, 2, data, 16, esimd.alignment(16)),
            simd_mask[2](0, 1),
            simd_mask(2, 1, 0),
            simd(np.int32, 3, loaded, 9),
        )

    assert evaluate(body) == [[2, 3, 3, 4], [2, 3], [0, 1], [1, 0], [2, 3, 9]]


@covers("promotion", "mask")
def test_vectors_of_one_element_and_arithmetic_on_masks(evaluate):
    def body(data):
        one, mask = simd(np.int32, 1, data[5]), simd_mask(3, (1, 0, 1))
        return one + 1, 1 + one, mask + mask, -mask != 0, mask ^ simd_mask(3, (1, 1, 0)), simd(np.int32, 1, mask.length)

    assert evaluate(body) == [[6], [6], [2, 0, 2], [1, 0, 1], [0, 1, 1], [3]]


@covers("promotion")
def test_a_shift_has_the_type_of_its_left_operand(evaluate):
    def body(data):
        bits, by = simd(np.uint32, 2, 0x80000001), simd(np.int64, 2, 0, 1)
        return bits << by, simd(np.int32, 2, -8) >> simd(np.uint32, 2, 0, 1)

    assert evaluate(body) == [[0x80000001, 2], [-8, -4]]


@covers("promotion")
@pytest.mark.requires("fp64")
def test_the_wider_type_holds_the_result(evaluate):
    def body(data):
        total = simd(np.float32, 1, 1) + simd(np.float64, 1, 2.0**-40)
        return total * 2.0**40, simd(np.int64, 1, 2**53 + 1) / data[1]

    assert evaluate(body) == [[2**40 + 1], [2**53 + 1]]


@covers("slm-init")
def test_arithmetic_may_come_before_slm_init(evaluate):
    def body(data):
        twice = len(data) * 2
        esimd.slm_init(4)
        esimd.slm_scalar_store(np.int32, 0, twice)
        return (esimd.slm_block_load(np.int32, 1, 0),)

    assert evaluate(body) == [[128]]


@covers("merge")
def test_merging_as_a_function_keeps_the_vectors_type(evaluate):
    def body(data):
        mask, small = simd_mask(2, (1, 0)), simd(np.uint8, 2, 200)
        doubled = esimd.merge(np.uint8(100), small, mask)
        doubled += doubled
        return doubled, esimd.merge(3, 4, mask)

    assert evaluate(body) == [[200, 144], [3, 4]]


@covers("select", "replicate")
def test_an_offset_defaults_to_zero(evaluate):
    def body(data):
        v = simd(np.int32, 4, data)
        return (
            v.select(2, 3),
            v.select(2, 0),
            v.replicate_w(2, 1),
            v.replicate_vs_w(2, 2, 1),
            v.replicate_vs_w_hs(1, 0, 2, 3),
        )

    assert evaluate(body) == [[0, 3], [0, 0], [0, 0], [0, 2], [0, 3]]


@covers("select-2d", "subscript")
def test_a_matrix_by_rows_elements_and_slices(evaluate):
    def body(data):
        v = simd(np.int32, 6, data)
        matrix = v.bit_cast_view(np.int32, 3, 2)
        before = matrix[1].read(), simd(np.int32, 2, (matrix[2, 0], matrix[0, 1])), matrix[1:3].read()
        corner = matrix.select(2, 2, 2, 1)
        last_row, lower = corner[1].read(), matrix.select(1, 1, 1, 1, 2).read()
        matrix[1] = simd(np.int32, 2, 7)
        matrix[:1] = simd(np.int32, 1, 8)
        single = v.bit_cast_view(np.int32, 6, 1).column(0)
        return *before, last_row, lower, single, simd(np.int32, 2, (v[1:3][1], v.bit_cast_view(np.int32)[4]))

    assert evaluate(body) == [[2, 3], [4, 1], [1, 2], [4, 5], [4], [8, 1, 7, 7, 4, 5], [7, 4]]


@covers("predicate")
@pytest.mark.parametrize(
    ("dtype", "counts"), [(np.int32, (1, 2, 3, 4, 8, 16, 32, 64)), (np.int64, (1, 2, 3, 4, 8, 16, 32))], ids=["4", "8"]
)
def test_every_size_that_may_have_a_predicate(evaluate, dtype, counts):
    def body(data):
        return tuple(esimd.block_load(dtype, count, data, simd_mask(1, 1))[-1:] for count in counts)

    assert evaluate(body, np.arange(64, dtype=dtype)) == [[count - 1] for count in counts]


@covers("block", "gather", "scatter")
def test_template_arguments_may_be_given_in_full_or_in_part(evaluate):
    def body(data):
        offsets, wide = simd(np.uint32, 2, 16, 4), simd(np.int64, 2, -1, -1)
        esimd.block_store(np.int32, 2, data, wide)
        esimd.block_store(np.int32, data, 8, wide - 2)
        esimd.scatter(np.int32, 2, data, offsets, wide - 4)
        return simd(np.int32, 7, data), esimd.gather(np.int32, data, offsets)

    assert evaluate(body) == [[-1, -2, -3, -4, -5, -6, 6], [-5, -6]]


@covers("slm", "alignment")
def test_slm_takes_the_optional_arguments_too(evaluate):
    def body(data):
        esimd.slm_init(32)
        esimd.slm_block_store(np.int32, 4, 0, simd(np.int64, 4, 1, 1))
        esimd.slm_block_store(4, simd(np.int32, 1, 7), simd_mask(1, 1))
        esimd.slm_scatter(np.int32, 1, simd(np.uint32, 1, 12), simd(np.int8, 1, -9))
        return esimd.slm_block_load(np.int32, 4, 0), esimd.slm_block_load(np.int32, 1, 4, esimd.element_aligned)

    assert evaluate(body) == [[1, 7, 3, -9], [7]]


@covers("alignment")
def test_each_way_to_declare_an_alignment(evaluate):
    def body(data):
        forms = esimd.properties(esimd.alignment(1)), esimd.element_aligned, esimd.overaligned(1)
        loaded = tuple(esimd.block_load(np.uint8, 2, data, 1, form) for form in forms)
        return *loaded, esimd.block_load(np.uint8, 2, data, 4, esimd.properties())

    assert evaluate(body, np.arange(8, dtype=np.uint8)) == [[1, 2]] * 3 + [[4, 5]]


@covers("reductions")
def test_a_reduction_by_minimum_or_maximum_and_the_math_functions(evaluate):
    def body(data):
        v = simd(np.float32, 2, (-1.5, 2.5))
        extremes = esimd.reduce(np.int32, v, sycl.minimum), esimd.reduce(np.int32, v, sycl.maximum)
        return simd(np.int32, 2, extremes), esimd.abs(v) * 2, esimd.rndd(v), esimd.rndu(v), esimd.rnde(v), esimd.rndz(v)

    assert evaluate(body) == [[-1, 2], [3, 5], [-2, 2], [-1, 3], [-2, 2], [-1, 2]]


@covers("gather", "alignment")
def test_one_element_a_lane_and_an_alignment_by_name(evaluate):
    def body(data):
        gathered = esimd.gather(np.uint8, 2, 1, data, simd(np.uint32, 2, 3, 2))
        return gathered, esimd.block_load(np.uint8, 2, data, 1, alignment=1)

    assert evaluate(body, np.arange(8, dtype=np.uint8)) == [[3, 5], [1, 2]]


@covers("slm")
def test_slm_need_not_be_whole_words(evaluate):
    def body(data):
        esimd.slm_init(6)
        esimd.slm_scalar_store(np.uint8, 5, 9)
        return (simd(np.uint8, 1, esimd.slm_scalar_load(np.uint8, 5)),)

    assert evaluate(body) == [[9]]
