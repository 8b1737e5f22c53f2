"""Transcribing with nothing trained: the recogniser alone, and where there is noise, a vote with shipped weights."""

from dataclasses import dataclass, replace
from pathlib import Path

from hushvote.commands import Command
from hushvote.errors import UserError
from hushvote.frontends.denoiser import Denoiser, Speaker
from hushvote.frontends.enhancing import enhance_speakers
from hushvote.frontends.models import find_models
from hushvote.frontends.presets import read_presets, shipped_preset
from hushvote.fusion.evidence import NOT_ENGLISH, share_in_english
from hushvote.fusion.learnt import LearntVote, gives_confidences, read_vote
from hushvote.paths import SHIPPED
from hushvote.recognisers.ready_made import HF, CommandRecogniser, Pretrained, ReadyMade, find_pretrained
from hushvote.transcribing.recordings import System
from hushvote.transcribing.speech import CLEAN_DB, STEADY_DB, is_made_up, level_range, mean_confidence
from hushvote.transcripts.hypotheses import Hypotheses

VOTE = "best"  # --system's value for the vote
SURE = 0.97  # a mean confidence that further passes would not better
MOSTLY_ENGLISH = 0.6  # of the words; heavy noise leaves a CTC model more


def shipped_vote(kind: str) -> Path:
    return SHIPPED / f"votes/{kind}.json"


def denoiser_of(member: str) -> Denoiser:
    """A shipped vote's members are presets, perhaps with a share of the noisy signal, as in `wf+0.2`."""
    preset, _, share = member.partition("+")
    return shipped_preset(preset, changes={"add_back": float(share or 0)})


def recognise_after(denoiser: Denoiser, recogniser: ReadyMade, speakers: list[Speaker]) -> Hypotheses:
    models = find_models(None, denoiser.hmm_features).load()
    return recogniser.recognise(version for (version,) in enhance_speakers(speakers, [denoiser], models))


def _only(speakers: list[Speaker], keys: set[str]) -> list[Speaker]:
    kept = ({key: samples for key, samples in speaker.items() if key in keys} for speaker in speakers)
    return list(filter(None, kept))


def _batch_seconds(recogniser: ReadyMade) -> float:
    """A command has to start again for each batch."""
    return 60 if isinstance(recogniser, Pretrained) else 1800


@dataclass(frozen=True)
class Single(System):
    denoiser: Denoiser
    recogniser: ReadyMade
    batch_seconds: float

    def __call__(self, speakers: list[Speaker]) -> Hypotheses:
        return recognise_after(self.denoiser, self.recogniser, speakers)


@dataclass(frozen=True)
class Voted(System):
    """The vote's first member is the recogniser alone."""

    vote: LearntVote
    recogniser: ReadyMade
    batch_seconds: float

    def _vote_for(self, passes: list[Hypotheses]) -> LearntVote:
        """What it has learnt about English words, and about confidences, does not hold everywhere."""
        vote = self.vote
        if share_in_english([word for each in passes for word in vote.scoring.words(each.words)]) < MOSTLY_ENGLISH:
            weights, calibration = (each | {NOT_ENGLISH: 0.0} for each in (vote.weights, vote.calibration))
            vote = replace(vote, weights=weights, calibration=calibration, word_weights={})
        return vote if any(map(gives_confidences, passes)) else replace(vote, has_confidences=[False] * len(passes))

    def __call__(self, speakers: list[Speaker]) -> Hypotheses:
        ranges = {key: level_range(samples) for speaker in speakers for key, samples in speaker.items()}
        if not (audible := _only(speakers, {key for key in ranges if ranges[key] > STEADY_DB})):
            return Hypotheses.of({})
        first = self.recogniser.recognise(audible)
        words = {key: first.words_of(key) for key in first.spans}
        doubtful = {key for key in words if ranges[key] < CLEAN_DB and not mean_confidence(words[key]) > SURE}
        if doubtful:
            passes = [Hypotheses.of({key: words[key] for key in doubtful})]
            for member in self.vote.members[1:]:
                passes.append(recognise_after(denoiser_of(member), self.recogniser, _only(speakers, doubtful)))
            fused = self._vote_for(passes).fuse(passes)
            words |= {key: fused.words_of(key) for key in doubtful}
        return Hypotheses.of({key: each for key, each in words.items() if not is_made_up(each, ranges[key])})


def untrained_system(recogniser: str, language: str, system: str) -> System:
    """From the options' values."""
    if system not in ("", VOTE, *read_presets()):
        raise UserError(f"with --recogniser, --system is {VOTE} or a front-end among {', '.join(read_presets())}")
    model: ReadyMade = CommandRecogniser(name="", command=Command(recogniser, (), str(Path.cwd())))
    if recogniser.startswith(HF):
        model = find_pretrained("", recogniser.removeprefix(HF), language, may_download=True)
    if system not in ("", VOTE):
        return Single(shipped_preset(system), model, _batch_seconds(model))
    is_ctc = isinstance(model, Pretrained) and not model.is_whisper
    return Voted(read_vote(shipped_vote("ctc" if is_ctc else "whisper")), model, _batch_seconds(model))
