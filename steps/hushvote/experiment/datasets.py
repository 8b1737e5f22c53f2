"""Speech in one condition, and the shards that jobs take of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hushvote.corpora.corpus import CLEAN, Utterance
from hushvote.corpora.datadir import by_speaker
from hushvote.files import safe_name
from hushvote.transcripts.scoring import Scoring

SECONDS_A_WORD = 0.4  # planning opens no sound, so work is estimated from the text


@dataclass(frozen=True)
class Condition:
    """As recorded, or with a noise that the recipe adds."""

    name: str
    noise: str | None = None
    snr: tuple[float, float] | None = None


@dataclass(frozen=True)
class Dataset:
    split: str  # train, dev or test
    condition: Condition

    @cached_property
    def name(self) -> str:
        return "train" if self == TRAINING_SET else f"{self.split}_{safe_name(self.condition.name)}"

    @cached_property
    def folder(self) -> Path:
        return Path("data", self.name)


TRAINING_SET = Dataset("train", Condition(CLEAN))
MULTI_TRAINING_SET = Dataset("train", Condition("multi"))
MULTI_COPIES = 3  # of the training set; the first stays clean


def copies_of(utterances: Sequence[Utterance]) -> list[Utterance]:
    """For multi-condition training. The number before an id or a speaker's name is the copy's."""
    copies = range(MULTI_COPIES)
    return [
        replace(each, id=f"{copy}-{each.id}", speaker=f"{copy}-{each.speaker}")
        for copy in copies
        for each in utterances
    ]


@dataclass(frozen=True)
class Shard:
    """Some speakers of a dataset. Shards follow from the data alone, so no result depends on --nj."""

    dataset: Dataset
    number: int
    speakers: tuple[str, ...]
    seconds: float  # roughly

    @cached_property
    def name(self) -> str:
        return f"{self.dataset.name}/{self.number}"


def rough_seconds(utterances: Sequence[Utterance]) -> float:
    return SECONDS_A_WORD * sum(len(each.words) + 1 for each in utterances)


def shards_of(dataset: Dataset, utterances: Sequence[Utterance], size: int) -> list[Shard]:
    groups: list[list[Utterance]] = [[]]
    for spoken in by_speaker(utterances).values():
        if groups[-1] and len(groups[-1]) + len(spoken) > size:
            groups.append([])
        groups[-1] += spoken
    return [
        Shard(dataset, number, tuple(by_speaker(group)), rough_seconds(group)) for number, group in enumerate(groups, 1)
    ]


@dataclass(frozen=True)
class Reference:
    text: Path
    utt2spk: Path


@dataclass(frozen=True)
class References:
    """What was said in each dataset, by its name, and the rules for scoring against that."""

    dev: dict[str, Reference]
    test: dict[str, Reference]
    scoring: Scoring

    @property
    def both(self) -> dict[str, Reference]:
        return self.dev | self.test
