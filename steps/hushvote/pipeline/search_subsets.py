"""Stage 9: subsets of HD's settings by WER and diversity, and `best` from all single systems."""

from collections.abc import Iterator

from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.best import best_units
from hushvote.pipeline.experiment import Experiment
from hushvote.pipeline.systems import DELTAS

PLAN, SUMMARY = f"{layout.SUBSETS}/plan", f"{layout.SUBSETS}/summary"


def wanted_deltas(experiment: Experiment) -> list[str]:
    return [name for name in DELTAS if name in experiment.systems.recognised]


def units(experiment: Experiment) -> Iterator[Unit]:
    if "best" in experiment.systems.recognised:
        yield from best_units(experiment)
    if not wanted_deltas(experiment):
        return
    grid = experiment.contest(experiment.systems.grid)
    yield Unit(
        PLAN, "hushvote.tasks.subsets:plan_search", grid, {"size": experiment.options.subset_size} | experiment.scoring
    )
    searches = {part: f"{layout.SUBSETS}/{part}" for part in experiment.references}
    for part, data in experiment.references.items():
        yield Unit(
            searches[part],
            "hushvote.tasks.subsets:search",
            {**grid, "references": {part: data}, "plan": PLAN},
            experiment.scoring,
        )
    yield Unit(SUMMARY, "hushvote.tasks.subsets:summarise", {"plan": PLAN, "searches": searches})
    for name in wanted_deltas(experiment):
        yield Unit(
            layout.system(name),
            "hushvote.tasks.subsets:fuse_pick",
            {**grid, "summary": SUMMARY},
            {"pick": name} | experiment.scoring,
        )
