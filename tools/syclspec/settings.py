"""A project's root folder and its `[tool.syclspec]` table."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from syclspec.errors import UsageError

KEYS = ("asciidoc-attributes", "cxx", "devices", "exclude", "lint", "timeout")

_ROOT_MARKERS = (".git", ".hg", "pyproject.toml")
_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    list: "a list",
    dict: "a table",
}


def find_root(path: Path, root: Path | None = None, named: Path | None = None) -> Path:
    """The folder that the includes of the document at `path`, or of the documents under it, may not leave.

    That is `root`, else the nearest enclosing repository or project, else the working folder. For a path outside the
    working folder it is the folder that the user `named`, or failing that the path's own.
    """
    if root is not None:
        if not root.is_dir():
            raise UsageError(f"{root}: the root is not a folder")
        return root.resolve()
    folder = _folder_of(path)
    for candidate in (folder, *folder.parents):
        if any((candidate / marker).exists() for marker in _ROOT_MARKERS):
            return candidate
    return Path.cwd() if folder.is_relative_to(Path.cwd()) else _folder_of(named or path)


def _folder_of(path: Path) -> Path:
    return (path if path.is_dir() else path.parent).resolve()


class Settings(NamedTuple):
    """One table of `pyproject.toml`. A value of the wrong type is a `UsageError` that names the file and the key."""

    path: Path
    name: str
    values: Mapping[str, object]

    def get[T](self, key: str, kind: type[T], default: T) -> T:
        if key not in self.values:
            return default
        value = self.values[key]
        if kind is float and type(value) is int:
            value = float(value)
        if not isinstance(value, kind) or type(value) is not kind:
            raise self.error(key, f"must be {_TYPE_NAMES[kind]}")
        return value

    def strings(self, key: str) -> tuple[str, ...]:
        """A list of strings. One string stands for a list of one."""
        value = self.values.get(key, [])
        items: list[Any] = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise self.error(key, "must be a list of strings")
        return tuple(items)

    def table(self, key: str) -> Settings:
        return Settings(self.path, f"{self.name}.{key}".lstrip("."), self.get(key, dict, {}))

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, f"is not a setting; the settings are {', '.join(sorted(keys))}")

    def error(self, key: str, complaint: str) -> UsageError:
        return UsageError(f"{self.path}: {f'{self.name}.{key}'.lstrip('.')} {complaint}")


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def load_settings(root: Path) -> Settings:
    """The `[tool.syclspec]` table of the project at `root`, empty if there is none."""
    path = root / "pyproject.toml"
    try:
        values = read_toml(path) if path.is_file() else {}
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
    return Settings(path, "", values).table("tool").table("syclspec")
