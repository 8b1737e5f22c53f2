"""The HMMs that a front-end is given. Planning holds their paths, and only loading them needs numpy."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hushvote.errors import UserError
from hushvote.files import visible_files
from hushvote.paths import SHIPPED
lazy from hushvote.hmm.features import KINDS
lazy from hushvote.hmm.model import load_hmm

if TYPE_CHECKING:  # the dataclass would load a lazy import at once
    from hushvote.hmm.model import Hmm


@dataclass(frozen=True, eq=False)
class Models:
    speech: Hmm
    noises: tuple[Hmm, ...] = ()
    combined: tuple[dict[float, Hmm], ...] = ()  # for each noise, its PMC models by SNR, if they are already made


@dataclass(frozen=True)
class ModelFiles:
    """Empty for the methods that need no models."""

    speech: Path | None = None
    noises: tuple[Path, ...] = ()
    combined: tuple[Path, ...] = ()  # for each noise, a folder of its PMC models
    left_out: Path | None = None  # a noise model not to use, nor any copy of it

    def load(self) -> Models | None:
        if not self.speech:
            return None
        excluded = self.left_out.read_bytes() if self.left_out else None
        kept = [index for index, path in enumerate(self.noises) if path.read_bytes() != excluded]
        combined = [self.combined[index].glob("*.npz") for index in kept] if self.combined else []
        return Models(
            load_hmm(self.speech),
            tuple(load_hmm(self.noises[index]) for index in kept),
            tuple({float(path.stem): load_hmm(path) for path in paths} for paths in combined),
        )


def shipped_speech(kind: str) -> Path:
    return SHIPPED / kind / "speech.npz"


def find_models(folder: Path | None, kind: str | None) -> ModelFiles:
    """The models with this kind of features below a folder: speech.npz, or else ours, and any others as noises."""
    if not kind:
        return ModelFiles()
    paths = [path for path in visible_files(folder) if path.suffix == ".npz"] if folder else []
    fitting = [path for path in paths if load_hmm(path).features == KINDS[kind]]
    speech = [path for path in fitting if path.name == "speech.npz"]
    noises = tuple(path for path in fitting if path not in speech)
    if len(speech) > 1:
        raise UserError(f"{folder} holds more than one speech model: {speech[0]} and {speech[1]}")
    # hmm-mmse learns a noise model from the recording itself; the paper's method cannot.
    if not noises and (kind == "cepstra" or (folder and not speech)):
        target = Path(folder or "DIR", kind, "NOISE.npz")  # apart from any model of other features
        raise UserError(
            f"this method needs --models DIR with a model of {kind} features. "
            "A run that uses the method leaves them in exp/hmm, or train one for your noise:"
            f"\n  hushvote train_hmm --features {kind} --noise true NOISE.wav {shlex.quote(str(target))}"
        )
    return ModelFiles(speech[0] if speech else shipped_speech(kind), noises)
