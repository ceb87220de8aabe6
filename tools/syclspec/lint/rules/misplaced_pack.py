"""A parameter pack whose `...` is in the wrong place, or missing."""

import re
from collections.abc import Iterator

from syclspec.cxx import Code
from syclspec.lint.findings import Fault, Fix
from syclspec.lint.subject import Subject

_TEMPLATE = re.compile(r"\btemplate\s*<[^;{}]*")
_PACK = re.compile(r"\b(?:typename|class) *(?:\.\.\. *(\w+)|(\w+) *\.\.\.)")
_DOTS_AFTER_NAME = re.compile(
    r"(?<=[<,\s])((?:typename|class|auto|int|bool|(?:std::)?\w+_t)) +(\w+) *\.\.\.(?=\s*[,>])"
)
_PARAMETER = re.compile(r"(?<=[(,\s])((\w+)(?: +const)?(?: *[&*]+ *| +))(\w+)( *\.\.\.)?(?=\s*[,)])")
_NOT_LAST = re.compile(r"template\s*<[^<>]*\.\.\. *(\w+)\s*,[^<>]*>\s*(?:class|struct) +\w+\s*(?::|final|\Z)")


def check(subject: Subject) -> Iterator[Fault]:
    for code in subject.code:
        if "..." in code.source.words:
            for template in _TEMPLATE.finditer(code.source.words):
                yield from _in_template(code, template)


def _in_template(code: Code, template: re.Match[str]) -> Iterator[Fault]:
    def misspelt(match: re.Match[str], right: str) -> Fault:
        position = code.position_at(template.start() + match.start())
        return Fault(position, f"write `{right}`, not `{match[0]}`", Fix(match[0], right))

    for match in _DOTS_AFTER_NAME.finditer(template[0]):
        yield misspelt(match, f"{match[1]}... {match[2]}")
    packs = {match[1] or match[2] for match in _PACK.finditer(template[0])}
    for match in _PARAMETER.finditer(template[0]):
        if match[2] in packs:
            yield misspelt(match, f"{match[1].rstrip()}... {match[3]}")
    if early := _NOT_LAST.match(template[0]):
        position = code.position_at(template.start() + early.start(1))
        yield Fault(position, f"the pack `{early[1]}` must be the last parameter of a class template")
