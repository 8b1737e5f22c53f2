"""Stage 6: the ladder from mono0a to tri3b, HD's matched tri3b, and their graphs."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.systems import HD_MATCHED, HD_MODEL


def units(experiment: Experiment) -> Iterator[Unit]:
    options, systems = experiment.options, experiment.systems
    if not systems.singles:
        return
    rungs = [
        ("mono0a", "monophones", None, (0, options.mono_gaussians), "cmn"),
        ("tri1", "deltas", "mono0a", options.tri1_size, "cmn"),
        ("tri2a", "deltas", "tri1", options.tri2_size, "cmn"),
        ("tri2b", "lda_mllt", "tri2a", options.tri2_size, "cmn"),
        ("tri3b", "speaker_adaptive", "tri2b", options.tri2_size, "cmn"),
    ]
    if systems.grid:  # HD keeps every frame in its place, so tri2a's alignments hold for its features too
        rungs.append(("tri2b-hd", "lda_mllt", "tri2a", options.tri2_size, HD_MATCHED))
        rungs.append((HD_MODEL, "speaker_adaptive", "tri2b-hd", options.tri2_size, HD_MATCHED))
    for name, recipe, previous, size, front_end in rungs:
        inputs = {
            **{table: f"{layout.data('train')}/{table}" for table in ("text", "utt2spk", "spk2utt")},
            "mfcc": [f"{layout.features(front_end, shard.path)}/feats.ark" for shard in experiment.training_shards],
            "lang": layout.LANG,
            **({"previous": layout.model(previous)} if previous else {}),
        }
        settings = {"recipe": recipe, "size": size, "effort": options.training_effort}
        yield Unit(layout.model(name), "hushvote.tasks.training:train", inputs, settings, tools=experiment.kaldi)
    for name in dict.fromkeys(single.model for single in systems.singles.values()):
        inputs = {"lang": layout.LANG_TEST, "model": layout.model(name)}
        yield Unit(layout.graph(name), "hushvote.tasks.lang:graph", inputs, tools=experiment.kaldi)
