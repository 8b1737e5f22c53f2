"""The stand-alone steps as functions. Sound is float, shaped (frames,) or (frames, channels), with full scale at 1."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hushvote.arrays import Array, seeded
from hushvote.audio.mix import Noise, band_limit, mix
from hushvote.audio.reading import check_samples, in_blocks, to_our_rate
from hushvote.errors import UserError
from hushvote.frontends.models import find_models
from hushvote.frontends.own_rate import at_own_rate, enhance_channels
from hushvote.frontends.presets import shipped_preset
from hushvote.fusion import selection
from hushvote.fusion.learnt import LearntVote, read_vote
from hushvote.fusion.members import fuse_by, learn_from
from hushvote.fusion.rover import matched_among
from hushvote.fusion.rover import rover as fuse
from hushvote.fusion.selection import Choice
from hushvote.fusion.voting import BY_FREQUENCY, Voting
from hushvote.transcripts import wer, writing
from hushvote.transcripts.comparing import compare_systems
from hushvote.transcripts.hypotheses import Hypotheses, Text
from hushvote.transcripts.reading import read_hypotheses
from hushvote.transcripts.rewriting import as_scored
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.significance import Comparison
from hushvote.transcripts.wer import Errors
from hushvote.values import SNRS

__all__ = [
    "Choice",
    "Comparison",
    "Errors",
    "Hypotheses",
    "LearntVote",
    "UserError",
    "Voting",
    "align",
    "compare",
    "enhance",
    "learn_vote",
    "mix_noise",
    "read_hypotheses",
    "read_vote",
    "rover",
    "score",
    "select_subset",
    "write_hypotheses",
]


def _checked(samples: Array, name: str, *, most_dimensions: int) -> Array:
    samples = np.asarray(samples)
    if samples.dtype.kind != "f" or not 1 <= samples.ndim <= most_dimensions:
        shapes = "(frames,) or (frames, channels)" if most_dimensions > 1 else "(frames,)"
        raise UserError(f"{name} must be floats shaped {shapes}, not {samples.dtype} shaped {samples.shape}")
    if samples.ndim == 2 and not 0 < samples.shape[1] <= max(len(samples), 8):
        raise UserError(f"{name} is shaped {samples.shape}; the frames come first, so transpose it")
    check_samples(samples, name)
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
    denoiser = shipped_preset(method, listening=listening, changes=settings)
    hmms = find_models(Path(models) if models else None, denoiser.hmm_features).load()
    frames = samples[:, None] if samples.ndim == 1 else samples
    blocks = list(in_blocks(frames, int(rate)))
    before = to_our_rate(blocks, rate, frames.shape[1])
    (after,) = enhance_channels([before], denoiser, hmms)
    return np.concatenate([frames[:0], *at_own_rate(lambda: blocks, int(rate), before, after)]).reshape(samples.shape)


def mix_noise(speech: Array, noise: Array, snr: float | tuple[float, float], *, seed: int | str = 0) -> Array:
    """16 kHz mono speech with a stretch of the noise added, as in the recipe. `snr` is in dB, and may be a range."""
    speech, noise = _checked(speech, "the speech", most_dimensions=1), _checked(noise, "the noise", most_dimensions=1)
    ends = np.ravel(snr)
    if ends.dtype.kind not in "if" or len(ends) not in (1, 2) or not SNRS[0] <= ends[0] <= ends[-1] <= SNRS[1]:
        raise UserError(f"snr must be from {SNRS[0]} to {SNRS[1]} dB, as one number or (low, high), not {snr!r}")
    return mix(speech, Noise(band_limit(noise), "that was given"), (ends[0], ends[-1]), seeded(seed))


Transcript = Hypotheses | Text
Systems = Sequence[Transcript] | Mapping[str, Transcript]


def _hypotheses(words: Transcript, name: str) -> Hypotheses:
    if isinstance(words, Hypotheses):
        return replace(words, name=name) if words.name == "hypotheses" else words
    if not isinstance(words, Mapping):
        raise UserError(f"expected Hypotheses or {{id: words}}, not {type(words).__name__} {words!r:.80}")
    return Hypotheses.from_text(words, name)


def _named(systems: Mapping[str, Transcript]) -> dict[str, Hypotheses]:
    if not isinstance(systems, Mapping):
        raise UserError(f"expected {{name: hypotheses}}, not {type(systems).__name__}")
    return {name: _hypotheses(words, name) for name, words in systems.items()}


def _warn(notices: Iterable[str]) -> None:
    for message in notices:
        warnings.warn(message, stacklevel=3)


def _matched(references: Transcript, systems: Mapping[str, Transcript], scoring: Scoring) -> list[Hypotheses]:
    said, heard, notices = wer.matched(
        _hypotheses(references, "the reference"), list(_named(systems).values()), scoring
    )
    _warn(notices)
    return [said, *heard]


def score(
    references: Transcript, hypotheses: Transcript, *, normalise: str | None = None, case_sensitive: bool = False
) -> Errors:
    """The errors over all references. `normalise` is none, basic or english."""
    scoring = Scoring(normalise, case_sensitive)
    said, heard = _matched(references, {"the hypothesis": hypotheses}, scoring)
    return wer.score(said, heard, scoring)


def align(
    references: Transcript, hypotheses: Transcript, *, normalise: str | None = None, case_sensitive: bool = False
) -> dict[str, list[tuple[str, str]]]:
    """The pairs (said, heard) that `score` counts, with "" for a gap."""
    scoring = Scoring(normalise, case_sensitive)
    said, heard = _matched(references, {"the hypothesis": hypotheses}, scoring)
    pairs: dict[str, wer.Pairs] = {key: [] for key in said.spans}
    for each in wer.align(said, heard, scoring):
        pairs[each.key] += each.pairs
    return pairs


def compare(
    references: Transcript,
    a: Transcript,
    b: Transcript,
    speakers: Mapping[str, str] | None = None,
    *,
    normalise: str | None = None,
    case_sensitive: bool = False,
) -> Comparison:
    """A's WER minus B's, and how sure that is. Without `speakers`, {id: speaker}, each utterance counts as one."""
    scoring = Scoring(normalise, case_sensitive)
    said, first, second = _matched(references, {"a": a, "b": b}, scoring)
    return compare_systems(said, first, second, scoring, speakers)


def _members(systems: Systems) -> dict[str, Hypotheses]:
    """A list's systems are named by their places."""
    if isinstance(systems, Hypotheses):
        raise UserError("expected a list of systems, not Hypotheses")
    return _named(systems if isinstance(systems, Mapping) else {f"system {at}": s for at, s in enumerate(systems, 1)})


