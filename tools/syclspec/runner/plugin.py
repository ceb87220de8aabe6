"""The pytest plugin's entry. Every pytest run loads it, so it imports the rest only for a run that is ours.

PYTEST_DONT_REWRITE: `syclspec run` has imported this before pytest starts.
"""

from __future__ import annotations

import argparse
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from syclspec.layout import CONFORMANCE, SPECS, holds_specs, is_spec

_OPTIONS: dict[str, dict[str, Any]] = {
    "device": {"action": "append", "metavar": "NAME", "help": "run on this device; may be repeated (also --device)"},
    "record": {"action": "store_true", "help": "record in conformance/results, not build/results (also --record)"},
    "stale": {"action": "store_true", "help": "run only what has no current result"},
    "timeout": {"type": float, "metavar": "SECONDS", "help": "the time limit of each example and test"},
    "root": {"type": Path, "metavar": "DIR", "help": "the project's root folder"},
    "annotate": {"action": "store_true", "help": "repeat each failure as an annotation for GitHub Actions"},
    "discard": {"action": "store_true", "help": "record no results"},
    "only": {"action": "append", "type": Path, "help": argparse.SUPPRESS},
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("syclspec", "SYCL specifications")
    for name, settings in _OPTIONS.items():
        group.addoption(f"--syclspec-{name}", **settings)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None]:
    """Other projects have a `--device` of their own, so the short names are taken last, and only when used."""
    yield
    for name in ("device", "record"):
        if any(argument.partition("=")[0] == f"--{name}" for argument in args):
            with suppress(ValueError, argparse.ArgumentError):
                parser.getgroup("syclspec").addoption(f"--{name}", dest=f"syclspec_{name}", **_OPTIONS[name])


def pytest_configure(config: pytest.Config) -> None:
    asked = any(config.getoption(f"syclspec_{name}") for name in _OPTIONS)
    paths = [(config.invocation_params.dir / argument.partition("::")[0]).resolve() for argument in config.args]
    if (asked or any(map(_reaches_specs, paths))) and not config.getoption("help"):
        from syclspec.runner.assembly import assemble

        assemble(config, paths, every_test=asked)


def _reaches_specs(path: Path) -> bool:
    """Whether `path` is a spec, a folder of specs, a project with some, or in such a project's conformance folder."""
    projects = [path, *(folder.parent for folder in (path, *path.parents) if folder.name == CONFORMANCE)]
    return is_spec(path) or any(holds_specs(folder) or holds_specs(folder / SPECS) for folder in projects)
