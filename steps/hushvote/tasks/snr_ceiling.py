"""An oracle: the HMM paper's filter, built from the true speech and noise spectra."""

from pathlib import Path
from typing import Any

from hushvote.arrays import Array
from hushvote.frontends.hmm import Settings, wiener_filter
from hushvote.hmm.features import KINDS
from hushvote.tasks.snr import Trial


def measure_ceiling(out: Path, speech: Path, noise: Path, name: str, snr_in: float, variant: dict[str, Any]) -> None:
    trial, stft, settings = Trial(speech, noise, name, snr_in), KINDS["cepstra"].stft, Settings(**variant)

    def filtered(clean: Array, noisy: Array) -> Array:
        voice, rest = (abs(stft.analyse(each)) ** settings.a + 1e-20 for each in (clean, noisy - clean))
        return stft.synthesise(stft.analyse(noisy) * wiener_filter(voice, rest, settings), len(noisy))

    trial.record(out, ({key: filtered(*pair) for key, pair in pairs.items()} for pairs in trial.pairs()))
