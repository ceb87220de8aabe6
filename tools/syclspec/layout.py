"""Where a project keeps its specs and its tests. Every pytest run imports this, so it stays light."""

from pathlib import Path

SPECS = "spec"
CONFORMANCE = "conformance"


def is_spec(path: Path) -> bool:
    return path.name.startswith(("sycl_ext_", "sycl_khr_")) and path.suffix in (".rst", ".adoc", ".asciidoc")


def holds_specs(folder: Path) -> bool:
    return any(map(is_spec, folder.glob("sycl_*")))
