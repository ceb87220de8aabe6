"""Parses one AsciiDoc file, with all that it includes, into a tree."""

from pathlib import Path

from syclspec.readers.asciidoc.blocks import BlockParser
from syclspec.readers.asciidoc.context import Context, LimitExceeded
from syclspec.readers.asciidoc.cursor import Cursor
from syclspec.readers.asciidoc.headings import github_ids
from syclspec.readers.asciidoc.metadata import read_meta
from syclspec.readers.asciidoc.preprocessor import Load, Preprocessor
from syclspec.readers.asciidoc.tree import Block, Heading, Tree


def parse(path: Path, context: Context, load: Load) -> Tree:
    """A document that passes a limit keeps the blocks before that place. Raises `Refused` if the file is unreadable."""
    preprocessor = Preprocessor(context, path, load)
    cursor = Cursor([], preprocessor.more)
    parser = BlockParser(context, preprocessor)
    title = None
    blocks: list[Block] = []
    try:
        meta = read_meta(context, cursor)
        title, details = parser.headings.read_header(cursor, meta)
        blocks += details
        for block in parser.blocks(cursor, read_meta(context, cursor) if title else meta, headings=True):
            blocks.append(block)
    except LimitExceeded as refusal:
        context.problems.append(refusal.problem)
        context.partial = True
    return Tree(
        path,
        title,
        tuple(blocks),
        context.attributes.values,
        tuple(context.anchors),
        context.targets,
        github_ids((block for block in (title, *blocks) if isinstance(block, Heading)), context.targets),
        tuple(context.comments),
        tuple(context.includes),
        context.included,
        tuple(dict.fromkeys(context.problems)),
        context.partial,
    )
