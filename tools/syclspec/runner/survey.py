"""Lists every device, the runtime's and the C++ compilers', with what it is or why it is missing."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from syclref import harness

from syclspec.errors import UsageError
from syclspec.runner.cxx.cache import CACHE
from syclspec.runner.cxx.device import CxxDevices
from syclspec.runner.cxx.toolchain import configured_names
from syclspec.runner.processes import ProcessGroups
from syclspec.runner.project import Project


def survey(root: Path) -> Iterator[tuple[str, bool, str]]:
    """Each device's name, whether it is available, and its description or else the cause and the cure."""
    project = Project(root)
    # Opening a driver may change the environment, which the compilers must get as a run would give it to them.
    compilers = list(_compilers(project))
    for each in harness.survey():
        yield each.name, each.available, "\n".join(filter(None, (each.description, each.cure)))
    yield from compilers


def _compilers(project: Project) -> Iterator[tuple[str, bool, str]]:
    cache = project.root / CACHE  # Used if it is there: a question should leave nothing behind.
    with (
        TemporaryDirectory() as scratch,
        closing(ProcessGroups()) as groups,
        closing(CxxDevices(project, groups, project.time_limit(), cache if cache.is_dir() else Path(scratch))) as cxx,
    ):
        for name in configured_names(project.settings):
            try:
                device = cxx.implementation(name).device
            except UsageError as error:
                yield name, False, str(error)
            else:
                yield name, True, f"{device.hardware}; {device.driver}"
