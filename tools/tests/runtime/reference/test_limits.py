"""Long, endless and oversized work, and other CPUs than this one."""

import os
import signal
import threading

import llvmlite.binding as llvm
import numpy as np
import pytest
import syclref as sycl
from syclref import debug
from syclref.devices import pages
from syclref.devices.reference import costs, jit, program
from syclref.devices.reference.release_acquire import table_memory


def spins(flag):
    def kernel(it):
        while sycl.atomic_ref(flag, 0).load() == 0:
            pass

    return kernel


def meets_for_ever(flag):
    def kernel(it):
        while flag[0] == 0:
            sycl.group_barrier(it.get_group())

    return kernel


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("make", [spins, meets_for_ever])
def test_ctrl_c_stops_a_kernel_that_never_ends(q, make, request):
    # A shell starts its background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    flag = sycl.malloc_shared(np.int32, 1, q)
    flag[0] = 1
    q.parallel_for(sycl.nd_range(64, 8), make(flag)).wait()
    flag[0], threads = 0, threading.active_count()
    interrupter = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        q.parallel_for(sycl.nd_range(64, 8), make(flag)).wait()
    interrupter.join()
    q.wait()
    flag[0] = 1
    q.parallel_for(sycl.nd_range(64, 8), make(flag)).wait()
    assert threading.active_count() == threads


def test_better_code_takes_over_in_the_middle_of_a_work_item_and_of_a_launch(q, monkeypatch):
    built = []
    monkeypatch.setattr(costs, "tuning", lambda _: 1e-4)
    monkeypatch.setattr(program, "optimised", lambda code, real=program.optimised: built.append(code) or real(code))
    out, modulus = sycl.malloc_shared(np.int64, 6, q), 5

    def kernel(it):
        own, me = sycl.private_array(np.int64, 2), it.get_global_id(0)
        own[0] = own[1] = me
        for outer in range(2):
            for inner in range(200_000):
                own[inner % 2] += inner + outer
            sycl.group_barrier(it.get_group())
        out[me % modulus] = own[0] + own[1]

    with pytest.raises(sycl.undefined_behavior, match=r"(?s)work-item 0 .*writes out\[0\].*work-item 5 "):
        q.parallel_for(sycl.nd_range(6, 2), kernel).wait()
    q.wait()
    assert list(out[1:5]) == [2 * me + 200_000**2 for me in range(1, 5)]
    assert len(built) == 1


def test_a_long_chain_of_releases_orders_all_that_it_should(q):
    count = 20_000
    values, done = sycl.malloc_shared(np.int32, count, q), sycl.malloc_shared(np.int32, 2, q)

    def summing(forgetful):
        def kernel(i):
            values[i] = 1
            if i[0] == forgetful:
                sycl.atomic_ref(done, 0).fetch_add(1)
            elif sycl.atomic_ref(done, 0, order=sycl.memory_order.acq_rel).fetch_add(1) == count - 1:
                for k in range(count):
                    done[1] += values[k]

        return kernel

    done[:] = 0
    q.parallel_for(count, summing(-1)).wait()
    assert done[1] == count
    done[:] = 0
    with pytest.raises(sycl.undefined_behavior, match=r"work-item 12345 writes values\[12345\]"):
        q.parallel_for(count, summing(12345)).wait()


def test_more_releases_than_can_be_remembered(q, monkeypatch):
    table = np.zeros(1 << 20, np.int64)
    monkeypatch.setattr(table_memory, "words", lambda: table)
    values = sycl.malloc_shared(np.int32, 3, q)
    values[:] = 0

    def kernel(i):
        values[i] = 1
        for _ in range(400_000):
            sycl.atomic_ref(values, 2, order=sycl.memory_order.acq_rel).fetch_add(1)

    with pytest.raises(sycl.exception, match=r"memory_allocation: .* more release and acquire"):
        q.parallel_for(2, kernel).wait()


def test_an_allocation_whose_shadow_would_not_fit_is_refused(q):
    with pytest.raises(sycl.exception, match=r"memory_allocation: .*test_limits.py.* with what checking needs"):
        sycl.malloc_device(np.uint8, pages.memory_size() // 4, q)


def test_a_huge_element_type_is_refused_without_listing_its_scalars(q):
    with pytest.raises(sycl.exception, match="memory_allocation"):
        sycl.malloc_device(np.dtype([("values", np.uint8, 1 << 30)]), 1 << 20, q)


def test_too_large_a_private_array_is_refused(q):
    def kernel():
        scratch = sycl.private_array(np.float32, 1 << 30)
        scratch[0] = 1

    with pytest.raises(sycl.exception, match=r"memory_allocation: .*4,294,967,296 of them for scratch"):
        q.single_task(kernel)


def test_halves_convert_without_the_cpu_s_help(q, monkeypatch):
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(reloc="pic", codemodel="small")
    monkeypatch.setattr(jit, "_machine", lambda _: machine)
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    source, out = (sycl.malloc_shared(np.float16, len(halves), q) for _ in range(2))
    source[:] = halves

    def kernel(i):
        out[i] = np.float16(np.float32(source[i]) * 1.5)

    q.parallel_for(len(halves), kernel).wait()
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(np.asarray(out), (halves.astype(np.float32) * 1.5).astype(np.float16))


@pytest.mark.parametrize("triple", ["aarch64-linux-gnu", "x86_64-linux-gnu"])
def test_the_code_compiles_for_both_kinds_of_cpu(q, triple):
    values = sycl.malloc_shared(np.float32, 8, q)

    def kernel(it: sycl.nd_item[1]):
        total = sycl.reduce_over_group(it.get_group(), sycl.exp(values[it.get_global_id(0)]), sycl.plus)
        sycl.atomic_ref(values, 0).fetch_max(total)

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine()
    for text in jit.native_text("schedule") + jit.native_text("items"), debug.lower(kernel, "reference", 0).llvm_ir:
        module = llvm.parse_assembly(text)
        module.triple, module.data_layout = triple, str(machine.target_data)
        module.verify()
        assert machine.emit_object(module).startswith(b"\x7fELF")
