"""A Python example that does not parse."""

import warnings
from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Listing
from syclspec.readers.derive import is_python


def check(subject: Subject) -> Iterator[Fault]:
    for name, code in _examples(subject):
        try:
            # Compiling runs nothing, and also finds what parses but cannot stand, such as `return` outside a function.
            with warnings.catch_warnings(action="ignore"):
                compile(code.text, "<example>", "exec", dont_inherit=True)
        except SyntaxError as error:
            line = code.lines[min(max(error.lineno or 1, 1), len(code.lines)) - 1]
            # A line in Python's message counts from the example's top.
            cause = error.msg.partition(" on line ")[0].partition(" (detected at")[0]
            yield Fault(line.position, f"{name} does not parse: {cause}")
        except ValueError, RecursionError, MemoryError:
            yield Fault(code.position, f"{name} is more than Python can parse")


def _examples(subject: Subject) -> Iterator[tuple[str, Listing]]:
    """With what to call each. In an extension, a listing that begins with an import is one without being marked."""
    for example in subject.document.examples:
        if example.code.language == "python" and example.code.lines:
            yield f"the example `{example.id}`", example.code
    for block in subject.blocks if subject.document.extension else ():
        if isinstance(block, Listing) and block.role != "example" and is_python(block):
            statements = (line.text for line in block.lines if line.text and not line.text.startswith("#"))
            if next(statements, "").startswith(("import ", "from ")):
                yield "this example", block
