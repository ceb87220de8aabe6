import pytest
from lint_samples import FORMATS, Folder


@pytest.fixture(params=FORMATS)
def project(request, tmp_path):
    return Folder(tmp_path / "spécs here", request.param)


@pytest.fixture
def rst(tmp_path):
    return Folder(tmp_path / "project", "rst")


@pytest.fixture
def adoc(tmp_path):
    return Folder(tmp_path / "project", "adoc")
