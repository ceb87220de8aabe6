"""Gets a project's documents, as they were at a git revision, without touching the working tree or the index."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import MAX_BYTES

_SETTINGS_FILES = ("conf.py", "pyproject.toml")
_INCLUDED_NAME = re.compile(rb"(?:include::|:file:) *(?:[^\[\n/}]*+[/}])*+([^\[\r\n]*+)")


@dataclass(frozen=True, slots=True)
class Revision:
    """Paths are relative to `root`, which may lie anywhere in the repository."""

    root: Path
    commit: str

    @classmethod
    def named(cls, name: str, root: Path) -> Revision:
        _git(root, "rev-parse", "--git-dir")
        complaint = f"`{name}` is not a revision of this repository; a shallow clone may need `git fetch`"
        if ".." in name:
            complaint = f"`{name}` is a range; name one revision, which is compared with the working tree"
        elif not _git(root, "rev-list", "--all", "--max-count=1"):
            complaint = "this repository has no commit yet, so there is nothing to compare with"
        elif os.path.lexists(name):
            complaint = f"`{name}` is a path; a revision comes first, as in `syclspec diff HEAD {name}`"
        commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}", complaint=complaint)
        return cls(root, commit.decode().strip())

    def changed_files(self) -> set[Path]:
        """What is edited, added or removed in the working tree, committed or not."""
        tracked = _git(self.root, "diff", "--name-only", "--no-renames", "--relative", "-z", self.commit, "--")
        untracked = _git(self.root, "ls-files", "--others", "--exclude-standard", "-z")
        return {Path(os.fsdecode(name)) for name in (tracked + untracked).split(b"\0") if name}

    def export(self, folder: Path) -> None:
        """Writes the documents and what they may include, since the rest of a repository can be gigabytes."""
        left = dict(self._files())
        wanted = [path for path in left if path.suffix.lower() in FORMATS or path.name in _SETTINGS_FILES]
        while wanted:
            included: set[str] = set()
            for path, content in zip(wanted, self._contents([left.pop(path) for path in wanted]), strict=True):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
                included.update(os.fsdecode(name.strip()) for name in _INCLUDED_NAME.findall(content))
            wanted = [path for path in left if path.name in included]

    def _files(self) -> Iterator[tuple[Path, bytes]]:
        for entry in filter(None, _git(self.root, "ls-tree", "-r", "-l", "-z", self.commit).split(b"\0")):
            details, _, name = entry.partition(b"\t")
            mode, _, blob, size = details.split()
            path = Path(os.fsdecode(name))
            if mode.startswith(b"100") and int(size) <= MAX_BYTES and ".." not in path.parts and not path.is_absolute():
                yield path, blob

    def _contents(self, blobs: list[bytes]) -> Iterator[bytes]:
        stream = BytesIO(_git(self.root, "cat-file", "--batch", given=b"\n".join(blobs) + b"\n"))
        for _ in blobs:
            size = int(stream.readline().split()[2])
            yield stream.read(size + 1)[:size]


def _git(root: Path, *arguments: str, given: bytes = b"", complaint: str = "") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, input=given, capture_output=True, check=False)
    except FileNotFoundError:
        raise UsageError("git is not installed, or is not on PATH") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise UsageError(complaint or f"{root}: {cause}")
    return done.stdout
