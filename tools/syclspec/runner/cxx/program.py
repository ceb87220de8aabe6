"""One C++ example or test as the compiler gets it, and what counts as its passing."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from syclspec.model import Line, Mode, Position
from syclspec.runner.cases import Directions, shortened
from syclspec.runner.cxx.commands import Finished
from syclspec.runner.cxx.compiler import SYNTAX_ONLY, Compiler
from syclspec.runner.cxx.implementation import SYCL_HEADER

# The source lines that a compiler quotes, and the names of files, which hold the extension's own name.
_ECHOES = re.compile(
    r"^ *\d* \|.*\n?|^In file included from .*\n|^/.*?:(?=\d+:| )|(?<= at )/.*?:(?=\d+:)", re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class Program:
    lines: tuple[Line, ...]
    folder: Path
    directions: Directions
    prototypes: tuple[Path, ...]

    @property
    def code(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    @property
    def prelude(self) -> str:
        includes = [SYCL_HEADER, *(f'#include "{path}"' for path in self.prototypes)] if self.prototypes else []
        return "".join(f"{include}\n" for include in includes)

    @property
    def source(self) -> str:
        """`#line` makes the compiler's messages, `assert` and `__FILE__` point at the spec's own lines."""
        parts, expected = [self.prelude], None
        for line in self.lines:
            if line.position != expected and not parts[-1].endswith("\\\n"):
                parts.append(f"#line {line.position.line} {json.dumps(str(line.position.path), ensure_ascii=False)}\n")
            parts.append(f"{line.text}\n")
            expected = Position(line.position.path, line.position.line + 1)
        return "".join(parts)

    @property
    def flags(self) -> tuple[str, ...]:
        return f"-I{self.folder}", *(() if self.directions.mode is Mode.RUN else (SYNTAX_ONLY,))

    def check(self, compiler: Compiler) -> tuple[str | None, list[str]]:
        """Build and run it alone. Gives what is wrong, if anything, and the headers that it used."""
        build, mode = compiler.build(self.source, self.flags), self.directions.mode
        said = build.finished.output.replace(f"{Path.cwd()}/", "")
        complaint = None
        if mode is Mode.MUST_NOT_COMPILE and build.succeeded:
            complaint = "this must not compile, but it does"
        elif mode is Mode.MUST_NOT_COMPILE and build.refused:
            complaint = self.directions.diagnostic_complaint(_ECHOES.sub("", build.finished.output))
        elif not build.succeeded:
            how = "this does not compile" if build.refused else f"the compiler {build.finished.ending}"
            complaint = f"{how}\n{shortened(said)}"
        elif mode is Mode.RUN:
            complaint = self.complaint_about(compiler.run(build, self.directions.args))
        return complaint, list(build.headers)

    def complaint_about(self, run: Finished) -> str | None:
        if run.status != 0:
            return f"the program {run.ending}\n{shortened(run.output)}".rstrip()
        return self.directions.output_complaint(run.stdout)
