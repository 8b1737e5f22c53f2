"""A Kaldi model's likelihoods, as one matrix product for each block of frames."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import vectorised
from hushvote.hmm.densities import expand
from hushvote.recognisers.kaldi.programs import call

FRAMES_AT_ONCE, PDFS_AT_ONCE = 1024, 32  # so that the Gaussians' terms stay in the processor's cache


@vectorised
def _log_add(a: np.float32, b: np.float32) -> np.float32:
    """log(exp(a) + exp(b)) to within 0.003, by a polynomial, which costs a fraction of the exponentials."""
    near = max(np.float32(1) - abs(a - b) * np.float32(1 / 12), np.float32(0))
    cubed = near * near * near
    return max(a, b) + cubed * cubed * (np.float32(0.36887) + near * (np.float32(1.83726) * near - np.float32(1.51042)))


@vectorised
def _add_gaussians(terms: Array, bounds: Array, likelihoods: Array) -> None:
    """From log terms (Gaussians, T) to (T, pdfs). Each pdf's first row is overwritten."""
    for pdf in range(len(bounds) - 1):
        total = terms[bounds[pdf]]
        for gaussian in range(bounds[pdf] + 1, bounds[pdf + 1]):
            row = terms[gaussian]
            for t in range(len(total)):
                total[t] = _log_add(total[t], row[t])
    for t in range(len(likelihoods)):
        for pdf in range(len(bounds) - 1):
            likelihoods[t, pdf] = terms[bounds[pdf], t]


@dataclass(frozen=True)
class Gmms:
    coefficients: Array  # (Gaussians, 2D + 1)
    bounds: Array  # where each pdf's Gaussians start, and the last one's end
    pdfs: Array  # by transition id
    is_silence: Array  # likewise

    def log_likelihoods(self, frames: Array) -> Array:
        """What gmm-compute-likes gives. Shapes: (T, D) to (T, pdfs)."""
        likelihoods = np.empty((len(frames), len(self.bounds) - 1), np.float32)
        for start in range(0, len(frames), FRAMES_AT_ONCE):
            expanded, rows = expand(frames[start : start + FRAMES_AT_ONCE]), likelihoods[start : start + FRAMES_AT_ONCE]
            for first in range(0, rows.shape[1], PDFS_AT_ONCE):
                bounds = self.bounds[first : first + PDFS_AT_ONCE + 1]
                terms = self.coefficients[bounds[0] : bounds[-1]] @ expanded
                _add_gaussians(terms, bounds - bounds[0], rows[:, first : first + PDFS_AT_ONCE])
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
