import sys

import pytest
import syclref as sycl
from prerequisites import require
from syclref.errors import DeviceUnavailable


def queue_on(name):
    """CI has no GPU, and has the dpctl device on the Pythons for which dpctl is built."""
    try:
        return sycl.queue(name)
    except DeviceUnavailable as error:
        require(name != "dpctl" or sys.version_info >= (3, 15), f"dpctl: {error}")
        pytest.skip(str(error))


@pytest.fixture(params=["dpctl", "cuda"])
def offload(request):
    return queue_on(request.param)


@pytest.fixture
def on_dpctl():
    return queue_on("dpctl")


@pytest.fixture
def on_cuda():
    return queue_on("cuda")
