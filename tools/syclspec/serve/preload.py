"""Imported once by the process that workers are forked from, so that no save pays for these imports."""

import gc
from importlib import import_module

from syclref import harness

from syclspec.runner.session import preload

for module in (
    "syclspec.cli",  # A worker imports the main script again.
    "syclspec.readers.asciidoc",
    "syclspec.readers.rst",
    "syclspec.serve.workers",
):
    import_module(module)
preload()
harness.known_aspects()
gc.freeze()  # A collection in a worker would otherwise touch, and so copy, every page that it inherits.
