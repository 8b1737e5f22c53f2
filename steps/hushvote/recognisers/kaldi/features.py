"""MFCCs with the speaker's mean removed, and the transforms that a model applies to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.writing import to_pcm
from hushvote.recognisers.kaldi.archives import read_matrices, write_matrices, write_waves
from hushvote.recognisers.kaldi.programs import STREAM, Command, ark, call, command

SHORTEST = 1600  # samples; shorter utterances are padded, so that every one has frames to decode
DITHER = (seeded("dither").standard_normal(1 << 16) / 32768).astype(np.float32)
SPLICE = 3


def _dithered(samples: Array) -> Array:
    """Kaldi's own dither is slow, and depends on the order in which utterances come."""
    dithered = np.resize(DITHER, max(len(samples), SHORTEST))
    dithered[: len(samples)] += samples
    return to_pcm(dithered)


def mfcc_archive(waves: Mapping[str, Array], options: Sequence[str]) -> bytes:
    """One speaker's mean-normalised MFCCs, as a compressed archive."""
    pcm = ((key, _dithered(samples)) for key, samples in waves.items())
    raw = call("compute-mfcc-feats", *options, "--dither=0", STREAM, STREAM, feed=lambda pipe: write_waves(pipe, pcm))
    cepstra = dict(read_matrices(raw))
    mean = np.concatenate(list(cepstra.values())).mean(axis=0, dtype=np.float64).astype(np.float32)
    normalised = ((key, matrix - mean) for key, matrix in cepstra.items())
    return call("copy-feats", STREAM, STREAM, compress=True, feed=lambda pipe: write_matrices(pipe, normalised))


def spliced(source: str, target: str = STREAM) -> Command:
    return command("splice-feats", source, target, left_context=SPLICE, right_context=SPLICE)


def transformed(model: Path, source: str, target: str = STREAM) -> list[Command]:
    """From MFCCs to the speaker-independent features of the model in this folder: LDA if it has one, else deltas."""
    if (model / "final.mat").exists():
        return [spliced(source), command("transform-feats", model / "final.mat", STREAM, target)]
    return [command("add-deltas", source, target)]


def adapted(transforms: Path, utt2spk: Path, source: str, target: str = STREAM) -> Command:
    return command("transform-feats", ark(transforms), source, target, utt2spk=ark(utt2spk))
