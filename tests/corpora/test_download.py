"""Downloading, against a server that the test starts on the loopback address."""

import hashlib
import http.server
import io
import tarfile
import threading

import pytest

from helpers import put
from hushvote.corpora.download import fetch
from hushvote.errors import UserError


def archive(*names, link=None):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size, member.type, member.linkname = (0, tarfile.SYMTYPE, link) if link else (5, tarfile.REGTYPE, "")
            tar.addfile(member, io.BytesIO(b"hello"))
    return packed.getvalue()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves one file and lists it; `serve.cut` breaks the connection half way."""
    monkeypatch.setenv("HUSHVOTE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            offer.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(offer.content)))
            self.end_headers()
            self.wfile.write(offer.content[: len(offer.content) // 2] if offer.cut else offer.content)

    def offer(place, content, checksum="-"):
        offer.content, offer.cut, offer.requests = content, False, 0
        return put(tmp_path / "list", f"{place} {checksum} http://127.0.0.1:{server.server_port}/file Some One (CC0)\n")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield offer
        server.shutdown()


def test_a_file_is_fetched_once_with_its_credit(serve, capsys):
    listing = serve("noise/car.wav", b"sound", hashlib.sha256(b"sound").hexdigest())
    for _ in range(2):
        assert (fetch(listing, "noise") / "car.wav").read_bytes() == b"sound"
    assert serve.requests == 1
    assert "Some One (CC0)" in capsys.readouterr().err


def test_a_wrong_checksum_keeps_nothing(serve, tmp_path):
    with pytest.raises(UserError, match="checksum"):
        fetch(serve("noise/car.wav", b"other", hashlib.sha256(b"sound").hexdigest()), "noise")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_cut_connection_is_an_error_and_the_next_try_works(serve):
    listing = serve("an4", archive("an4-123/etc/words"))
    serve.cut = True
    with pytest.raises(UserError, match="try again"):
        fetch(listing, "an4")
    serve.cut = False
    assert (fetch(listing, "an4") / "etc/words").read_text() == "hello"


@pytest.mark.parametrize("kind", ["parent", "absolute", "link"])
def test_an_archive_that_escapes_is_refused(serve, tmp_path, kind):
    outside = str(tmp_path / "outside")
    packed = {
        "parent": archive("../../../../../outside"),
        "absolute": archive(outside),
        "link": archive("a", link=outside),
    }
    with pytest.raises(UserError, match="leaves the folder"):
        fetch(serve("an4", packed[kind]), "an4")
    assert not list(tmp_path.rglob("outside"))
