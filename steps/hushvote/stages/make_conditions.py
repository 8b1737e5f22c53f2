"""Stage 1: dev and test with each noise added, and the multi-condition training set."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hushvote.corpora.corpus import Utterance
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.experiment import layout
from hushvote.experiment.datasets import MULTI_COPIES, MULTI_TRAINING_SET, TRAINING_SET, copies_of, rough_seconds
from hushvote.experiment.experiment import Experiment
from hushvote.jobs.job import Job
from hushvote.stages.prepare_data import write_dataset
lazy from hushvote.arrays import Array, seeded
lazy from hushvote.audio.mix import Noise, mix
lazy from hushvote.audio.reading import read

MILDER_DB = 5  # training reaches so far above the test's SNRs, towards clean speech


@dataclass(frozen=True, kw_only=True)
class AddNoise(Job):
    speech: Path
    noise: Path
    noise_name: str  # which seeds the mixtures, with each utterance's id
    snr: tuple[float, float]

    def run(self, out: Path) -> None:
        noise, utterances = Noise(read(self.noise), self.noise_name), read_sound_data_dir(self.speech)
        write_dataset(
            out,
            self.output,
            utterances,
            lambda each: mix(read(each.source), noise, self.snr, seeded(each.id, noise.name)),
        )


@dataclass(frozen=True, kw_only=True)
class MixTrainingSet(Job):
    """A clean copy of the training set, and copies in which the speakers take the noises in turn."""

    speech: Path
    noises: dict[str, Path]  # their `model` parts, which share no sample with dev or test
    snr: tuple[float, float]

    def run(self, out: Path) -> None:
        clean = read_sound_data_dir(self.speech)
        noises, speakers, utterances = (
            [Noise(read(path), name) for name, path in self.noises.items()],
            by_speaker(clean),
            copies_of(clean),
        )
        noise_of: dict[str, Noise | None] = {}
        for copy in range(1, MULTI_COPIES):
            first = (copy - 1) * len(noises) // (MULTI_COPIES - 1)  # so that a speaker's copies differ
            noise_of |= {f"{copy}-{name}": noises[turn % len(noises)] for turn, name in enumerate(speakers, first)}

        def sound(each: Utterance) -> Array:
            noise = noise_of.get(each.speaker)
            return mix(read(each.source), noise, self.snr, seeded(each.id, noise.name)) if noise else read(each.source)

        write_dataset(out, self.output, utterances, sound)


def jobs(experiment: Experiment) -> Iterator[Job]:
    for dataset in experiment.datasets:
        noise, snr, speech = dataset.condition.noise, dataset.condition.snr, experiment.clean_original(dataset)
        if noise and snr and speech:
            yield AddNoise(
                output=dataset.folder,
                work=rough_seconds(experiment.utterances(dataset)) / 300,
                speech=speech,
                noise=layout.noise(noise) / f"{dataset.split}.wav",
                noise_name=noise,
                snr=snr,
            )
    if any(model.is_multi for model in experiment.kaldi_models):
        snrs = experiment.options.snr
        yield MixTrainingSet(
            output=MULTI_TRAINING_SET.folder,
            work=rough_seconds(experiment.utterances(MULTI_TRAINING_SET)) / 300,
            speech=TRAINING_SET.folder,
            noises={
                name: layout.noise(name) / "model.wav"
                for name in sorted(each.name for each in experiment.inputs.noises)
            },
            snr=(min(low for low, _ in snrs), max(high for _, high in snrs) + MILDER_DB),
        )
