"""The parts of the kernel library that host code uses."""

import copy

import numpy as np
import pytest
import syclref as sycl


def test_ranges_and_ids():
    extent = sycl.range[2](4, 6)
    assert (extent.size(), extent[1], extent.get(0), len(extent), tuple(extent)) == (24, 6, 4, 2, (4, 6))
    assert extent * 2 == np.int64(2) * extent == sycl.range(8, 12) != sycl.range(8)
    assert extent / sycl.range(2, 4) == (2, 1)
    assert (sycl.id(1, 9) < extent) == sycl.id(1, 0)
    assert sycl.id[3]() == (0, 0, 0)
    assert isinstance(extent, sycl.range[2])
    assert not isinstance(extent, sycl.range[1])
    assert np.zeros(extent).shape == (4, 6)
    assert type(np.int32(sycl.id(3))) is np.int32


def test_the_group_range_counts_groups():
    assert sycl.nd_range(128, 32).get_group_range() == sycl.range(4)


@pytest.mark.parametrize(
    "make",
    [lambda: sycl.range(1, 2, 3, 4), lambda: sycl.id[2](1), lambda: sycl.nd_range((4, 4), 2), lambda: sycl.item[0]],
)
def test_the_dimensions_must_agree(make):
    with pytest.raises(sycl.compile_error, match="dimension"):
        make()


def test_a_vector_type_is_a_class_and_a_dtype():
    v = sycl.vec(np.float32, 3, 1, 2, 3)
    assert type(v) is sycl.float3 is sycl.vec["f4", 3]
    assert (np.dtype(sycl.float3).itemsize, np.dtype(sycl.mfloat3).itemsize) == (16, 12)
    assert repr(v.zy) == "vec[float32, 2](3.0, 2.0)"
    duplicate = copy.copy(v)
    duplicate.x = 9
    assert np.asarray(v).tolist() == [1, 2, 3]
    assert list(sycl.mint2(np.arange(2))) == [0, 1]


def test_python_numbers_stay_weak():
    assert [type(each) for each in (sycl.sqrt(4), sycl.max(1, 2), sycl.fmax(np.float32(1), 2.5))] == [
        float,
        int,
        np.float32,
    ]


def test_function_objects():
    assert sycl.plus(1, 2) == sycl.plus()(1, 2) == sycl.plus(np.int32)(1.5, 2.5) == 3
    assert sycl.known_identity(sycl.minimum, np.float32) == np.inf
    assert sycl.known_identity(sycl.maximum, np.int8) == -128
    assert not sycl.has_known_identity(sycl.bit_or, np.float32)
    assert list(sycl.minimum(sycl.int2(1, 5), sycl.int2(3))) == [1, 3]


def test_bit_cast_names_the_line_of_a_mismatch():
    with pytest.raises(sycl.compile_error, match=r"test_library_on_host\.py:\d+: .*equal size"):
        sycl.bit_cast(np.uint16, np.float32(1))


def test_a_pointer_into_a_numpy_array_is_checked():
    v, data = sycl.int4(), np.arange(8, dtype=np.int32)
    v.load(1, data)
    v.store(0, data)
    assert data.tolist() == [4, 5, 6, 7] * 2
    with pytest.raises(sycl.undefined_behavior, match=r"memory\[8\] is out of bounds"):
        v.load(2, data)
