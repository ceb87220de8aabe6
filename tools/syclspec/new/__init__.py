"""Writes the first files of an extension, from the templates beside this module."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from string import Template
from textwrap import indent

from syclspec.errors import UsageError
from syclspec.layout import CONFORMANCE, SPECS, holds_specs
from syclspec.lint.core import home_of
from syclspec.model import Format, Status
from syclspec.new.names import require_good_name
from syclspec.readers import find_documents
from syclspec.readers.header import folder_status
from syclspec.results import Language, prototype_of
from syclspec.settings import find_root

_TEMPLATES = Path(__file__).with_name("templates")
_EXAMPLES = ("kernel_example", "precondition_example")


def create(name: str, markup: Format, here: Path) -> list[Path]:
    """Write all three files, or none."""
    require_good_name(name)
    top = here.parent if here.name in (SPECS, CONFORMANCE) and holds_specs(here.parent / SPECS) else here
    root = find_root(top)
    if namesake := next((path for path in find_documents([root]) if path.stem == name), None):
        raise _exists(namesake)
    spec = (here if holds_specs(here) else top / SPECS) / f"{name}.{markup}"
    files = {
        spec: f"spec.{markup}.in",
        prototype_of(spec, Language.PYTHON): "prototype.py.in",
        top / CONFORMANCE / f"test_{name}.py": "test.py.in",
    }
    words = _words(name, folder_status(spec, root) or Status.PROPOSED)
    margin = "   " if markup == Format.RST else ""
    words |= {each: indent(_filled(f"{each}.py.in", words).rstrip(), margin) for each in _EXAMPLES}
    _write_all({path: _filled(template, words) for path, template in files.items()})
    return list(files)


def _words(name: str, status: Status) -> dict[str, str]:
    home = home_of(name)
    return {
        "name": name,
        "title_rule": "=" * len(name),
        "macro": name.upper(),
        "status": status,
        "cxx_namespace": "::".join(home),
        "namespace": ".".join(home),
        # Two extensions of one vendor share a namespace, so their samples need names of their own.
        "function": "_".join(["sample", *name.split("_")[len(home) :]]),
    }


def _filled(template: str, words: Mapping[str, str]) -> str:
    return Template((_TEMPLATES / template).read_text(encoding="utf-8")).substitute(words)


def _write_all(texts: Mapping[Path, str]) -> None:
    if taken := next(filter(os.path.lexists, texts), None):
        raise _exists(taken)
    with ExitStack() as undo:
        for path, text in texts.items():
            try:
                if not path.parent.is_dir():
                    path.parent.mkdir()
                    undo.callback(path.parent.rmdir)
                with path.open("x", encoding="utf-8") as file:
                    undo.callback(path.unlink)
                    file.write(text)
            except OSError as error:
                where = os.path.relpath(error.filename or path)
                raise UsageError(f"{where}: cannot be made, so nothing was written: {error.strerror}") from None
        undo.pop_all()


def _exists(path: Path) -> UsageError:
    return UsageError(f"{os.path.relpath(path)} exists, so nothing was written; choose another name, or move it away")
