"""Stage 9: subsets of HD's settings by WER and diversity, and `best` from all single systems."""

from collections.abc import Iterator

from hushvote.jobs.unit import Input, Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.systems import DELTAS, UNSEEN

SUMMARY = f"{layout.SUBSETS}/summary"


def wanted_deltas(experiment: Experiment) -> list[str]:
    return [name for name in DELTAS if name in experiment.systems.recognised]


def units(experiment: Experiment) -> Iterator[Unit]:
    systems, references = experiment.systems, experiment.references
    if "best" in systems.recognised:
        members = {name: layout.system(name) for name in systems.singles if name != UNSEEN and name not in systems.own}
        yield Unit(
            layout.system("best"), "hushvote.tasks.best:fuse_best", {"members": members, "references": references}
        )
    if not wanted_deltas(experiment):
        return
    grid = {"members": {name: layout.system(name) for name in systems.grid}, "references": references}
    plan = f"{layout.SUBSETS}/plan"
    yield Unit(plan, "hushvote.tasks.subsets:plan_search", grid, {"size": experiment.options.subset_size})
    searches = {part: f"{layout.SUBSETS}/{part}" for part in references}
    for part, output in searches.items():
        inputs: dict[str, Input] = {"members": grid["members"], "references": {part: references[part]}, "plan": plan}
        yield Unit(output, "hushvote.tasks.subsets:search", inputs)
    yield Unit(SUMMARY, "hushvote.tasks.subsets:summarise", {"plan": plan, "searches": searches})
    for name in wanted_deltas(experiment):
        yield Unit(
            layout.system(name), "hushvote.tasks.subsets:fuse_pick", {**grid, "summary": SUMMARY}, {"pick": name}
        )
