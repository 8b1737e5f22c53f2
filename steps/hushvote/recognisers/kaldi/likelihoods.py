"""A Kaldi model's likelihoods, as one matrix product for each block of frames."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.hmm.densities import expand, sum_components
from hushvote.recognisers.kaldi.programs import call

BLOCK = 256


@dataclass(frozen=True)
class Gmms:
    coefficients: Array  # (Gaussians, 2D + 1)
    bounds: Array  # where each pdf's Gaussians start, and the last one's end
    pdfs: Array  # by transition id
    is_silence: Array  # likewise

    def log_likelihoods(self, frames: Array) -> Array:
        """What gmm-compute-likes gives. Shapes: (T, D) to (T, pdfs)."""
        likelihoods = np.empty((len(frames), len(self.bounds) - 1), np.float32)
        for start in range(0, len(frames), BLOCK):
            terms = self.coefficients @ expand(frames[start : start + BLOCK])
            likelihoods[start : start + BLOCK] = sum_components(terms, self.bounds)[0].T
        return likelihoods


def _beside(model: Path) -> Path:
    return model.with_name(f"{model.name}.npz")


def export_gmms(model: Path, lang: Path) -> None:
    """Store a Kaldi model's Gaussians beside it, for `load_gmms`."""
    text = call("gmm-copy", model, "-", binary=False).decode()

    def numbers(tag: str) -> list[Array]:
        return [np.array(block.split(), np.float32) for block in re.findall(rf"<{tag}>\s*\[([^\]]*)\]", text)]

    constants = numbers("GCONSTS")
    bounds = np.cumsum([0, *map(len, constants)])
    scaled_means, precisions = (
        np.concatenate(numbers(tag)).reshape(bounds[-1], -1) for tag in ("MEANS_INVVARS", "INV_VARS")
    )
    coefficients = np.column_stack([scaled_means, -0.5 * precisions, np.maximum(np.concatenate(constants), -1e20)])

    pdfs, is_silence = [0], [False]
    for state in call("show-transitions", lang / "phones.txt", model).decode().split("Transition-state")[1:]:
        phone, pdf = re.findall(r"phone = (\S+) .* pdf = (\d+)", state)[0]
        pdfs += [int(pdf)] * state.count("Transition-id")
        is_silence += [phone in ("SIL", "SPN")] * state.count("Transition-id")
    np.savez(_beside(model), coefficients=coefficients, bounds=bounds, pdfs=pdfs, is_silence=is_silence)


def load_gmms(model: Path) -> Gmms:
    with np.load(_beside(model)) as stored:
        return Gmms(**stored)
