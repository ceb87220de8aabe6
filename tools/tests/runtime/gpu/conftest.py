import pytest
from prerequisites import queue_on


@pytest.fixture(params=["dpctl", "cuda"])
def offload(request):
    return queue_on(request.param)


@pytest.fixture
def on_dpctl():
    return queue_on("dpctl")


@pytest.fixture
def on_cuda():
    return queue_on("cuda")
