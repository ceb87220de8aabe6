"""Knows which files in a site's folder are syclspec's, so that a build replaces and removes no others."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from syclspec.errors import UsageError

_RECORD = ".syclspec-files"
_STYLE_SHEET = "_static/syclspec.css"
# These tell a page and `requirements.json` that were edited, or written by sphinx-build, from ones that were replaced.
_SIGNS = (f"{_STYLE_SHEET}?v=".encode(), b'{"format": 1, "devices": [')
# Nobody puts a file of their own in the place of these, and publishing may minify them, so they go by name alone.
_MACHINERY = ("_static/", "_images/", "_downloads/", "_sources/", ".buildinfo", "searchindex.js", "objects.inv")
_MOST_NAMED = 5


class Ledger:
    """Names are from the top of the site. Each is recorded before it is written, so a build may be killed at any time.

    A line of the record is a name and the file's checksum, or null if the name alone decides. The last line wins.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._record = folder / _RECORD
        self._claimed: set[str] = set()
        self.files: dict[str, int | None] = {}
        has_record = self._record.is_file()
        for line in self._record.read_bytes().splitlines() if has_record else ():
            with suppress(ValueError, TypeError):
                name, checksum = json.loads(line)
                self.files[str(name)] = checksum
        # The site may have been published without its hidden files, or built by sphinx-build.
        self.is_unrecorded_site = not self.files and (folder / _STYLE_SHEET).is_file()

    @property
    def is_new(self) -> bool:
        return not self.files and not self.is_unrecorded_site

    def owns(self, name: str) -> bool:
        """Whether writing or removing the file would lose nothing of anyone else's."""
        path = self._folder / name
        if not os.path.lexists(path):
            return True
        if not path.is_file() or path.is_symlink():
            return False
        if name in self.files and self.files[name] is None:
            return True
        content = path.read_bytes()
        if name in self.files and (not content or self.files[name] == zlib.crc32(content)):
            return True
        return not name.startswith(_MACHINERY) and any(sign in content for sign in _SIGNS)

    def adopt(self, names: Iterable[str]) -> None:
        """Takes the files for syclspec's as they are now."""
        self.files |= {name: self._checksum(name) for name in names if (self._folder / name).is_file()}

    def check(self, names: Iterable[str]) -> None:
        if foreign := sorted(name for name in set(names) if not self.owns(name)):
            more = f" and {len(foreign) - _MOST_NAMED} more" if len(foreign) > _MOST_NAMED else ""
            raise UsageError(
                f"{self._folder}: the site would replace {', '.join(foreign[:_MOST_NAMED])}{more}, which syclspec "
                f"did not write; move {'them' if foreign[1:] else 'it'} away, or build into another folder"
            )

    def claim(self, names: Iterable[str]) -> None:
        """Call this before the files are written."""
        if not (new := set(names) - self._claimed):
            return
        self.check(new)
        self.files |= dict.fromkeys(new)
        if self._claimed:
            with self._record.open("a", encoding="utf-8") as record:
                record.write(self._lines(new))
        else:
            self._save()
        self._claimed |= new

    def settle(self) -> None:
        """Notes what the build has left, and lets go of the names that have no file."""
        self.files = {name: checksum for name, checksum in self.files.items() if (self._folder / name).is_file()}
        self.adopt([name for name, checksum in self.files.items() if checksum is None])
        self._save()

    def _checksum(self, name: str) -> int | None:
        return None if name.startswith(_MACHINERY) else zlib.crc32((self._folder / name).read_bytes())

    def _lines(self, names: Iterable[str]) -> str:
        return "".join(f"{json.dumps([name, self.files[name]])}\n" for name in sorted(names))

    def _save(self) -> None:
        draft = self._folder / f"{_RECORD}.new"
        draft.write_text(self._lines(self.files), encoding="utf-8")
        draft.replace(self._record)
