import bz2
import gzip
import json
import lzma

import pytest

from helpers import SAVED_AS, put
from hushvote import api

WORDS = [
    {"word": f" {word}", "start": at, "end": at + 0.5, "probability": 0.9}
    for at, word in enumerate(["red", "fox", "é"])
]
ONE_RECORDING = {
    "talk.srt": "1\n00:00:00,000 --> 00:00:02,000\n<i>red</i>\nfox\n\n2\n00:00:02,000 --> 00:00:03,000\né\n",
    "talk.vtt": "WEBVTT\n\nNOTE no words\n\none\n00:00.000 --> 00:02.000 align:start\n"
    "<v Ann>red <00:01.000><c.x>fox</c>\n\ntwo\n00:02.000 --> 00:03.000\n&eacute;\n",
    "talk.tsv": "start\tend\ttext\n0\t2000\tred fox\n2000\t3000\té\n",
    "talk.json": json.dumps(
        {"text": "red fox é", "segments": [{"start": 0, "end": 3, "text": " red fox é", "words": WORDS}]}
    ),
    "talk.wav.json": json.dumps(
        {"text": "red fox é", "chunks": [{"timestamp": [0, None], "text": "red fox é"}]}, indent=1
    ),
}
UTTERANCES = {
    "text": "u1 red fox\nu2 é\n",
    "a.ctm": "u1 1 0.0 0.5 red <NA> lex <NA>\nu1 1 0.5 0.1 <eps> 1\nu1 1 0.6 0.5 fox 0.9\nu2 1 0.0 0.5 é\n",
    "alt.ctm": "u1 1 0.0 0.5 red\nu1 1 * * <ALT_BEGIN>\nu1 1 0.6 0.5 fox\nu1 1 * * <ALT>\nu1 1 0.6 0.5 box\n"
    "u1 1 * * <ALT_END>\nu2 1 0.0 0.5 é\n",
    "a.trn": "red { fox / box } (u1)\né (u2)\n",
    "a.stm": ";; a comment\nu1 1 s 0 1 <o,f0> red\nu1 1 s 1 2 fox\nu2 1 s 0 1 é\n",
    "a.jsonl": '{"id": "u1", "text": "red fox"}\n{"id": "u2", "text": "\\u00e9"}\n',
    "nemo.json": '{"audio_filepath": "a/u1.wav", "text": "no", "pred_text": "red fox"}\n'
    '{"audio_filepath": "a/u2.wav", "text": "no", "pred_text": "é"}\n',
    "cuts.jsonl": '{"id": "c", "supervisions": [{"id": "u1", "text": "red fox"}, {"id": "u2", "text": "é"}]}\n',
    "a.csv": 'ID,duration,wrd\nu1,1,"red fox"\nu2,1,é\n',
    "excel.csv": "My list\n\nid;Text\nu1;red fox\nu2;é\n;\n",
    "voice.tsv": "client_id\tpath\tsentence\ns\tu1.mp3\tred fox\ns\tu2.mp3\té\n",
    "bare.tsv": "u1\tred fox\nu2\té\n",
}
SAMPLES = ONE_RECORDING | UTTERANCES


def expected(name):
    return {"talk": ["red", "fox", "é"]} if name in ONE_RECORDING else {"u1": ["red", "fox"], "u2": ["é"]}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_by_its_name_by_its_content_and_compressed(tmp_path, name):
    for saved in ("clean", "crlf", "bom", "no last newline"):
        assert api.read_hypotheses(put(tmp_path / name, SAVED_AS[saved](SAMPLES[name]))).text == expected(name)
    assert api.read_hypotheses(put(tmp_path / "talk.ref", SAMPLES[name])).text == expected(name)
    for suffix, module in ((".gz", gzip), (".bz2", bz2), (".xz", lzma)):
        assert api.read_hypotheses(
            put(tmp_path / (name + suffix), module.compress(SAMPLES[name].encode()))
        ).text == expected(name)


def test_a_folder_has_a_file_for_each_recording(tmp_path):
    for name, text in ONE_RECORDING.items():
        put(tmp_path / "all" / name, text)
    put(tmp_path / "all/talk.txt", "red fox\né\n")
    put(tmp_path / "all/more/my day.lab", "good day\n")
    assert api.read_hypotheses(tmp_path / "all").text == expected("talk.srt") | {"my_day": ["good", "day"]}
    put(tmp_path / "all/talk.txt", "corrected")
    with pytest.raises(api.UserError, match="different words for talk"):
        api.read_hypotheses(tmp_path / "all")


def test_single_recordings_match_whatever_their_files_are_called(tmp_path):
    files = [put(tmp_path / name, ONE_RECORDING[f"talk{name[3:]}"]) for name in ("ref.srt", "hyp.json")]
    for reference in (files[0], put(tmp_path / "text", "u1 red fox é\n")):
        assert api.score(api.read_hypotheses(reference), api.read_hypotheses(files[1])) == api.Errors(words=3)


def test_nemos_reference_is_not_its_hypothesis(tmp_path):
    path = put(tmp_path / "a.json", UTTERANCES["nemo.json"])
    assert api.read_hypotheses(path, is_reference=True).text == {"u1": ["no"], "u2": ["no"]}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.TextGrid", "anything", "not read"),
        ("a.txt", 'File type = "ooTextFile"\n', "Praat"),
        ("a.txt", "[00:00.000 --> 00:02.000] red fox\n", "Whisper prints"),
        ("a.txt", "0.00\t1.50\tred fox\n", "times but no ids"),
        ("a.csv", "name,said\nu1,red\n", "expected a header"),
        ("a.csv", "id,text\nu1,red, fox\n", ":2: has more cells"),
        ("a.jsonl", '{"id": "u1", "text": "a"}\n{"id": "u1", "text": "b"}', ":2: the id u1 is already used"),
        ("a.srt", "red fox\n", "expected subtitles"),
        ("a.trn", "red { fox (u1)\n", "not closed"),
        ("a.stm.gz", "not packed", "a.stm.gz: "),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, name, text, cause):
    with pytest.raises(api.UserError, match=cause):
        api.read_hypotheses(put(tmp_path / name, text))


@pytest.mark.parametrize("suffix", [".ctm", ".trn", ".srt", ".vtt", ".json", ".jsonl.gz"])
def test_what_is_written_reads_back(tmp_path, suffix):
    words = api.Hypotheses.from_words({"talk": [("R&D,", 0, 1, 0.5), ("<b>é.", 1, 1, 0.5), ("fox", 9, 1, 0.5)]})
    api.write_hypotheses(tmp_path / f"talk{suffix}", words)
    assert api.read_hypotheses(tmp_path / f"talk{suffix}").text == words.text
