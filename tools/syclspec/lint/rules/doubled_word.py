"""A word that is written twice in a row."""

import re
from collections.abc import Iterator
from itertools import islice

from syclspec.lint.findings import Fault, Fix, Severity
from syclspec.lint.subject import Subject
from syclspec.model import Line, Paragraph

SEVERITY = Severity.WARNING
# It takes in the character before the word, since the engine skips ahead quickly only to a known first character.
_DOUBLED = re.compile(r"[ \t\n\xa0(\"\u201c]([A-Za-z]++)\s++((?i:\1))(?=[\s,;:!?)\"]|\.(?!\w)|$)")
_APART_BEFORE, _APART_AFTER = r"(?<![\w`#-])", r"(?![\w`#-])"
_MOST_IN_A_PARAGRAPH = 50
_MAY_REPEAT = {"that", "had", "long", "very", "blah", "bla", "etc"}


def check(subject: Subject) -> Iterator[Fault]:
    for section in subject.document.sections:
        heading = Paragraph((Line(section.position, section.title),))
        for block in (heading, *section.blocks):
            if isinstance(block, Paragraph):
                for match in islice(_DOUBLED.finditer(f" {block.text}"), _MOST_IN_A_PARAGRAPH):
                    if _is_slip(match) and (fault := _as_written(subject, block, match)):
                        yield fault


def _is_slip(match: re.Match[str]) -> bool:
    first, second = match.groups()
    is_symbol = len(second) == 1 and second != "a"
    in_code = match.string.count("`", 0, match.start()) % 2
    return first in (second, second.capitalize()) and second not in _MAY_REPEAT and not is_symbol and not in_code


def _as_written(subject: Subject, paragraph: Paragraph, match: re.Match[str]) -> Fault | None:
    """Nothing if markup sets one of the two apart, as in "the _event_ event"."""
    first, second = match.groups()
    start, end = paragraph.position_at(match.start()), paragraph.position_at(match.start(2) - 1)
    message, line = f"`{first} {second}` repeats a word", subject.written(end)
    if start == end:
        found = list(re.finditer(rf"{_APART_BEFORE}{first}([ \t\xa0]+{second}){_APART_AFTER}", line))
        # Of several on a line, one that follows a backtick may be code.
        sure = found and (len(found) == 1 or "`" not in line[: found[0].start()])
        return Fault(end, message, Fix(found[0][1], "", found[0].start(1)) if sure else None) if found else None
    if not re.search(rf"{_APART_BEFORE}{first}(?: *$| +\||  )", subject.written(start)):
        return None
    # Taking the word from the start of its line is safe only while another word follows it.
    if leading := re.match(rf"\s*({second}[ \t]+)[A-Za-z]{{2}}", line):
        return Fault(end, message, Fix(leading[1], "", leading.start(1)))
    return Fault(end, message) if re.search(rf"(?:^|[\s|]){second}{_APART_AFTER}", line) else None
