"""Loading a front-end's HMMs from the work directory."""

from collections.abc import Sequence
from pathlib import Path

from hushvote.frontends.models import Models
from hushvote.hmm.model import load_hmm


def load(
    speech_hmm: Path, noise_hmms: Sequence[Path], combined: Sequence[Path] = (), left_out: Path | None = None
) -> Models:
    """`left_out` takes along any other model of the same recording, which is the same file."""
    excluded = (left_out / "noise.npz").read_bytes() if left_out else None
    kept = [index for index, folder in enumerate(noise_hmms) if (folder / "noise.npz").read_bytes() != excluded]
    return Models(
        load_hmm(speech_hmm / "speech.npz"),
        tuple(load_hmm(noise_hmms[index] / "noise.npz") for index in kept),
        tuple(
            {float(path.stem): load_hmm(path) for path in combined[index].glob("*.npz")} for index in kept if combined
        ),
    )
