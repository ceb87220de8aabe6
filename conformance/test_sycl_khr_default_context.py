"""The default context, against queues and other contexts."""

import pytest
import sycl_khr_default_context  # noqa: F401
import syclref as sycl


@pytest.mark.covers("sycl_khr_default_context.default")
def test_it_is_the_context_of_a_plain_queue_and_no_other(q):
    device = q.get_device()
    default = device.get_platform().khr_get_default_context()
    assert default == device.get_platform().khr_get_default_context() == sycl.queue(device).get_context()
    assert default != sycl.context(device)


@pytest.mark.covers("sycl_khr_default_context.all-devices")
def test_it_holds_the_devices_of_its_own_platform(q, other_device):
    for platform in (q.get_device().get_platform(), other_device.get_platform()):
        assert set(platform.khr_get_default_context().get_devices()) == set(platform.get_devices())
