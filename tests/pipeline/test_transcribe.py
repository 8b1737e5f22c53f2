"""A run's systems, applied to new sound."""

import json
import shutil

import numpy as np
import pytest

from helpers import RATE, hiss, put, save, step
from hushvote import api
from hushvote.audio.reading import read
from hushvote.corpora.datadir import read_sound_data_dir


@pytest.fixture(scope="module")
def run(tiny_run, tmp_path_factory):
    """With the systems that adapt to others, and those that are trained on noise."""
    run = tiny_run.copy(tmp_path_factory.mktemp("more"))
    put(page := run.folder / "mine.toml", '[mixed]\nfuse = ["wf-cross", "hd", "cmn@multi"]\nrule = "confidence"\n')
    run("--systems=mixed,best", f"--systems-file={page}", "--share-first-passes=true", "--silence-weight=0.5")
    return run


@pytest.mark.parametrize("system", ["best", "mixed"])
def test_a_moved_export_gives_the_runs_own_words(run, tmp_path, system):
    step("export", f"--system={system}", run.work, tmp_path / "export")
    moved = shutil.move(tmp_path / "export", tmp_path / "else where é")
    assert not [path for path in moved.rglob("*") if path.suffix in (".job", ".ark", ".wav", ".ctm", ".gz")]
    (data,) = run.work.glob("data/test__*")
    done = step("transcribe", "--from", moved, data, tmp_path / "out.ctm", cwd=run.work)
    assert "LOG (" not in done.stderr
    assert (tmp_path / "out.ctm").read_text() == (run.work / f"exp/systems/{system}/{data.name}.ctm").read_text()


def test_a_system_of_format_1_gives_the_same_words(tiny_run, tmp_path):
    step("export", "--system=cmn", tiny_run.work, tmp_path / "export")
    (description,) = tmp_path.rglob("system.json")
    stored = json.loads(description.read_text()) | {"format": 1}
    del stored["kaldi"]["first_passes"]["silence_weight"]
    put(description, json.dumps(stored))
    (data,) = tiny_run.work.glob("data/test__*")
    step("transcribe", "--from", tmp_path / "export", data, tmp_path / "out.ctm", cwd=tiny_run.work)
    assert (tmp_path / "out.ctm").read_text() == (tiny_run.work / f"exp/systems/cmn/{data.name}.ctm").read_text()


def test_the_silence_weight_reaches_the_decoder(run, tiny_run):
    (data,) = run.work.glob("data/test__*")
    weighted, usual = ((each.work / f"exp/systems/cmn/{data.name}.ctm").read_text() for each in (run, tiny_run))
    assert weighted != usual


def test_training_on_noise_uses_only_its_model_part(run):
    (job,) = run.work.glob("exp/log/data/train_multi.job")
    assert b"model.wav" in job.read_bytes()
    assert b"dev.wav" not in job.read_bytes() and b"test.wav" not in job.read_bytes()
    assert "clean and noisy" in (run.work / "exp/results/RESULTS.md").read_text()


def test_a_long_recording_is_cut_at_pauses_and_noise_gives_no_words(tiny_run, tmp_path):
    utterances = read_sound_data_dir(tiny_run.folder / "corpus/test")[:5] * 5
    parts = [np.append(read(each.source), np.zeros(RATE // 2)) for each in utterances]
    speech = np.concatenate(parts)
    assert len(speech) > 60 * RATE
    save(tmp_path / "in/a talk.flac", np.append(speech, np.zeros(40 * RATE)) + hiss(len(speech) / RATE + 40, 1e-4))
    save(tmp_path / "in/hiss.wav", hiss(5))
    save(tmp_path / "in/deep/silence.wav", np.zeros(RATE))
    save(tmp_path / "in/empty.wav", np.zeros(0))
    step("transcribe", "--from", tiny_run.work, "--system=tri3b", tmp_path / "in", tmp_path / "out.json")
    heard = api.read_hypotheses(tmp_path / "out.json")
    assert {key for key, words in heard.text.items() if not words} == {"hiss", "silence", "empty"}
    said = {"a_talk": [word for each in utterances for word in each.words]}
    assert api.score(said, {"a_talk": heard.text["a_talk"]}).wer < 30
    assert heard.numbers[-1, 0] == pytest.approx(len(speech) / RATE, abs=2.5)


def test_mistakes_lose_nothing(tiny_run, tmp_path):
    def refused(*arguments):
        return step("transcribe", "--from", tiny_run.work, *arguments, cwd=tmp_path, ok=False).stderr

    sound = save(tmp_path / "in/b.wav", hiss(1)).read_bytes()
    save(tmp_path / "in/a.wav", np.append(hiss(1), np.nan), subtype="FLOAT")
    assert ".wav files are not written" in refused("in/a.wav", "in/b.wav")
    assert "subtitles are of one recording" in refused("in", "out.srt")
    assert "--system can be best" in refused("--system=bets", "in", "out.txt")
    assert "is also an input" in refused(tiny_run.folder / "corpus/dev", tiny_run.folder / "corpus/dev/text")
    assert "a.wav holds samples that are NaN" in refused("--system=cmn", "in", "out.txt")
    assert (tmp_path / "out.txt").read_text() == "b\n"
    assert (tmp_path / "in/b.wav").read_bytes() == sound

    theirs = put(tmp_path / "export/export.json", "mine")
    assert "was not written by hushvote" in step("export", tiny_run.work, theirs.parent, ok=False).stderr
    theirs.unlink()
    for system in ("wf", "cmn"):
        step("export", f"--system={system}", tiny_run.work, theirs.parent)
    assert not list(theirs.parent.glob("exp/systems/wf/*"))
    put(theirs, json.dumps({"format": 2}))
    assert "upgrade" in step("transcribe", "--from", theirs.parent, "in", "-", cwd=tmp_path, ok=False).stderr
