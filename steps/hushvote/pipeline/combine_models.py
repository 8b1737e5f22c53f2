"""Stage 3: the speech HMM combined with each noise HMM, at each g that will be needed."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.train_hmms import PAPER_KIND, kinds


def units(experiment: Experiment) -> Iterator[Unit]:
    for for_snr, noises, snrs in (
        (False, experiment.inputs.noises, experiment.systems.presets["hmm"].get("snrs", [])),
        (True, experiment.inputs.snr_noises, [experiment.options.snr_in]),
    ):
        for noise in noises if PAPER_KIND in kinds(experiment, for_snr=for_snr) else ():
            inputs = {
                "speech": layout.speech_hmm(PAPER_KIND),
                "noise": layout.noise_hmm(PAPER_KIND, noise.name, for_snr=for_snr),
            }
            yield Unit(
                layout.combined(noise.name, for_snr=for_snr),
                "hushvote.tasks.pmc:combine_models",
                inputs,
                {"snrs": snrs},
            )
