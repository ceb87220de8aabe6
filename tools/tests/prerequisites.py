"""A test that lacks an outside program or file skips, except in CI, where it fails."""

import os

import pytest


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
