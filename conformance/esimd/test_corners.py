"""Where ESIMD's features meet: views that a branch chooses, vectors in memory, and values that are given by name."""

import numpy as np
import pytest
import syclref as sycl
from esimd_helpers import covers

esimd = sycl.ext.intel.esimd
simd, simd_mask = esimd.simd, esimd.simd_mask

pytestmark = pytest.mark.requires("ext_intel_esimd")


@covers("select")
def test_a_branch_chooses_the_stride_of_a_view(evaluate):
    def body(data):
        v = simd(np.int32, 8, data)
        chosen = v.select(2, 3, data[1]) if data[1] else v.select(2, 1, data[2])
        other = v.select(2, 3, data[1]) if data[0] else v.select(2, 1, data[2])
        chosen *= 10
        return chosen, other, v

    assert evaluate(body) == [[10, 40], [2, 3], [0, 10, 2, 3, 40, 5, 6, 7]]


@covers("select", "compound-assignment")
def test_a_view_or_a_vector_keeps_its_element_type(evaluate):
    def body(data):
        v = simd(np.uint8, 4, 200, 1)
        doubled = (v.select(2, 2) if data[1] else simd(np.uint8, 2, 0)).read()
        doubled += doubled
        return (doubled,)

    assert evaluate(body) == [[144, 148]]


@covers("subscript")
def test_a_vector_in_memory_has_one_dimension(q, shared):
    vectors, out = sycl.malloc_shared(simd[np.int32, 4], 1, q), shared(np.zeros(2, np.int32))

    @esimd.explicit_simd
    def kernel():
        vectors[0] = simd(np.int32, 4, 5, 1)
        out[0], out[1] = vectors[0][2], isinstance(vectors[0][2], np.int32)

    q.single_task(kernel).wait()
    assert list(out) == [7, 1]


@covers("merge")
@pytest.mark.requires("fp64")
def test_two_reals_merge_as_doubles(evaluate):
    assert evaluate(lambda _: (esimd.merge(2.0**40 + 1, 3.0, simd_mask(2, (1, 0))),)) == [[2**40 + 1, 3]]


@covers("block", "predicate")
def test_a_stated_length_is_not_that_of_the_predicate(evaluate):
    def body(data):
        esimd.block_store(np.int32, 2, data, simd(np.int32, 2, -1), simd_mask(1, data[1]))
        return (simd(np.int32, 3, data),)

    assert evaluate(body) == [[-1, -1, 2]]


@covers("block")
def test_a_stated_length_must_be_that_of_values_given_by_name(evaluate):
    with pytest.raises(sycl.compile_error, match="N is 4, but the simd has 8"):
        evaluate(lambda data: esimd.block_store(np.int32, 4, data, vals=simd(np.int32, 8, 0)))


@covers("slm")
def test_a_store_to_slm_by_name_with_any_template_arguments(evaluate):
    def body(data):
        esimd.slm_init(48)
        esimd.slm_block_store(byte_offset=0, vals=simd(np.int32, 4, 0, 1))
        esimd.slm_block_store(np.int32, byte_offset=16, vals=simd(np.int8, 4, 4, 1))
        esimd.slm_block_store(np.int32, 4, byte_offset=32, vals=simd(np.int8, 4, 8, 1))
        return (esimd.slm_block_load(np.int32, 12, 0),)

    assert evaluate(body) == [list(range(12))]


@covers("select")
def test_a_whole_vector_cannot_be_selected_at_an_offset(fault_of):
    kernel = esimd.explicit_simd(lambda it: simd(np.int32, 4, 0).select(4, 1, 1).read())
    assert fault_of(sycl.nd_range(1, 1), kernel).kind == "out_of_bounds"


@covers("slm")
@pytest.mark.parametrize(
    ("size", "element", "place"), [(16, np.int32, "SLM[8:12]"), (17, np.int32, "SLM[8:9]"), (16, np.int16, "SLM[8:9]")]
)
def test_a_race_in_slm_is_reported_in_words_or_bytes(q, fault_of, size, element, place):
    if q.get_backend() is not sycl.backend.reference:
        pytest.skip("this device does not look for races")

    @esimd.explicit_simd
    def kernel(it):
        esimd.slm_init(size)
        esimd.slm_scalar_store(element, 8, it.get_local_id(0))

    assert f"use {place} in local memory" in fault_of(sycl.nd_range(2, 2), kernel).message
