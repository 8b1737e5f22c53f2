"""The stand-alone steps as functions. Sound is float, shaped (frames,) or (frames, channels), with full scale at 1."""

from pathlib import Path
from typing import Any

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.io import BLOCK_SECONDS, to_our_rate
from hushvote.audio.mix import Noise, band_limit, mix
from hushvote.bounds import SNRS
from hushvote.errors import UserError
from hushvote.frontends.any_form import Enhancer, at_own_rate
from hushvote.fusion.ctm import Hypotheses, read_hypotheses, write_hypotheses
from hushvote.fusion.rover import rover
from hushvote.fusion.selection import Choice, select_subset
from hushvote.fusion.voting import Voting
from hushvote.fusion.wer import Errors, align, score

__all__ = [
    "Choice",
    "Errors",
    "Hypotheses",
    "UserError",
    "Voting",
    "align",
    "enhance",
    "mix_noise",
    "read_hypotheses",
    "rover",
    "score",
    "select_subset",
    "write_hypotheses",
]


def _checked(samples: Array, name: str, *, most_dimensions: int) -> Array:
    samples = np.asarray(samples)
    if samples.dtype.kind != "f" or not 1 <= samples.ndim <= most_dimensions:
        shapes = "(frames,)" + " or (frames, channels)" * (most_dimensions > 1)
        raise UserError(f"{name} must be floats shaped {shapes}, not {samples.dtype} shaped {samples.shape}")
    if samples.ndim == 2 and not 0 < samples.shape[1] <= max(len(samples), 8):
        raise UserError(f"{name} is shaped {samples.shape}; the frames come first, so transpose it")
    if not np.isfinite(samples).all():
        raise UserError(f"{name} holds samples that are NaN or infinite")
    return np.ascontiguousarray(samples, np.float32)


def enhance(
    samples: Array,
    rate: int,
    method: str,
    *,
    models: Path | str | None = None,
    listening: bool = False,
    **settings: Any,
) -> Array:
    """The denoised sound, in the same shape. `settings` change the method's constants in conf/frontends.toml."""
    samples = _checked(samples, "the sound", most_dimensions=2)
    if rate != int(rate) or rate < 1000:
        raise UserError(f"the rate must be a whole number of Hz, at least 1000, not {rate}")
    enhancer = Enhancer(method, listening=listening, models=Path(models) if models else None, changes=settings)
    frames, step = samples[:, None] if samples.ndim == 1 else samples, BLOCK_SECONDS * int(rate)
    blocks = [frames[start : start + step] for start in range(0, len(frames), step)]
    before = to_our_rate(blocks, rate, frames.shape[1])
    (after,) = enhancer([before])
    return np.concatenate([frames[:0], *at_own_rate(lambda: blocks, int(rate), before, after)]).reshape(samples.shape)


def mix_noise(speech: Array, noise: Array, snr: float | tuple[float, float], *, seed: int | str = 0) -> Array:
    """16 kHz mono speech with a stretch of the noise added, as in the recipe. `snr` is in dB, and may be a range."""
    speech, noise = _checked(speech, "the speech", most_dimensions=1), _checked(noise, "the noise", most_dimensions=1)
    ends = np.ravel(snr)
    if ends.dtype.kind not in "if" or len(ends) not in (1, 2) or not SNRS[0] <= ends[0] <= ends[-1] <= SNRS[1]:
        raise UserError(f"snr must be from {SNRS[0]} to {SNRS[1]} dB, as one number or (low, high), not {snr!r}")
    return mix(speech, Noise(band_limit(noise), "that was given"), (ends[0], ends[-1]), seeded(seed))
