import pytest
import syclref as sycl
from prerequisites import require
from syclref.errors import DeviceUnavailable


@pytest.fixture(params=["reference", "python", "dpctl"])
def cpu_queue(request):
    try:
        return sycl.queue(request.param)
    except DeviceUnavailable as error:
        require(False, f"the device {request.param}: {error}")


@pytest.fixture
def source(tmp_path):
    """Writes k.cu."""

    def write(text):
        (tmp_path / "k.cu").write_text(text, encoding="utf-8")
        return tmp_path / "k.cu"

    return write
