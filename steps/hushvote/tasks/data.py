"""Data directories and noise parts, all as 16 kHz mono WAV inside the work directory."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hushvote.arrays import Array, seeded
from hushvote.audio.mix import Noise, band_limit, mix
from hushvote.audio.reading import read
from hushvote.audio.source import RATE, Source
from hushvote.audio.writing import write
from hushvote.corpora.corpus import Utterance
from hushvote.corpora.datadir import read_sound_data_dir, write_data_dir
from hushvote.corpora.noise_parts import cut_into_parts, load_noise
from hushvote.corpora.noises import NoiseFiles
from hushvote.errors import UserError
from hushvote.files import safe_name

LONGEST_UTTERANCE = 300  # seconds


def _write_set(out: Path, home: str, utterances: list[Utterance], sound: Callable[[Utterance], Array]) -> None:
    """wav.scp's paths start at the work directory, so that it can be moved."""
    files = {utterance.id: f"wav/{safe_name(utterance.id)}.wav" for utterance in utterances}
    for utterance in sorted(utterances, key=lambda each: str(each.source)):
        write(out / files[utterance.id], sound(utterance))
    write_data_dir(out, utterances, {key: f"{home}/{file}" for key, file in files.items()})


def read_utterance(utterance: Utterance) -> Array:
    samples = read(utterance.source, most_seconds=LONGEST_UTTERANCE + 1)
    if len(samples) > LONGEST_UTTERANCE * RATE:
        raise UserError(f"{utterance.id} lasts over the limit of {LONGEST_UTTERANCE} s; cut it into segments")
    return samples


def import_speech(out: Path, recordings: dict[str, Path], listing: list[Any], home: str, command_folder: str) -> None:
    utterances = [
        Utterance(key, speaker, words, replace(Source(**source), path=str(recordings.get(key, command_folder))), "")
        for key, speaker, words, source in listing
    ]
    _write_set(out, home, utterances, read_utterance)


def cut_noise(out: Path, clips: list[Path], name: str, band_limited: bool) -> None:
    noise = NoiseFiles(name, tuple(clips))
    for part, samples in cut_into_parts(load_noise(noise), noise).items():
        samples = band_limit(samples) if band_limited else samples
        write(out / f"{part}.wav", samples / abs(samples).max(), "PCM_24")  # a float WAV would carry the time of day


def add_noise(out: Path, speech: Path, noise: Path, name: str, snr: tuple[float, float], home: str) -> None:
    source = Noise(read(noise), name)
    _write_set(
        out, home, read_sound_data_dir(speech), lambda each: mix(read(each.source), source, snr, seeded(each.id, name))
    )
