"""The error that stops a command because of what it was given, and help in wording one."""

from collections.abc import Collection
from difflib import get_close_matches

# Comparing a name with more than this would make a document full of mistakes slow to check.
_MOST_COMPARED = 500


class UsageError(Exception):
    """The job could not be done. The command line shows the message alone, and exits with status 2."""


def suggestion(name: str, known: Collection[str]) -> str:
    """`; did you mean ...?`, to end a message with, or nothing."""
    near = get_close_matches(name[:200], known, 1, 0.8) if len(known) <= _MOST_COMPARED else []
    return f"; did you mean `{near[0]}`?" if near else ""
