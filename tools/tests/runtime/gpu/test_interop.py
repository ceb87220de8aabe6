"""Arrays and queues pass to and from dpctl, dpnp and CuPy without a copy."""

import gc
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import syclref as sycl


def doubled_by(q, array):
    def kernel(i):
        array[i] *= 2

    q.parallel_for(array.shape, kernel).wait()


def foreign(memory, **changes):
    interface = memory.__sycl_usm_array_interface__
    interface |= {"data": (interface["data"][0], False), "typestr": "<i4", **changes}
    return SimpleNamespace(__sycl_usm_array_interface__=interface, memory=memory)


def test_dpctl_sees_our_array(on_dpctl):
    from dpctl.memory import as_usm_memory

    array = sycl.malloc_device(np.int32, (2, 3), on_dpctl)
    memory = as_usm_memory(array)
    memory.copy_from_host(np.arange(6, dtype=np.int32).view(np.uint8))
    doubled_by(on_dpctl, array)
    sycl.free(array, on_dpctl)
    del array
    gc.collect()
    assert memory.copy_to_host().view(np.int32).tolist() == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize("properties", [(), ("in_order",)])
def test_a_wrapped_queue_runs_on_part_of_its_own_memory(on_dpctl, properties):
    import dpctl.memory

    device = on_dpctl.sycl_queue.sycl_device
    theirs = dpctl.SyclQueue(dpctl.SyclContext([device]), device, property=properties)
    q, memory = sycl.queue(theirs), dpctl.memory.MemoryUSMShared(24, queue=theirs)
    values = np.frombuffer(memory, np.int32)
    values[:] = 1
    part = foreign(memory, shape=(2, 2), offset=1, strides=(2, 1))
    doubled_by(q, sycl.from_usm(part, q))
    assert q.sycl_queue == theirs
    assert values.tolist() == [1, 2, 2, 2, 2, 1]
    with pytest.raises(sycl.exception, match="another context"):
        sycl.from_usm(part, on_dpctl)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"shape": (3,), "strides": (2,)}, "not contiguous"), ({"shape": (3,), "typestr": "<c8"}, "complex64")],
)
def test_an_array_that_kernels_cannot_index_is_refused(on_dpctl, changes, reason):
    import dpctl.memory

    with pytest.raises(sycl.exception, match=reason):
        sycl.from_usm(foreign(dpctl.memory.MemoryUSMDevice(24, queue=on_dpctl.sycl_queue), **changes), on_dpctl)


def test_dpnp_shares_arrays_both_ways(on_dpctl):
    dpnp = pytest.importorskip("dpnp")
    theirs = dpnp.arange(8, dtype=np.int32, sycl_queue=on_dpctl.sycl_queue)
    ours = sycl.from_usm(theirs[2:6], on_dpctl)
    doubled_by(on_dpctl, ours)
    assert dpnp.asnumpy(theirs).tolist() == [0, 1, 4, 6, 8, 10, 6, 7]
    again = dpnp.asarray(ours, copy=False)
    doubled_by(on_dpctl, ours)
    assert int(again.sum()) == 56
    again += 1
    doubled_by(on_dpctl, ours)
    assert int((again + dpnp.ones(4, dtype=np.int32)).sum()) == 124


@pytest.mark.parametrize("own_context", [False, True])
def test_queues_of_one_dpctl_context_share_memory_and_keep_their_order(on_dpctl, own_context):
    import dpctl

    device = on_dpctl.sycl_queue.sycl_device
    context = dpctl.SyclContext([device]) if own_context else on_dpctl.sycl_queue.sycl_context
    theirs = [dpctl.SyclQueue(context, device, property=properties) for properties in ((), ("in_order",))]
    queues = [*map(sycl.queue, theirs)]
    queues.append(sycl.queue(queues[0].get_context()) if own_context else on_dpctl)
    assert [q.sycl_queue for q in queues[:2]] == theirs
    assert len({(q.get_context(), q.get_device()) for q in queues}) == 1
    assert (queues[0].get_context() == on_dpctl.get_context()) != own_context
    array, expected = sycl.malloc_device(np.int64, 2**18, queues[0]), 0
    done = queues[1].fill(array, 0)
    for step in range(12):

        def kernel(i, step=step):
            array[i] = 3 * array[i] + step

        done, expected = queues[step % 3].parallel_for(array.size, done, kernel), 3 * expected + step
    result = np.empty(array.size, np.int64)
    queues[0].memcpy(result, array, depends_on=done).wait()
    sycl.free(array, queues[2])
    assert (result == expected).all()


