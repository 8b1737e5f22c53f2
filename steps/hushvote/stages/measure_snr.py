"""Stage 4: the HMM paper's experiment, with the other front-ends and the method's ceiling beside it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

lazy import numpy as np
lazy from pystoi import stoi

from hushvote.audio.source import RATE
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.errors import UserError
from hushvote.experiment import layout
from hushvote.experiment.experiment import Experiment
from hushvote.files import write_json
from hushvote.frontends.cmn import Unchanged
from hushvote.frontends.denoiser import Denoiser, Speaker
from hushvote.frontends.hmm import HmmFilter
from hushvote.frontends.models import ModelFiles
from hushvote.jobs.job import Job
from hushvote.values import NOTE
lazy from hushvote.arrays import Array, seeded
lazy from hushvote.audio.level import mean_power, snr, without_offset
lazy from hushvote.audio.mix import Noise, scale_noise
lazy from hushvote.audio.reading import read
lazy from hushvote.frontends.enhancing import enhance_speakers
lazy from hushvote.frontends.filters.hmm_wiener import from_true_spectra

SHORTEST = 2.5 * RATE  # shorter utterances are left out, unless that would leave none
Pairs = dict[str, tuple["Array", "Array"]]  # one speaker's clean and noisy utterances


@dataclass(frozen=True)
class Trial:
    """Test speech with one noise at one plain SNR, over whole utterances."""

    speech: Path
    noise: Path
    noise_name: str
    snr_in: float

    def speakers(self) -> Iterator[Pairs]:
        utterances, noise = read_sound_data_dir(self.speech), Noise(read(self.noise), self.noise_name)
        lengths = {each.id: len(samples) for each in utterances if (samples := read(each.source)).any()}
        if not (chosen := {key for key, length in lengths.items() if length > SHORTEST} or lengths.keys()):
            raise UserError(f"{self.speech} is silent")
        for group in by_speaker(each for each in utterances if each.id in chosen).values():
            pairs = {}
            for each in group:
                clean = without_offset(read(each.source))
                drawn = noise.draw(len(clean), seeded(each.id, noise.name))
                pairs[each.id] = clean, clean + scale_noise(mean_power(clean), drawn, self.snr_in)
            yield pairs

    def record(self, out: Path, enhanced: Iterable[Speaker]) -> None:
        """Write the mean scores, and the first utterance for the paper's figures."""
        scores: list[tuple[float, ...]] = []
        by_speaker = []  # the output SNR of each utterance
        for pairs, outputs in zip(self.speakers(), enhanced):
            for key, (clean, noisy) in pairs.items():
                if not scores:
                    np.savez(out / "example.npz", clean=clean, noisy=noisy, enhanced=outputs[key], rate=RATE)
                scores.append((snr(clean, noisy), snr(clean, outputs[key]), stoi(clean, outputs[key], RATE)))
            by_speaker.append([snr_out for _, snr_out, _ in scores[-len(pairs) :]])
        means = dict(zip(("snr_in", "snr_out", "stoi"), np.mean(scores, axis=0).tolist()))
        write_json(out / "scores.json", means | {"by_speaker": by_speaker})


@dataclass(frozen=True, kw_only=True)
class Measure(Job):
    method: str = field(metadata=NOTE)
    about: str = field(metadata=NOTE)
    trial: Trial
    denoiser: Denoiser
    models: ModelFiles = field(default_factory=ModelFiles)

    def run(self, out: Path) -> None:
        mixtures = ({key: noisy for key, (_, noisy) in pairs.items()} for pairs in self.trial.speakers())
        versions = enhance_speakers(mixtures, [self.denoiser], self.models.load(), out)
        self.trial.record(out, (speaker for (speaker,) in versions))


@dataclass(frozen=True, kw_only=True)
class MeasureCeiling(Measure):
    """An oracle: the HMM paper's filter, built from the true speech and noise spectra."""

    denoiser: HmmFilter

    def run(self, out: Path) -> None:
        speakers = self.trial.speakers()
        self.trial.record(
            out, ({key: from_true_spectra(*pair, self.denoiser) for key, pair in pairs.items()} for pairs in speakers)
        )


def jobs(experiment: Experiment) -> Iterator[Measure]:
    noises, snr = [noise.name for noise in experiment.inputs.snr_noises], experiment.options.snr_in
    for noise in noises if experiment.for_listening else ():
        trial = Trial(experiment.hmm_speech("test"), layout.noise(noise, for_snr=True) / "test.wav", noise, snr)
        yield Measure(
            output=layout.snr_result("noisy", noise),
            method="noisy",
            about="the input",
            trial=trial,
            denoiser=Unchanged(),
        )
        for method, denoiser in experiment.for_listening.items():
            output, about, modelled = layout.snr_result(method, noise), denoiser.about, noises
            if isinstance(denoiser, HmmFilter):  # the paper's experiment alone is told the noise and its level
                yield MeasureCeiling(
                    output=layout.snr_result(f"{method}-oracle", noise),
                    method=f"{method}-oracle",
                    about=f"{method}'s filter built from the true spectra, and so its ceiling",
                    trial=trial,
                    denoiser=denoiser,
                )
                denoiser, about, modelled = (
                    replace(denoiser, snrs=(snr,)),
                    f"{about}, told the noise and its level",
                    [noise],
                )
            models = experiment.model_files(denoiser, modelled, for_snr=True)
            yield Measure(
                output=output,
                work=1 + 200 * denoiser.work,
                method=method,
                about=about,
                trial=trial,
                denoiser=denoiser,
                models=models,
            )
