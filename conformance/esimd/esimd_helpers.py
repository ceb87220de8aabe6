"""The marker that the ESIMD tests share."""

import pytest


def covers(*requirements):
    return pytest.mark.covers(*(f"sycl_ext_intel_esimd.{each}" for each in requirements))
