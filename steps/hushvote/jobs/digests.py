"""Digests of files and values."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hushvote.files import read_json, write_json


def digest_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class FileCache:
    """Remembers what was computed from a file for as long as its size and times stay the same."""

    def __init__(self, path: Path) -> None:
        self.path, self.changed = path, False
        try:
            self.entries: dict[str, list[Any]] = read_json(path)
        except (OSError, ValueError):
            self.entries = {}

    def get(self, path: str, compute: Callable[[Path], Any] = digest_file, *, known: Any = None) -> Any:
        """`compute(path)`, or None if there is no such file. The job that wrote a file has the value `known`."""
        try:
            status = os.stat(path)  # noqa: PTH116 - pathlib would double the time of an unchanged run
        except (FileNotFoundError, NotADirectoryError):
            return None
        # The change time catches a file swapped for another of the same size and date, as from one archive.
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        key = f"{compute.__name__} {path}"
        if known or self.entries.get(key, [])[:3] != state:
            self.entries[key] = [*state, known or compute(Path(path))]
            self.changed = True
        return self.entries[key][3]

    def save(self) -> None:
        if self.changed:
            with contextlib.suppress(OSError):  # it only saves time, and a full disk has its own message
                write_json(self.path, self.entries)
            self.changed = False
