"""The math built-ins, within the error bounds of the OpenCL full profile, which SYCL adopts."""

import math
from fractions import Fraction

import numpy as np
import pytest
import syclref as sycl

HALF, DOUBLE = (
    pytest.param(kind, marks=pytest.mark.requires(f"fp{np.finfo(kind).bits}")) for kind in (np.half, np.double)
)
PI = np.arccos(np.longdouble(-1))


def by_python(function):
    return lambda *columns: np.array([function(*map(float, row)) for row in zip(*columns, strict=True)], np.longdouble)


def sinpi(x):
    return np.sin(PI * (x - np.rint(x))) * (1 - 2 * (np.rint(x) % 2))


def cospi(x):
    return sinpi(0.5 - abs(x))


# Each has its greatest error in ulps, and a reference in extended precision.
UNARY = {
    **{name: (4, getattr(np, name)) for name in ("sin", "cos", "sinh", "cosh", "asinh")},
    **{name: (5, getattr(np, name)) for name in ("tan", "tanh", "atan")},
    **{name: (3, getattr(np, name)) for name in ("exp", "exp2", "expm1")},
    **{name: (0, getattr(np, name)) for name in ("fabs", "floor", "ceil", "trunc", "rint", "sign")},
    **{name: (2, getattr(np, name)) for name in ("cbrt", "degrees", "radians")},
    "erf": (16, by_python(math.erf)),
    "erfc": (16, by_python(math.erfc)),
    "exp10": (3, lambda x: 10**x),
    "sinpi": (4, sinpi),
    "cospi": (4, cospi),
    "tanpi": (6, lambda x: sinpi(x) / cospi(x)),
    "atanpi": (5, lambda x: np.atan(x) / PI),
    "round": (0, lambda x: np.trunc(x + np.copysign(0.5, x))),
}
POSITIVE = {
    **{name: (3, getattr(np, name)) for name in ("sqrt", "log", "log2", "log10")},
    "log1p": (2, np.log1p),
    "rsqrt": (2, lambda x: x**-0.5),
    "logb": (0, lambda x: np.floor(np.log2(x))),
}
BELOW_ONE = {
    "asin": (4, np.asin),
    "acos": (4, np.acos),
    "atanh": (5, np.atanh),
    "tgamma": (16, by_python(math.gamma)),
    "asinpi": (5, lambda x: np.asin(x) / PI),
    "acospi": (5, lambda x: np.acos(x) / PI),
}
BINARY = {
    **{name: (0, getattr(np, name)) for name in ("copysign", "fmax", "fmin", "fmod")},
    "atan2": (6, np.atan2),
    "atan2pi": (6, lambda y, x: np.atan2(y, x) / PI),
    "hypot": (4, np.hypot),
    "remainder": (0, by_python(math.remainder)),
    "fdim": (0.5, lambda x, y: np.maximum(x - y, 0)),
    "maxmag": (0, lambda x, y: np.where(abs(x) > abs(y), x, y)),
    "minmag": (0, lambda x, y: np.where(abs(x) < abs(y), x, y)),
}


def evaluate(q, functions, *columns):
    """Each function on each row of the columns, in one kernel. The results have the first column's type."""
    inputs = tuple(sycl.malloc_shared(column.dtype, len(column), q) for column in columns)
    for array, column in zip(inputs, columns, strict=True):
        array[:] = column
    out = sycl.malloc_shared(columns[0].dtype, (len(columns[0]), len(functions)), q)

    def kernel(i):
        operands = tuple(array[i] for array in inputs)
        out[i] = tuple(function(*operands) for function in functions)

    q.parallel_for(len(columns[0]), kernel).wait()
    return np.asarray(out).T


def beyond_bounds(q, table, *columns):
    results = evaluate(q, tuple(getattr(sycl, name) for name in table), *columns)
    info, errors = np.finfo(columns[0].dtype), {}
    for (name, (bound, reference)), result in zip(table.items(), results, strict=True):
        with np.errstate(all="ignore"):
            exact = reference(*(column.astype(np.longdouble) for column in columns))
            judged = (abs(exact) <= info.max) & (abs(exact) >= info.smallest_normal)
            ulps = abs(result - exact)[judged] / np.spacing(abs(exact[judged]).astype(result.dtype))
        assert judged.any()
        if not ulps.max() <= bound:
            errors[name] = float(ulps.max())
    return errors


