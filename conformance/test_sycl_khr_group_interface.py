"""work_group, sub_group and member_item, against the core's groups."""

import math

import numpy as np
import pytest
import syclref as sycl

khr = sycl.khr

either_group = pytest.mark.parametrize("kind", ["work_group", "sub_group"])
each_shape = pytest.mark.parametrize(("whole", "local"), [((40,), (20,)), ((4, 6), (2, 3)), ((2, 4, 6), (1, 2, 3))])


def mismatches(q, kind, whole, local, compare):
    """`compare(new, core)` gives pairs that must be equal. The result lists those that differ in some work-item."""
    out = sycl.malloc_shared(np.bool_, (math.prod(whole), 16), q)
    out[:] = False

    def kernel(it):
        core = it.get_group() if kind == "work_group" else it.get_sub_group()
        for index, (actual, expected) in enumerate(compare(getattr(khr, kind)(core), core)):
            out[it.get_global_linear_id(), index] = actual != expected

    q.parallel_for(sycl.nd_range(whole, local), kernel).wait()
    return np.flatnonzero(np.asarray(out).any(axis=0)).tolist()


@pytest.mark.covers(
    "sycl_khr_group_interface.position", "sycl_khr_group_interface.size", "sycl_khr_group_interface.leader"
)
@either_group
@each_shape
def test_a_group_agrees_with_the_cores(q, kind, whole, local):
    def compare(g, core):
        return (
            (g.id(), core.get_group_id()),
            (g.linear_id(), core.get_group_linear_id()),
            (g.range(), core.get_group_range()),
            (g.size(), core.get_local_linear_range()),
            (sycl.range(g.extents()), core.get_local_range()),
            (g.extent(0), core.get_local_range()[0]),
            (g.extent(g.rank() - 1), core.get_local_range()[core.dimensions - 1]),
            (khr.leader_of(g), core.leader()),
        )

    assert mismatches(q, kind, whole, local, compare) == []


@pytest.mark.covers(
    "sycl_khr_group_interface.member-item",
    "sycl_khr_group_interface.position",
    "sycl_khr_group_interface.size",
    "sycl_khr_group_interface.leader",
)
@either_group
@each_shape
def test_a_member_item_is_the_caller_within_its_parent(q, kind, whole, local):
    def compare(g, core):
        me = khr.get_member_item(g)
        return (
            (me.id(), core.get_local_id()),
            (me.linear_id(), core.get_local_linear_id()),
            (me.range(), core.get_local_range()),
            (me.size(), 1),
            (len(me.extents()), core.dimensions),
            (me.extent(core.dimensions - 1), 1),
            (khr.leader_of(me), True),
        )

    assert mismatches(q, kind, whole, local, compare) == []


@pytest.mark.covers(
    "sycl_khr_group_interface.traits", "sycl_khr_group_interface.rank", "sycl_khr_group_interface.conversion"
)
@either_group
def test_what_is_known_when_compiling(q, kind):
    def compare(g, core):
        me = khr.get_member_item(g)
        return (
            (g.dimensions, core.dimensions),
            (g.fence_scope, core.fence_scope),
            (g.rank_dynamic(), core.dimensions),
            (g.static_extent(0), np.iinfo(np.uint64).max),
            (me.rank(), core.dimensions),
            (me.fence_scope, sycl.memory_scope.work_item),
            (me.rank_dynamic(), 0),
            (me.static_extent(0), 1),
            (isinstance(g.id(), g.id_type) and isinstance(me.range(), me.range_type), True),
            (g.core, core),
            (g, type(g)(core)),
            (me, khr.get_member_item(g)),
        )

    assert mismatches(q, kind, (4, 6), (2, 3), compare) == []


@pytest.mark.covers("sycl_khr_group_interface.max-size")
def test_max_size_is_the_required_size_even_if_no_sub_group_is_full(q):
    size, out = max(q.get_device().get_info(sycl.info.device.sub_group_sizes)), sycl.malloc_shared(np.int32, 2, q)

    @sycl.reqd_sub_group_size(size)
    def kernel(it):
        sg = khr.sub_group(it.get_sub_group())
        out[0], out[1] = sg.max_size(), sg.size()

    q.parallel_for(sycl.nd_range(1, 1), kernel).wait()
    assert list(out) == [size, 1]


@pytest.mark.covers("sycl_khr_group_interface.rank-in-range")
@pytest.mark.parametrize("member", ["extent", "static_extent"])
@pytest.mark.parametrize("r", [-1, 2])
def test_a_dimension_out_of_range_is_a_fault(fault_of, member, r):
    def kernel(it):
        getattr(khr.work_group(it.get_group()), member)(r)

    fault = fault_of(sycl.nd_range((2, 2), (2, 2)), kernel)
    assert fault.kind == "precondition"
    assert "sycl_khr_group_interface.rank-in-range" in str(fault)


@pytest.mark.covers("sycl_khr_group_interface.new-groups-only", "sycl_khr_group_interface.conversion")
@pytest.mark.parametrize(
    "kernel",
    [
        lambda it: khr.get_member_item(it.get_group()),
        lambda it: khr.leader_of(it.get_sub_group()),
        lambda it: khr.get_member_item(khr.get_member_item(khr.work_group(it.get_group()))),
        lambda it: khr.work_group(it.get_sub_group()),
        lambda it: khr.sub_group(it.get_group()),
    ],
    ids=["core-group", "core-sub-group", "member-item", "to-work-group", "to-sub-group"],
)
def test_the_wrong_kind_of_group_does_not_compile(q, kernel):
    with pytest.raises(sycl.compile_error, match=r"a khr\.\w+_group"):
        q.parallel_for(sycl.nd_range(2, 2), kernel)
