"""Text files and file names."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hushvote.errors import UserError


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


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, stripped, after its place as `file:line`."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if stripped := line.strip():
            yield f"{path}:{number}", stripped


def split_words(text: str) -> list[str]:
    """Words, with one spelling for each accented letter."""
    return unicodedata.normalize("NFC", text).split()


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
    temporary = path.with_name(f".partial-{os.getpid()}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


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
