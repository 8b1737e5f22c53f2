"""The units of `best`: a fusion, a second pass that adapts to its words, and a fusion of both passes."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.decode import decoding_unit, tuning_unit
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.systems import UNSEEN

FUSE = "hushvote.tasks.best:fuse_best"
DECODE_AGAIN = "hushvote.tasks.cross_adapting:decode_again"


def best_units(experiment: Experiment) -> Iterator[Unit]:
    systems = experiment.systems
    singles = [name for name in systems.singles if name != UNSEEN and name not in systems.own]
    if systems.crossed:
        yield Unit(layout.FIRST_FUSION, FUSE, experiment.contest(singles), experiment.scoring)
    for name, single in systems.crossed.items():
        for shard in experiment.shards:
            fused = f"{layout.FIRST_FUSION}/{shard.part}.ctm"
            yield decoding_unit(experiment, name, single, shard, DECODE_AGAIN, lang=layout.LANG_TEST, fused=fused)
        yield tuning_unit(experiment, name, single)
    yield Unit(layout.system("best"), FUSE, experiment.contest([*singles, *systems.crossed]), experiment.scoring)
