"""The stages in order, and the entry point of their steps."""

import importlib
import sys
from types import ModuleType

from hushvote import cli
from hushvote.pipeline.config import describe_options

STAGES = (
    *("prepare_data", "make_conditions", "train_hmms", "combine_models", "measure_snr", "make_features"),
    *("train_asr", "decode", "fuse", "search_subsets", "make_report"),
)


def planner(number: int) -> ModuleType:
    return importlib.import_module(f"hushvote.pipeline.{STAGES[number]}")


def title(number: int) -> str:
    return str(planner(number).__doc__)


def usage(program: str, numbers: range) -> str:
    stages = "\n".join(f"  {title(number)}" for number in numbers)
    return f"usage: {program} [--name value ...]\n\n{stages}\n\nOptions, with [defaults]:\n{describe_options()}"


def run_step(name: str) -> None:
    number = STAGES.index(name)
    if {"--help", "-h"} & set(sys.argv[1:]):
        print(usage(f"{name}.py", range(number, number + 1)))
    else:
        from hushvote.pipeline.execution import run_stage

        cli.run(lambda: run_stage(number, sys.argv[1:]))
