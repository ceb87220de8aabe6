"""The integer-range pass: its intervals hold every true result, and it proves what it is there to prove."""

import numpy as np
import pytest
import syclref as sycl
from hypothesis import given, settings
from hypothesis import strategies as st
from syclref import intrinsics
from syclref.api.launches import unlaunched
from syclref.codegen.spirv import SpirvEmitter
from syclref.compiler.frontend import compile_kernel
from syclref.devices.offload.variants import Assumptions, remove_checks, specialised
from syclref.ir.evaluate import fold
from syclref.ir.intervals import LIMITS, result_of
from syclref.ir.nodes import If, Op, Opcode, constant, walk
from syclref.ir.printer import show
from syclref.ir.ranges import Ranges, query_bounds
from syclref.ir.types import BOOL, I64
from syclref.ir.verify import verify
from syclref.sites import calling_site

TESTS = [Opcode.EQ, Opcode.NE, Opcode.LT, Opcode.LE, Opcode.IN_RANGE]
DIVISIONS = [Opcode.DIV, Opcode.REM, Opcode.FLOOR_DIV, Opcode.FLOOR_MOD]
SHIFTS = [Opcode.SHL, Opcode.SHR]
OTHERS = [Opcode.ADD, Opcode.SUB, Opcode.MUL, Opcode.AND, Opcode.OR, Opcode.XOR]


def is_defined(opcode, a, b):
    if opcode in DIVISIONS:
        return b != 0 and (a, b) != (-128, -1)
    return 0 <= b < 8 if opcode in SHIFTS else opcode is not Opcode.IN_RANGE or b >= 0


@pytest.mark.parametrize("opcode", [*TESTS, *DIVISIONS, *SHIFTS, *OTHERS])
@pytest.mark.parametrize("dtype", [np.dtype("i1"), np.dtype("u1")])
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(data=st.data())
def test_an_interval_holds_every_result(opcode, dtype, data):
    least, most = LIMITS[dtype]
    lows = st.integers(least, most) | st.integers(max(least, -6), 6)
    a, b = ((low := data.draw(lows), min(low + data.draw(st.integers(0, 6)), most)) for _ in range(2))
    op = Op(opcode, (constant(dtype.type(0)),) * 2, BOOL if opcode in TESTS else dtype)
    low, high = result_of(op, [a, b])
    for x in range(a[0], a[1] + 1):
        for y in range(b[0], b[1] + 1):
            assert not is_defined(opcode, x, y) or low <= int(fold(op, [dtype.type(x), dtype.type(y)])) <= high


@pytest.fixture
def out():
    return sycl.malloc_shared(np.int64, 64, sycl.queue("python"))


def compiled(function):
    return compile_kernel(*unlaunched(function), calling_site())[0]


def operations(kernel, *opcodes):
    return [node for node in walk(kernel.body) if isinstance(node, Op) and node.opcode in opcodes]


def for_a_gpu(function):
    kernel = compiled(function)
    remove_checks(kernel, {})
    before = show(kernel)
    variant = specialised(kernel, Assumptions.hopeful(kernel), for_ptx=True)
    verify(variant)
    assert show(kernel) == before
    return variant


def test_loops_and_divisions_over_ids_and_sizes_take_32_bits_and_no_correction(out):
    n = 10

    def kernel(it: sycl.nd_item[1]):
        for k in range(it.get_local_id(0), n, it.get_global_range(0)):
            out[k // n] = k % n

    variant = for_a_gpu(kernel)
    assert not operations(variant, Opcode.FLOOR_DIV, Opcode.FLOOR_MOD)
    assert [op.type.itemsize for op in operations(variant, Opcode.ADD, Opcode.DIV, Opcode.REM)] == [4, 4, 4]


def test_a_division_is_unsigned_only_if_no_operand_may_be_negative(out):
    n = 10

    def kernel(i: sycl.item[1]):
        out[i] = i[0] // n + (i[0] - 1) // n

    divisions = operations(for_a_gpu(kernel), Opcode.DIV, Opcode.FLOOR_DIV)
    assert [op.type.name for op in divisions] == ["uint32", "int32"]


@pytest.mark.parametrize(
    ("test", "branches"),
    [
        (lambda i, n, out: 0 < i < n - 1 and (i + n != 7 or i - n > 3), 1),
        (lambda i, n, out: n > 0 and i // n > 1, 2),
        (lambda i, n, out: i < n - 1 and out[i] > 0, 2),
    ],
)
def test_a_condition_branches_only_around_what_is_unsafe_to_run(out, test, branches):
    n = 10

    def kernel(i: sycl.item[1]):
        if test(i[0], n, out):
            out[i] = 1

    assert sum(isinstance(node, If) for node in walk(for_a_gpu(kernel).body)) == branches


def test_what_may_be_negative_or_large_is_left_alone(out):
    n = 10

    def kernel(i: sycl.item[1]):
        out[i] = (i[0] - n) // 3 + i[0] * n + out[i] % n

    variant = for_a_gpu(kernel)
    assert len(operations(variant, Opcode.FLOOR_DIV, Opcode.FLOOR_MOD)) == 2
    assert [op.type for op in operations(variant, Opcode.MUL, Opcode.FLOOR_MOD)] == [I64, I64]


@pytest.mark.parametrize(("last", "remaining"), [(16, 0), (17, 1)])
def test_only_checks_that_cannot_fail_are_dropped(last, remaining):
    def function(it: sycl.nd_item[1]):
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.int32, 32, it.get_group())
        me, stride = it.get_local_id(0), intrinsics.constant(last)
        while stride > 0:
            if me < stride and me >= 0:
                tile[me + stride] = 1
            stride //= 2

    kernel = compiled(function)
    assert len(operations(kernel, Opcode.REQUIRE)) > 1
    Ranges(kernel, query_bounds(kernel.launch, 2**20), {}).simplify()
    verify(kernel)
    assert len(operations(kernel, Opcode.REQUIRE)) == remaining


def mixed_arithmetic(i, n, m):
    total, rest = 0, n + i
    for k in range(n - 3, n + i % 3):
        total += (k - m) // (i + 1) + (k * m) % 11 - (k + n) % (m + 1)
    while rest > 0:
        total ^= rest & 0xFF00FF | (i - 4) << (rest & 31)
        rest //= 5
    return total + (n + m + i >> 1) + (n + m + m if i < m else i - n - m - m) + int(np.float32(n % 1024 - i))


def test_32_bit_arithmetic_is_right_up_to_the_edge_of_its_assumptions(offload, monkeypatch):
    monkeypatch.setattr(SpirvEmitter, "prefers_int32", True)  # so that it runs without a GPU too
    results = sycl.malloc_shared(np.int64, 16, offload)

    def check(n, m):
        def kernel(i):
            results[i] = mixed_arithmetic(i[0], n, m)

        offload.parallel_for(16, kernel).wait()
        assert np.asarray(results).tolist() == [mixed_arithmetic(i, n, m) for i in range(16)]

    for n, m in (0, 0), (5, 9), (2**30 - 1, 0), (1, 2**30 - 1), (2**30 - 1, 2**30 - 1), (2**31, 2**30), (-7, 3):
        check(n, m)
