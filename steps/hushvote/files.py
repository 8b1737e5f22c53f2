"""Text files and file names."""

import bz2
import gzip
import hashlib
import json
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
lazy import tomllib

from hushvote.errors import UserError

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNPACKING_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)


def decode(content: bytes, name: object, first_line: int = 1) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + first_line
        raise UserError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise UserError(f"{name}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
    # Joining files with cat leaves byte order marks in the middle.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def plain_name(path: Path) -> Path:
    """The name without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def read_text(path: Path) -> str:
    """A UTF-8 file, unpacked if its name says that it is compressed."""
    try:
        with COMPRESSIONS.get(path.suffix.lower(), open)(path, "rb") as file:
            return decode(file.read(), path)
    except UNPACKING_ERRORS as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def numbered_lines(text: str, name: object) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, stripped, after its place as `file:line`."""
    for number, line in enumerate(text.split("\n"), 1):
        if stripped := line.strip():
            yield f"{name}:{number}", stripped


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    return numbered_lines(read_text(path), path)


@dataclass(frozen=True)
class Page:
    """A file of settings, as it was when it was read."""

    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> Page:
        return cls(path, read_text(path))

    def tables(self) -> dict[str, dict[str, Any]]:
        """The page as TOML that holds nothing but tables."""
        try:
            tables = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{self.path}: {error}") from None
        if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
            raise UserError(f"{self.path}: {loose[0]} needs a [name] above it")
        return tables


def write_text(path: Path, text: str) -> None:
    """Write the file whole or not at all, compressed if its name says so. The name `-` is standard output."""
    if path == Path("-"):
        sys.stdout.write(text)
        return
    with replacing(path) as temporary, COMPRESSIONS.get(path.suffix.lower(), open)(temporary, "wb") as file:
        file.write(text.encode(errors="surrogateescape"))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(content), encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write to, which becomes `path` only once the writing has succeeded."""
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        yield path  # /dev/stdout and its like must not be renamed over
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".partial-{os.urandom(6).hex()}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    identities = {(status.st_dev, status.st_ino) for status in (path.stat() for path in inputs if path.is_file())}
    for output in outputs:
        if output.is_file() and (output.stat().st_dev, output.stat().st_ino) in identities:
            raise UserError(f"{output} is also an input; write the output somewhere else")


def safe_name(name: str) -> str:
    """A file name that Kaldi's specifiers and any shell take as it is. Different names stay different."""
    safe = re.sub(r"[^A-Za-z0-9_.+-]|^[.-]", "_", name)[:100]
    return name if safe == name else f"{safe}-{hashlib.sha256(os.fsencode(name)).hexdigest()[:8]}"


def visible_files(folder: Path) -> list[Path]:
    """Every file below a folder, in order and through links, except hidden ones and what macOS adds to archives."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(
            name for name in folders if is_visible(name) and os.path.realpath(Path(parent, name)) not in seen
        )
        found += [Path(parent, name) for name in names if is_visible(name)]
    return sorted(found)


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
