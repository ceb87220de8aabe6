"""What the kernel library reports as undefined behaviour, on both checking devices."""

import math

import numpy as np
import pytest
import syclref as sycl
from numpy import zeros

esimd = sycl.ext.intel.esimd
RECORD = np.dtype([("x", np.int32), ("v", np.int32, 3)])


@pytest.fixture(params=["reference", "python"])
def q(request):
    return sycl.queue(sycl.device(request.param))


def fault_of(q, body, decorate=lambda kernel: kernel):
    """Run `body(it, grid, n)`, where `grid` is 4 x 4 and `n` is 4, but not a constant."""
    grid, n = sycl.malloc_shared(np.int32, (4, 4), q), 4
    grid[:] = 0

    def kernel(it):
        body(it, grid, n)

    with pytest.raises(sycl.undefined_behavior, match=r"test_library_faults\.py:\d+") as caught:
        q.parallel_for(sycl.nd_range(2, 2), decorate(kernel)).wait()
    return caught.value


def cases(**bodies):
    return pytest.mark.parametrize("body", bodies.values(), ids=bodies.keys())


@cases(
    column=lambda it, grid, n: grid[0, n],
    row=lambda it, grid, n: grid[n],
    column_of_a_row=lambda it, grid, n: grid[1][3 - n],
    wrapped=lambda it, grid, n: grid[0, np.uint64(3) - np.uint64(n)],
    negative_slice=lambda it, grid, n: grid[-n:],
    past_a_slice=lambda it, grid, n: grid[1][:2][n - 2],
    past_a_pointer=lambda it, grid, n: (grid + 12)[n],
    before_a_pointer=lambda it, grid, n: (grid + 3)[-n],
    private=lambda it, grid, n: np.zeros(4, np.int32)[3 - n],
    private_by_another_name=lambda it, grid, n: zeros(4, np.int32)[-1],
    private_column=lambda it, grid, n: sycl.private_array(np.int32, (2, 4))[0, n],
    subarray=lambda it, grid, n: np.zeros(2, RECORD)[0]["v"][n - 1],
    vec=lambda it, grid, n: sycl.int4()[n],
    constant_vec=lambda it, grid, n: sycl.int4()[-1],
    dimension=lambda it, grid, n: it.get_global_id(1),
    id_dimension=lambda it, grid, n: it.get_global_id()[n],
    atomic=lambda it, grid, n: sycl.atomic_ref(grid, (0, n)),
    joint=lambda it, grid, n: sycl.joint_reduce(it.get_group(), grid, grid + 17, sycl.plus),
)
def test_out_of_bounds(q, body):
    assert fault_of(q, body).kind == "out_of_bounds"


def test_a_report_names_the_array_and_each_subscript(q):
    assert "grid[1][4] is out of bounds" in str(fault_of(q, lambda it, grid, n: grid[1][n]))
    assert "grid[2, 4] is out of bounds: the range is 4 x 4" in str(fault_of(q, lambda it, grid, n: grid[2, n]))


@cases(
    broadcast=lambda it, grid, n: sycl.group_broadcast(it.get_group(), n, it.get_local_id()),
    left=lambda it, grid, n: sycl.shift_group_left(it.get_sub_group(), n, it.get_local_id()),
    right=lambda it, grid, n: sycl.shift_group_right(it.get_sub_group(), n, it.get_local_id()),
    permute=lambda it, grid, n: sycl.permute_group_by_xor(it.get_sub_group(), n, it.get_local_id()),
    first=lambda it, grid, n: sycl.joint_reduce(it.get_group(), grid + it.get_local_id(), grid + n, sycl.plus),
    init=lambda it, grid, n: sycl.joint_reduce(it.get_group(), grid, grid + n, it.get_local_id(0), sycl.plus),
)
def test_non_uniform_arguments(q, body):
    assert fault_of(q, body).kind == "non_uniform_argument"


@cases(
    reduce=lambda it, grid, n: it.get_group().leader() and sycl.reduce_over_group(it.get_group(), n, sycl.plus),
    select=lambda it, grid, n: it.get_group().leader() and sycl.select_from_group(it.get_sub_group(), n, 0),
)
def test_divergence(q, body):
    assert fault_of(q, body).kind == "divergence"


