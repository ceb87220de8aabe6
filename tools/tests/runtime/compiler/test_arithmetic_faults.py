"""The edges of arithmetic that C++ leaves undefined are faults on `reference`, and their neighbours are not."""

import numpy as np
import pytest
import syclref as sycl

INT32, INT64 = np.iinfo(np.int32), np.iinfo(np.int64)

# A function, an argument just inside its domain, and one just outside.
EDGES = {
    "int32 add": (lambda x: x + 1, np.int32(INT32.max - 1), np.int32(INT32.max)),
    "int64 subtract": (lambda x: x - 2, np.int64(INT64.min + 2), np.int64(INT64.min + 1)),
    "python multiply": (lambda x: x * x, 3037000499, 3037000500),
    "negate": (lambda x: -x, np.int32(INT32.min + 1), np.int32(INT32.min)),
    "abs": (abs, np.int64(INT64.min + 1), np.int64(INT64.min)),
    "power": (lambda x: 2**x, 62, 63),
    "negative power": (lambda x: np.int32(2) ** x, 0, -1),
    "floor divide": (lambda x: 7 // x, np.uint8(1), np.uint8(0)),
    "remainder": (lambda x: 7 % x, -1, 0),
    "true divide": (lambda x: np.int32(7) / x, np.int32(1), np.int32(0)),
    "python float divide": (lambda x: 7 / x, 0.5, 0.0),
    "lowest by minus one": (lambda x: x // -1, np.int32(INT32.min + 1), np.int32(INT32.min)),
    "shift": (lambda x: np.uint32(1) << x, 31, 32),
    "negative shift": (lambda x: np.int64(8) >> x, 0, -1),
    "python shift": (lambda x: 1 << x, 62, 63),
    "python int into uint8": (lambda x: np.uint8(1) & x, 255, 256),
    "python int into uint64": (np.uint64, 0, -1),
    "python int into int16": (np.int16, -32768, -32769),
    "uint64 into python int": (int, np.uint64(INT64.max), np.uint64(2**63)),
    "float into int32": (np.int32, np.float32(-(2**31)), np.float32(2**31)),
    "double into int32": (np.int32, np.float64(-(2**31) - 0.5), np.float64(-(2**31) - 1)),
    "float into uint8": (np.uint8, np.float32(-0.5), np.float32(-1)),
    "half into int64": (np.int64, np.float16(65504), np.float16("inf")),
    "nan": (int, np.float32(1.5), np.float32("nan")),
}


@pytest.mark.parametrize(("function", "inside", "outside"), EDGES.values(), ids=EDGES)
def test_the_edge_is_exact(function, inside, outside):
    q = sycl.queue(sycl.device("reference"))
    out = sycl.malloc_shared(np.int64, 1, q)

    def launch(x):
        def kernel():
            out[0] = function(x)

        q.single_task(kernel).wait()

    launch(inside)
    assert out[0] == int(function(inside))
    with pytest.raises(sycl.undefined_behavior, match=r"test_arithmetic_faults\.py:\d+") as caught:
        launch(outside)
    assert caught.value.kind == "arithmetic"
