"""Digests of files and values."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hushvote.files import digest_file, read_json, write_json


def digest_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _key(path: str, compute: Callable[[Path], Any]) -> str:
    return f"{compute.__name__} {path}"


def _state_of(path: str) -> list[int]:
    status = os.stat(path)  # noqa: PTH116 - pathlib would double the time of an unchanged run
    # The change time catches a file swapped for another of the same size and date, as from one archive.
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class FileCache:
    """Remembers what was computed from a file for as long as its size and times stay the same."""

    def __init__(self, path: Path) -> None:
        self.path, self.changed = path, False
        try:
            self.entries: dict[str, list[Any]] = read_json(path)
        except OSError, ValueError:
            self.entries = {}

    def get(self, path: str, compute: Callable[[Path], Any] = digest_file) -> Any:
        """`compute(path)`, or None if there is no such file."""
        try:
            state = _state_of(path)
        except FileNotFoundError, NotADirectoryError:
            return None
        key = _key(path, compute)
        if self.entries.get(key, [])[:3] != state:
            self.entries[key], self.changed = [*state, compute(Path(path))], True
        return self.entries[key][3]

    def remember_digest(self, path: str, digest: str) -> None:
        """Saves reading a file whose digest the job that wrote it has given."""
        self.entries[_key(path, digest_file)], self.changed = [*_state_of(path), digest], True

    def remember(self, fact: str) -> None:
        self.entries[fact], self.changed = [], True

    def save(self) -> None:
        if self.changed:
            with contextlib.suppress(OSError):  # it only saves time, and a full disk has its own message
                write_json(self.path, self.entries)
            self.changed = False
