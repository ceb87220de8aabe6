"""Runs a function as the body of an ESIMD kernel."""

import numpy as np
import pytest
import syclref as sycl


@pytest.fixture
def evaluate(q, shared):
    """The elements of each vector that `body(data)` returns in an ESIMD kernel. `data` holds 0 to 63 by default."""
    esimd = sycl.ext.intel.esimd

    def run(body, values=None):
        data = shared(np.arange(64, dtype=np.int32) if values is None else values)
        out, lengths = shared(np.zeros((12, 32), np.int64)), shared(np.zeros(12, np.int32))

        @esimd.explicit_simd
        def kernel():
            for row, vector in enumerate(body(data)):
                lengths[row] = len(vector)
                esimd.convert(np.int64, vector).copy_to(out[row])

        q.single_task(kernel).wait()
        return [row[:length].tolist() for row, length in zip(np.asarray(out), lengths, strict=True) if length]

    return run


@pytest.fixture
def shared(q):
    """A copy of a NumPy array in shared memory."""

    def copy(values):
        array = sycl.malloc_shared(values.dtype, values.shape, q)
        array[:] = values
        return array

    return copy
