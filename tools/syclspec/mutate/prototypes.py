"""Finds the prototypes that a user's paths mean, and tells which cases concern each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from syclref import harness

from syclspec.errors import UsageError
from syclspec.readers import read_documents
from syclspec.results import Language, prototype_of
from syclspec.runner.cases import Case
from syclspec.runner.scope import spec_of


@dataclass(frozen=True, slots=True)
class Prototype:
    name: str
    spec: Path
    sources: tuple[Path, ...]

    def concerns(self, case: Case) -> bool:
        """Its examples, the tests that cover it or are in the file named after it, and whatever requires it."""
        return Language.of_device(case.device) is Language.PYTHON and (
            any(spec.path == self.spec for spec in case.specs)
            or self.name in case.required_extensions
            or case.position.path.stem == f"test_{self.name}"
        )


def find_prototypes(paths: Sequence[Path], root: Path | None) -> Iterator[Prototype]:
    """That beside each spec or, where there is none, the built-in extension of its name."""
    for document in read_documents(map(_spec_of, paths), root):
        beside = prototype_of(document.path, Language.PYTHON)
        if document.extension and (sources := [beside] if beside.is_file() else harness.builtin_sources(document.name)):
            yield Prototype(document.name, document.path, tuple(sources))


def _spec_of(path: Path) -> Path:
    if (spec := spec_of(path)).suffix == ".py" and spec.is_file():
        raise UsageError(f"{path}: no spec of this name is beside it; name a spec, its prototype, or a folder of specs")
    return spec
