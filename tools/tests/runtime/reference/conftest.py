"""A queue on the reference device, and control of which code runs its launches."""

from contextlib import contextmanager

import pytest
import syclref as sycl
from syclref import harness
from syclref.devices.reference import launch


@pytest.fixture
def q():
    with harness.session("reference"):
        yield sycl.queue()


@pytest.fixture(scope="session")
def using():
    """Launches of any size run on `quick` code, or on `tuned` code with every proof, vector and thread it can have."""

    tuned = launch.Program.tuned

    def only_when_forced(*arguments, may_compile):
        """Ignore the tuned code of earlier launches."""
        return tuned(*arguments, may_compile=True) if may_compile else None

    @contextmanager
    def use(tier):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(launch, "QUICK_OPERATION", float("inf" if tier == "tuned" else "-inf"))
            if tier == "quick":
                patch.setattr(launch.Program, "tuned", only_when_forced)
            patch.setattr(launch, "WORTH_A_THREAD", 1e-12)
            patch.setattr(launch, "BRIEF", 0)
            patch.setattr(launch, "CONTENDED_ATOMIC", 0)
            patch.setattr(launch, "core_count", lambda: 3)
            yield

    return use


@pytest.fixture(params=["quick", "tuned"])
def tier(request, using):
    with using(request.param):
        yield request.param
