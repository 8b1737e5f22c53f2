"""Stage 7: lattices, then each system's hypotheses at the weights that dev prefers, then HD's best setting."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment, Shard
from hushvote.pipeline.systems import HD_MATCHED, HD_MODEL, Single

SUPERVISE, DECODE = "hushvote.tasks.decoding:supervise", "hushvote.tasks.decoding:decode"
FIRST_PASS_OPTIONS = ("lm_weight", "first_passes", "first_search", "first_stride")
LATTICE_OPTIONS = ("lattice_search", "lattice_beam")


def decoding_unit(experiment: Experiment, name: str, single: Single, shard: Shard, task: str, **more: str) -> Unit:
    """`more` are the inputs that only this task takes."""
    features = layout.features(single.front_end, shard.path)
    inputs = {"model": layout.model(single.model), "graph": layout.graph(single.model), **more}
    inputs |= {"mfcc": f"{features}/feats.ark", "spk2utt": f"{features}/spk2utt"}
    options = FIRST_PASS_OPTIONS if task == SUPERVISE else FIRST_PASS_OPTIONS + LATTICE_OPTIONS
    settings = {each: getattr(experiment.options, each) for each in options}
    return Unit(layout.decode(name, shard.path), task, inputs, settings, tools=experiment.kaldi)


def tuning_unit(experiment: Experiment, name: str, single: Single) -> Unit:
    lattices = {shard.path: layout.decode(name, shard.path) for shard in experiment.shards}
    return Unit(
        layout.system(name),
        "hushvote.tasks.tuning:tune",
        {
            "lattices": lattices,
            "references": experiment.references,
            "lang": layout.LANG_TEST,
            "model": layout.model(single.model),
        },
        {"lm_weight": experiment.options.lm_weight, "penalty": experiment.options.word_penalty} | experiment.scoring,
        tools=experiment.kaldi,
    )


def units(experiment: Experiment) -> Iterator[Unit]:
    systems = experiment.systems
    for shard in experiment.shards if systems.grid else ():
        yield decoding_unit(experiment, HD_MATCHED, Single(HD_MATCHED, HD_MODEL), shard, SUPERVISE)
    for name, single in systems.singles.items():
        for shard in experiment.shards:
            shared = {"supervision": layout.decode(HD_MATCHED, shard.path)} if name in systems.grid else {}
            yield decoding_unit(experiment, name, single, shard, DECODE, **shared)
        yield tuning_unit(experiment, name, single)

    for name, task in (("hd", "choose_on_dev"), ("hd-star", "choose_on_start_of_test")):
        if name in systems.recognised:
            yield Unit(
                layout.system(name),
                f"hushvote.tasks.choosing:{task}",
                experiment.contest(systems.grid),
                experiment.scoring,
            )
