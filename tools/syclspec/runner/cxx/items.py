"""C++ examples and conformance tests as pytest items."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from syclspec.model import Line, Position
from syclspec.readers.source import read_source
from syclspec.runner.cases import Case, CaseItem, conformance_case
from syclspec.runner.cxx.device import CxxDevices
from syclspec.runner.project import Project, suggestion

_KEYS = ("covers", "requires", "mode", "args", "output")
_MARKER = re.compile(r"\s*//\s*(\w+):(?!:)(.*)")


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
    texts = read_source(path, project.root).split("\n")
    markers, mistakes = defaultdict(list), []
    for key, value in (match.groups() for text in texts if (match := _MARKER.match(text))):
        if key in _KEYS:
            markers[key].append(value.strip())
        elif hint := suggestion(key.lower(), ("covers", "requires"), closeness=0.85):
            mistakes.append(f"`// {key}:` is not a marker{hint}")
    options = {key: " ".join(values) for key, values in markers.items()}
    covers, requires = (tuple(options.get(key, "").replace(",", " ").split()) for key in ("covers", "requires"))
    case = conformance_case(
        project, Position(path, 1), "main", device, covers=covers, requires=requires, options=options, mistakes=mistakes
    )
    return case, tuple(Line(Position(path, number), text) for number, text in enumerate(texts, 1))
