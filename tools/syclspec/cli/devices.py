"""`syclspec devices`: says what can be run on."""

import textwrap
from pathlib import Path


def devices() -> None:
    """List the devices, and for each missing kind the cause and the cure."""
    from syclspec.runner.survey import survey
    from syclspec.settings import find_root

    rows = list(survey(find_root(Path())))
    width = max(len(name) for name, _, _ in rows)
    for name, available, text in rows:
        start = f"{name:{width}}  {'available' if available else 'missing':9}  "
        print(start + textwrap.indent(text, " " * len(start)).lstrip())
