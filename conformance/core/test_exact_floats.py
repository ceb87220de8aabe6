"""The basic float operations give NumPy's very bits: each rounds once, and subnormals are kept."""

import numpy as np
import pytest
import syclref as sycl

COUNT = 256
FLOATS = [
    np.float32,
    pytest.param(np.float16, marks=pytest.mark.requires("fp16")),
    pytest.param(np.float64, marks=pytest.mark.requires("fp64")),
]


def shared(q, values):
    array = sycl.malloc_shared(values.dtype, values.shape, q)
    array[:] = values
    return array


def operands(dtype, seed):
    """Half of them are near one, where a fused product would show, and the rest are of any size."""
    random, limits = np.random.default_rng(seed), np.finfo(dtype)
    exponents = random.integers(limits.minexp - limits.nmant, limits.maxexp - 1, COUNT) * (np.arange(COUNT) % 2)
    values = np.ldexp(random.uniform(-2, 2, COUNT), exponents).astype(dtype)
    values[:6] = random.permutation([0.0, -0.0, np.inf, -np.inf, limits.smallest_subnormal, limits.max])
    return values


def assert_same_bits(actual, expected):
    actual, bits = np.asarray(actual), f"u{expected.itemsize}"
    assert np.array_equal(np.isnan(actual), np.isnan(expected))
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(actual[numbers].view(bits), expected[numbers].view(bits))


def basic_operations(a, b, c):
    return a + b, a - b, a * b, a / b, np.sqrt(abs(a)), a * b + c, a + b + c, a / 3, a * 0, -a + 0


@pytest.mark.parametrize("dtype", FLOATS)
def test_each_operation_rounds_once(q, dtype):
    inputs = [operands(dtype, seed) for seed in range(3)]
    a, b, c = (shared(q, values) for values in inputs)
    with np.errstate(all="ignore"):
        expected = np.array(basic_operations(*inputs))
    out = sycl.malloc_shared(dtype, expected.shape, q)

    def kernel(i):
        for row, result in enumerate(basic_operations(a[i], b[i], c[i])):
            out[row, i[0]] = result

    q.parallel_for(COUNT, kernel).wait()
    assert_same_bits(out, expected)


@pytest.mark.requires("fp16")
@pytest.mark.requires("fp64")
def test_a_double_becomes_a_half_without_passing_through_a_float(q):
    ties = 1 + (np.arange(COUNT) + 0.5) * 2.0**-10
    values = ties + np.resize([2.0**-40, 2.0**-40, -(2.0**-40)], COUNT)
    source, out = shared(q, values), sycl.malloc_shared(np.float16, COUNT, q)

    def kernel(i):
        out[i] = np.float16(source[i])

    q.parallel_for(COUNT, kernel).wait()
    assert_same_bits(out, values.astype(np.float16))


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_constant_keeps_its_bits(q, dtype):
    bits = np.dtype(f"u{np.dtype(dtype).itemsize}").type
    out = sycl.malloc_shared(dtype, 4, q)

    def patterns():
        sign, infinity = bits(1) << bits(8 * np.dtype(bits).itemsize - 1), sycl.bit_cast(bits, dtype(np.inf))
        return sign, bits(1), infinity | bits(1), sign | infinity | bits(5)

    def kernel():
        for index, pattern in enumerate(patterns()):
            out[index] = sycl.bit_cast(dtype, pattern)

    q.single_task(kernel).wait()
    assert list(np.asarray(out).view(bits)) == list(patterns())


def comparisons(a, b):
    return sum(bit << k for k, bit in enumerate((a == b, a != b, a < b, a <= b, a > b, a >= b, b < a, b == a)))


@pytest.mark.requires("fp64")
def test_python_s_ints_and_floats_compare_exactly(q):
    ints = (0, -3, 2**53, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63), 2**62 + 257)
    floats = (-0.0, -2.5, 2.0**53, -(2.0**53), 2.0**63, -(2.0**63), 2.0**62, 1.7976931348623157e308, np.inf, np.nan)
    a, b = shared(q, np.array(ints)), shared(q, np.array(floats))
    out = sycl.malloc_shared(np.int32, (len(ints), len(floats), 7), q)

    def all_forms(whole, real):
        with_constant_int = tuple(comparisons(each, real) for each in (2**53 + 1, 10**400, 0))
        with_constant_float = tuple(comparisons(whole, each) for each in (2.0**53, 2.0**63, np.nan))
        return comparisons(whole, real), *with_constant_int, *with_constant_float

    def kernel(i):
        out[i] = all_forms(int(a[i[0]]), float(b[i[1]]))

    q.parallel_for((len(ints), len(floats)), kernel).wait()
    assert out.tolist() == [[list(all_forms(whole, real)) for real in floats] for whole in ints]


def test_an_int_is_compared_with_a_constant_float_without_fp64(q):
    out = sycl.malloc_shared(np.int32, 6, q)

    def kernel(i):
        out[i] = comparisons(i[0] - 3, -1.5) + 256 * comparisons(i[0], 2.0)

    q.parallel_for(6, kernel).wait()
    assert out.tolist() == [comparisons(n - 3, -1.5) + 256 * comparisons(n, 2.0) for n in range(6)]
