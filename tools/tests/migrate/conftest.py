import pytest
from prerequisites import queue_on


@pytest.fixture(params=["reference", "python", "dpctl"])
def cpu_queue(request):
    return queue_on(request.param)


@pytest.fixture
def source(tmp_path):
    """Writes k.cu."""

    def write(text):
        (tmp_path / "k.cu").write_text(text, encoding="utf-8")
        return tmp_path / "k.cu"

    return write
