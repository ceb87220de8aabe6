"""C++ examples and conformance tests as pytest items."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from syclspec.errors import suggestion
from syclspec.model import Line, Position
from syclspec.readers.markers import comment_markers
from syclspec.readers.source import read_source
from syclspec.runner.cases import Case, CaseItem, conformance_case
from syclspec.runner.cxx.device import CxxDevices
from syclspec.runner.project import Project

_NAMING_KEYS = ("covers", "requires")
_KEYS = (*_NAMING_KEYS, "mode", "args", "output")


class CxxProgram(CaseItem):
    def __init__(self, *, lines: tuple[Line, ...], cxx: CxxDevices, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._lines, self._cxx = lines, cxx
        self.used_prototype = False

    def runtest(self) -> None:
        program = self._cxx.program(self.case, self._lines)
        self.used_prototype = bool(program.prototypes)
        upcoming = ((item.case, item._lines) for item in self.session.items if isinstance(item, CxxProgram))
        xdist_run = getattr(self.config, "workerinput", {}).get("testrunuid")
        if complaint := self._cxx.schedule(self.case.device, upcoming, xdist_run).complaint(program):
            self.case.fail(complaint)


def read_test(project: Project, path: Path, device: str) -> tuple[Case, tuple[Line, ...]]:
    """A test is one program, whose markers are comments such as `// covers: a, b`. May raise `Refused`."""
    source = read_source(path, project.root)
    markers, mistakes = defaultdict(list), []
    for marker in comment_markers(source):
        if marker.key in _KEYS:
            markers[marker.key].append(marker)
        elif hint := suggestion(marker.key.lower(), _NAMING_KEYS, closeness=0.85):
            mistakes.append(f"`// {marker.key}:` is not a marker{hint}")
    options = {key: " ".join(each.value for each in found) for key, found in markers.items()}
    covers, requires = (tuple(name for each in markers[key] for name in each.names) for key in _NAMING_KEYS)
    case = conformance_case(
        project, Position(path, 1), "main", device, covers=covers, requires=requires, options=options, mistakes=mistakes
    )
    return case, tuple(Line(Position(path, number), text) for number, text in enumerate(source.split("\n"), 1))
