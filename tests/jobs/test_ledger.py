import os
from dataclasses import replace
from pathlib import Path

import pytest

from helpers import put
from hushvote.errors import UserError
from hushvote.jobs.code import analyse_source
from hushvote.jobs.digests import digest_file
from hushvote.jobs.ledger import Ledger
from hushvote.jobs.unit import Unit

FIRST = Unit("exp/first", "hushvote.tasks.pmc:combine_models", {"source": "source"}, {"size": 1})
SECOND = Unit("exp/second", "hushvote.tasks.pmc:combine_models", {"first": "exp/first"})


def make(unit, files):
    ledger = Ledger([FIRST, SECOND])
    digests = {name: digest_file(put(Path("made", name), text)) for name, text in files.items()}
    ledger.commit(unit, ledger.fingerprint(unit), Path("made"), digests)
    ledger.cache.save()


def due(*units):
    return Ledger([FIRST, SECOND]).forecast(units or [FIRST, SECOND], set())


@pytest.fixture(autouse=True)
def _both_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(Path("source"), "one")
    make(FIRST, {"a": "1", "b": "2"})
    make(SECOND, {"c": "3"})


def test_content_counts_and_times_do_not():
    dates = Path("source").stat()
    Path("source").touch()
    assert not due()
    put(Path("source"), "two")
    os.utime("source", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert due() == {"exp/first": "input source changed", "exp/second": "follows an input that is redone"}
    assert "setting size" in due(replace(FIRST, settings={"size": 2}))["exp/first"]


def test_an_input_that_comes_out_the_same_spares_its_readers():
    put(Path("source"), "two")
    make(FIRST, {"a": "1", "b": "2"})
    assert not due()
    make(FIRST, {"a": "1"})
    assert due() == {"exp/second": "input first changed"}


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("")])
def test_a_lost_or_cut_output_is_not_done(harm):
    harm(Path("exp/second/c"))
    assert due() == {"exp/second": "output missing or altered"}


def test_only_our_own_files_are_replaced():
    put(Path("exp/first/notes"), "mine")
    make(FIRST, {"a": "4"})
    assert sorted(os.listdir("exp/first")) == [".unit.json", "a", "notes"]  # noqa: PTH208
    with pytest.raises(UserError, match="notes was not made by the recipe"):
        make(FIRST, {"notes": "ours"})
    assert Path("exp/first/notes").read_text() == "mine"


def test_a_commit_that_is_cut_short_does_not_count():
    ledger = Ledger([FIRST])
    with pytest.raises(FileNotFoundError):
        ledger.commit(
            FIRST, ledger.fingerprint(FIRST), Path("made"), {"z": digest_file(put(Path("made/z"), "")), "gone": ""}
        )
    assert due(FIRST) == {"exp/first": "interrupted"}
    make(FIRST, {"a": "1", "b": "2"})
    assert not due()
    assert not Path("exp/first/z").exists()


def test_comments_docstrings_and_layout_are_not_code():
    def digest(source):
        return analyse_source(put(Path("module.py"), source))[0]

    assert digest("def f(x):\n    return x + 1\n") == digest('"""A."""\ndef f( x ):  # b\n  "C."\n  return (x+1)\n')
    assert digest("def f(x):\n    return x + 1\n") != digest("def f(x):\n    return x + 2\n")
