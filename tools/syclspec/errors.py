"""The error that stops a command because of what it was given, and help in wording one."""

from collections.abc import Collection
from difflib import get_close_matches

# Comparing a name with more than this would make a document full of mistakes slow to check.
_MOST_COMPARED = 2_000


class UsageError(Exception):
    """The job could not be done. The command line shows the message alone, and exits with status 2."""


def suggestion(name: str, known: Collection[str], closeness: float = 0.8) -> str:
    """`; did you mean ...?`, to end a message with, or nothing."""
    if len(known) > _MOST_COMPARED:
        return ""
    # A slip changes the length little and leaves one end alone. This spares difflib nearly all of its work.
    third = len(name) // 3 or 1
    start, end = name[:third], name[-third:]
    alike = [
        each for each in known if (each.startswith(start) or each.endswith(end)) and abs(len(each) - len(name)) <= 3
    ]
    near = get_close_matches(name[:200], alike, 1, closeness) if alike else []
    return f"; did you mean `{near[0]}`?" if near else ""
