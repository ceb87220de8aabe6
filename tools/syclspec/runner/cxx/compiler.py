"""Compiles source text with one toolchain, through the cache, and runs the programs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from syclspec.results.fingerprints import digest
from syclspec.runner.cxx.cache import Cache
from syclspec.runner.cxx.commands import Finished, run_command
from syclspec.runner.cxx.toolchain import Toolchain
from syclspec.runner.processes import ProcessGroups

SYNTAX_ONLY = "-fsyntax-only"
PREPROCESS = "-E"

_OUTPUT = "program"  # A failed `assert` prints this name.
_BUILD_TIME_FACTOR = 5
_BUILD_VARIABLES = re.compile(r"CPATH|CPLUS_INCLUDE_PATH|LIBRARY_PATH|ACPP_\w+")
# What may be mended with no change to the source or its headers.
_NOT_THE_CODE = re.compile(
    r"file not found|No such file|No space left|linker command|ld returned"
    r"|due to signal|signal terminated|internal compiler error|PLEASE submit"
)


@dataclass(frozen=True, slots=True)
class Build:
    finished: Finished
    output: Path
    headers: Sequence[str]

    @property
    def succeeded(self) -> bool:
        return self.finished.status == 0

    @property
    def refused(self) -> bool:
        """The compiler had all that it needed, ran to its end, and found fault with the code."""
        return self.finished.status == 1 and not _NOT_THE_CODE.search(self.finished.output)


class Compiler:
    def __init__(self, toolchain: Toolchain, cache: Cache, groups: ProcessGroups, limit: float) -> None:
        self.toolchain, self.cache, self._groups, self._limit = toolchain, cache, groups, limit
        banner = self._compile([toolchain.command[0], "--version"]).stdout
        self.version = next(filter(None, map(str.strip, banner.splitlines())), Path(toolchain.command[0]).name)
        self.identity = digest(
            toolchain.command, banner, cache.stamp(toolchain.files), self.variables(_BUILD_VARIABLES)
        )

    def variables(self, names: re.Pattern[str]) -> list[tuple[str, str]]:
        return sorted(entry for entry in self.toolchain.environment.items() if names.fullmatch(entry[0]))

    def cached(self, text: str, flags: Sequence[str] = ()) -> Build | None:
        key = digest(self.identity, text, *flags)
        if (entry := self.cache.get(key)) is None:
            return None
        build = Build(Finished(*entry["finished"]), self.cache.folder / key / _OUTPUT, entry["headers"])
        return build if build.output.exists() or build.refused or SYNTAX_ONLY in flags else None

    def build(self, text: str, flags: Sequence[str] = ()) -> Build:
        key = digest(self.identity, text, *flags)
        with self.cache.locked(key) as folder:
            if build := self.cached(text, flags):
                return build
            source, output, rule = folder / "source.cpp", folder / _OUTPUT, folder / "headers.d"
            source.write_text(text, encoding="utf-8")
            for leftover in (output, rule):
                leftover.unlink(missing_ok=True)
            linking = () if {SYNTAX_ONLY, PREPROCESS} & set(flags) else self.toolchain.link_flags
            finished = self._compile(
                self.toolchain.command_line(source, output, [*flags, *linking, "-MD", "-MF", str(rule)])
            )
            build = Build(finished, output, _headers(rule))
            if build.succeeded or (build.refused and build.headers):
                self.cache.put(key, build.headers, finished=[finished.status, finished.ending, "", finished.output])
            return build

    def run(self, build: Build, arguments: Sequence[str] = (), variables: Mapping[str, str] | None = None) -> Finished:
        environment = {**self.toolchain.environment, **(variables or {})}
        return run_command([str(build.output), *arguments], environment, self._limit, self._groups)

    def _compile(self, words: Sequence[str]) -> Finished:
        return run_command(words, self.toolchain.environment, _BUILD_TIME_FACTOR * self._limit, self._groups)


def _headers(rule: Path) -> list[str]:
    """The files that a Make rule depends on, but for the compiler's temporary ones."""
    text = rule.read_text(encoding="utf-8", errors="surrogateescape") if rule.exists() else ""
    words = (re.sub(r"\\(.)", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\.|[^\s\\])+", text))
    return [word for word in dict.fromkeys(words) if Path(word).is_file() and Path(word).parent != rule.parent]
