"""Training the HMMs."""

from pathlib import Path

from hushvote.audio.reading import read
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.hmm.features import KINDS
from hushvote.hmm.training import train_noise_hmm, train_speech_hmm


def train_speech(out: Path, speech: Path, kind: str, size: tuple[int, int], iterations: int) -> None:
    speakers = ((read(each.source) for each in group) for group in by_speaker(read_sound_data_dir(speech)).values())
    train_speech_hmm(speakers, KINDS[kind], size, iterations).save(out / "speech.npz")


def train_noise(out: Path, noise: Path, kind: str, size: tuple[int, int], iterations: int) -> None:
    train_noise_hmm(read(noise), KINDS[kind], size, iterations).save(out / "noise.npz")
