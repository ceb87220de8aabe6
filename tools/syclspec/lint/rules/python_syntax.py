"""A Python example that does not parse."""

import warnings
from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject


def check(subject: Subject) -> Iterator[Fault]:
    for example in subject.document.examples:
        lines = example.code.lines
        if example.code.language != "python" or not lines:
            continue
        try:
            # Compiling runs nothing, and also finds what parses but cannot stand, such as `return` outside a function.
            with warnings.catch_warnings(action="ignore"):
                compile(example.code.text, "<example>", "exec", dont_inherit=True)
        except SyntaxError as error:
            line = lines[min(max(error.lineno or 1, 1), len(lines)) - 1]
            # A line in Python's message counts from the example's top.
            cause = error.msg.partition(" on line ")[0].partition(" (detected at")[0]
            yield Fault(line.position, f"the example `{example.id}` does not parse: {cause}")
        except ValueError, RecursionError, MemoryError:
            yield Fault(example.position, f"the example `{example.id}` is more than Python can parse")
