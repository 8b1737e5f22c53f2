"""enhance.py, mix_noise.py and train_hmm.py, as users call them: with no work directory and no Kaldi."""

import shlex
import sys

import numpy as np
import pytest
import soundfile

from helpers import ROOT, decibels, encode, execute, hiss, put, save, step, syllables, vowel
from hushvote.audio.reading import read
from hushvote.corpora.datadir import read_sound_data_dir


@pytest.fixture(autouse=True)
def _without_kaldi(tmp_path, monkeypatch):
    monkeypatch.setenv("KALDI_ROOT", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("script", sorted(path.name for path in (ROOT / "steps").glob("*.py")))
def test_help_loads_no_numerical_library(script):
    done = execute([sys.executable, "-X", "importtime", ROOT / "steps" / script, "--help"])
    assert "usage:" in done.stdout
    assert "numpy" not in done.stderr


def test_a_folder_comes_back_in_the_same_forms_and_nothing_else_is_touched(tmp_path):
    forms = {"a $b/é.flac": (44100, 2, "PCM_24"), "c.wav": (8000, 1, "PCM_16"), "d.wav": (16000, 3, "FLOAT")}
    forms["phone.wav"] = (8000, 1, "ULAW")
    for name, (rate, channels, subtype) in forms.items():
        save(
            tmp_path / "in" / name,
            np.column_stack([syllables(1.01, rate=rate) + hiss(1.01, rate=rate)] * channels),
            rate,
            subtype,
        )
    save(tmp_path / "in/empty.wav", np.zeros(0), 44100)
    mine = put(tmp_path / "out/notes.txt", "mine")
    step("enhance", "--method", "hd", "in", "out")
    for name in (*forms, "empty.wav"):
        before, after = (soundfile.info(tmp_path / side / name) for side in ("in", "out"))
        assert [getattr(after, each) for each in ("samplerate", "channels", "frames", "subtype")] == [
            getattr(before, each) for each in ("samplerate", "channels", "frames", "subtype")
        ]
    assert read(tmp_path / "out/c.wav")[:1200].std() < read(tmp_path / "in/c.wav")[:1200].std() / 2
    assert mine.read_text() == "mine"


def test_inputs_are_never_overwritten(tmp_path):
    original = save(tmp_path / "in/a.wav", hiss(1)).read_bytes()
    (tmp_path / "link.wav").symlink_to("in/a.wav")
    for source, target in (("in/a.wav", "in/a.wav"), ("in", "in"), ("in/a.wav", "in"), ("in/a.wav", "link.wav")):
        assert "also an input" in step("enhance", "--method", "wf", source, target, ok=False).stderr
    assert (
        "also an input"
        in step("mix_noise", "--snr", "0", save(tmp_path / "s.wav", vowel()), "in", "in/a.wav", ok=False).stderr
    )
    assert (tmp_path / "in/a.wav").read_bytes() == original


def test_mixing_takes_negative_ranges_and_is_repeatable(tmp_path):
    speech = read(save(tmp_path / "speech.wav", 0.3 * vowel(3)))
    save(tmp_path / "noise.ogg", np.column_stack([hiss(0.5, rate=44100)] * 2), 44100)
    for name, snr in (("a.wav", "-5"), ("b.wav", "-5:5"), ("c.wav", "-5:5")):
        step("mix_noise", "--snr", snr, "speech.wav", "noise.ogg", name)
    assert decibels(speech, read(tmp_path / "a.wav") - speech) == pytest.approx(-5, abs=0.1)
    assert (tmp_path / "b.wav").read_bytes() == (tmp_path / "c.wav").read_bytes()


def test_the_command_named_for_a_missing_model_works_and_replaces_none(tmp_path):
    save(tmp_path / "speech.wav", syllables(6))
    save(tmp_path / "NOISE.wav", hiss(5))
    small = ("--states=2", "--mixtures=1")
    step("train_hmm", "--features=mel", *small, "speech.wav", "my models/speech.npz")
    mel_model = (tmp_path / "my models/speech.npz").read_bytes()
    enhance = ("enhance", "--method=hmm", "--models=my models", "speech.wav", "out.wav")
    advice = step(*enhance, ok=False).stderr.splitlines()[1]
    step(*shlex.split(advice)[1:], *small)
    step(*enhance)
    assert (tmp_path / "my models/speech.npz").read_bytes() == mel_model


def test_from_a_data_dir_through_mixing_training_and_enhancing(tmp_path):
    save(tmp_path / "long.wav", syllables(12))
    save(tmp_path / "hiss.wav", hiss(10))
    put(tmp_path / "clean/wav.scp", "r cat long.wav |\n")
    put(tmp_path / "clean/segments", "".join(f"u{n} r {3 * n} {3 * n + 3}\n" for n in range(4)))
    text = put(tmp_path / "clean/text", "".join(f"u{n} Kept as typed\n" for n in range(4)))
    step("mix_noise", "--snr=0", "--part=test", "clean", "hiss.wav", "noisy")
    assert "train_hmm --features cepstra" in step("enhance", "--method=hmm", "noisy", "enhanced", ok=False).stderr
    step("train_hmm", "--states", 5, "--mixtures", 5, "clean", "models/speech.npz")
    step("train_hmm", "--noise=true", "--part=model", "hiss.wav", "models/hiss.npz")
    step("enhance", "--method=hmm", "--models=models", "noisy", "enhanced")
    clean, enhanced = (
        [read(each.source) for each in read_sound_data_dir(tmp_path / name, need_text=False)]
        for name in ("clean", "enhanced")
    )
    assert decibels(np.array(clean), np.array(enhanced) - clean) > 4
    assert (tmp_path / "enhanced/text").read_text() == text.read_text()


def test_videos_become_wav_and_other_files_are_named(tmp_path):
    for name, codec in (("a.wav", "pcm_s16le"), ("a.webm", "libopus"), ("b.mp4", "aac")):
        encode(tmp_path / "in" / name, vowel(), codec)
    put(tmp_path / "in/c.xyz", "")
    assert "in/c.xyz" in step("enhance", "--method=wf", "in", "out").stderr
    assert sorted(path.name for path in tmp_path.glob("out/[!.]*")) == ["a.wav", "a.webm.wav", "b.wav"]


def test_only_a_steps_own_files_are_replaced(tmp_path):
    save(tmp_path / "rec/a.wav", hiss(1))
    for method in ("wf", "ss"):
        step("enhance", "--method", method, "rec", "rec/clean")
    assert [path.name for path in tmp_path.glob("rec/clean/[!.]*")] == ["a.wav"]
    theirs = save(tmp_path / "rec/clean/a.wav", vowel()).read_bytes()
    for source in ("rec", "rec/a.wav"):
        assert "rec/clean/a.wav" in step("enhance", "--method=wf", source, "rec/clean", ok=False).stderr
    assert (tmp_path / "rec/clean/a.wav").read_bytes() == theirs

    put(tmp_path / "test/wav.scp", "u rec/a.wav\n")
    text = put(tmp_path / "test/text", "u A\n")
    step("enhance", "--method=wf", "test", "out")
    text.unlink()
    step("enhance", "--method=wf", "test", "out")
    assert not (tmp_path / "out/text").exists()
    for name in ("train/text", "out/feats.scp"):
        put(tmp_path / name, "theirs")
        assert (
            f"{name} was not written by" in step("enhance", "--method=wf", "test", name.split("/")[0], ok=False).stderr
        )
    assert [path.name for path in (tmp_path / "train").iterdir()] == ["text"]
