"""Stage 5: every front-end on every shard, kept as MFCCs."""

from collections.abc import Iterator
from dataclasses import replace

from hushvote.files import read_lines
from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment, Shard
from hushvote.pipeline.front_ends import with_front_end
from hushvote.pipeline.systems import HD_MATCHED, UNSEEN


def _unit(experiment: Experiment, name: str, shard: Shard, mfcc: list[str]) -> Unit:
    keep = "all" if experiment.options.keep_audio else experiment.sample_of(shard)
    settings = {"speakers": shard.speakers, "mfcc": mfcc, "keep": keep}
    inputs = {"data": layout.data(shard.part)}
    unit = Unit(
        layout.features(name, shard.path), "hushvote.tasks.features:enhance", inputs, settings, tools=experiment.kaldi
    )
    unit = with_front_end(unit, experiment, name, [noise.name for noise in experiment.inputs.noises])
    kind = experiment.systems.features_of(name)
    if name == UNSEEN and kind and shard.condition.noise:
        unit = replace(unit, inputs={**unit.inputs, "left_out": layout.noise_hmm(kind, shard.condition.noise)})
    # Settings of one method share their analysis, if they have the same models.
    shared = unit.settings["method"], kind
    stands_alone = name == UNSEEN or name in experiment.systems.own
    family = name if stands_alone else "-".join(filter(None, shared))
    return replace(unit, batch=layout.features(family, shard.path))


def units(experiment: Experiment) -> Iterator[Unit]:
    systems = experiment.systems
    mfcc = [
        option for _, line in read_lines(experiment.options.mfcc_config) if (option := line.partition("#")[0].strip())
    ]
    matched = [HD_MATCHED] * bool(systems.grid)
    for name in dict.fromkeys([*(single.front_end for single in systems.singles.values()), *matched]):
        training = experiment.training_shards if name in ("cmn", HD_MATCHED) else []
        yield from (_unit(experiment, name, shard, mfcc) for shard in (*training, *experiment.shards))
