"""Stage 2: a speech HMM and one HMM for each noise, in each kind of features that a front-end needs."""

from collections.abc import Iterator

from hushvote.frontends.presets import LISTENING
from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment

PAPER_KIND = "cepstra"


def kinds(experiment: Experiment, *, for_snr: bool) -> list[str]:
    systems = experiment.systems
    front_ends = (
        list(systems.snr_methods.values()) if for_snr else [each.front_end for each in systems.singles.values()]
    )
    if not for_snr and "hmm-mmse" in systems.singles:
        front_ends.append(LISTENING)  # so that exp/hmm serves steps/enhance.py with either preset
    return sorted({kind for name in front_ends if (kind := systems.features_of(name))})


def units(experiment: Experiment) -> Iterator[Unit]:
    options, inputs = experiment.options, experiment.inputs
    for kind in sorted({*kinds(experiment, for_snr=False), *kinds(experiment, for_snr=True)}):
        size = options.speech_hmm if kind == PAPER_KIND else options.mmse_speech_hmm
        settings = {"kind": kind, "size": size, "iterations": options.hmm_iterations}
        yield Unit(
            layout.speech_hmm(kind),
            "hushvote.tasks.hmms:train_speech",
            {"speech": experiment.hmm_speech("train")},
            settings,
        )

    for for_snr, noises in ((False, inputs.noises), (True, inputs.snr_noises)):
        for kind, name in ((kind, noise.name) for kind in kinds(experiment, for_snr=for_snr) for noise in noises):
            paper_size = (1, 1) if name in options.stationary_noises else options.noise_hmm
            size = paper_size if kind == PAPER_KIND else options.mmse_noise_hmm
            yield Unit(
                layout.noise_hmm(kind, name, for_snr=for_snr),
                "hushvote.tasks.hmms:train_noise",
                {"noise": f"{layout.noise(name, for_snr=for_snr)}/model.wav"},
                {"kind": kind, "size": size, "iterations": options.hmm_iterations},
            )
