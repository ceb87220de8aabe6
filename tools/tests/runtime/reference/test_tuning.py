"""Proofs, vectors and threads change neither a result nor a report: tuned code is held to the quick code."""

import runpy
from pathlib import Path
from random import Random
from textwrap import indent

import numpy as np
import pytest
import syclref as sycl
from hypothesis import given, settings
from hypothesis import strategies as st
from syclref import harness, intrinsics
from syclref.devices.reference.tuning import tuner

local_array = sycl.ext.oneapi.group_local_memory
sum_tile = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/tiled_kernels.py"))["sum_tile"]
SIZE = 256


def outcome(make, space, unwritten=()):
    """The report or, if there is none, the memory."""
    with harness.session("reference"):
        q = sycl.queue()
        source, out = (sycl.malloc_shared(np.int32, SIZE, q) for _ in range(2))
        written = np.setdiff1d(np.arange(SIZE), unwritten)
        source[written], out[:] = written * 7919 % SIZE, np.arange(SIZE)
        try:
            q.parallel_for(space, make(source, out)).wait()
        except sycl.undefined_behavior as fault:
            return str(fault)
        return np.asarray(out).tolist()


def assert_tiers_agree(using, *launch):
    outcomes = []
    for tier in "quick", "tuned":
        with using(tier):
            outcomes.append(outcome(*launch))
    assert outcomes[0] == outcomes[1]


def in_a_range(n):
    def make(source, out):
        def kernel(i):
            if i[1] < n[6]:
                out[n[0] * i[0] + n[1] * i[1] + n[2]] = out[n[3] * i[0] + n[4] * i[1] + n[5]] + 1

        return kernel

    return make


