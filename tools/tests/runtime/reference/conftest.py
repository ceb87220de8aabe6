"""A queue on the reference device, and control of which code runs its launches."""

from contextlib import contextmanager

import pytest
import syclref as sycl
from syclref import harness
from syclref.devices.reference import costs, launch
from syclref.devices.reference.program import Program


@pytest.fixture
def q():
    with harness.session("reference"):
        yield sycl.queue()


@pytest.fixture(scope="session")
def using():
    """Launches of any size run on `quick` code, or on `tuned` code with every proof, vector and thread it can have."""

    @contextmanager
    def use(tier):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(costs, "QUICK_OPERATION", float("inf" if tier == "tuned" else "-inf"))
            if tier == "quick":
                patch.setattr(Program, "already_tuned", lambda *_: None)
            patch.setattr(costs, "THREAD", 1e-12)
            patch.setattr(costs, "PROOF", 0)
            patch.setattr(costs, "CONTENDED_ATOMIC", 0)
            patch.setattr(launch, "core_count", lambda: 3)
            yield

    return use


@pytest.fixture(params=["quick", "tuned"])
def tier(request, using):
    with using(request.param):
        yield request.param