@pytest.mark.parametrize("dtype", [HALF, np.float32, DOUBLE])
def test_error_bounds(q, dtype):
    random = np.random.default_rng(3)
    x, y = (random.uniform(-1, 1, (2, 100)) * 2.0 ** random.integers(-3, 5, (2, 100))).astype(dtype)
    wide = (2 ** random.uniform(np.finfo(dtype).minexp, np.finfo(dtype).maxexp - 1, 100)).astype(dtype)
    assert beyond_bounds(q, UNARY, x) == {}
    assert beyond_bounds(q, POSITIVE, wide) == {}
    assert beyond_bounds(q, BELOW_ONE, x / dtype(17)) == {}
    assert beyond_bounds(q, BINARY, x, y) == {}
    assert beyond_bounds(q, {"pow": (16, np.pow), "powr": (16, np.pow)}, abs(x), y) == {}
    by_integer = {"pown": (16, np.pow), "rootn": (16, lambda x, n: x ** (1 / n)), "ldexp": (0, lambda x, n: x * 2**n)}
    assert beyond_bounds(q, by_integer, wide, random.choice(np.int32([-9, -3, -1, 1, 2, 3, 7, 200]), 100)) == {}


def assert_identical(got, expected):
    """The sign of a zero counts, and that of a NaN does not."""
    assert list(map(repr, map(float, got))) == list(map(repr, map(float, expected)))


SPECIAL = np.float32([0.0, -0.0, 1, -1, 0.5, -2.5, 3, 2**24, 3e38, np.inf, -np.inf, np.nan])


def test_special_values(q):
    nan, inf = np.nan, np.inf
    expected = {
        sycl.sinpi: [0, -0.0, 0, -0.0, 1, -1, 0, 0, 0, nan, nan, nan],
        sycl.cospi: [1, 1, -1, -1, 0, 0, -1, 1, 1, nan, nan, nan],
        sycl.tanpi: [0, -0.0, -0.0, 0, inf, -inf, -0.0, 0, 0, nan, nan, nan],
        sycl.round: [0, -0.0, 1, -1, 1, -3, *SPECIAL[6:]],
        sycl.sign: [0, -0.0, 1, -1, 1, -1, 1, 1, 1, 1, -1, 0],
        sycl.logb: [-inf, -inf, 0, 0, -1, 1, 1, 24, 127, inf, inf, nan],
        lambda x: sycl.fract(x)[0]: [0, -0.0, 0, 0, 0.5, 0.5, 0, 0, 0, 0, -0.0, nan],
        lambda x: sycl.modf(x)[0]: np.modf(SPECIAL)[0],
        lambda x: sycl.frexp(x)[0]: np.frexp(SPECIAL)[0],
        lambda x: sycl.fmax(x, 1): np.fmax(SPECIAL, 1),
        lambda x: sycl.powr(x, 0): [nan, nan, 1, nan, 1, nan, 1, 1, 1, nan, nan, nan],
        lambda x: sycl.pow(x, 0.5) == inf: np.isinf(SPECIAL),
        lambda x: sycl.rootn(x, 1): SPECIAL,
        lambda x: sycl.nextafter(x, 2): np.nextafter(SPECIAL, 2),
        lambda x: sycl.lgamma_r(x)[1]: [1, -1, 1, 1, 1, -1, 1, 1, 1, 1, 1, 1],
        sycl.isnormal: [0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0],
        sycl.isfinite: np.isfinite(SPECIAL),
        sycl.isinf: np.isinf(SPECIAL),
        sycl.isnan: np.isnan(SPECIAL),
        sycl.signbit: np.signbit(SPECIAL),
        lambda x: sycl.islessgreater(x, 1): (SPECIAL < 1) | (SPECIAL > 1),
    }
    for got, (function, wanted) in zip(evaluate(q, tuple(expected), SPECIAL), expected.items(), strict=True):
        assert_identical(got, wanted)
        assert_identical(map(function, SPECIAL), wanted)


def test_a_second_result_goes_through_a_pointer(q):
    def quotient(x, y):
        result = np.empty(1, np.int32)
        sycl.remquo(x, y, sycl.private_ptr(result))
        return result[0]

    x, y = np.float32([[7, -7, 5, 1e9, 1e-3], [2, 2, 2, -3, 9]])
    [got] = evaluate(q, (quotient,), x, y)
    exact = [round(Fraction(float(a)) / Fraction(float(b))) for a, b in zip(x, y, strict=True)]
    assert got.tolist() == np.fmod(exact, 128).tolist()


