import pytest
from runner_project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """For tests that look at one run from several sides."""
    return Project(tmp_path_factory.mktemp("project"))