def learn_vote(
    references: Transcript,
    systems: Systems,
    speakers: Mapping[str, str] | None = None,
    *,
    text: Transcript | None = None,
    normalise: str | None = None,
) -> LearntVote:
    """A vote for `rover`, from the systems' words on dev. It has `.dev_wer`, cross-validated, and `.save(path)`."""
    said, context = _hypotheses(references, "the reference"), None if text is None else _hypotheses(text, "the text")
    vote, _, notices = learn_from(said, _members(systems), Scoring(normalise), speakers, context)
    _warn(notices)
    return vote


def rover(
    systems: Systems,
    voting: Voting | LearntVote = BY_FREQUENCY,
    *,
    weights: Sequence[float] | None = None,
    by_time: bool = False,
    split: bool = True,
    normalise: str | None = None,
    case_sensitive: bool = False,
) -> Hypotheses:
    """The systems' fusion. Under NIST's rules the earlier wins ties; a learnt vote brings its own settings."""
    if isinstance(voting, LearntVote):
        if weights is not None or by_time or normalise or case_sensitive:
            raise UserError("a learnt vote brings its own weights and normalisation, and aligns by words")
        fused, notices = fuse_by(voting, _members(systems))
        _warn(notices)
        return fused
    scoring = Scoring(normalise, case_sensitive)
    members, notices = matched_among(list(_members(systems).values()), scoring)
    _warn(notices)
    if scoring.rewrites:
        members = [as_scored(each, scoring) for each in members]
    return fuse(members, voting, weights=weights, by_time=by_time, split=split, case_sensitive=case_sensitive)


def select_subset(
    references: Transcript,
    dev: Mapping[str, Transcript],
    test: Mapping[str, Transcript] | None = None,
    *,
    size: int,
    normalise: str | None = None,
) -> Choice:
    """The named systems to fuse, by their WERs on dev and their diversity, which is measured on test if given.

    Its voting is NIST's. For ours, give its members to `learn_vote`.
    """
    said, on_test = _hypotheses(references, "the reference"), None if test is None else _named(test)
    choice, _, notices = selection.select_subset(said, _named(dev), on_test, size, Scoring(normalise))
    _warn(notices)
    return choice


def write_hypotheses(path: Path | str, hypotheses: Transcript) -> None:
    """In the format that the name stands for; else a CTM if the words have times, and Kaldi text if not."""
    writing.write_hypotheses(path, _hypotheses(hypotheses, "the hypotheses"))
