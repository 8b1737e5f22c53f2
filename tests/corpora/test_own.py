"""Users' corpora, in the forms that they have."""

import csv
import gzip
import json

import pytest

from helpers import hiss, put, save
from hushvote.audio.reading import read
from hushvote.corpora import own
from hushvote.errors import Problems, UserError

# By set: each utterance's name, speaker and text.
SETS = {
    name: [(f"{name}{number}", f"{name}-speaker{number % 3}", f'Say "{number}", José') for number in range(6)]
    for name in ("train", "dev", "test")
}


def sound(path):
    return save(path, hiss(0.5))


def beside(root, name, rows, suffix=".txt"):
    for key, speaker, text in rows:
        put(sound(root / name / speaker / f"{key}.flac").with_suffix(suffix), text + "\r\n")


def lab(root, name, rows):
    beside(root, name, rows, ".lab")


def nemo(root, name, rows):
    records = [
        {"audio_filepath": str(sound(root / f"wavs/{key}.wav")), "duration": 0.5, "text": text, "speaker": speaker}
        for key, speaker, text in rows
    ]
    put(root / f"{name}_manifest.json", "\n".join(map(json.dumps, records)))


def lhotse(root, name, rows):
    cuts = []
    for key, speaker, text in rows:
        sources = [{"type": "file", "channels": [0], "source": str(save(root / f"wavs/{key}.wav", hiss(2)))}]
        supervision = {"id": key, "recording_id": key, "start": 0.25, "duration": 0.5, "text": text, "speaker": speaker}
        cut = {"id": f"{key}-0", "start": 1, "duration": 1, "channel": 0, "type": "MonoCut"}
        cuts.append(cut | {"supervisions": [supervision], "recording": {"id": key, "sources": sources}})
    put(root / f"my_cuts_{name}.jsonl.gz", gzip.compress("\n".join(map(json.dumps, cuts)).encode()))


def common_voice(root, name, rows):
    lines = [f"{speaker}\t{sound(root / f'clips/{key}.wav').name}\t{text}\t2" for key, speaker, text in rows]
    put(root / f"{name}.tsv", "\n".join(["client_id\tpath\tsentence\tup_votes", *lines]))
    put(root / "invalidated.tsv", "client_id\tpath\tsentence\n")


def spreadsheet(root, name, rows):
    for key, _, _ in rows:
        sound(root / name / f"{key}.wav")
    with (root / name / "metadata.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [("file_name", "speaker", "transcription"), *((f"{key}.wav", *rest) for key, *rest in rows)]
        )


def corpus_in(root, *, needs_training=True, adds_noise=True):
    corpus = own.read(root, problems := Problems(), needs_training=needs_training, adds_noise=adds_noise)
    problems.refuse()
    return corpus


@pytest.mark.parametrize("write", [beside, lab, nemo, lhotse, common_voice, spreadsheet])
def test_every_form_gives_the_same_corpus(tmp_path, write):
    for name, rows in SETS.items():
        write(tmp_path, name, rows)
    corpus = corpus_in(tmp_path)
    found = {
        name: sorted((each.id, each.speaker, " ".join(each.words)) for each in group)
        for name, group in corpus.sets.items()
    }
    assert found == SETS
    assert {len(read(each.source)) for each in corpus.sets["test"]} == {8000}
    assert not corpus.notices


def speakers(utterances):
    return {each.speaker for each in utterances}


def test_missing_sets_are_split_off_by_speaker_with_a_notice(tmp_path):
    beside(tmp_path, "all", [row for rows in SETS.values() for row in rows])
    for needs_training, names in ((True, {"train", "dev", "test"}), (False, {"dev", "test"})):
        corpus = corpus_in(tmp_path / "all", needs_training=needs_training)
        assert corpus.sets.keys() == names
        assert sum(len(speakers(each)) for each in corpus.sets.values()) == 9
        assert sum(map(len, corpus.sets.values())) == 18
        assert "no dev set" in corpus.notices[-1]


def test_recorded_conditions_are_never_clean_and_share_their_dev_speakers(tmp_path):
    for condition in ("cafe", "car"):
        beside(tmp_path, f"test_{condition}", SETS["test"])
    corpus = corpus_in(tmp_path, needs_training=False)
    assert list(corpus.noisy) == ["cafe", "car"]
    assert speakers(corpus.utterances("dev", "cafe")) == speakers(corpus.utterances("dev", "car"))
    assert speakers(corpus.utterances("dev", "cafe")).isdisjoint(speakers(corpus.utterances("test", "car")))
    assert list(corpus_in(tmp_path / "test_car", needs_training=False, adds_noise=False).noisy) == ["recorded"]


def test_what_is_missing_is_named(tmp_path):
    beside(tmp_path, "test", SETS["test"])
    next(tmp_path.rglob("test1.txt")).unlink()
    put(tmp_path / "dev.csv", "path,text\nabsent.wav,hello\n")
    with pytest.raises(UserError, match=r"(?s)dev.csv:2: no such audio file.*test1.flac: has no test1.txt"):
        corpus_in(tmp_path)
