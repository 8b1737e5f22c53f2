"""Stage 10: tables, figures and the report."""

from collections.abc import Iterator

from hushvote.frontends.presets import settings_of
from hushvote.jobs.unit import Input, Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import EVALUATED, Experiment
from hushvote.pipeline.measure_snr import measurements
from hushvote.pipeline.provenance import provenance
from hushvote.pipeline.search_subsets import SUMMARY, wanted_deltas
from hushvote.places import CONF, PACKAGE

SAMPLES = 3


def _samples(experiment: Experiment, systems: dict[str, str]) -> Unit:
    first_shards = [shard for shard in experiment.shards if experiment.sample_of(shard)]
    noisy = first_shards[1:] or first_shards
    shards = noisy[:: -(-len(noisy) // SAMPLES)]
    front_ends = dict.fromkeys(single.front_end for single in experiment.systems.singles.values())
    inputs = {
        "audio": {f"{shard.part} {name}": layout.features(name, shard.path) for shard in shards for name in front_ends},
        "systems": systems,
        "references": experiment.references,
    }
    chosen = [[shard.part, shard.condition.name, *experiment.sample_of(shard)] for shard in shards]
    return Unit(
        layout.SAMPLES, "hushvote.tasks.samples:gather_samples", inputs, {"chosen": chosen} | experiment.scoring
    )


def units(experiment: Experiment) -> Iterator[Unit]:
    corpora, names = experiment.inputs.corpora, experiment.systems.recognised
    systems = {name: layout.system("cmn" if name == "tri3b" else name) for name in names}
    inputs: dict[str, Input] = {
        "systems": systems,
        "snr": [layout.snr_result(method, noise) for method, noise in measurements(experiment)],
        "published": str(CONF / "published.toml"),
    }
    if systems:
        yield _samples(experiment, systems)
        inputs["samples"] = layout.SAMPLES
    if wanted_deltas(experiment):
        inputs["subsets"] = SUMMARY
    facts = {
        "corpus": corpora[0].name,
        "snr_corpus": corpora[-1].name,
        "synthetic_speech": corpora[0].synthetic,
        "synthetic_noise": any(not noise.clips for noise in experiment.inputs.noises + experiment.inputs.snr_noises),
        "conditions": [
            vars(each) | {"parts": {name: layout.part(name, each.name) for name in EVALUATED}}
            for each in experiment.conditions
        ],
        "measurements": measurements(experiment),
        "hd_grid": {name: settings_of(experiment.systems.presets[name]) for name in experiment.systems.grid},
        "own_front_ends": list(experiment.systems.own),
        "shared_speakers": corpora[0].shared_speakers("test"),
        "stale_stages": experiment.stale_stages,
    }
    templates = tuple(map(str, sorted((PACKAGE / "report/templates").iterdir())))
    notes = {"provenance": provenance(experiment.options)}
    yield Unit(layout.RESULTS, "hushvote.tasks.results:report", inputs, {"facts": facts}, tools=templates, notes=notes)
