"""The error that stops a command because of what it was given, and help in wording one."""

from collections.abc import Collection

# Comparing a name with more than this would make a document full of mistakes slow to check.
_MOST_COMPARED = 2_000


class UsageError(Exception):
    """The job could not be done. The command line shows the message alone, and exits with status 2."""


def closest(name: str, known: Collection[str], closeness: float) -> str | None:
    """The known name that is most like `name`, if any is as close as that, from 0 to 1."""
    if not known:
        return None
    from difflib import get_close_matches

    return next(iter(get_close_matches(name[:200], known, 1, closeness)), None)


def suggestion(name: str, known: Collection[str], closeness: float = 0.8) -> str:
    """`; did you mean ...?`, to end a message with, or nothing."""
    if len(known) > _MOST_COMPARED:
        return ""
    # A slip changes the length little and leaves one end alone. This spares difflib nearly all of its work.
    third = len(name) // 3 or 1
    start, end, shortest, longest = name[:third], name[-third:], len(name) - 3, len(name) + 3
    alike = [
        each for each in known if shortest <= len(each) <= longest and (each.startswith(start) or each.endswith(end))
    ]
    near = closest(name, alike, closeness)
    return f"; did you mean `{near}`?" if near else ""
