import os
from dataclasses import replace
from pathlib import Path

import pytest

from helpers import put
from hushvote.errors import UserError
from hushvote.files import digest_file
from hushvote.jobs.code import analyse_module
from hushvote.jobs.ledger import Ledger
from hushvote.stages.combine_models import CombineModels

FIRST = CombineModels(output=Path("exp/first"), speech=Path("source"), noise=Path("source"), snrs=[1])
SECOND = CombineModels(output=Path("exp/second"), speech=Path("exp/first"), noise=Path("none"), snrs=[])


def make(job, files):
    ledger = Ledger()
    digests = {name: digest_file(put(Path("made", name), text)) for name, text in files.items()}
    ledger.commit(job.output, ledger.fingerprint(job), Path("made"), digests)
    ledger.cache.save()


def due(*jobs):
    return Ledger().forecast(jobs or [FIRST, SECOND])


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
    assert due() == {"exp/first": "input speech, input noise changed", "exp/second": "follows an input that is redone"}
    assert "setting snrs" in due(replace(FIRST, snrs=[2]))["exp/first"]
    assert due(replace(SECOND, work=9)) == {}


def test_an_input_that_comes_out_the_same_spares_its_readers():
    put(Path("source"), "two")
    make(FIRST, {"a": "1", "b": "2"})
    assert not due()
    make(FIRST, {"a": "1"})
    assert due() == {"exp/second": "input speech changed"}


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
    ledger = Ledger()
    with pytest.raises(FileNotFoundError):
        ledger.commit(
            FIRST.output,
            ledger.fingerprint(FIRST),
            Path("made"),
            {"z": digest_file(put(Path("made/z"), "")), "gone": ""},
        )
    assert due(FIRST) == {"exp/first": "interrupted"}
    make(FIRST, {"a": "1", "b": "2"})
    assert not due()
    assert not Path("exp/first/z").exists()


def test_comments_docstrings_layout_and_messages_are_not_code():
    def digest(source):
        return analyse_module(put(Path("module.py"), source))["f"][0]

    assert digest("def f(x):\n    return x + 1\n") == digest('"""A."""\ndef f( x ):  # b\n  "C."\n  return (x+1)\n')
    assert digest("def f(x):\n    return x + 1\n") != digest("def f(x):\n    return x + 2\n")
    assert digest("def f(x):\n    raise E('a')\n") == digest("def f(x: int):\n    notice('b')\n    raise E(f'{x}')\n")
