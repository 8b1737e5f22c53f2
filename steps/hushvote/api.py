"""The stand-alone steps as functions. Sound is float, shaped (frames,) or (frames, channels), with full scale at 1."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.io import BLOCK_SECONDS, to_our_rate
from hushvote.audio.mix import Noise, band_limit, mix
from hushvote.bounds import SNRS
from hushvote.errors import UserError
from hushvote.frontends.any_form import Enhancer, at_own_rate
from hushvote.fusion import ctm, selection, wer
from hushvote.fusion.ctm import Hypotheses, read_hypotheses
from hushvote.fusion.rover import rover as fuse
from hushvote.fusion.selection import Choice
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.fusion.wer import Errors, Text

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


def _text(words: Hypotheses | Text) -> Text:
    if not isinstance(words, Hypotheses | Mapping):
        raise UserError(f"expected Hypotheses or {{id: words}}, not {type(words).__name__} {words!r:.80}")
    return words.text if isinstance(words, Hypotheses) else words


def _hypotheses(words: Hypotheses | Text) -> Hypotheses:
    return words if isinstance(words, Hypotheses) else Hypotheses.from_text(_text(words))


def _named(systems: Mapping[str, Hypotheses | Text]) -> dict[str, Hypotheses]:
    if not isinstance(systems, Mapping):
        raise UserError(f"expected {{name: hypotheses}}, not {type(systems).__name__}")
    return {name: _hypotheses(words) for name, words in systems.items()}


def score(references: Hypotheses | Text, hypotheses: Hypotheses | Text, **options: bool) -> Errors:
    """The errors over all references. Case is ignored unless `case_sensitive`."""
    return wer.score(_text(references), _text(hypotheses), **options)


def align(
    references: Hypotheses | Text, hypotheses: Hypotheses | Text, **options: bool
) -> dict[str, list[tuple[str, str]]]:
    """The pairs (said, heard) that `score` counts, with "" for a gap."""
    return wer.align(_text(references), _text(hypotheses), **options)


def rover(systems: Sequence[Hypotheses | Text], voting: Voting = BY_FREQUENCY, **options: Any) -> Hypotheses:
    """The systems' fusion; the earlier wins ties. The options are `weights`, `by_time`, `split`, `case_sensitive`."""
    if isinstance(systems, Hypotheses | Mapping):
        raise UserError(f"expected a list of systems, not {type(systems).__name__}")
    return fuse(list(map(_hypotheses, systems)), voting, **options)


def select_subset(
    references: Hypotheses | Text,
    dev: Mapping[str, Hypotheses | Text],
    test: Mapping[str, Hypotheses | Text] | None = None,
    *,
    size: int,
) -> Choice:
    """The named systems to fuse, by their WERs on dev and their diversity, which is measured on test if given."""
    return selection.select_subset(_text(references), _named(dev), None if test is None else _named(test), size=size)


def write_hypotheses(path: Path | str, hypotheses: Hypotheses | Text) -> None:
    """A CTM if the words have times, else Kaldi text."""
    ctm.write_hypotheses(path, _hypotheses(hypotheses))
