"""Stage 7: lattices, then each system's hypotheses at the weights that dev prefers, then HD's best setting."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment, Shard
from hushvote.pipeline.systems import HD_MATCHED, Single


def _decoder_inputs(single: Single, shard: Shard) -> dict[str, str]:
    features = layout.features(single.front_end, shard.path)
    model = {"model": layout.model(single.model), "graph": layout.graph(single.model)}
    return model | {"mfcc": f"{features}/feats.ark", "spk2utt": f"{features}/spk2utt"}


def units(experiment: Experiment) -> Iterator[Unit]:
    options, systems = experiment.options, experiment.systems
    first = {"lm_weight": options.lm_weight, "first_search": options.first_search, "first_passes": options.first_passes}
    last = first | {"lattice_search": options.lattice_search, "lattice_beam": options.lattice_beam}

    for shard in experiment.shards if systems.grid else ():
        inputs = _decoder_inputs(Single(HD_MATCHED, "tri3b-hd"), shard)
        yield Unit(
            layout.decode(HD_MATCHED, shard.path),
            "hushvote.tasks.decoding:first_pass",
            inputs,
            first,
            tools=experiment.kaldi,
        )

    for name, single in systems.singles.items():
        lattices = {shard.path: layout.decode(name, shard.path) for shard in experiment.shards}
        for shard in experiment.shards:
            inputs = _decoder_inputs(single, shard)
            if name in systems.grid:
                inputs["supervision"] = layout.decode(HD_MATCHED, shard.path)
            yield Unit(lattices[shard.path], "hushvote.tasks.decoding:decode", inputs, last, tools=experiment.kaldi)
        yield Unit(
            layout.system(name),
            "hushvote.tasks.tuning:tune",
            {
                "lattices": lattices,
                "references": experiment.references,
                "lang": layout.LANG_TEST,
                "model": layout.model(single.model),
            },
            {"lm_weight": options.lm_weight, "penalty": options.word_penalty},
            tools=experiment.kaldi,
        )

    for name, task in (("hd", "choose_on_dev"), ("hd-star", "choose_on_start_of_test")):
        if name in systems.recognised:
            members = {
                "members": {each: layout.system(each) for each in systems.grid},
                "references": experiment.references,
            }
            yield Unit(layout.system(name), f"hushvote.tasks.choosing:{task}", members)
