"""work_group_static: which declarations share an object, and the limit on them all."""

import numpy as np
import pytest
import sycl_ext_oneapi_work_group_static  # noqa: F401
import syclref as sycl

work_group_static = sycl.ext.oneapi.experimental.work_group_static

IN_NAMESPACE = tuple(work_group_static(np.int32) for _ in range(2))


class Holder:
    member = work_group_static(np.int32)


def in_block():
    return work_group_static(np.int32), work_group_static(np.int32)


@pytest.mark.covers(
    "sycl_ext_oneapi_work_group_static.scopes",
    "sycl_ext_oneapi_work_group_static.one-per-group",
    "sycl_ext_oneapi_work_group_static.implicitly-static",
)
def test_each_declaration_is_one_object_in_each_group(q):
    out = sycl.malloc_shared(np.int32, (12, 5), q)

    def kernel(it):
        if it.get_local_id(0) == 3:
            for index, variable in enumerate((*IN_NAMESPACE, Holder.member, *in_block())):
                variable.assign(10 * it.get_group(0) + index)
        sycl.group_barrier(it.get_group())
        for index, variable in enumerate((*IN_NAMESPACE, Holder.member, *in_block())):
            out[it.get_global_id(0), index] = variable[0]

    q.parallel_for(sycl.nd_range(12, 4), kernel).wait()
    assert np.asarray(out).tolist() == [[i // 4 * 10 + index for index in range(5)] for i in range(12)]


@pytest.mark.covers("sycl_ext_oneapi_work_group_static.implicitly-static")
def test_each_instantiation_of_a_function_has_its_own(q):
    out = sycl.malloc_shared(np.float32, 3, q)

    def declare(dtype, length):
        return work_group_static(dtype, length)

    def kernel(it):
        declare(np.int8, 1)[0], declare(np.float32, 1)[0], declare(np.float32, 2)[0] = 1, 2.5, 3.5
        out[:] = declare(np.int8, 1)[0], declare(np.float32, 1)[0], declare(np.float32, 2)[0]

    q.parallel_for(sycl.nd_range(1, 1), kernel).wait()
    assert list(out) == [1, 2.5, 3.5]


@pytest.mark.covers("sycl_ext_oneapi_work_group_static.access", "sycl_ext_oneapi_work_group_static.assignment")
def test_references_and_addresses_reach_the_object(q):
    out = sycl.malloc_shared(np.int32, 5, q)

    def kernel(it):
        counter, tile = work_group_static(np.int32), work_group_static(np.int32, (2, 4))
        if it.get_group().leader():
            counter.assign(0).assign(100)
        tile[it.get_local_id()] = it.get_local_linear_id()
        sycl.group_barrier(it.get_group())
        sycl.atomic_ref(counter.get(), 0, scope=sycl.memory_scope.work_group).fetch_add(1)
        sycl.group_barrier(it.get_group())
        if it.get_group().leader():
            is_local = bool(sycl.address_space_cast(sycl.address_space.local_space, counter.address()))
            out[:] = counter[0], tile.address()[6], len(counter), len(tile), is_local

    q.parallel_for(sycl.nd_range((2, 4), (2, 4)), kernel).wait()
    assert list(out) == [108, 6, 1, 2, 1]


@pytest.mark.covers("sycl_ext_oneapi_work_group_static.assignment")
def test_an_array_cannot_be_assigned(q):
    with pytest.raises(sycl.compile_error, match="cannot be assigned as a whole"):
        q.parallel_for(sycl.nd_range(1, 1), lambda it: work_group_static(np.int32, 1).assign(0))


@pytest.mark.covers("sycl_ext_oneapi_work_group_static.total")
def test_every_kind_of_local_memory_counts_toward_the_limit(q):
    third = q.get_device().get_info(sycl.info.device.local_mem_size) // 3
    static, out = work_group_static(np.uint8, third), sycl.malloc_shared(np.uint8, 1, q)

    def submit(accessor_bytes):
        def command_group(h):
            dynamic = sycl.local_accessor(np.uint8, accessor_bytes, h)

            def kernel(it):
                own = sycl.ext.oneapi.group_local_memory_for_overwrite(np.uint8, third, it.get_group())
                static[0], own[0], dynamic[0] = 1, 2, 3
                out[0] = static[0] + own[0] + dynamic[0]

            h.parallel_for(sycl.nd_range(1, 1), kernel)

        return q.submit(command_group)

    submit(third // 2).wait()
    assert out[0] == 6
    with pytest.raises(sycl.exception) as caught:
        submit(third + 3)
    assert caught.value.code == sycl.errc.memory_allocation
