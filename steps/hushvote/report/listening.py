"""Listening samples, with their sound and spectrograms packed into the page."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.image import imsave
from scipy.io import wavfile
from scipy.signal import spectrogram

from hushvote.files import read_json

RANGE_DB = 70


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _decibels(path: Path) -> Any:
    samples = np.pad(wavfile.read(path)[1].astype(np.float32), 256)
    return 10 * np.log10(spectrogram(samples, window="hann", nperseg=320, noverlap=224)[2] + 1e-3)


def load_samples(folder: Path) -> list[dict[str, Any]]:
    """An utterance's spectrograms share one colour scale, so that they can be compared."""
    samples = read_json(folder / "samples.json")
    for sample in samples:
        levels = [_decibels(folder / version["file"]) for version in sample["versions"]]
        top = max(level.max() for level in levels)
        for version, level in zip(sample["versions"], levels):
            picture = io.BytesIO()
            imsave(picture, level, vmin=top - RANGE_DB, vmax=top, cmap="magma", origin="lower", format="jpeg")
            version["picture"] = data_uri(picture.getvalue(), "image/jpeg")
            version["sound"] = data_uri((folder / version["file"]).read_bytes(), "audio/wav")
    return samples
