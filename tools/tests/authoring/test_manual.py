"""The manual's tutorial does what it says, and its reference names every command and option."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest
from syclspec import cli
from syclspec.cli._parameters import parser_for
from syclspec.model import Listing
from syclspec.readers import read_document

DOCS = Path(__file__).parents[3] / "docs"
COMMANDS = sorted(path.stem for path in Path(cli.__file__).parent.glob("[!_]*.py"))


def assert_shows(printed, lines):
    """The tutorial shows some of the lines, in their order. `...` stands for the rest of a line, or a part."""
    position = 0
    for line in lines:
        match = re.compile(f"^{'.*'.join(map(re.escape, line.split('...')))}$", re.MULTILINE).search(printed, position)
        assert match, f"`{line}` is not in:\n{printed}"
        position = match.end()


def test_the_tutorial(project):
    document = read_document(DOCS / "tutorial.rst", DOCS)
    ran = 0
    for listing in (block for section in document.sections for block in section.blocks if isinstance(block, Listing)):
        options = dict(listing.options)
        if "caption" in options:
            assert (project.root / options["caption"]).is_file()
            project.write(options["caption"], listing.text)
        for exchange in re.split(r"^\$ ", listing.text, flags=re.MULTILINE)[1:]:
            command, *lines = exchange.splitlines()
            done = project.run(*shlex.split(command))
            assert done.returncode == (options.get("class") == "fails"), done.stdout + done.stderr
            assert_shows(done.stdout, lines)
            ran += 1
    assert ran == (DOCS / "tutorial.rst").read_text().count("   $ ")
    assert "reference:sg64" in (project.root / "build/site/spec/sycl_ext_acme_reverse.html").read_text()


@pytest.fixture(scope="module")
def reference():
    _, *parts = re.split(r"^syclspec (\w+)\n=+$", (DOCS / "commands.rst").read_text(), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def test_the_reference_has_every_command(reference):
    assert sorted(reference) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option_and_choice(reference, command):
    text = reference[command] + (reference["check"] if command == "run" else "")
    terms = " ".join(re.findall(r"^``-.*(?=\n   \S)", text, re.MULTILINE))
    usage = parser_for(getattr(import_module(f"syclspec.cli.{command}"), command)).format_help()
    offered = " ".join(re.findall(r"^  (-(?!h,).*?)(?:  |$)", usage, re.MULTILINE))
    flags = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
    assert sorted(flags.findall(terms)) == sorted(flags.findall(offered))
    assert re.findall(r"\w+(?:\|\w+)+", terms) == [each.replace(",", "|") for each in re.findall(r"{(.*?)}", offered)]
