"""Stage 3: the HMM paper's speech model combined with each noise model, at each SNR that will be needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hushvote.experiment import layout
from hushvote.experiment.experiment import Experiment
from hushvote.jobs.job import Job
from hushvote.stages.train_hmms import PAPER_KIND
lazy from hushvote.hmm.model import load_hmm
lazy from hushvote.hmm.pmc import combine, noise_gain


@dataclass(frozen=True, kw_only=True)
class CombineModels(Job):
    speech: Path
    noise: Path
    snrs: list[float]

    def run(self, out: Path) -> None:
        speech, noise = load_hmm(self.speech), load_hmm(self.noise)
        for snr in self.snrs:
            combine(speech, noise, noise_gain(snr)).save(out / f"{snr}.npz")


def jobs(experiment: Experiment) -> Iterator[Job]:
    for_decoding = sorted({snr for front_end in experiment.front_ends for snr in front_end.denoiser.combined_at})
    is_measured = any(denoiser.combined_at for denoiser in experiment.for_listening.values())
    for for_snr, noises, snrs in (
        (False, experiment.inputs.noises, for_decoding),
        (True, experiment.inputs.snr_noises, [experiment.options.snr_in] if is_measured else []),
    ):
        for noise in noises if snrs else ():
            yield CombineModels(
                output=layout.combined(noise.name, for_snr=for_snr),
                speech=layout.speech_hmm(PAPER_KIND) / "speech.npz",
                noise=layout.noise_hmm(PAPER_KIND, noise.name, for_snr=for_snr) / "noise.npz",
                snrs=snrs,
            )