def test_common_functions(q):
    functions = (
        sycl.mix,
        sycl.smoothstep,
        lambda a, b, x: sycl.clamp(x, a, b),
        lambda a, _, x: sycl.step(a, x),
        sycl.fma,
    )
    got = evaluate(q, functions, *np.float32([[0, 0, 1], [2, 2, 3], [-1, 1, 4]]))
    assert got.tolist() == [[-2, 2, 9], [0, 0.5, 1], [0, 1, 3], [0, 1, 1], [-1, 1, 7]]


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.uint32, np.int64, np.uint64])
def test_integer_functions_are_exact(q, dtype):
    low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits

    def saturated(value):
        return min(max(value, low), high)

    def unsigned(value):
        return value % 2**bits

    references = {
        lambda a, b, _: sycl.add_sat(a, b): lambda a, b, _: saturated(a + b),
        lambda a, b, _: sycl.sub_sat(a, b): lambda a, b, _: saturated(a - b),
        lambda a, b, _: sycl.hadd(a, b): lambda a, b, _: (a + b) >> 1,
        lambda a, b, _: sycl.rhadd(a, b): lambda a, b, _: (a + b + 1) >> 1,
        lambda a, b, _: sycl.mul_hi(a, b): lambda a, b, _: (a * b) >> bits,
        lambda a, b, _: sycl.abs_diff(a >> 1, b >> 1): lambda a, b, _: abs((a >> 1) - (b >> 1)),
        lambda a, b, _: sycl.rotate(a, b): lambda a, b, _: (unsigned(a) * (2**bits + 1)) >> (bits - b % bits),
        lambda a, *_: sycl.clz(a): lambda a, *_: bits - unsigned(a).bit_length(),
        lambda a, *_: sycl.ctz(a): lambda a, *_: (a & -a).bit_length() - 1 if a else bits,
        lambda a, *_: sycl.popcount(a): lambda a, *_: unsigned(a).bit_count(),
        sycl.mad_hi: lambda a, b, c: ((a * b) >> bits) + c,
        sycl.mad_sat: lambda a, b, c: saturated(a * b + c),
        sycl.bitselect: lambda a, b, c: (a & ~c) | (b & c),
    }
    edges = np.array([low, low + 1, 0, 1, 2, high // 3, high], dtype)
    samples = np.concatenate([edges, ~edges, np.random.default_rng(4).integers(low, high, 6, dtype)])
    columns = np.random.default_rng(5).choice(samples, (3, 120))
    for got, reference in zip(evaluate(q, tuple(references), *columns), references.values(), strict=True):
        assert list(map(unsigned, got.tolist())) == [unsigned(reference(*row)) for row in columns.T.tolist()]


def test_integer_functions_of_mixed_widths(q):
    functions = (sycl.mul24, lambda a, b: sycl.mad24(a, b, 1), lambda a, b: sycl.upsample(np.int16(a), np.uint16(b)))
    assert evaluate(q, functions, *np.int32([[-3, 9], [4, 7]])).tolist() == [[-12, 63], [-11, 64], [-196604, 589831]]


def test_numpys_functions_keep_their_meaning(q):
    functions = (
        *(np.minimum, np.maximum, np.fmin, np.copysign, np.nextafter, np.logical_xor, np.greater_equal),
        *(lambda x, _: np.sign(x), lambda x, _: np.isnan(x), lambda x, _: np.floor(x), lambda x, _: np.round(x)),
        *(
            lambda x, _: np.clip(x, 0, 2),
            lambda x, _: np.abs(x),
            lambda x, y: np.where(x > y, x, 2),
            lambda x, _: math.isinf(x),
        ),
        lambda x, _: np.sqrt(np.int16(16)) * math.sqrt(4) + math.floor(min(np.float32(7.5), abs(x))),
    )
    x, y = SPECIAL, np.roll(SPECIAL, 3)
    for got, function in zip(evaluate(q, functions, x, y), functions, strict=True):
        assert_identical(got, map(function, x, y))


@pytest.mark.requires("fp64")
def test_the_math_module_keeps_its_meaning(q):
    functions = (
        *(math.sqrt, math.exp, math.log, math.gamma, math.ceil, math.degrees, lambda x: math.log(x, 3)),
        *(lambda x: math.hypot(x, 1, 2), lambda x: math.pow(x, 2.5), lambda x: math.ldexp(*math.frexp(x))),
        *(lambda x: math.modf(x)[0], lambda x: math.gcd(int(x), 12), lambda x: np.sqrt(np.int32(x))),
    )
    x = np.array([0.25, 2.0, 9.75])
    assert np.allclose(evaluate(q, functions, x), [list(map(function, x)) for function in functions], 1e-14, 0)
