"""A user's recogniser on recorded conditions, with no training set, lexicon or LM."""

import json
import shlex
import sys

import numpy as np
import pytest

from helpers import RATE, hiss, put, recipe, save, step
from tiny import Run

# Each word is a tone. The recogniser hears the strongest one in each half second, and writes it in JSON.
WORDS = {"one": 400, "two": 700, "three": 1100, "four": 1600}
RECOGNISER = f"""import json, pathlib, sys, numpy, soundfile
with open(sys.argv[2], "w") as out:
    for path in pathlib.Path(sys.argv[1]).glob("*.wav"):
        spectra = abs(numpy.fft.rfft(soundfile.read(path)[0].reshape(-1, 8000)))
        text = [max({WORDS}.items(), key=lambda word: row[word[1] // 2])[0].title() for row in spectra]
        print(json.dumps(dict(audio_filepath=str(path), pred_text=" ".join(text))), file=out)
"""


def spoken(words):
    time = np.arange(RATE // 2) / RATE
    return np.concatenate([0.1 * np.sin(2 * np.pi * WORDS[word] * time) * np.hanning(len(time)) for word in words])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run, generator = Run(tmp_path_factory.mktemp("recorded"), "work/mine"), np.random.default_rng(0)
    for condition in ("hall", "hum"):
        for number in range(9):
            words = generator.choice(list(WORDS), 4)
            hum = 0.06 * np.sin(2 * np.pi * 400 * np.arange(2 * RATE) / RATE) if condition == "hum" else 0
            path = run.folder / f"corpus/test_{condition}/speaker{number % 3}/{condition}{number}.wav"
            put(save(path, spoken(words) + hum + hiss(2, 0.001, number)).with_suffix(".txt"), " ".join(words))
    put(run.folder / "tones.py", RECOGNISER)
    command = shlex.quote(f"{shlex.quote(sys.executable)} tones.py")
    put(run.folder / "mine.conf", f"corpus_dir=corpus noises=none recogniser_tones={command} add_back=1,0\n")
    run.first = recipe("--config=mine.conf", cwd=run.folder)
    return run


def test_denoising_helps_it_and_dev_chooses_what_is_added_back(run):
    wers = {
        (row["system"], row["condition"]): float(row["wer"]) for row in run.table("wer.csv") if row["set"] == "test"
    }
    assert {condition for _, condition in wers} == {"hall", "hum"}
    assert {"cmn@tones", "wf@tones", "best@tones"} <= {system for system, _ in wers}
    assert wers["cmn@tones", "hall"] == 0
    assert wers["cmn@tones", "hum"] > 40 > wers["wf@tones", "hum"]
    assert json.loads((run.work / "exp/systems/wf@tones/choice.json").read_text()) == {"add_back": 0}
    assert "split off test" in run.first.stderr
    assert "equal weights" in run.first.stdout
    assert not (run.work / "data/lang").exists()


def test_a_changed_recogniser_is_stale(run):
    def forecast():
        return recipe("--config=mine.conf", "--dry-run=true", cwd=run.folder).stdout

    assert "would run" not in forecast()
    put(run.folder / "tones.py", RECOGNISER.replace("max(", "min("))
    changed = forecast()
    put(run.folder / "tones.py", RECOGNISER)
    assert "would run exp/decode/cmn@tones" in changed
    assert "would run exp/features" not in changed


def test_an_export_runs_commands_only_for_those_who_know_them(run, tmp_path):
    assert "tones.py" in step("export", "--system=cmn@tones", run.work, tmp_path / "export").stderr
    arguments = "--from", tmp_path / "export", save(tmp_path / "new.flac", spoken(["two", "four"])), "-"
    assert step("transcribe", *arguments).stdout == "new Two Four\n"
    stranger = {"HUSHVOTE_CACHE": str(tmp_path / "cache")}
    assert "--allow-commands true" in step("transcribe", *arguments, env=stranger, ok=False).stderr
    assert step("transcribe", "--allow-commands=true", *arguments, env=stranger).stdout == "new Two Four\n"
