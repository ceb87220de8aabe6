"""bit_cast between every pair of scalar types, on the host and on the device."""

from itertools import product

import numpy as np
import pytest
import syclref as sycl

NAMES = ["int8", "uint8", "int16", "uint16", "float16", "int32", "uint32", "float32", "int64", "uint64", "float64"]
TYPES = [np.dtype(name) for name in NAMES]
ASPECTS = {"float16": "fp16", "float64": "fp64"}


def pairs_of_one_size():
    return [
        pytest.param(
            source,
            target,
            id=f"{source}-{target}",
            marks=[pytest.mark.requires(ASPECTS[each.name]) for each in (source, target) if each.name in ASPECTS],
        )
        for source, target in product(TYPES, TYPES)
        if source.itemsize == target.itemsize
    ]


def patterns(size):
    """Each single bit, so denormals and -0.0; NaNs of both kinds and signs; infinities; and some at random."""
    bits = size * 8
    mantissa = {1: 3, 2: 10, 4: 23, 8: 52}[size]
    infinity = (1 << bits - 1) - (1 << mantissa)
    payloads = 0, 1, 1 << mantissa - 1, (1 << mantissa - 1) - 1, (1 << mantissa) - 1
    special = [sign << bits - 1 | infinity | payload for sign in (0, 1) for payload in payloads]
    chosen = np.array([0, *(1 << bit for bit in range(bits)), *special], f"u{size}")
    return np.concatenate([chosen, np.frombuffer(np.random.default_rng(size).bytes(32 * size), chosen.dtype)])


@pytest.mark.covers(
    "sycl_ext_intel_bit_cast.every-bit",
    "sycl_ext_intel_bit_cast.special-values",
    "sycl_ext_intel_bit_cast.host-and-device",
)
@pytest.mark.parametrize(("source", "target"), pairs_of_one_size())
def test_every_bit_is_kept(q, source, target):
    given = patterns(source.itemsize).view(source)
    values, results = sycl.malloc_shared(source, len(given), q), sycl.malloc_shared(target, len(given), q)
    values[:] = given

    def kernel(i):
        results[i] = sycl.bit_cast(target, values[i])

    q.parallel_for(len(given), kernel).wait()
    assert np.asarray(results).tobytes() == given.tobytes()
    on_host = [sycl.bit_cast(target, value) for value in given]
    assert {value.dtype for value in on_host} == {target}
    assert b"".join(value.tobytes() for value in on_host) == given.tobytes()


@pytest.mark.covers("sycl_ext_intel_bit_cast.special-values")
@pytest.mark.parametrize(
    "dtype",
    [
        pytest.param(np.float16, marks=pytest.mark.requires("fp16")),
        np.float32,
        pytest.param(np.float64, marks=pytest.mark.requires("fp64")),
    ],
)
def test_a_signalling_nan_survives_as_an_argument_and_as_a_constant(q, dtype):
    integer = np.dtype(f"u{np.dtype(dtype).itemsize}").type
    signalling = sycl.bit_cast(integer, dtype("inf")) + integer(1)
    captured = sycl.bit_cast(dtype, signalling)
    out, stored = sycl.malloc_shared(integer, 1, q), sycl.malloc_shared(dtype, 1, q)

    def kernel():
        out[0] = sycl.bit_cast(integer, captured)
        stored[0] = sycl.bit_cast(dtype, sycl.bit_cast(integer, dtype("inf")) + integer(1))

    q.single_task(kernel).wait()
    assert out[0] == np.asarray(stored).view(integer)[0] == signalling


@pytest.mark.covers("sycl_ext_intel_bit_cast.half")
@pytest.mark.requires("fp16")
def test_every_half_pattern(q):
    halves, bits = sycl.malloc_shared(np.float16, 65536, q), sycl.malloc_shared(np.uint16, 65536, q)

    def kernel(i):
        halves[i] = sycl.bit_cast(np.float16, np.uint16(i[0]))
        bits[i] = sycl.bit_cast(np.uint16, halves[i])

    q.parallel_for(65536, kernel).wait()
    assert np.array_equal(np.asarray(halves).view(np.uint16), np.arange(65536))
    assert np.array_equal(np.asarray(bits), np.arange(65536))


@pytest.mark.covers("sycl_ext_intel_bit_cast.equal-sizes")
@pytest.mark.parametrize("source", TYPES, ids=str)
def test_unequal_sizes_do_not_compile(q, source):
    value = source.type(1)
    for target in (each for each in TYPES if each.itemsize != source.itemsize):
        with pytest.raises(sycl.compile_error, match=r"test_sycl_ext_intel_bit_cast\.py:\d+"):
            q.single_task(lambda target=target: sycl.bit_cast(target, value))
        with pytest.raises(sycl.compile_error):
            sycl.bit_cast(target, value)
