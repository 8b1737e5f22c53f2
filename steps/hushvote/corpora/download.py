"""Fetching open data into the cache."""

import hashlib
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

lazy import pooch

from hushvote.errors import UserError
from hushvote.files import read_lines
from hushvote.paths import cache


@dataclass(frozen=True)
class Download:
    path: str  # the collection's folder, then a file's name; an archive has the folder alone
    sha256: str  # "-" where none is known
    url: str
    credit: str


def _listed(listing: Path, collection: str) -> Iterator[Download]:
    for place, line in read_lines(listing):
        if not line.startswith("#"):
            if len(fields := line.split(maxsplit=3)) != 4:
                raise UserError(f"{place}: expected a path, a SHA-256, a URL and a credit")
            if fields[0].partition("/")[0] == collection:
                yield Download(*fields)


def _retrieve(download: Download, target: Path) -> None:
    print(f"Downloading {download.path}. Credit: {download.credit}", file=sys.stderr)
    pooch.get_logger().setLevel("WARNING")
    known_hash = None if download.sha256 == "-" else f"sha256:{download.sha256}"
    try:
        pooch.retrieve(download.url, known_hash, target.name, target.parent, progressbar=True)
    except ValueError:
        raise UserError(f"{download.url} does not have the checksum that is listed for {download.path}") from None
    except OSError as error:
        raise UserError(f"could not download {download.url} ({error}); try again, or give a local copy") from None


def _unpack(archive: Path, into: Path, url: str) -> Path:
    """The archive's one top folder, unpacked. Only plain files and folders that stay inside are taken."""
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                escapes = not (into / member.name).resolve().is_relative_to(into.resolve())
                if escapes or not (member.isfile() or member.isdir()):
                    raise UserError(f"{url} is refused: its entry {member.name} is a link or leaves the folder")
                if content := tar.extractfile(member):
                    (into / member.name).parent.mkdir(parents=True, exist_ok=True)
                    (into / member.name).write_bytes(content.read())
    except (tarfile.TarError, EOFError) as error:
        raise UserError(f"{url} is not a whole archive ({error}); try again") from None
    top = list(into.iterdir())
    return top[0] if len(top) == 1 else into


def fetch(listing: Path, collection: str, *, allowed: bool = True) -> Path:
    """The folder of a collection in the listing, downloading what the cache lacks."""
    downloads = list(_listed(listing, collection))
    if not downloads:
        raise UserError(f"{listing} lists nothing for {collection}")
    sources = " ".join(f"{each.path} {each.sha256} {each.url}" for each in downloads)
    home = cache() / "downloads" / hashlib.sha256(sources.encode()).hexdigest()[:12]
    for download in (each for each in downloads if not (home / each.path).exists()):
        if not allowed:
            raise UserError(f"{download.path} is not downloaded yet; run stage 0 first")
        if "/" in download.path:
            _retrieve(download, home / download.path)
            continue
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            _retrieve(download, Path(scratch, "archive"))
            _unpack(Path(scratch, "archive"), Path(scratch, "unpacked"), download.url).rename(home / download.path)
    return home / collection
