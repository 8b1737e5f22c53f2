"""A folder that a step writes into, where it replaces only what it wrote itself."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import digest_file, read_lines, replacing, visible_files

RECORD = ".hushvote-written"  # a line of JSON for each file, added before the file takes its place
FORMAT = 1


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.digests: dict[str, set[str]] = {}
        for place, line in read_lines(path / RECORD) if (path / RECORD).exists() else ():
            try:
                entry = json.loads(line)
                version, name, digest = int(entry["format"]), str(entry["file"]), str(entry["digest"])
            except ValueError, KeyError, TypeError:  # cut short by a kill, so its file was never put in place
                continue
            if version > FORMAT:
                raise UserError(f"{place}: written by a later hushvote; upgrade to write there")
            self.digests.setdefault(name, set()).add(digest)

    def is_ours(self, file: Path) -> bool:
        """Whether this file inside the folder is as a step wrote it."""
        digests = self.digests.get(str(file.relative_to(self.path)))
        return bool(digests and file.is_file() and not file.is_symlink() and digest_file(file) in digests)

    def refuse_foreign(self, files: Iterable[Path]) -> None:
        for file in files:
            if (file.exists() or file.is_symlink()) and not self.is_ours(file):
                raise UserError(
                    f"{file} was not written by hushvote, or has changed since; move it, or write somewhere else"
                )

    def remove_own(self, *folders: Path) -> None:
        for file in filter(self.is_ours, [file for folder in folders for file in visible_files(folder)]):
            file.unlink()

    @contextmanager
    def writing(self, file: Path) -> Iterator[Path]:
        """A name to write to, which becomes `file`."""
        with replacing(file) as temporary:
            yield temporary
            entry = {"format": FORMAT, "file": str(file.relative_to(self.path)), "digest": digest_file(temporary)}
            with (self.path / RECORD).open("a", encoding="utf-8") as record:
                record.write(f"\n{json.dumps(entry)}")
