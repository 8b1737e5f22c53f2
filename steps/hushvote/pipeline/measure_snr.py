"""Stage 4: the HMM paper's experiment, with the other front-ends and the method's ceiling beside it."""

from collections.abc import Iterator
from dataclasses import replace

from hushvote.frontends.presets import settings_of
from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.front_ends import with_front_end


def measurements(experiment: Experiment) -> list[tuple[str, str]]:
    """Each method and noise."""
    methods = list(experiment.systems.snr_methods)
    methods = [*["noisy"] * bool(methods), *methods, *["hmm-oracle"] * ("hmm" in methods)]
    return [(method, noise.name) for noise in experiment.inputs.snr_noises for method in methods]


def units(experiment: Experiment) -> Iterator[Unit]:
    systems, snr = experiment.systems, experiment.options.snr_in
    for method, noise in measurements(experiment):
        inputs = {"speech": experiment.hmm_speech("test"), "noise": f"{layout.noise(noise, for_snr=True)}/test.wav"}
        unit = Unit(
            layout.snr_result(method, noise), "hushvote.tasks.snr:measure", inputs, {"name": noise, "snr_in": snr}
        )
        if method == "hmm-oracle":
            settings = {**unit.settings, "variant": settings_of(systems.presets["hmm"])}
            yield replace(unit, task="hushvote.tasks.snr_ceiling:measure_ceiling", settings=settings)
        elif method == "hmm":  # the paper's experiment alone is told the noise and g
            unit = with_front_end(unit, experiment, "hmm", [noise], for_snr=True)
            yield replace(unit, settings={**unit.settings, "variant": unit.settings["variant"] | {"snrs": [snr]}})
        else:
            every_noise = [each.name for each in experiment.inputs.snr_noises]
            yield with_front_end(unit, experiment, systems.snr_methods.get(method, "cmn"), every_noise, for_snr=True)
