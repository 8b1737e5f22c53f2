"""What a unit needs in order to run a front-end."""

from dataclasses import replace

from hushvote.frontends.presets import module_of, settings_of
from hushvote.jobs.unit import Input, Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.train_hmms import PAPER_KIND

MODELS = "hushvote.tasks.models"
EXTERNAL = "hushvote.frontends.external"


def with_front_end(unit: Unit, experiment: Experiment, name: str, noises: list[str], *, for_snr: bool = False) -> Unit:
    """The unit, with the front-end's settings, code and models. The HMM methods get the models of `noises`."""
    if own := experiment.systems.own.get(name):
        return replace(
            unit,
            settings={**unit.settings, "method": "external", "variant": {"command": own.command}},
            modules=(EXTERNAL,),
            tools=(*unit.tools, *map(str, own.files)),
            notes={"folder": str(experiment.options.caller)},
        )
    preset = experiment.systems.presets[name]
    models: dict[str, Input] = {}
    if kind := preset.get("features"):
        models["speech_hmm"] = layout.speech_hmm(kind)
        models["noise_hmms"] = [layout.noise_hmm(kind, noise, for_snr=for_snr) for noise in sorted(noises)]
        if kind == PAPER_KIND:
            models["combined"] = [layout.combined(noise, for_snr=for_snr) for noise in sorted(noises)]
    return replace(
        unit,
        inputs={**unit.inputs, **models},
        settings={**unit.settings, "method": preset["method"], "variant": settings_of(preset)},
        modules=(module_of(preset["method"]), *[MODELS] * bool(models)),
    )