def in_a_loop(n):
    def make(source, out):
        def kernel(i):
            me = i.get_linear_id()
            for k in range(n[0] * me + n[2], n[0] * me + n[2] + n[6] * n[1], n[3] + 1):
                out[k // (n[4] + 1) * n[5] + k % (n[4] + 1)] += 1

        return kernel

    return make


def in_groups(n):
    def make(source, out):
        def kernel(it):
            group, me = it.get_group_linear_id(), it.get_local_linear_id()
            if n[5] <= me < n[6]:
                out[n[0] * group + n[1] * me] = me
            sycl.group_barrier(it.get_group())
            if me == n[2]:
                out[n[3] * group + n[4]] += 1

        return kernel

    return make


def in_a_tree(n):
    def make(source, out):
        def kernel(it):
            tile, me = local_array(np.int32, 256, it.get_group()), it.get_local_linear_id()
            stride = n[6] + n[5] // 8 * me
            for turn in range(4):
                if turn >= n[2]:
                    sycl.group_barrier(it.get_group())
                if me < stride + n[4] // 4:
                    tile[n[0] * me] += tile[n[3] * me + n[1] * stride] + me
                stride //= 2
            out[it.get_global_linear_id()] = tile[n[0] * me]

        return kernel

    return make


def across_iterations(n):
    def make(source, out):
        def kernel(it):
            tile, me = local_array(np.int32, 256, it.get_group()), it.get_local_linear_id()
            stride, total = n[6], me
            while stride > 0:
                if me < stride:
                    total += tile[me + n[0] * stride]
                sycl.group_barrier(it.get_group())
                if me < stride:
                    tile[me] = total
                stride //= 2
            out[it.get_global_linear_id()] = total

        return kernel

    return make


@pytest.mark.parametrize("family", [in_a_range, in_a_loop, in_groups, in_a_tree, across_iterations])
@settings(derandomize=True, max_examples=120, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_no_proof_hides_a_race(using, family, seed):
    random = Random(seed)
    numbers = [random.choice([0, 0, 1, 1, 1, 1, 2, 3, 4, 7, 8, 8, 16]) for _ in range(6)]
    if random.random() < 0.5:
        numbers[3:5] = numbers[:2]
    rows = random.randint(1, 3)
    space = (rows, random.choice([1, 3, 8])) if family in (in_a_range, in_a_loop) else sycl.nd_range(8 * rows, 8)
    assert_tiers_agree(using, family((*numbers, random.randint(1, 8))), space)


VALUES = (
    *("x", "y", "u", "me", "3", "x % 7", "(y + me) % 64", "u % 5 + 1", "pick(x, u)", "100 // (x - 17)"),
    *("int(own[u % 4])", "int(own[x % 4])", "int(np.sqrt(np.float32(y * y % 99)))"),
    *("int(source[me + u % 3])", "int(source[y % 256])", "int(source[u % 256])"),
)


class Writer:
    """Kernels whose work-items share nothing, take different paths, and now and then do something undefined."""

    def __init__(self, random):
        self.random = random

    def value(self):
        return self.random.choice(VALUES)

    def condition(self):
        first = self.random.choice(["me", "x", "y", "u", "u"])
        return self.random.choice([f"{first} % 3 == 1", f"{first} > 4", f"{first} < {self.value()}"])

    def block(self, depth, in_loop):
        return indent("\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3))), "    ")

    def statement(self, depth, in_loop):
        kind = self.random.choice(["assign"] * 3 + ["store", "leave"] + ["if", "for", "while"] * (depth > 0))
        if kind == "if":
            return f"if {self.condition()}:\n{self.block(depth - 1, in_loop)}\nelse:\n{self.block(depth - 1, in_loop)}"
        if kind == "for":
            count = self.random.choice(["3", "u % 4", "x % 4", "me % 3"])
            return f"for {self.random.choice('uy')} in range({count}):\n{self.block(depth - 1, True)}"
        if kind == "while":
            step = f"n{depth} += 1\n    if n{depth} > 3 or {self.condition()}:\n        break"
            return f"n{depth} = 0\nwhile True:\n    {step}\n{self.block(depth - 1, True)}\nx += n{depth}"
        if kind == "leave":
            return (
                f"if {self.condition()}:\n    {self.random.choice(['break', 'continue'] * in_loop + ['return x, y'])}"
            )
        if kind == "store":
            return f"{self.random.choice(['own[u % 4]', 'own[y % 4]', 'out[me]'])} = {self.value()}"
        return self.random.choice(["u = u + 2", f"x = ({self.value()} + y) % 1000", f"y = {self.value()}"])

    def module(self, in_groups):
        between = "sycl.group_barrier(it.get_group())" if in_groups else "pass"
        return f"""
import numpy as np
import syclref as sycl

def pick(x, u):
    for k in range(5):
        if (x + k) % 4 == 0:
            return k
    return u

def work(source, out, own, me, x, y, u):
{self.block(3, False)}
{self.block(2, False)}
    return x, y

def make(source, out):
    def kernel(it):
        me, own = {"it.get_global_id(0)" if in_groups else "it[0]"}, sycl.private_array(np.int32, 4)
        for k in range({self.random.choice([3, 4, 4, 4])}):
            own[k] = me + k
        x, y = int(source[me]), me
        for turn in range(2):
            x, y = work(source, out, own, me, x, y, turn)
            {between}
        out[me] += x * 1000 + y
    return kernel
"""


@settings(derandomize=True, max_examples=20, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_lanes_compute_and_fault_as_work_items_in_turn_would(using, tmp_path_factory, seed):
    random = Random(seed)
    is_grouped, file = random.random() < 0.4, tmp_path_factory.mktemp("kernels") / "kernel.py"
    file.write_text(Writer(random).module(is_grouped))
    make = runpy.run_path(str(file))["make"]
    for unwritten in (), random.sample(range(SIZE), 3):
        assert_tiers_agree(using, make, sycl.nd_range(192, 32) if is_grouped else 203, unwritten)


def own_elements(source, out):
    def kernel(it):
        out[it.get_global_id(0)] = source[source[it.get_global_id(0)]]

    return kernel


def tree(source, out):
    def kernel(it):
        tile = local_array(np.int32, 32, it.get_group())
        tile[it.get_local_id(0)] = source[it.get_global_id(0)]
        sum_tile(it, tile, out)

    return kernel


def counting(source, out):
    def kernel(it):
        sycl.atomic_ref(out, source[it.get_global_id(0)] % 4).fetch_add(1)

    return kernel


def tickets(source, out):
    def kernel(it):
        source[it.get_global_id(0)] = sycl.atomic_ref(out, 0).fetch_add(1)

    return kernel


def scattered(source, out):
    def kernel(it):
        out[source[it.get_global_id(0)]] = 1

    return kernel


def outliving_its_loop(source, out):
    def kernel(it):
        me, turn = it.get_global_id(0), 0
        while True:
            own = sycl.private_array(np.int32, 1)
            own[0], turn = turn, turn + 1
            if turn > me % 3:
                break
        out[me] = own[0]

    return kernel


def shuffled(source, out):
    def kernel(it):
        mine = source[it.get_global_id(0)]
        out[it.get_global_id(0)] = sycl.permute_group_by_xor(it.get_sub_group(), mine, 5)

    return kernel


@pytest.mark.parametrize(
    ("make", "has_threads", "has_vectors"),
    [
        (own_elements, True, True),
        (tree, True, True),
        (counting, True, True),
        (shuffled, True, True),
        (tickets, False, True),
        (outliving_its_loop, True, False),
        (scattered, False, False),
    ],
)
def test_common_kernels_get_what_they_can_use(using, monkeypatch, make, has_threads, has_vectors):
    variants, compile_variant = [], tuner.compile_variant
    monkeypatch.setattr(tuner, "compile_variant", lambda *given: variants.append(given[1]) or compile_variant(*given))
    assert_tiers_agree(using, make, sycl.nd_range(SIZE, 32))
    assert [(variant.proof.independent, variant.lanes > 1) for variant in variants] == [(has_threads, has_vectors)]


@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize("targets", [SIZE, SIZE - 1])
def test_looking_ahead_through_an_array_of_indices_changes_nothing(using, waits, targets):
    def make(source, out):
        def kernel(it):
            target = source[it.get_global_id(0) % targets]
            if waits:
                sycl.group_barrier(it.get_group())
            out[target] += 1

        return kernel

    assert_tiers_agree(using, make, sycl.nd_range(SIZE, 32))
    assert ("data_race" in outcome(make, sycl.nd_range(SIZE, 32))) == (targets < SIZE)


@pytest.mark.parametrize("native", [8, 16])
def test_a_loop_of_floats_runs_on_two_vectors_at_once(using, monkeypatch, native):
    widths, compile_variant = [], tuner.compile_variant
    monkeypatch.setattr(tuner, "_native_lanes", lambda: native)
    monkeypatch.setattr(
        tuner, "compile_variant", lambda plan, variant: widths.append(variant.lanes) or compile_variant(plan, variant)
    )

    def make(source, out):
        def kernel(i):
            x = np.float32(1)
            for _ in range(source[i] % intrinsics.constant(native)):
                x = x * 1.5 + 1
            out[i] = x

        return kernel

    for unwritten in (), (150, 157):
        assert_tiers_agree(using, make, 203, unwritten)
    assert widths == [2 * native]
