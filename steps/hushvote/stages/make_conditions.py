"""Stage 1: dev and test with each noise added."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hushvote.corpora.datadir import read_sound_data_dir
from hushvote.experiment import layout
from hushvote.experiment.datasets import rough_seconds
from hushvote.experiment.experiment import Experiment
from hushvote.jobs.job import Job
from hushvote.stages.prepare_data import write_dataset


@dataclass(frozen=True, kw_only=True)
class AddNoise(Job):
    speech: Path
    noise: Path
    noise_name: str  # which seeds the mixtures, with each utterance's id
    snr: tuple[float, float]

    def run(self, out: Path) -> None:
        from hushvote.arrays import seeded
        from hushvote.audio.mix import Noise, mix
        from hushvote.audio.reading import read

        noise, utterances = Noise(read(self.noise), self.noise_name), read_sound_data_dir(self.speech)
        write_dataset(
            out,
            self.output,
            utterances,
            lambda each: mix(read(each.source), noise, self.snr, seeded(each.id, noise.name)),
        )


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
