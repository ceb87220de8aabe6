"""What the runner knows of one example or test on one device, and the ways in which one can end."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import pytest

from syclspec.errors import suggestion
from syclspec.model import Document, Example, Mode, Position
from syclspec.runner.project import Project

UNSUPPORTED = "unsupported: "


@dataclass(frozen=True, slots=True)
class Directions:
    """How the markup asks for a program to be run."""

    mode: Mode = Mode.RUN
    args: tuple[str, ...] = ()
    output: str | None = None

    @classmethod
    def parse(cls, options: Mapping[str, str]) -> Directions:
        mode = Mode.of(options)
        try:
            return cls(mode, tuple(shlex.split(options.get("args", ""))), options.get("output"))
        except ValueError as error:
            raise ValueError(f"cannot read the arguments: {str(error).lower()}") from None

    def output_complaint(self, printed: str) -> str | None:
        """Markup folds and indents an option's text, so only the words are compared."""
        if self.output is None or printed.split() == self.output.split():
            return None
        return f"the output is not as expected\nexpected: {self.output}\nprinted:  {shortened(printed.strip())}"

    def diagnostic_complaint(self, diagnostic: str) -> str | None:
        """For code that must not compile, `output` is a part of what the compiler says."""
        if " ".join((self.output or "").split()) in " ".join(diagnostic.split()):
            return None
        return f"the compiler refuses this, but without saying `{self.output}`\n{shortened(diagnostic)}"


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    device: str
    position: Position
    hash: str
    # The example's own document, or those that a test covers.
    specs: tuple[Document, ...]
    requires: tuple[str, ...] = ()
    directions: Directions = Directions()
    is_test: bool = False
    covers: tuple[str, ...] = ()
    # What is wrong with its markup or markers. Such a case fails without running.
    mistakes: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def required_extensions(self) -> tuple[str, ...]:
        """The rest of what it requires are aspects."""
        return tuple(name for name in self.requires if name.lower().startswith("sycl_"))

    def locate(self, message: str) -> str:
        return f"{shown(self.position.path)}:{self.position.line}: {message}"

    def fail(self, message: str) -> NoReturn:
        raise pytest.fail.Exception(self.locate(message), pytrace=False) from None

    def fail_unknown(self, required: str, known: Collection[str]) -> NoReturn:
        self.fail(f"requires `{required}`, which is no aspect or extension{suggestion(required, known)}")


CASE = pytest.StashKey[Case]()


class CaseItem(pytest.Item):
    """An item that the runner makes itself, and not from a test function."""

    def __init__(self, *, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = self.stash[CASE] = case

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.position.line - 1, f"{self.path.stem}: {self.name}"


def example_case(project: Project, document: Document, example: Example, device: str) -> Case:
    directions, mistakes = _directions(dict(example.code.options))
    start = example.position
    options_end = example.code.lines[0].position if example.code.lines else start
    if options_end.path == start.path:
        mistakes += tuple(problem.message for problem in document.problems if start <= problem.position < options_end)
    return Case(
        id=f"{project.relative(document.path)}::{example.id}",
        device=device,
        position=example.position,
        hash=project.fingerprints.example(document, example),
        specs=(document,),
        requires=example.requires,
        directions=directions,
        mistakes=mistakes,
    )


def conformance_case(
    project: Project,
    position: Position,
    name: str,
    device: str,
    *,
    covers: tuple[str, ...],
    requires: tuple[str, ...],
    options: Mapping[str, str],
    mistakes: Iterable[str] = (),
) -> Case:
    directions, wrong = _directions(options)
    specs: dict[Path, Document] = {}
    for covered in covers:
        extension, _, requirement = covered.partition(".")
        if not requirement:
            wrong += (f"`{covered}` is not of the form <extension>.<requirement>",)
        elif (spec := project.spec(extension, position.path)) is None:
            wrong += (f"covers `{covered}`, but the project has no spec named `{extension}`",)
        else:
            specs[spec.path] = spec
            if requirement not in (known := [each.id for each in spec.requirements]):
                wrong += (f"`{extension}` has no requirement `{requirement}`{suggestion(requirement, known)}",)
    path = project.relative(position.path)
    return Case(
        id=f"{path}::{name}",
        device=device,
        position=position,
        hash=project.fingerprints.test(path, tuple(map(project.relative, specs))),
        specs=tuple(specs.values()),
        requires=requires,
        directions=directions,
        is_test=True,
        covers=covers,
        mistakes=(*mistakes, *wrong),
    )


def _directions(options: Mapping[str, str]) -> tuple[Directions, tuple[str, ...]]:
    try:
        return Directions.parse(options), ()
    except ValueError as error:
        return Directions(), (str(error),)


def unsupported(reason: str) -> NoReturn:
    pytest.skip(UNSUPPORTED + reason)


def shown(path: Path) -> str:
    return min(os.path.relpath(path), str(path), key=len)


def shortened(text: str, limit: int = 4000) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[...]\n{text[-limit // 2 :]}"
