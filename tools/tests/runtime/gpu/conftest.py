import os

import pytest
import syclref as sycl
from syclref.errors import DeviceUnavailable


def queue_on(name):
    """CI has the dpctl device, and no GPU."""
    try:
        return sycl.queue(name)
    except DeviceUnavailable as error:
        (pytest.fail if name == "dpctl" and os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture(params=["dpctl", "cuda"])
def offload(request):
    return queue_on(request.param)


@pytest.fixture
def on_dpctl():
    return queue_on("dpctl")


@pytest.fixture
def on_cuda():
    return queue_on("cuda")
