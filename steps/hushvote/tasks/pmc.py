"""Combining the HMMs."""

from pathlib import Path

from hushvote.hmm.model import load_hmm
from hushvote.hmm.pmc import combine, noise_gain


def combine_models(out: Path, speech: Path, noise: Path, snrs: list[float]) -> None:
    parents = load_hmm(speech / "speech.npz"), load_hmm(noise / "noise.npz")
    for snr in snrs:
        combine(*parents, noise_gain(snr)).save(out / f"{snr}.npz")
