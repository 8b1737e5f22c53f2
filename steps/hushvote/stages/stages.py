"""The stages in order, and the entry point of their steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import ModuleType

from hushvote.experiment.experiment import Experiment
from hushvote.experiment.options import describe_options
from hushvote.jobs.job import Job
from hushvote.stages import (
    combine_models,
    decode,
    fuse,
    make_conditions,
    make_features,
    make_report,
    measure_snr,
    prepare_data,
    search_subsets,
    train_asr,
    train_hmms,
)


@dataclass(frozen=True)
class Stage:
    module: ModuleType  # whose name its step and its script in local/ share
    jobs: Callable[[Experiment], Iterable[Job]]

    @property
    def step(self) -> str:
        return self.module.__name__.rpartition(".")[2]

    @property
    def title(self) -> str:
        return str(self.module.__doc__).partition("\n")[0]


STAGES = (
    Stage(prepare_data, prepare_data.jobs),
    Stage(make_conditions, make_conditions.jobs),
    Stage(train_hmms, train_hmms.jobs),
    Stage(combine_models, combine_models.jobs),
    Stage(measure_snr, measure_snr.jobs),
    Stage(make_features, make_features.jobs),
    Stage(train_asr, train_asr.jobs),
    Stage(decode, decode.jobs),
    Stage(fuse, fuse.jobs),
    Stage(search_subsets, search_subsets.jobs),
    Stage(make_report, make_report.jobs),
)


def usage(program: str, stages: Iterable[Stage]) -> str:
    titles = "\n".join(f"  {stage.title}" for stage in stages)
    return (
        f"usage: {program} [--name value ...]   (defaults are in [brackets])\n{describe_options()}\n\nStages:\n{titles}"
    )
