"""The IR that the compiler makes, and when it makes it again."""

import gc
import weakref
from dataclasses import dataclass
from types import ModuleType

import numpy as np
import pytest
from syclref.compiler.cache import MOST_VARIANTS, KernelCache
from syclref.devices.python.snapshot import snapshot
from syclref.intrinsics import constant
from syclref.ir.dead_code import drop_checks
from syclref.ir.nodes import Op, Opcode, walk
from syclref.ir.printer import show
from syclref.ir.types import I32, Launch, LaunchKind, Storage, address_space
from syclref.ir.verify import InvalidIR, verify
from syclref.lang.arrays import Array
from syclref.lang.entry import over_range
from syclref.sites import calling_site


def array(dtype):
    return Array(Storage(address_space.global_space, np.dtype(dtype), (8,)), (8,))


class Compiler:
    def __init__(self):
        self.compilations = 0
        self._cache = KernelCache(over_range, Launch(LaunchKind.range, 1), self._build)

    def _build(self, kernel):
        self.compilations += 1
        verify(kernel)
        drop_checks(kernel)
        verify(kernel)
        return kernel

    def __call__(self, function):
        kernel, captured = self._cache.lookup((function,), calling_site())
        self.numbers = [each for each in kernel.arguments(captured) if not isinstance(each, Storage)]
        return kernel


@pytest.fixture
def compiler():
    return Compiler()


def test_the_printed_form(compiler):
    out, step = array(np.int32), np.int32(3)

    def kernel(i):
        if i < 4:
            out[i] += step

    assert show(compiler(kernel)) == (
        "kernel kernel(out: global_space int32, %step.0: int32):\n"
        "  %1: int64 = query[global_id, 0]()\n"
        "  %2: bool = lt(%1, int64(4))\n"
        "  if %2:\n"
        "    %3: int32 = load[out, 0](%1)\n"
        "    %4: int32 = add[exact](%3, %step.0)\n"
        "    store[out, 0](%1, %4)\n"
    )


@pytest.mark.parametrize(
    ("spoil", "rule"),
    [
        (lambda body: body.reverse(), "used where it is not defined"),
        (lambda body: setattr(body[0], "type", I32), "wrong types"),
    ],
)
def test_the_verifier_rejects_broken_ir(compiler, spoil, rule):
    out = array(np.int64)

    def kernel(i):
        out[i] = i[0] + 1

    compiled = compiler(kernel)
    spoil(compiled.body)
    with pytest.raises(InvalidIR, match=rule):
        verify(compiled)


def test_python_floats_leave_no_double_in_a_float32_kernel(compiler):
    out, scale, count = array(np.float32), 0.1, 3

    def kernel(i):
        weight = 1 / count
        for k in range(i[0]):
            out[i] *= weight
            weight = scale * 2 if k % 2 or scale > 1 else -weight

    assert compiler(kernel).aspects == {}
    scale, count = 4.0, 8
    compiler(kernel)
    assert compiler.compilations == 1
    assert sorted(compiler.numbers) == [0.125, True, 8.0]


def test_a_real_double_is_blamed_on_its_line(compiler):
    out = array(np.float32)

    def kernel(i):
        out[i] = 1
        out[i] = i * 0.1

    assert str(compiler(kernel).aspects["fp64"]) == f"{__file__}:{kernel.__code__.co_firstlineno + 2}"


def test_an_unused_computation_costs_no_parameter(compiler):
    out, unused, limit = array(np.int32), array(np.int32), 5

    def kernel(i):
        if i < limit:
            _ = unused[i] + 1
        out[i] = 1

    assert [parameter.name for parameter in compiler(kernel).parameters] == ["out"]


def test_only_a_change_that_matters_compiles_again(compiler):
    @dataclass
    class Settings:
        size: int
        gain: int
        note: object

    out, module = array(np.int32), ModuleType("user")

    def kernel(i):
        out[i] = constant(settings.size) + settings.gain + module.bias

    counts = []
    for size, gain, module.bias in (1, 2, 3), (1, 5, 6), (2, 5, 6), (1, np.int8(5), 6), (1, 7, 8):
        settings = Settings(size, gain, object())
        compiler(kernel)
        counts.append(compiler.compilations)
    assert counts == [1, 1, 2, 3, 3]
    assert compiler.numbers == [7, 8]


def test_two_captures_that_were_one_function_may_part(compiler):
    def adding(amount):
        return lambda x: x + amount

    out = array(np.int64)

    def kernel(i):
        out[i] = first(second(i[0]))

    first = second = adding(1)
    compiler(kernel)
    second = adding(2)
    compiler(kernel)
    assert compiler.numbers == [2, 1]


def test_the_cache_is_bounded_and_keeps_no_memory_alive(compiler):
    def kernel(i):
        out[i] = constant(size)

    for size in *range(MOST_VARIANTS + 1), 0:  # noqa: B007
        out = array(np.int32)
        compiled = compiler(kernel)
    assert compiler.compilations == MOST_VARIANTS + 2
    assert any(isinstance(node, Op) and node.opcode is Opcode.STORE for node in walk(compiled.body))
    storage, out = weakref.ref(out.storage), None
    gc.collect()
    assert storage() is None


def test_a_snapshot_is_untouched_by_later_changes():
    @dataclass
    class Box:
        value: int

    def helper():
        return box.value + number

    box, number = Box(1), 10
    copied = snapshot(lambda: helper())
    box.value, number = 2, 20
    assert (copied(), helper()) == (11, 22)
