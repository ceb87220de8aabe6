"""Runs a Python example so that all that reads its source finds the spec's own file and lines."""

from __future__ import annotations

import ast
import io
import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest
from _pytest.assertion.rewrite import (
    rewrite_asserts,  # pytest has no public way to explain the asserts of a non-module.
)

from syclspec.model import Listing, Mode
from syclspec.runner.cases import CaseItem, shown

# The running example's lines. The blank ones before them stay for the next, since a long spec has very many.
_page: list[str] = []


class PythonExample(CaseItem):
    def __init__(self, *, code: Listing, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._code = code
        self._filename = str((code.lines[0] if code.lines else code).position.path)

    def setup(self) -> None:
        """Make `linecache` hold the code at its true lines, among blank ones. With no mtime, it is never refreshed."""
        self._first, lines = _placed(self._code)
        self._source = "".join(lines)
        _page[self._first :] = ["\n"] * (self._first - len(_page)) + lines
        linecache.cache[self._filename] = (len(self._source), None, _page, self._filename)

    def teardown(self) -> None:
        linecache.cache.pop(self._filename, None)
        del _page[self._first :]

    def runtest(self) -> None:
        from syclref import compile_error

        mode = self.case.directions.mode
        code = self._compile()
        if mode is Mode.RUN:
            self._run(code)
        elif mode is Mode.MUST_NOT_COMPILE:
            try:
                self._run(code)
            except compile_error as error:
                if complaint := self.case.directions.diagnostic_complaint(error.message):
                    self.case.fail(complaint)
            else:
                self.case.fail("this must not compile, but it does")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        error = excinfo.value
        if isinstance(error, pytest.fail.Exception) and not error.pytrace:
            return excinfo.getrepr(style="value")
        if isinstance(error, SyntaxError) and error.filename == self._filename:
            return f"{shown(Path(self._filename))}:{error.lineno}: {type(error).__name__}: {error.msg}"
        return excinfo.getrepr(
            style="short",
            showlocals=self.config.getoption("showlocals", False),
            tbfilter=not self.config.getoption("fulltrace", False) and self._users_frames,
        )

    def _users_frames(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:
        return excinfo.traceback.cut(path=Path(self._filename)).filter(excinfo)

    def _compile(self) -> CodeType:
        in_place = "\n" * self._first + self._source
        try:
            tree = ast.increment_lineno(ast.parse(self._source, self._filename), self._first)
        except SyntaxError:
            # Again at the true lines, which the error's text may cite too.
            tree = ast.parse(in_place, self._filename)
        rewrite_asserts(tree, in_place.encode(), self._filename, self.config)
        return compile(tree, self._filename, "exec", dont_inherit=True, optimize=0)

    def _run(self, code: CodeType) -> None:
        directions, printed = self.case.directions, io.StringIO()
        checks_output = directions.output is not None and directions.mode is Mode.RUN
        with (
            _as_main(self._filename, directions.args) as namespace,
            redirect_stdout(printed) if checks_output else nullcontext(),
        ):
            exec(code, namespace)
        if checks_output and (complaint := directions.output_complaint(printed.getvalue())):
            self.case.fail(complaint)


def _placed(code: Listing) -> tuple[int, list[str]]:
    """How many lines precede the code, and its lines. Code that is pieced together is numbered on from its start."""
    if not code.lines:
        return code.position.line, []
    start, lines = code.lines[0].position, list[str]()
    for line in code.lines:
        if line.position.path == start.path:
            lines += ["\n"] * (line.position.line - start.line - len(lines))
        lines.append(f"{line.text}\n")
    return start.line - 1, lines


@contextmanager
def _as_main(filename: str, args: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """Be a script, so that code under `if __name__ == "__main__"` runs too."""
    module = ModuleType("__main__")
    module.__file__ = filename
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", module)
        patch.setattr(sys, "argv", [filename, *args])
        yield vars(module)
