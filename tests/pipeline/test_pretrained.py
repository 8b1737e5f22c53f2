"""Real pretrained models on a few real utterances. The models are downloaded on first use."""

import importlib.util
import shutil
import sys

import numpy as np
import pytest

from helpers import RATE, ROOT, execute, hiss, put, recipe, save, step
from hushvote import api
from hushvote.audio.reading import read
from hushvote.corpora import librispeech
from hushvote.corpora.datadir import by_speaker
from hushvote.errors import Problems
from hushvote.recognisers.ready_made import find_pretrained
from tiny import Run

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the extra `pretrained`")
WHISPER, WAV2VEC2 = "openai/whisper-tiny", "facebook/wav2vec2-base-960h"


@pytest.fixture(scope="module")
def utterances(real_data):
    """A short one from each of some speakers."""
    speakers = by_speaker(librispeech.read(real_data / "librispeech", Problems()).sets["dev"]).values()
    return [min(group, key=lambda each: abs(len(each.words) - 10)) for group in speakers][:3]


@pytest.mark.parametrize("model", [WHISPER, WAV2VEC2])
def test_the_words_are_those_of_transformers_own_pipeline(utterances, model):
    import transformers

    recogniser, samples = find_pretrained("", model, "en", may_download=True), read(utterances[0].source)
    words = recogniser.recognise([{"u": np.pad(samples, (RATE, 0))}]).words_of("u")
    pipeline = transformers.pipeline("automatic-speech-recognition", str(recogniser.folder))
    settings = {"generate_kwargs": {"language": "en", "num_beams": 1}} if recogniser.is_whisper else {}
    expected = pipeline(np.pad(samples, (RATE, 0)), return_timestamps="word", **settings)["chunks"]
    assert [word.text for word in words] == [chunk["text"].strip() for chunk in expected]
    assert [word.start for word in words[1:]] == pytest.approx([each["timestamp"][0] for each in expected[1:]], abs=0.3)
    assert np.median([word.confidence for word in words]) > 0.5


def test_memory_does_not_grow_with_each_new_length(tmp_path):
    import transformers

    original = find_pretrained("", WAV2VEC2, "en", may_download=True).folder
    transformers.AutoModelForCTC.from_pretrained(original, num_hidden_layers=1).save_pretrained(tmp_path)  # for speed
    transformers.AutoProcessor.from_pretrained(original).save_pretrained(tmp_path)
    script = f"""
import resource
import numpy as np
from hushvote.recognisers.ready_made import find_pretrained

recogniser, generator = find_pretrained("", "{tmp_path}", "en", may_download=False), np.random.default_rng(0)
for length in [80000, *generator.integers(16000, 80000, 50)]:
    recogniser.recognise([dict(u=generator.normal(size=length).astype(np.float32))])
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""
    printed = execute([sys.executable, "-c", script], env={"PYTHONPATH": str(ROOT / "steps")}).stdout
    megabytes = list(map(int, printed.split()))
    assert megabytes[-1] - megabytes[0] < 300


def test_transcribing_keeps_punctuation_and_makes_nothing_of_noise(utterances, real_data, tmp_path):
    noise = read(real_data / "noise/train.ogg")
    save(tmp_path / "in/speech.wav", api.mix_noise(read(utterances[0].source), noise, 10))
    for name, samples in (("train", noise[: 4 * RATE]), ("hiss", hiss(3)), ("silence", np.zeros(RATE))):
        save(tmp_path / f"in/{name}.wav", samples)
    step("transcribe", f"--recogniser=hf:{WHISPER}", tmp_path / "in", tmp_path / "out.txt")
    heard = api.read_hypotheses(tmp_path / "out.txt").text
    assert [key for key, words in heard.items() if words] == ["speech"]
    assert heard["speech"][0].istitle() and not heard["speech"][-1].isalpha()
    assert api.score({"u": utterances[0].words}, {"u": heard["speech"]}, normalise="english").wer < 60


def test_a_run_and_its_export(utterances, real_data, tmp_path):
    for each in utterances[:2]:
        (folder := tmp_path / "corpus" / each.speaker).mkdir(parents=True)
        put(shutil.copy(each.source.path, folder / f"{each.id}.flac").with_suffix(".txt"), " ".join(each.words))
    arguments = "--config=conf/pretrained.conf", "--corpus-dir=corpus", f"--noise-dir={real_data}/noise", "--noises=car"
    recipe(*arguments, "--recogniser-whisper=", f"--recogniser-ctc=hf:{WAV2VEC2}", "--add-back=0.2", cwd=tmp_path)
    run = Run(tmp_path, "work/pretrained")
    assert max(float(row["wer"]) for row in run.table("wer.csv") if row["system"] == "best@ctc") < 35
    step("export", "--system=best@ctc", run.work, tmp_path / "export")
    step("transcribe", "--from", tmp_path / "export", "data/test_car", tmp_path / "out.txt", cwd=run.work)
    own = api.read_hypotheses(run.work / "exp/systems/best@ctc/test_car.ctm")
    assert api.read_hypotheses(tmp_path / "out.txt").text == own.text
