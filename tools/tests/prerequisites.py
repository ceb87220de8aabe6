"""A test that lacks an outside program, file or device skips, except in CI, where it fails."""

import os
import sys

import pytest
import syclref as sycl
from syclref.errors import DeviceUnavailable


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def queue_on(name):
    """CI has no GPU, and has the dpctl device on the Pythons for which dpctl is built."""
    try:
        return sycl.queue(name)
    except DeviceUnavailable as error:
        require(name != "dpctl" or sys.version_info >= (3, 15), f"dpctl: {error}")
        pytest.skip(str(error))
