"""Stage 1: dev and test with each noise added."""

from collections.abc import Iterator

from hushvote.corpora.corpus import CLEAN
from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import EVALUATED, Experiment


def units(experiment: Experiment) -> Iterator[Unit]:
    for condition in experiment.conditions:
        if not condition.noise:
            continue
        for name in EVALUATED:
            output = layout.data(layout.part(name, condition.name))
            inputs = {
                "speech": layout.data(layout.part(name, CLEAN)),
                "noise": f"{layout.noise(condition.noise)}/{name}.wav",
            }
            settings = {"name": condition.noise, "snr": condition.snr, "home": output}
            yield Unit(output, "hushvote.tasks.data:add_noise", inputs, settings)
