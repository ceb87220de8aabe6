"""static_addrspace_cast, from each address space to each."""

from itertools import permutations

import numpy as np
import pytest
import syclref as sycl

Space = sycl.address_space
SPACES = (Space.global_space, Space.local_space, Space.private_space)


def writing_through_a_cast(out, actual, claimed):
    def kernel(it):
        local = sycl.ext.oneapi.group_local_memory(np.int32, 4, it.get_group())
        private = sycl.private_array(np.int32, 4)
        array = out if actual is Space.global_space else local if actual is Space.local_space else private
        sycl.khr.static_addrspace_cast(claimed, array)[2] = 7
        pointer = sycl.multi_ptr(array) + 2
        cast = sycl.khr.static_addrspace_cast(claimed, pointer)
        out[0], out[1] = cast[0] + array[2], cast == pointer

    return kernel


@pytest.mark.covers("sycl_khr_static_addrspace_cast.same-object")
@pytest.mark.parametrize("actual", SPACES, ids=lambda space: space.name)
@pytest.mark.parametrize("is_generic", [False, True])
def test_the_result_points_to_the_same_object(q, actual, is_generic):
    out = sycl.malloc_shared(np.int32, 4, q)
    kernel = writing_through_a_cast(out, actual, Space.generic_space if is_generic else actual)
    q.parallel_for(sycl.nd_range(1, 1), kernel).wait()
    assert list(out[:2]) == [14, 1]


@pytest.mark.covers("sycl_khr_static_addrspace_cast.in-space")
@pytest.mark.parametrize(("actual", "claimed"), list(permutations(SPACES, 2)), ids=lambda space: space.name)
def test_another_address_space_is_a_fault(q, fault_of, actual, claimed):
    fault = fault_of(sycl.nd_range(1, 1), writing_through_a_cast(sycl.malloc_shared(np.int32, 4, q), actual, claimed))
    assert fault.kind == "precondition"
    assert "sycl_khr_static_addrspace_cast.rst#sycl_khr_static_addrspace_cast.in-space" in str(fault)


@pytest.mark.covers("sycl_khr_static_addrspace_cast.in-space")
def test_the_address_space_comes_first(q):
    out = sycl.malloc_shared(np.int32, 1, q)
    with pytest.raises(sycl.compile_error, match="first argument"):
        q.single_task(lambda: sycl.khr.static_addrspace_cast(out, Space.global_space))
