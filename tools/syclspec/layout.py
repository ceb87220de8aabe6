"""Where a project keeps its specs, its tests and its output. Every pytest run imports this, so it stays light."""

from pathlib import Path

SPECS = "spec"
CONFORMANCE = "conformance"


def is_spec(path: Path) -> bool:
    return path.name.startswith(("sycl_ext_", "sycl_khr_")) and path.suffix in (".rst", ".adoc", ".asciidoc")


def holds_specs(folder: Path) -> bool:
    return any(map(is_spec, folder.glob("sycl_*")))


def is_inside(path: Path, folder: Path) -> bool:
    """As `path.is_relative_to(folder)` for an absolute folder, which makes a path for each of the parents."""
    return path.parts[: len(folder.parts)] == folder.parts


def public_modules(package_file: str) -> list[str]:
    """The names of the modules beside a package's `__init__.py`, each of which is a command or a rule."""
    files = Path(package_file).parent.iterdir()
    return sorted(file.stem for file in files if file.suffix == ".py" and not file.name.startswith("_"))


def make_output_folder(folder: Path) -> None:
    """A `build` folder that this makes tells git to ignore it, so that a new project commits no caches."""
    new_builds = [parent for parent in folder.parents if parent.name == "build" and not parent.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for build in new_builds:
        (build / ".gitignore").write_text("*\n", encoding="utf-8")
