"""Each test runs in a session of its own, so that a fault which it leaves behind is its failure."""

import subprocess
import sys
import textwrap

import pytest
import syclref as sycl
from syclref import harness


@pytest.fixture
def q():
    with harness.session("reference"):
        yield sycl.queue()


@pytest.fixture
def script(tmp_path):
    """Runs a program that starts with the usual imports."""

    def run(text, device="reference"):
        path = tmp_path / "program.py"
        path.write_text("import numpy as np\nimport syclref as sycl\n" + textwrap.dedent(text))
        environment = {"SYCLREF_DEVICE": device}
        return subprocess.run([sys.executable, path], capture_output=True, text=True, cwd=tmp_path, env=environment)

    return run
