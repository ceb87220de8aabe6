"""Wrong uses of ESIMD: those that do not compile, and those that a checking device reports."""

import numpy as np
import pytest
import syclref as sycl
from esimd_helpers import covers

esimd = sycl.ext.intel.esimd
simd, simd_mask = esimd.simd, esimd.simd_mask

pytestmark = pytest.mark.requires("ext_intel_esimd")


def cases(**rows):
    """Each row is a requirement, what the error says, and a function of an array of 64 int32."""
    return pytest.mark.parametrize(
        ("message", "body"), [pytest.param(*row[1:], marks=covers(row[0]), id=name) for name, row in rows.items()]
    )


def offsets(*values):
    return simd(np.int32, len(values), values)


def slm_after_a_branch(data):
    if len(data) > 3:
        data[0] = 1
    esimd.slm_init(16)
    return ()


def in_slm(body):
    def with_slm(data):
        esimd.slm_init(64)
        body()

    return with_slm


@cases(
    empty_region=("select", "cannot have the size 0", lambda _: simd(int, 4).select(0, 1)),
    backward_region=("select", "the stride -1", lambda _: simd(int, 4).select(2, -1, 1)),
    vector_as_matrix=("select-2d", "one dimension", lambda _: simd(int, 4)[:].select(1, 1, 1, 1)),
    flat_view=("select-2d", "one dimension", lambda _: simd(np.int32, 4).bit_cast_view(np.int32).select(1, 1, 1, 1)),
    extra_row=("select-2d", "only 2", lambda _: simd(np.int32, 4).bit_cast_view(np.int32, 2, 2).select(3, 1, 1, 1)),
    late_slm=("slm-init", "must start the kernel", slm_after_a_branch),
    wrong_matrix=("bit-cast-view", "exactly", lambda _: simd(np.int32, 4).bit_cast_view(np.int32, 2, 3)),
    one_extent=("bit-cast-view", "exactly", lambda _: simd(np.int32, 4).bit_cast_view(np.int32, 4)),
    no_mask=("merge", "one or two values", lambda _: simd(int, 4).merge(1)),
    other_reduction=("reductions", "sycl.plus", lambda _: esimd.reduce(simd(int, 4, 1), sycl.bit_or)),
    store_of_a_scalar=("block", "a simd is needed", lambda data: esimd.block_store(data, 0, 1)),
    real_offsets=("gather", "are integers", lambda data: esimd.gather(data, simd(np.float32, 2, 0))),
    wide_lanes=("gather", "several elements", lambda data: esimd.gather(np.int32, 4, 2, data, offsets(0, 8))),
    wrong_count=("gather", "N is 3", lambda data: esimd.gather(np.int32, 3, data, offsets(0, 8))),
    too_few_values=("scatter", "2 offsets for 1", lambda data: esimd.scatter(data, offsets(0, 4), offsets(1))),
    odd_alignment=("alignment", "power of two", lambda data: simd(np.int32, 2, data, esimd.alignment(12))),
    small_alignment=("alignment", "power of two", lambda data: simd(np.int32, 2, data, esimd.alignment(2))),
    other_property=("alignment", "the one ESIMD property", lambda _: esimd.properties(4)),
    two_properties=("alignment", "the one ESIMD property", lambda _: esimd.properties(*(esimd.alignment(4),) * 2)),
)
def test_it_does_not_compile(evaluate, message, body):
    with pytest.raises(sycl.compile_error) as caught:
        evaluate(body)
    assert message in caught.value.message


@covers("attribute")
@pytest.mark.parametrize("name", ["barrier", "slm_init", "block_load", "operator"])
def test_each_needs_the_attribute(q, shared, name):
    data, vector = shared(np.zeros(4, np.int32)), simd(np.int32, 4, 1)
    kernels = {
        "barrier": lambda it: esimd.barrier(),
        "slm_init": lambda it: esimd.slm_init(16),
        "block_load": lambda it: esimd.block_load(np.int32, 4, data),
        "operator": lambda it: vector + 1,
    }
    with pytest.raises(sycl.compile_error, match=r"decorated with esimd\.explicit_simd"):
        q.parallel_for(sycl.nd_range(1, 1), kernels[name])


def storing(element, *arguments):
    """A command group that stores one element through an accessor to int32."""
    buffer = sycl.buffer(np.zeros(4, np.int32))

    def command_group(h):
        values = sycl.accessor(buffer, h, *arguments)
        h.single_task(esimd.explicit_simd(lambda: simd(element, 1, 1).copy_to(values, 0)))

    return command_group


@covers("accessors", "block")
def test_a_store_cannot_take_a_part_of_an_accessors_element(q):
    with pytest.raises(sycl.compile_error, match="no whole number"):
        q.submit(storing(np.int16))


@covers("accessors")
def test_a_ranged_accessor_is_refused_for_its_range(q):
    with pytest.raises(sycl.compile_error, match="has a range or an offset"):
        q.submit(storing(np.int32, 2))


@covers("alignment")
def test_a_row_is_as_aligned_as_its_first_element(shared, fault_of):
    grid = shared(np.zeros((2, 3), np.int32))
    kernel = esimd.explicit_simd(lambda it: simd(np.int32, 2, grid[1], esimd.alignment(8)))
    assert fault_of(sycl.nd_range(1, 1), kernel).message.startswith("byte 12 of")


@covers("accessors", "block")
def test_a_store_through_a_read_only_accessor_is_a_fault(q, fault_of):
    assert fault_of(storing(np.int32, sycl.read_only), submit=q.submit).kind == "invalid_access"


@cases(
    past_the_end=("block", "[61:65] is out of bounds", lambda data: esimd.block_load(np.int32, 4, data, 244)),
    before_the_start=("block", "[-1:3] is out of bounds", lambda data: esimd.block_load(np.int32, 4, data, -4)),
    region=("select", "from element 2 to 4 is outside", lambda data: simd(int, 4, 0).select(2, 2, data[2]).read()),
    fixed_region=("select", "from element 2 to 4 is outside", lambda _: simd(int, 4, 0).select(2, 2, 2).read()),
    element=("alignment", "not aligned to 4", lambda data: esimd.gather(data, offsets(0, 6))),
    declared=("alignment", "byte 4 of", lambda data: simd(np.int32, 4, data + 1, esimd.alignment(16))),
    declared_block=("alignment", "to 16", lambda data: esimd.block_load(np.int32, 4, data, 4, esimd.alignment(16))),
    past_slm=("slm", "out of bounds", in_slm(lambda: esimd.slm_block_store(64, offsets(1)))),
    local_load=("alignment", "not aligned to 16", in_slm(lambda: esimd.slm_block_load(np.int32, 1, 8))),
    local_store=("alignment", "not aligned to 16", in_slm(lambda: esimd.slm_block_store(8, offsets(1)))),
    wide_store=(
        "alignment",
        "not aligned to 8",
        in_slm(lambda: esimd.slm_block_store(4, simd(np.int64, 1, 1), simd_mask(1, 1))),
    ),
)
def test_it_is_a_fault(q, shared, fault_of, message, body):
    data = shared(np.arange(64, dtype=np.int32))

    @esimd.explicit_simd
    def kernel(it):
        body(data)

    assert message in fault_of(sycl.nd_range(1, 1), kernel).message.splitlines()[0]  # The rest quotes this file.
