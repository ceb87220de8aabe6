"""Reads reST, as Sphinx writes it, with docutils' parser alone."""

import copy
from functools import cache
from pathlib import Path
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import RSTStateMachine

from syclspec.model import Document, Position
from syclspec.readers.rst.builder import Builder
from syclspec.readers.rst.includes import source_lines
from syclspec.readers.rst.inline import as_clause, make_inliner
from syclspec.readers.rst.states import STATE_CLASSES
from syclspec.readers.rst.vocabulary import sphinx_project
from syclspec.readers.source import Refused, read_source


def read(path: Path, root: Path) -> Document:
    builder = Builder(path, root, sphinx_project(path, root))
    lines = source_lines(read_source(path, root).removesuffix("\n"), path)
    builder.open_blocks.append((lines, 0))
    builder.open_includes.append((path, lines.items[0], len(lines)))
    machine: Any = RSTStateMachine(STATE_CLASSES, "Body")
    try:
        machine.run(lines, _empty_tree(builder), inliner=make_inliner())
    except RecursionError:
        raise Refused("its blocks are nested too deeply") from None
    finally:
        machine.unlink()
    return builder.finish()


def _empty_tree(builder: Builder) -> nodes.document:
    """A tree whose reporter passes docutils' warnings to `builder`."""
    settings = copy.copy(_silent_settings())
    settings.builder = builder
    tree = utils.new_document(str(builder.path), settings)

    def locate(line_number: int | None = None) -> tuple[str, int]:
        if line_number is None:
            return tree.current_source or str(builder.path), tree.current_line or 1
        position = builder.locate(line_number)
        return str(position.path), position.line

    def observe(message: nodes.system_message) -> None:
        text = as_clause(message[0].astext())
        if message["level"] >= tree.reporter.WARNING_LEVEL and not text.startswith("duplicate"):
            position = Position(Path(message["source"]), message.get("line") or tree.current_line or 1)
            builder.report(position, "ragged-table" if text.startswith("malformed table") else "bad-markup", text)

    tree.reporter.get_source_and_line = locate
    tree.reporter.attach_observer(observe)
    return tree


@cache
def _silent_settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = utils.Reporter.SEVERE_LEVEL + 1
    return settings
