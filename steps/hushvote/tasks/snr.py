"""The HMM paper's experiment: SNR before and after, over whole utterances."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pystoi import stoi

from hushvote.arrays import Array, seeded
from hushvote.audio.level import mean_power, snr, without_offset
from hushvote.audio.mix import Noise, scale_noise
from hushvote.audio.reading import read
from hushvote.audio.source import RATE
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.errors import UserError
from hushvote.files import write_json
from hushvote.tasks.enhancing import Speaker, enhance_speakers

SHORTEST = 2.5 * RATE  # shorter utterances are left out, unless that would leave none


class Trial:
    """Test speech with one noise at one plain SNR."""

    def __init__(self, speech: Path, noise: Path, name: str, snr_in: float) -> None:
        utterances = read_sound_data_dir(speech)
        lengths = {each.id: len(samples) for each in utterances if (samples := read(each.source)).any()}
        chosen = {key for key, length in lengths.items() if length > SHORTEST} or lengths.keys()
        if not chosen:
            raise UserError(f"{speech} is silent")
        self.speakers = by_speaker(each for each in utterances if each.id in chosen).values()
        self.noise, self.snr_in = Noise(read(noise), name), snr_in

    def pairs(self) -> Iterator[dict[str, tuple[Array, Array]]]:
        """Each speaker's clean and noisy utterances."""
        for group in self.speakers:
            clean = {each.id: without_offset(read(each.source)) for each in group}
            drawn = {key: self.noise.draw(len(each), seeded(key, self.noise.name)) for key, each in clean.items()}
            yield {
                key: (each, each + scale_noise(mean_power(each), drawn[key], self.snr_in))
                for key, each in clean.items()
            }

    def record(self, out: Path, enhanced: Iterable[Speaker]) -> None:
        """Write the mean scores, and the first utterance for the paper's figures."""
        scores: list[tuple[float, ...]] = []
        for pairs, outputs in zip(self.pairs(), enhanced):
            for key, (clean, noisy) in pairs.items():
                if not scores:
                    np.savez(out / "example.npz", clean=clean, noisy=noisy, enhanced=outputs[key], rate=RATE)
                scores.append((snr(clean, noisy), snr(clean, outputs[key]), stoi(clean, outputs[key], RATE)))
        means = dict(zip(("snr_in", "snr_out", "stoi"), np.mean(scores, axis=0).tolist()))
        write_json(out / "scores.json", means | {"utterances": len(scores)})


def measure(out: Path, speech: Path, noise: Path, name: str, snr_in: float, **front_end: Any) -> None:
    trial = Trial(speech, noise, name, snr_in)
    mixtures = ({key: noisy for key, (_, noisy) in pairs.items()} for pairs in trial.pairs())
    trial.record(out, (versions[0] for versions in enhance_speakers(mixtures, [front_end], out)))
