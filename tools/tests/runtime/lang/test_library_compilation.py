"""What the kernel library refuses to compile, and what the code that it leaves may hold."""

import math
import operator

import numpy as np
import pytest
import syclref as sycl
from syclref.debug import lower

RECORD = np.dtype([("x", np.int32)])


@pytest.fixture
def q():
    return sycl.queue(sycl.device("reference"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda it, a: a[0, 0], r"1 dimension\(s\) is indexed with 2"),
        (lambda it, a: a[0.5], "an integer is needed"),
        (lambda it, a: a[::2], "cannot have a step"),
        (lambda it, a: a[sycl.id(0, 0) + sycl.id(1)], "have 2 and 1 dimensions"),
        (lambda it, a: np.zeros(1, RECORD)[0]["y"], "has no field 'y'"),
        (lambda it, a: np.zeros(it.get_local_id(0)), "must be known when the kernel is compiled"),
        (lambda it, a: bool(np.zeros(1)), "neither true nor false"),
        (lambda it, a: np.zeros((2, 2))[0] != 0, "not whole arrays"),
        (lambda it, a: np.zeros(2) + 1, "use a marray"),
        (lambda it, a: np.array([(1, 2), (3,)]), "equal in length"),
        (lambda it, a: sycl.bit_cast(sycl.int2, a[0]), r"equal size, but float32 has 4 byte"),
        (lambda it, a: sycl.vec(np.int32, 5), "a vec has 1, 2, 3, 4, 8 or 16"),
        (lambda it, a: sycl.int4(1, 2), "is given 2 elements"),
        (lambda it, a: sycl.int2() + sycl.float2(), "is needed here"),
        (lambda it, a: sycl.int2().z, "no attribute 'z'"),
        (lambda it, a: sycl.int2().xx.assign(1), "selects an element twice"),
        (lambda it, a: bool(sycl.int2() == 0), "neither true nor false"),
        (lambda it, a: (sycl.int4().xy if a[0] else sycl.int2()).assign(1), "a view on one path"),
        (lambda it, a: sycl.atomic_ref(a[0]), r"atomic_ref\(array, index\)"),
        (lambda it, a: sycl.atomic_ref(a, 0).fetch_or(1), "no bitwise operations"),
        (lambda it, a: sycl.atomic_ref(np.zeros(1, np.int16), 0), "4 or 8 bytes"),
        (lambda it, a: sycl.multi_ptr[np.int32](a), "does not convert"),
        (lambda it, a: sycl.group_barrier(it), "expected a group"),
        (lambda it, a: sycl.shift_group_left(it.get_group(), 1), "take a sub_group"),
        (lambda it, a: sycl.reduce_over_group(it.get_group(), 1), "needs a function object"),
        (lambda it, a: sycl.exclusive_scan_over_group(it.get_group(), 1, lambda x, y: x), "no known identity"),
        (lambda it, a: sycl.popcount(a[0]), "takes integers"),
        (lambda it, a: sycl.sqrt(a), "takes numbers and vectors"),
        (lambda it, a: np.sqrt(sycl.float2()), "sycl's built-ins take vectors"),
    ],
)
def test_an_ill_formed_kernel_is_refused_at_its_line(q, body, message):
    a = sycl.malloc_shared(np.float32, 4, q)
    with pytest.raises(
        sycl.compile_error, match=rf"test_library_compilation\.py:{body.__code__.co_firstlineno}: .*{message}"
    ):
        q.parallel_for(sycl.nd_range(1, 1), lambda it: body(it, a))


def test_single_precision_needs_no_double(q):
    a = sycl.malloc_shared(np.float32, 4, q)

    def kernel(it: sycl.nd_item[1]):
        x, v = a[0], sycl.float2(a[1], 0.5)
        a[1] = sycl.rootn(x, 3) + sycl.tanpi(x) + sycl.degrees(x) + sycl.ldexp(x, 3) + sycl.remainder(x, 0.3)
        a[2] = np.sqrt(x) * math.sqrt(2) * sycl.sqrt(3) + np.minimum(x, 0.1) + math.floor(x) + math.isnan(x)
        a[3] = np.float32(v.x) + sycl.length(sycl.normalize(v * 0.1)) + sycl.pown(x, it.get_local_id(0))
        a[0] = sycl.exclusive_scan_over_group(it.get_group(), x, 0.5, sycl.maximum) + sycl.smoothstep(0, 0.7, x)

    assert "double" not in lower(kernel, target="spirv", opt=0).llvm_ir


def test_group_algorithms_share_a_little_local_memory(q):
    a = sycl.malloc_shared(np.float32, 4, q)

    def kernel(it: sycl.nd_item[1]):
        g = it.get_group()
        a[0] = sycl.reduce_over_group(g, a[1], sycl.plus) + sycl.group_broadcast(g, a[2])
        a[3] = sycl.joint_reduce(g, a, a + 3, min) + sycl.inclusive_scan_over_group(g, a[0], operator.mul)

    name = sycl.get_kernel_id(kernel)
    built = sycl.get_kernel_bundle(sycl.bundle_state.executable, q.get_context(), [name]).get_kernel(name)
    assert 0 < built.get_info(sycl.info.kernel_device_specific.local_static_mem_used, q.get_device()) <= 32 * 4


@pytest.mark.parametrize("device", ["reference", "python"])
def test_ids_and_vectors_print(device, capfd):
    def kernel(i):
        v = sycl.int2(300, i)
        print(i, f"{i:03d}", sycl.id(i, 2), v, v.x, np.uint8(v.x))

    sycl.queue(sycl.device(device)).parallel_for(1, kernel).wait()
    assert capfd.readouterr().out == "0 000 id(0, 2) vec[int32, 2](300, 0) 300 44\n"
