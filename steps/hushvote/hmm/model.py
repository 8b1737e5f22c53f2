"""An ergodic GMM-HMM as plain data, and its file."""

import zipfile
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.errors import UserError
from hushvote.files import replacing
from hushvote.hmm.densities import coefficients
from hushvote.hmm.features import Features

FORMAT = 1
PARAMETERS = ("start", "transitions", "weights", "means", "variances")


@dataclass(frozen=True, eq=False)
class Hmm:
    """λ of eq. 10, with N states of M diagonal Gaussians."""

    start: Array  # (N,)
    transitions: Array  # (N, N)
    weights: Array  # (N, M)
    means: Array  # (N, M, D)
    variances: Array  # (N, M, D)
    features: Features

    @cached_property
    def coefficients(self) -> Array:
        return coefficients(self.weights, self.means, self.variances)

    def save(self, path: Path) -> None:
        parameters = {name: getattr(self, name) for name in PARAMETERS}
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, format=FORMAT, features=astuple(self.features), **parameters)


def load_hmm(path: Path) -> Hmm:
    try:
        with np.load(path) as stored:
            version = stored["format"]
            if version == FORMAT:
                length, hop, bands, knee, floor = stored["features"].tolist()
                features = Features(int(length), int(hop), int(bands), knee, floor)
                return Hmm(**{name: stored[name] for name in PARAMETERS}, features=features)
    except ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile:
        raise UserError(f"{path} is not a hushvote model") from None
    raise UserError(f"{path} has model format {version}; upgrade hushvote to use it")
