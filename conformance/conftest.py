"""Fixtures that several suites share."""

import pytest
import syclref as sycl


@pytest.fixture
def kernel_of(q):
    """The `sycl.kernel` for a function, which need not have been launched."""

    def find(function):
        kernel_id = sycl.get_kernel_id(function)
        return sycl.get_kernel_bundle(sycl.bundle_state.executable, q.get_context(), [kernel_id]).get_kernel(kernel_id)

    return find


@pytest.fixture
def query(q, kernel_of):
    """Ask a kernel function about a descriptor of `info.kernel_device_specific`, on the device under test."""
    return lambda function, descriptor: kernel_of(function).get_info(descriptor, q.get_device())


@pytest.fixture
def other_device(q):
    """A device that is not in the queue's context."""
    return next(device for name in ("python", "reference") if (device := sycl.device(name)) != q.get_device())


@pytest.fixture
def fault_of(q):
    """The fault that a launch with undefined behaviour gives. Only a checking device may be given such a launch."""
    if q.get_backend() not in (sycl.backend.reference, sycl.backend.python):
        pytest.skip("this device does not check for undefined behaviour")

    def launch(*arguments, submit=q.parallel_for):
        with pytest.raises(sycl.undefined_behavior) as caught:
            submit(*arguments).wait()
        return caught.value

    return launch
