"""Stage 10: tables, figures and the report."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hushvote.corpora.corpus import CLEAN
from hushvote.experiment import layout
from hushvote.experiment.datasets import Condition, Dataset
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import Decoded, FrontEnd, Fusion, KaldiModel, Shown, System, decoded_in
from hushvote.frontends.external import External
from hushvote.jobs.job import Job
from hushvote.paths import CONF, PACKAGE
from hushvote.report.facts import ConditionFacts, Facts, Measurement, SystemFacts
from hushvote.stages import measure_snr, search_subsets
from hushvote.stages.provenance import provenance
from hushvote.stages.samples import GatherSamples, Listenable
from hushvote.values import NOTE
lazy from hushvote.report.documents import write_report
lazy from hushvote.report.results import Results


@dataclass(frozen=True, kw_only=True)
class WriteReport(Job):
    facts: Facts
    templates: list[Path]
    provenance: dict[str, str] = field(metadata=NOTE)

    def run(self, out: Path) -> None:
        write_report(Results(self.facts), self.provenance, out)


def _is_there(experiment: Experiment, path: Path) -> bool:
    """A run that goes on from stale stages reports what it finds."""
    return not experiment.stale_stages or path.exists()


def _systems(experiment: Experiment) -> list[System]:
    systems = experiment.systems
    if experiment.stale_stages and experiment.catalogue.wants_the_usual:
        found = [name for name in experiment.catalogue.entries if (layout.system(name) / "errors.json").exists()]
        systems = list(dict.fromkeys([*systems, *experiment.catalogue.available(found, "")]))
    return [system for system in systems if _is_there(experiment, system.folder / "errors.json")]


def _has_heard_the_noise(system: Decoded, experiment: Experiment) -> str:
    has_its_model = system.front_end.denoiser.hmm_features and not system.front_end.unseen
    recogniser = system.recogniser
    if experiment.inputs.adds_noise and (has_its_model or (isinstance(recogniser, KaldiModel) and recogniser.is_multi)):
        return "yes"
    is_ours = isinstance(recogniser, KaldiModel) and not isinstance(system.front_end.denoiser, External)
    return "no" if is_ours else "unknown"


def _system_facts(system: System, experiment: Experiment) -> SystemFacts:
    decoded = list(decoded_in([system]))
    heard = {_has_heard_the_noise(each, experiment) for each in decoded}
    return SystemFacts(
        name=system.name,
        about=system.about,
        folder=system.folder,
        is_oracle=system.is_oracle,
        is_single=system.is_single,
        is_ranked=system.shown is Shown.EVERYWHERE,
        trained_on=" + ".join(sorted({each.recogniser.trained_on for each in decoded})),
        heard_noise=next(answer for answer in ("yes", "unknown", "no") if answer in heard),
        front_end=system.front_end.name if isinstance(system, Decoded) else "",
    )


def _signal_files(front_end: FrontEnd, condition: Condition, experiment: Experiment) -> list[Path]:
    test = Dataset("test", condition)
    shards = experiment.shards_of(test) if test in experiment.datasets and experiment.clean_original(test) else []
    files = [layout.features(front_end.name, shard.name) / "signal.json" for shard in shards]
    return [file for file in files if _is_there(experiment, file)]


def _condition_facts(condition: Condition, systems: list[System], experiment: Experiment) -> ConditionFacts:
    front_ends = dict.fromkeys(system.front_end for system in systems if isinstance(system, Decoded))
    return ConditionFacts(
        name=condition.name,
        snr=condition.snr,
        datasets={each.split: each.name for each in experiment.datasets if each.condition == condition},
        signal={each.name: files for each in front_ends if (files := _signal_files(each, condition, experiment))},
    )


def _samples(systems: list[System], tests: list[Dataset], experiment: Experiment) -> GatherSamples:
    ranked = [system for system in systems if system.shown is Shown.EVERYWHERE and not system.is_oracle]
    singles = [system for system in ranked if system.is_single]
    datasets = {}
    for dataset in [each for each in tests if each.condition.name != CLEAN] or tests:
        front_ends = {
            each.name: (each.front_end.denoiser, experiment.models_in(each.front_end, dataset.condition))
            for each in decoded_in(singles)
        }
        datasets[dataset.name] = Listenable(
            dataset.condition, dataset.folder, experiment.clean_original(dataset), front_ends
        )
    return GatherSamples(
        output=layout.SAMPLES,
        work=10,
        datasets=datasets,
        systems={system.name: system.folder for system in systems},
        singles=[system.name for system in singles],
        votes=[system.name for system in ranked if isinstance(system, Fusion)],
        scoring=experiment.references.scoring,
    )


def jobs(experiment: Experiment) -> Iterator[Job]:
    inputs, systems = experiment.inputs, _systems(experiment)
    tests = [dataset for dataset in experiment.datasets if dataset.split == "test" and systems]
    if systems:
        yield _samples(systems, tests, experiment)
    summaries = [folder / "summary" for folder in search_subsets.searches(experiment).values()]
    names = {system.name for system in systems}
    facts = Facts(
        corpus=inputs.corpora[0].name,
        snr_corpus=inputs.corpora[-1].name,
        is_synthetic_speech=inputs.corpora[0].synthetic,
        is_synthetic_noise=any(not noise.clips for noise in inputs.noises + inputs.snr_noises),
        shared_speakers=inputs.corpora[0].shared_speakers("test"),
        notices=inputs.corpora[0].notices,
        stale_stages=experiment.stale_stages,
        shares_first_passes=any(system.shares_first_passes for system in experiment.decoded),
        normalise=experiment.options.normalise or "none",
        systems=[_system_facts(system, experiment) for system in systems if system.shown is not Shown.NEVER],
        baselines=[system.name for system in experiment.baselines],
        conditions=[_condition_facts(each, systems, experiment) for each in experiment.conditions],
        hd_grid={name: each.parameters for name, each in experiment.catalogue.grid.items() if name in names},
        measurements=[
            Measurement(
                job.method, job.about, job.trial.noise_name, job.output, isinstance(job, measure_snr.MeasureCeiling)
            )
            for job in measure_snr.jobs(experiment)
            if _is_there(experiment, job.output)
        ],
        subsets=summaries[0] if summaries and _is_there(experiment, summaries[0]) else None,
        samples=layout.SAMPLES if systems else None,
        papers=CONF / "papers.toml",
    )
    yield WriteReport(
        output=layout.RESULTS,
        work=10,
        facts=facts,
        templates=sorted((PACKAGE / "report/templates").iterdir()),
        provenance=provenance(experiment.request),
    )