def test_each_wrapped_queue_keeps_its_arrays_and_its_order_with_dpnp(on_dpctl):
    import dpctl

    dpnp = pytest.importorskip("dpnp")
    for q in sycl.queue(dpctl.SyclQueue()), on_dpctl, sycl.queue(dpctl.SyclQueue(property="in_order")):
        ours = sycl.malloc_device(np.int64, 2**18, q)
        q.fill(ours, 0).wait()
        theirs = dpnp.asarray(ours, copy=False)
        assert theirs.sycl_queue == q.sycl_queue

        def kernel(i, ours=ours):
            ours[i] += 1

        for _ in range(20):
            theirs *= 2
            q.parallel_for(ours.size, kernel)
        assert (dpnp.asnumpy(theirs) == 2**20 - 1).all()


def test_cupy_shares_arrays_both_ways(on_cuda):
    cupy = pytest.importorskip("cupy")
    theirs = cupy.arange(8, dtype=np.int32)
    ours = sycl.from_usm(theirs[2:6], on_cuda)
    doubled_by(on_cuda, ours)
    assert theirs.tolist() == [0, 1, 4, 6, 8, 10, 6, 7]
    assert cupy.asarray(ours).data.ptr == theirs[2:].data.ptr


def test_memory_that_cupy_has_outlasts_its_free(on_cuda):
    cupy = pytest.importorskip("cupy")
    ours = sycl.malloc_device(np.int32, 2**20, on_cuda)
    on_cuda.fill(ours, 1).wait()
    theirs = cupy.asarray(ours)
    sycl.free(ours, on_cuda)
    assert int(theirs.sum()) == 2**20


def test_the_context_that_another_library_chose_stays_current(on_cuda):
    from cuda.bindings import driver

    _, other = driver.cuCtxCreate(None, 0, driver.cuDeviceGet(0)[1])
    try:
        array = sycl.malloc_shared(np.int32, 4, on_cuda)
        array[:] = 1
        doubled_by(on_cuda, array)
        assert np.asarray(array).tolist() == [2] * 4
        assert int(driver.cuCtxGetCurrent()[1]) == int(other)
    finally:
        driver.cuCtxDestroy(other)


def run_script(tmp_path, text, **environment):
    script = tmp_path / "script.py"
    script.write_text(text)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OCL_ICD", "SYCLREF"))}
    done = subprocess.run([sys.executable, script], env=inherited | environment, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.usefixtures("on_dpctl")
def test_the_cpu_driver_is_found_with_no_setting_even_after_dpctl_is_imported(tmp_path):
    script = "import dpctl, syclref as sycl\nprint(sycl.queue('dpctl:opencl:cpu').get_device().is_cpu())"
    assert run_script(tmp_path, script) == "True\n"


@pytest.mark.parametrize(
    ("name", "environment", "cure"),
    [("cuda", {"CUDA_VISIBLE_DEVICES": ""}, "nvidia|install"), ("dpctl:no:such:thing", {}, "use dpctl:|install")],
)
def test_an_absent_device_has_a_cause_and_a_cure(tmp_path, name, environment, cure):
    script = f"""
import re, syclref as sycl
try:
    sycl.queue({name!r})
except sycl.exception as error:
    print(bool(error.cause and re.search({cure!r}, error.cure.lower())))
"""
    assert run_script(tmp_path, script, **environment) == "True\n"


@pytest.mark.usefixtures("on_cuda")
def test_a_fault_on_the_gpu_is_raised_and_poisons_the_device(tmp_path):
    script = """
import numpy as np, syclref as sycl, syclref.harness
q = sycl.queue("cuda")
out = sycl.malloc_device(np.int32, 1, q)
def kernel():
    out[2**44] = 1
try:
    q.single_task(kernel).wait()
except sycl.exception as error:
    print("ILLEGAL_ADDRESS" in str(error), syclref.harness.poisoned())
"""
    assert run_script(tmp_path, script) == "True True\n"
