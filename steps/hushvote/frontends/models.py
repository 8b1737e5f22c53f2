"""The HMMs that a front-end is given."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from hushvote.errors import UserError
from hushvote.files import visible_files
from hushvote.hmm.features import KINDS
from hushvote.hmm.model import Hmm, load_hmm


@dataclass(frozen=True, eq=False)
class Models:
    speech: Hmm
    noises: tuple[Hmm, ...]
    combined: tuple[dict[float, Hmm], ...] = ()  # for each noise, its PMC models by SNR, if they are already made


def load_models(folder: Path | None, kind: str) -> Models:
    """The models with this kind of features below a folder: speech.npz, and any others as noises."""
    paths = [path for path in visible_files(folder) if path.suffix == ".npz"] if folder else []
    fitting = {path: model for path in paths if (model := load_hmm(path)).features == KINDS[kind]}
    speech = [path for path in fitting if path.name == "speech.npz"]
    noises = tuple(model for path, model in fitting.items() if path not in speech)
    if len(speech) > 1:
        raise UserError(f"{folder} holds more than one speech model: {speech[0]} and {speech[1]}")
    # hmm-mmse learns a noise model from the recording itself; the paper's method cannot.
    if not speech or (kind == "cepstra" and not noises):
        where = Path(folder or "DIR", kind)  # apart from any speech.npz of other features
        lacking = [] if speech else [["CLEAN_SPEECH", f"{where}/speech.npz"]]
        lacking += [] if noises else [["--noise", "true", "NOISE.wav", f"{where}/NOISE.npz"]]
        raise UserError(
            f"this method needs --models DIR, with speech and noise models of {kind} features. "
            "A run that uses the method leaves them in exp/hmm, or train them:"
            + "".join(f"\n  hushvote train_hmm --features {kind} {shlex.join(rest)}" for rest in lacking)
        )
    return Models(fitting[speech[0]], noises)
