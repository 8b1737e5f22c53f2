import numpy as np
import pytest

import miniatures
from helpers import SAVED_AS, hiss, put, save
from hushvote.audio.reading import read
from hushvote.audio.source import Source
from hushvote.corpora import an4, aurora4, librispeech, timit
from hushvote.corpora.corpus import Utterance, in_kaldi_order
from hushvote.corpora.datadir import read_data_dir, read_sound_data_dir
from hushvote.corpora.lexicon import read_lexicon, told_apart_by_case
from hushvote.corpora.overlap import shared_recordings
from hushvote.errors import Problems
from hushvote.recognisers.kaldi.lm import read_arpa


@pytest.mark.parametrize("layout", miniatures.TIMIT_LAYOUTS)
def test_timit(tmp_path, layout):
    corpus = timit.read(miniatures.timit(tmp_path, layout), problems := Problems())
    assert not problems
    assert [each.id for each in corpus.sets["train"]] == ["fcjf0-sa1", "fcjf0-sx37", "mcpm0-sa1", "mcpm0-sx37"]
    assert [len(read(each.source)) for each in corpus.sets["test"]] == [41728] * 4
    assert corpus.notices == ["TIMIT train has 4 utterances; the paper has 380"]


@pytest.mark.parametrize("nested", [False, True])
def test_aurora4(tmp_path, nested):
    source = Source(str(save(tmp_path / "a.wav", hiss(0.1))))
    speech = {name: [Utterance("", name, ("GO", "ON"), source, "")] * 2 for name in ("train", "dev", "test")}
    miniatures.aurora4_and_wsj0(tmp_path / "a", tmp_path / "w", nested=nested, speech=speech)
    corpus = aurora4.read(tmp_path / "a", tmp_path / "w", problems := Problems())
    assert not problems
    assert list(corpus.noisy) == ["car", "babble", "restaurant", "street", "airport", "train"]
    assert [(each.id, each.speaker, each.words) for each in corpus.noisy["street"]["dev"]] == [
        ("001c0200", "001", ("GO", "ON")),
        ("001c0201", "001", ("<NOISE>", "GO", "ON")),
    ]
    assert read(corpus.sets["test"][0].source) == pytest.approx(read(source))
    assert ("GO", "ON") in dict(read_arpa(corpus.lm))


def test_wsj_transcripts():
    line = r"[tongue_click] ~ it\'s [phone/] <really> [/phone] \,COMMA [door>] mr\. . [<pop] \%percent --dash"
    assert aurora4.normalise(line) == ("<NOISE>", "IT'S", "REALLY", ",COMMA", "MR.", "PERCENT", "-DASH")
    assert {",COMMA", ".PERIOD", '"DOUBLE-QUOTE', "-HYPHEN", "-DASH"} <= read_lexicon(None, []).keys()


def test_the_real_corpora(real_data):
    for layout, name, sizes in ((an4, "an4", [820, 128, 130]), (librispeech, "librispeech", [562, 60, 96])):
        corpus = layout.read(real_data / name, problems := Problems())
        assert not problems
        assert list(map(len, corpus.sets.values())) == sizes
        speakers = [{each.speaker for each in utterances} for utterances in corpus.sets.values()]
        assert len(set.union(*speakers)) == sum(map(len, speakers))


@pytest.mark.parametrize("saved", SAVED_AS)
def test_data_dirs_and_lexicons_as_people_save_them(tmp_path, saved):
    save(tmp_path / "d/r.wav", hiss(2))
    tables = {
        "wav.scp": "r1 r.wav\n",
        "segments": "u1 r1 0 0.5\nu2 r1 0.5 -1\n",
        "text": "u1 <s> a é </s>\nu2\n",
        "utt2spk": "u1 s\nu2 s\n",
    }
    for name, text in tables.items():
        put(tmp_path / "d" / name, SAVED_AS[saved](text))
    found = [
        (each.id, each.speaker, each.words, len(read(each.source))) for each in read_sound_data_dir(tmp_path / "d")
    ]
    assert found == [("u1", "s", ("a", "é"), 8000), ("u2", "s", (), 24000)]

    lexicon = put(
        tmp_path / "lexicon", SAVED_AS[saved](";;; comment\na AH0\nA(2) EY1 # why\ne\u0301 0.5 EY2\n!SIL SIL\n")
    )
    assert {word: sorted(each) for word, each in read_lexicon(lexicon, []).items()} == {
        "A": [("AH",), ("EY",)],
        "É": [("EY",)],
    }


