"""A macro table whose values do not rise, or do not end at the extension's version."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.readers.header import as_number, macro_sections, macro_values

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    document, cells = subject.document, macro_values(subject.document)
    slips = (problem.position for problem in document.problems if problem.rule == "ragged-table")
    # In a ragged table the values have slipped out of their column, and that is the one fault.
    if cells and any(macro_sections(document)[0].position <= slip <= cells[-1].position for slip in slips):
        return
    values: list[int] = []
    for cell in cells:
        if (value := as_number(cell)) is None:
            yield Fault(cell.position, f"the macro's value is `{cell.text[:40]}`; it must be a whole number")
            continue
        if values and value <= values[-1]:
            yield Fault(cell.position, f"the macro's value {value} follows {values[-1]}; the values must rise")
        values.append(value)
    if values and (version := subject.extension.version) != max(values):
        position = subject.line_with(":version:", subject.extension.position)
        yield Fault(position, f"the version is {version}, but the macro's highest value is {max(values)}")
