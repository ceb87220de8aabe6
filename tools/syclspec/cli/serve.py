"""`syclspec serve`: shows the site, and keeps it current while its sources are edited."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from syclspec.cli._parameters import Option
from syclspec.cli._running import Root
from syclspec.cli._site import Folder

Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="The loopback port. 0 takes any that is free.")]
Devices = Annotated[
    list[str] | None, Option("--device", "-d", metavar="NAME", help="May be repeated. Default: reference.")
]


def serve(folder: Folder = Path(), port: Port = 8000, devices: Devices = None, root: Root = None) -> None:
    """Serve the site. Each save lints, runs the examples that changed and reloads the page."""
    from syclspec.errors import UsageError
    from syclspec.serve import session
    from syclspec.serve.workers import Job
    from syclspec.settings import find_root

    if not folder.is_dir():
        raise UsageError(f"{folder}: not a folder; name the folder that holds the documents")
    names = tuple(devices or [os.environ.get("SYCLREF_DEVICE") or "reference"])
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        session.serve(Job(folder.resolve(), find_root(folder, root), names), port)