@cases(
    broadcast=lambda it, grid, n: sycl.group_broadcast(it.get_group(), n, n),
    backward_range=lambda it, grid, n: sycl.joint_reduce(it.get_group(), grid + n, grid, sycl.plus),
    two_allocations=lambda it, grid, n: sycl.multi_ptr(np.zeros(1, np.int32)) - grid,
    address_space=lambda it, grid, n: sycl.local_ptr(grid),
    private_atomic=lambda it, grid, n: sycl.atomic_ref(np.zeros(1, np.int32), 0),
    releasing_load=lambda it, grid, n: sycl.atomic_ref(grid + 0).load(sycl.memory_order.release),
    acquiring_store=lambda it, grid, n: sycl.atomic_ref(grid + 0).store(1, sycl.memory_order.acq_rel),
    lone_atomic=lambda it, grid, n: sycl.atomic_ref(grid + 0, scope=sycl.memory_scope.work_item).load(),
    clamp=lambda it, grid, n: sycl.clamp(0, n, 1),
    mul24=lambda it, grid, n: sycl.mul24(np.int32(n << 21), 1),
    no_bool=lambda it, grid, n: sycl.bit_cast(np.bool_, np.uint8(n)),
)
def test_preconditions(q, body):
    assert fault_of(q, body).kind == "precondition"


@cases(
    absolute=lambda it, grid, n: sycl.abs(np.int8(-32 * n)),
    domain=lambda it, grid, n: math.sqrt(-n),
    overflow=lambda it, grid, n: math.exp(1000 * n),
)
def test_arithmetic(q, body):
    assert fault_of(q, body).kind == "arithmetic"


def assign_element(values):
    values[0]["x"] = 1


def assign_through_pointer(values):
    (values + 1)[0] = 1, (2, 3, 4)


@cases(field=assign_element, pointer=assign_through_pointer, atomic=lambda a: sycl.atomic_ref(a["x"], 0).fetch_add(1))
def test_every_write_through_a_read_only_accessor(q, body):
    buffer = sycl.buffer(np.zeros(2, RECORD))

    def command_group(h):
        values = sycl.accessor(buffer, h, sycl.read_only)
        h.single_task(lambda: body(values))

    with pytest.raises(sycl.undefined_behavior, match="invalid_access"):
        q.submit(command_group).wait()


def misaligned_slm(it, grid, n):
    esimd.slm_init(64)
    esimd.slm_block_load(np.int32, 4, 2 * n)


@cases(
    assumed=lambda it, grid, n: esimd.block_load(np.int32, 4, grid, n // 2),
    declared=lambda it, grid, n: esimd.block_load(np.int32, 4, grid + 1, esimd.properties(esimd.alignment(16))),
    gather=lambda it, grid, n: esimd.gather(grid, esimd.simd(np.uint32, 2, 0, 6)),
    slm=misaligned_slm,
)
def test_esimd_alignment(q, body):
    assert "sycl_ext_intel_esimd.alignment" in str(fault_of(q, body, esimd.explicit_simd))


@cases(
    block=lambda it, grid, n: esimd.block_load(np.int32, 4, grid, 13 * n),
    row=lambda it, grid, n: esimd.block_load(np.int32, 4, grid[1], n),
    gather=lambda it, grid, n: esimd.gather(grid, esimd.simd(np.int32, 2, 0, -n)),
    select=lambda it, grid, n: esimd.simd(np.int32, 8).select(3, 2, n),
    constant_select=lambda it, grid, n: esimd.simd(np.int32, 8).select(3, 2, 4).read(),
)
def test_esimd_bounds(q, body):
    assert fault_of(q, body, esimd.explicit_simd).kind == "out_of_bounds"


def test_slm_is_reported_by_name_and_in_bytes(q):
    def body(it, grid, n):
        esimd.slm_init(64)
        esimd.slm_block_load(np.int32, 4, 14 * n)

    assert "SLM[56:72] is out of bounds" in str(fault_of(q, body, esimd.explicit_simd))


def test_a_race_in_slm_is_reported_in_bytes():
    def body(it, grid, n):
        esimd.slm_init(64)
        esimd.slm_scalar_store(np.int32, 2 * n, 1)

    assert "use SLM[8:12] in local memory" in str(fault_of(sycl.queue("reference"), body, esimd.explicit_simd))


def joint_sum_of_either(q, first, second):
    out = sycl.malloc_shared(np.int32, 2, q)

    def kernel(it):
        me = it.get_local_id(0)
        terms = first if me == 0 else second
        out[me] = sycl.joint_reduce(it.get_group(), terms, terms + 4, sycl.plus)

    q.parallel_for(sycl.nd_range(2, 2), kernel).wait()
    return list(out)


def test_a_joint_algorithm_needs_one_array_whatever_its_names(q):
    ones, twos = (sycl.malloc_shared(np.int32, 4, q) for _ in range(2))
    ones[:], twos[:] = 1, 2
    assert joint_sum_of_either(q, twos, twos) == [8, 8]
    with pytest.raises(sycl.undefined_behavior, match=r"non_uniform_argument: `first` .* different arrays"):
        joint_sum_of_either(q, ones, twos)


def test_a_joint_algorithm_on_a_private_array(q):
    def body(it, grid, n):
        mine = np.zeros(4, np.int32)
        sycl.joint_reduce(it.get_group(), mine, sycl.multi_ptr(mine) + 4, sycl.plus)

    assert fault_of(q, body).kind == "non_uniform_argument"