def test_tones_are_not_taken_for_stress(tmp_path):
    assert read_lexicon(put(tmp_path / "lexicon", "ma m a1\n"), []) == {"MA": [("m", "a1")]}


def test_every_fault_of_a_data_dir_is_named_with_its_line(tmp_path):
    save(tmp_path / "a.wav", hiss(0.1))
    put(tmp_path / "wav.scp", "u1 a.wav\nu1 a.wav\nu2 gone.wav\nu3 a.wav\n")
    put(tmp_path / "text", "u1 A\nu2 B\nu4 C\n")
    put(tmp_path / "utt2spk", "u1 s\nu2 s\nu3 s".encode("utf-16"))
    read_data_dir(tmp_path, problems := Problems())
    for expected in (
        "wav.scp:2: the id u1",
        "wav.scp:3: no such audio",
        "text:3: u4 has no audio",
        "wav.scp:4: u3 is not in text",
        "utt2spk:1: not UTF-8",
    ):
        assert expected in "\n".join(problems)


@pytest.mark.parametrize("speakers", [("1", "10", "2"), ("a", "a-b", "a+")])
def test_utterance_order_agrees_with_speaker_order(speakers):
    utterances = [Utterance(f"{name}_{n}", name, (), Source(""), "") for name in speakers for n in range(2)]
    ordered = in_kaldi_order(utterances, Problems())
    assert [each.id for each in ordered] == sorted(each.id for each in ordered)
    assert [each.speaker for each in ordered] == sorted(speakers * 2)


def test_a_number_is_a_probability_or_a_phone(tmp_path):
    assert read_lexicon(put(tmp_path / "lexicon", "yl 1 l\nda d a\n"), []) == {"YL": [("1", "l")], "DA": [("d", "a")]}
    assert read_lexicon(put(tmp_path / "lexiconp", "yl 1 1 l\nda 1e-05 d a\n"), []) == {
        "YL": [("1", "l")],
        "DA": [("d", "a")],
    }


def test_words_that_only_case_tells_apart(tmp_path):
    lexicon = put(
        tmp_path / "lexicon", "sınır s u n u r\nsinir s i n i r\nkaTa k a T a\nkata k a t a\nAn a n\nan a n\n"
    )
    assert len(read_lexicon(lexicon, [], told_apart_by_case(lexicon))) == 5


def test_archives_channels_and_decomposed_ids_as_kaldi_has_them(tmp_path):
    left, right = hiss(1), hiss(1, seed=2)
    wave = save(tmp_path / "a.wav", np.column_stack([left, right]), subtype="FLOAT").read_bytes()
    put(tmp_path / "w.ark", b"r " + wave + b"next " + wave)
    put(tmp_path / "wav.scp", "e\u0301 w.ark:2\n")
    put(tmp_path / "segments", "u é 0 -1\nv é 0.5 1 1\n")
    whole, half = (read(each.source) for each in read_sound_data_dir(tmp_path, need_text=False))
    assert np.array_equal(whole, left) and np.array_equal(half, right[8000:])


def test_sets_may_share_a_recording_but_no_stretch_of_it():
    def sets(start):
        return {
            name: [Utterance(name, "", (), Source("r", start=at, end=at + 5), "")]
            for name, at in (("train", 0), ("test", start))
        }

    assert not list(shared_recordings(sets(4.9)))
    assert "test's test is the same sound as train's train" in next(shared_recordings(sets(3)))
