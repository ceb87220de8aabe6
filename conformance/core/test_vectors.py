"""`vec` and `marray`. Each body runs on the host and in a kernel, and both must give what is expected."""

import numpy as np
import pytest
import syclref as sycl


@pytest.fixture
def check(q):
    def run(body, inputs, expected):
        data, out = sycl.malloc_shared(inputs.dtype, len(inputs), q), sycl.malloc_shared(np.float32, len(expected), q)
        data[:] = inputs

        def kernel():
            out[:] = tuple(body(data))

        q.single_task(kernel).wait()
        assert np.asarray(out).tolist() == expected
        assert [float(each) for each in body(data)] == expected

    return run


def test_every_way_to_make_one(check):
    def body(x):
        pair = sycl.vec(np.float32, 2, x[0], x[1])
        made = sycl.vec[np.float32, 4](pair, 3, x[0]), sycl.float2(x[1]), sycl.vec(x[1], x[0]), sycl.int2()
        return tuple(each for vector in (*made, sycl.marray(np.float32, 3)(pair, 9)) for each in vector)

    check(body, np.float32([1, 2]), [1, 2, 3, 1, 2, 2, 2, 1, 0, 0, 1, 2, 9])


def test_operators_keep_the_element_type(check):
    def body(x):
        v, small = sycl.int2(x[0], x[1]), sycl.uchar2(200, 3)
        total = sycl.int2(0)
        for k in range(x[1]):
            total += v * k
        return (*(v / 2), *(v % 2), *(1 - v), *(-v << 1), *(small + small), *total, *(v < 0), *(sycl.mint2(v) < 0))

    check(body, np.int32([-7, 5]), [-3, 2, -1, 1, 8, -4, 14, -10, 144, 6, -70, 50, -1, 0, 1, 0])


def test_swizzles_read_and_write(check):
    def body(x):
        v = sycl.float4(x[0], x[1], x[2], x[3])
        read = (*v.wzyx(), *v.hi(), *v.odd, v.x(), v.g() + v.s2, *v.swizzle(sycl.elem.w, 0), *v.xyz.zy)
        v.xy = v.yx
        v.w = 9
        high = v.hi()
        high += 10
        v[np.int32(x[0])] *= 2
        return (*read, *v)

    check(body, np.float32([1, 2, 3, 4]), [4, 3, 2, 1, 3, 4, 2, 4, 1, 5, 4, 1, 3, 2, 2, 2, 13, 19])


@pytest.mark.parametrize(
    ("mode", "integers", "floats"),
    [
        ("automatic", [2, -2, 3, -1], [2**24, -(2**24), 2**24 + 4, 2**31]),
        ("rte", [2, -2, 4, -2], [2**24, -(2**24), 2**24 + 4, 2**31]),
        ("rtz", [2, -2, 3, -1], [2**24, -(2**24), 2**24 + 2, 2**31 - 128]),
        ("rtp", [3, -2, 4, -1], [2**24 + 2, -(2**24), 2**24 + 4, 2**31]),
        ("rtn", [2, -3, 3, -2], [2**24, -(2**24) - 2, 2**24 + 2, 2**31 - 128]),
    ],
)
def test_convert_rounds_as_asked(check, mode, integers, floats):
    rounding = sycl.rounding_mode[mode]

    def body(x):
        halves, large = sycl.int4(), sycl.int4()
        halves.load(0, x)
        large.load(1, x)
        return (*(halves.convert(np.float32) / 2).convert(np.int32, rounding), *large.convert(np.float32, rounding))

    check(body, np.int32([5, -5, 7, -3, 2**24 + 1, -(2**24) - 1, 2**24 + 3, 2**31 - 1]), integers + floats)


def test_as_keeps_the_bits(check):
    def body(x):
        return (*sycl.ushort2(x[0], x[1]).as_(sycl.uchar4), *sycl.bit_cast(sycl.mfloat2, sycl.ushort4(0, x[2], 0, 0)))

    check(body, np.uint16([0x0201, 0x0403, 0x3F80]), [1, 2, 3, 4, 1, 0])


def test_geometric_and_relational_functions(check):
    def body(x):
        a, b = sycl.float3(x[0], x[1], 0), sycl.float3(0, 0, x[2])
        mask = sycl.isless(a, 3.5)
        rounded = sycl.rint(sycl.float4(sycl.normalize(a) * 10, sycl.distance(a, b)))
        return (
            *(sycl.dot(a, a), *sycl.cross(a, b), *rounded, *mask, sycl.any(mask), sycl.all(mask)),
            *(*sycl.select(a, b, mask), *sycl.clamp(sycl.mfloat3(a), 1, 3.5), *sycl.fmax(a.xy, 3.5)),
        )

    expected = [25, 48, -36, 0, 6, 8, 0, 13, -1, 0, -1, 1, 0, 0, 4, 12, 3, 3.5, 1, 3.5, 4]
    check(body, np.float32([3, 4, 12]), expected)


def test_store_writes_at_a_multiple_of_the_size(q):
    out = sycl.malloc_shared(np.int32, 12, q)
    offsets = sycl.int3(0, 10, 20)
    q.parallel_for(4, lambda i: (offsets + i).store(i, out.get_multi_ptr())).wait()
    assert np.asarray(out).tolist() == [i + offset for i in range(4) for offset in (0, 10, 20)]


def test_an_array_of_vectors(q):
    points = sycl.malloc_shared(sycl.float3, 4, q)
    for index in range(4):
        points[index] = sycl.float3(index, 1, 2)

    def kernel(i):
        point = points[i] if i % 2 else sycl.float3(7)
        points[i] = point.zyx * 2
        points[i].y = -1

    q.parallel_for(4, kernel).wait()
    assert points.byte_size() == 4 * 16
    assert [list(point) for point in points] == [[14, -1, 14], [4, -1, 2], [14, -1, 14], [4, -1, 6]]


def test_a_marray_has_iterators(q):
    stored, out = sycl.malloc_shared(sycl.mint3, 3, q), sycl.malloc_shared(np.int32, 3, q)

    def kernel(i):
        values = sycl.mint3(1, 2, 3)
        place, target = values.begin() + i[0], stored[i].begin()
        while place != values.end():
            place[0] *= 10
            place += 1
        for k in range(stored[i].end() - target):
            target[k] = (values.end() - 1)[-k]
        out[i] = sum(values) + (values.begin() < place)

    q.parallel_for(3, kernel).wait()
    assert np.asarray(stored).tolist() == [[30, 20, 10], [30, 20, 1], [30, 2, 1]]
    assert out.tolist() == [61, 52, 34]
