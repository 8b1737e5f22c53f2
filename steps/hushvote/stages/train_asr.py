"""Stage 6: acoustic models from mono0a to tri3b, the last two again for HD and for noise, and their graphs."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hushvote.corpora.datadir import read_fields
from hushvote.experiment import layout
from hushvote.experiment.datasets import MULTI_COPIES
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import KaldiModel
from hushvote.files import write_lines
from hushvote.jobs.job import Job
from hushvote.recognisers.kaldi.settings import Size, Training
from hushvote.stages.kaldi_job import KaldiJob
from hushvote.stages.make_features import mfcc_options
lazy from hushvote.recognisers.kaldi.graph import make_graph
lazy from hushvote.recognisers.kaldi.training import Trainer, TrainingData

MULTI_EFFORT = 0.5  # those models start from good alignments, and have more data for each iteration


@dataclass(frozen=True, kw_only=True)
class TrainModel(KaldiJob):
    mfcc: list[Path]
    mfcc_options: list[str]
    text: Path
    utt2spk: Path
    spk2utt: Path
    lang: Path
    aligned_by: Path | None
    training: Training
    size: Size
    copies: int  # of each utterance in the data
    effort: float

    def run(self, out: Path) -> None:
        data = TrainingData(out / "mfcc.ark", self.utt2spk, self.spk2utt, read_fields(self.text), self.copies)
        with data.mfcc.open("wb") as joined:
            for shard in self.mfcc:
                with shard.open("rb") as archive:
                    shutil.copyfileobj(archive, joined)
        Trainer(data, self.lang, out, size=self.size, effort=self.effort).train(self.training, self.aligned_by)
        data.mfcc.unlink()
        write_lines(out / "mfcc.conf", self.mfcc_options)


@dataclass(frozen=True, kw_only=True)
class MakeGraph(KaldiJob):
    lang: Path
    model: Path

    def run(self, out: Path) -> None:
        make_graph(self.lang, self.model, out)


def jobs(experiment: Experiment) -> Iterator[Job]:
    for model in experiment.kaldi_models:
        dataset = experiment.training_set(model)
        shards = experiment.shards_of(dataset)
        yield TrainModel(
            output=layout.model(model.name),
            work=sum(shard.seconds for shard in shards) / 50,
            mfcc=[layout.features(model.front_end.name, shard.name) / "feats.ark" for shard in shards],
            mfcc_options=mfcc_options(experiment),
            text=dataset.folder / "text",
            utt2spk=dataset.folder / "utt2spk",
            spk2utt=dataset.folder / "spk2utt",
            lang=layout.LANG,
            aligned_by=layout.model(model.aligned_by.name) if model.aligned_by else None,
            training=model.training,
            size=model.size,
            copies=MULTI_COPIES if model.is_multi else 1,
            effort=max(experiment.options.training_effort * (MULTI_EFFORT if model.is_multi else 1), 0.05),
        )
    for name in dict.fromkeys(
        system.recogniser.name for system in experiment.decoded if isinstance(system.recogniser, KaldiModel)
    ):
        yield MakeGraph(output=layout.graph(name), work=3, lang=layout.LANG_TEST, model=layout.model(name))
