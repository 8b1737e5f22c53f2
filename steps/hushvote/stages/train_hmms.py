"""Stage 2: a speech HMM and one HMM for each noise, in each kind of features that a front-end needs."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.experiment import layout
from hushvote.experiment.experiment import Experiment
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.models import shipped_speech
from hushvote.jobs.job import Job
lazy from hushvote.audio.reading import read
lazy from hushvote.hmm.features import KINDS
lazy from hushvote.hmm.training import train_noise_hmm, train_speech_hmm

PAPER_KIND = "cepstra"


@dataclass(frozen=True, kw_only=True)
class TrainSpeechHmm(Job):
    speech: Path
    kind: str
    size: tuple[int, int]
    iterations: int

    def run(self, out: Path) -> None:
        groups = by_speaker(read_sound_data_dir(self.speech)).values()
        speakers = ((read(each.source) for each in group) for group in groups)
        train_speech_hmm(speakers, KINDS[self.kind], self.size, self.iterations).save(out / "speech.npz")


@dataclass(frozen=True, kw_only=True)
class CopySpeechHmm(Job):
    """For a corpus without a training set."""

    model: Path

    def run(self, out: Path) -> None:
        shutil.copyfile(self.model, out / "speech.npz")


@dataclass(frozen=True, kw_only=True)
class TrainNoiseHmm(Job):
    noise: Path
    kind: str
    size: tuple[int, int]
    iterations: int

    def run(self, out: Path) -> None:
        train_noise_hmm(read(self.noise), KINDS[self.kind], self.size, self.iterations).save(out / "noise.npz")


def _kinds(denoisers: Iterable[Denoiser]) -> list[str]:
    return sorted({kind for each in denoisers if (kind := each.hmm_features)})


def jobs(experiment: Experiment) -> Iterator[Job]:
    options, inputs = experiment.options, experiment.inputs
    # With the models for listening, exp/hmm serves steps/enhance.py with either preset.
    listening = experiment.for_listening.values()
    kinds = _kinds([*(front_end.denoiser for front_end in experiment.front_ends), *listening])
    for kind in kinds:
        if not any("train" in corpus.sets for corpus in inputs.corpora):
            yield CopySpeechHmm(output=layout.speech_hmm(kind), model=shipped_speech(kind))
            continue
        yield TrainSpeechHmm(
            output=layout.speech_hmm(kind),
            work=30,
            speech=experiment.hmm_speech("train"),
            kind=kind,
            size=options.speech_hmm if kind == PAPER_KIND else options.mmse_speech_hmm,
            iterations=options.hmm_iterations,
        )
    for for_snr, noises, needed in ((False, inputs.noises, kinds), (True, inputs.snr_noises, _kinds(listening))):
        for kind in needed:
            for noise in noises:
                paper_size = (1, 1) if noise.name in options.stationary_noises else options.noise_hmm
                yield TrainNoiseHmm(
                    output=layout.noise_hmm(kind, noise.name, for_snr=for_snr),
                    noise=layout.noise(noise.name, for_snr=for_snr) / "model.wav",
                    kind=kind,
                    size=paper_size if kind == PAPER_KIND else options.mmse_noise_hmm,
                    iterations=options.hmm_iterations,
                )
