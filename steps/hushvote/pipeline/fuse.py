"""Stage 8: inter-system ROVER."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.systems import INTER_SYSTEM


def units(experiment: Experiment) -> Iterator[Unit]:
    for name, members in INTER_SYSTEM.items():
        if name in experiment.systems.recognised:
            inputs, settings = experiment.contest(members), {"with_confidences": name != "wfr"} | experiment.scoring
            yield Unit(layout.system(name), "hushvote.tasks.fusing:fuse", inputs, settings)
