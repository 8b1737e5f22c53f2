"""Listening samples, with their sound and spectrograms packed into the page."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.image import imsave

from hushvote.arrays import Array
from hushvote.audio.reading import read
from hushvote.audio.stft import Stft, power
from hushvote.files import read_json

RANGE_DB = 70
STFT = Stft(320, 160)


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _decibels(path: Path) -> Array:
    return 10 * np.log10(power(STFT.analyse(np.pad(read(path), STFT.length))).T + 1e-12)


def load_samples(folder: Path) -> list[dict[str, Any]]:
    """Each sample's versions become its `sounds`, each with the systems that heard it. They share one colour scale."""
    samples = read_json(folder / "samples.json")
    for sample in samples:
        levels = {version["file"]: _decibels(folder / version["file"]) for version in sample["versions"]}
        top, sample["sounds"] = max(level.max() for level in levels.values()), []
        for file, level in levels.items():
            picture = io.BytesIO()
            imsave(picture, level, vmin=top - RANGE_DB, vmax=top, cmap="magma", origin="lower", format="jpeg")
            sample["sounds"].append(
                {
                    "picture": data_uri(picture.getvalue(), "image/jpeg"),
                    "sound": data_uri((folder / file).read_bytes(), "audio/flac"),
                    "versions": [each for each in sample["versions"] if each["file"] == file and each["system"]],
                }
            )
    return samples
