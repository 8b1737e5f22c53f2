"""Seeded damage to a good file of each kind that we parse ends in a result or a clear error."""

import contextlib
import random
import re

import pytest

from asr.test_lm import ARPA
from helpers import hiss, put, save
from hushvote import api
from hushvote.audio.reading import read
from hushvote.corpora.datadir import read_data_dir
from hushvote.corpora.lexicon import read_lexicon
from hushvote.errors import Problems, UserError
from hushvote.files import Page
from hushvote.frontends.presets import read_hd_grid
from hushvote.recognisers.kaldi.lm import read_arpa, restrict
from transcripts.test_formats import SAMPLES

ODD = [
    *' \t\n,;:"(){}[]/\\@*<>-|é\xa0\x85',
    "",
    "nan",
    "inf",
    "-1",
    "1e999",
    "9" * 30,
    "null",
    "[]",
    "{}",
    "true",
    "<ALT>",
    "-->",
]


def damaged(text, rounds=150):
    chance = random.Random(text)
    for _ in range(rounds):
        pieces = re.findall(r'"[^"]*"|[\w.]+|[\W]', text)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(pieces))
            pieces[at] = chance.choice([chance.choice(ODD), chance.choice(pieces), pieces[at] + chance.choice(ODD)])
        yield "".join(pieces[: chance.choice([None, None, None, chance.randrange(len(pieces))])])


def outcomes(path, versions, use):
    results = 0
    for version in versions:
        with contextlib.suppress(UserError):
            use(put(path, version))
            results += 1
    return results


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_transcripts(tmp_path, name):
    good = api.read_hypotheses(put(tmp_path / "good" / name, SAMPLES[name]))

    def use(path):
        read_back = api.read_hypotheses(path)
        api.score(read_back, good, normalise="basic")
        api.score(good, read_back, normalise="none")
        api.write_hypotheses(tmp_path / "out.json", api.rover([read_back, good], normalise="none"))

    assert outcomes(tmp_path / name, damaged(SAMPLES[name]), use) + outcomes(
        tmp_path / "talk", damaged(SAMPLES[name]), use
    )


def test_lexicons_language_models_and_grids(tmp_path):
    assert outcomes(
        tmp_path / "lexicon", damaged("a 1.0 AH0\na(2) 1e-05 EY1 # why\n"), lambda path: read_lexicon(path, [])
    )
    assert outcomes(tmp_path / "lm", damaged(ARPA), lambda path: restrict(read_arpa(path), {"CAFÉ"}, 5))
    assert outcomes(
        tmp_path / "grid",
        damaged("p1 20 0.1 0.5 0.1\np2 10 0.2 1.0 0.05\n"),
        lambda path: read_hd_grid(Page.read(path)),
    )


@pytest.mark.parametrize("name", ["wav.scp", "segments", "text", "utt2spk"])
def test_data_directories(tmp_path, name):
    save(tmp_path / "r.wav", hiss(1))
    tables = {
        "wav.scp": "r r.wav:0\n",
        "segments": "u r 0 0.5 0\nv r 0.5 -1\n",
        "text": "u a\nv b\n",
        "utt2spk": "u s\nv s\n",
    }
    for table, text in tables.items():
        put(tmp_path / table, text)
    versions = (text for text in damaged(tables[name]) if "|" not in text)  # that would be a command to run
    assert outcomes(
        tmp_path / name, versions, lambda _: [read(each.source) for each in read_data_dir(tmp_path, Problems())]
    )
