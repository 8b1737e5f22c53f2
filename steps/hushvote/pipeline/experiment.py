"""Everything that the stages plan from. It follows from the options and the corpus's text files alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hushvote.corpora.corpus import CLEAN, Corpus
from hushvote.corpora.datadir import by_speaker
from hushvote.pipeline import layout
from hushvote.pipeline.inputs import Inputs
from hushvote.pipeline.options import Options
from hushvote.pipeline.systems import Systems
from hushvote.tools import find

EVALUATED = ("dev", "test")


@dataclass(frozen=True)
class Condition:
    name: str
    noise: str | None = None  # None if the recipe adds none
    snr: tuple[float, float] | None = None


@dataclass(frozen=True)
class Shard:
    """Some speakers of one set in one condition."""

    set: str
    condition: Condition
    number: int
    speakers: tuple[str, ...]

    @cached_property
    def part(self) -> str:
        return layout.part(self.set, self.condition.name)

    @property
    def path(self) -> str:
        return f"{self.part}/{self.number}"


class Experiment:
    def __init__(self, options: Options, inputs: Inputs) -> None:
        self.options, self.inputs, self.systems = options, inputs, Systems(options, inputs)
        self.stale_stages: list[int] = []

    @property
    def corpus(self) -> Corpus:
        assert self.inputs.corpus, "only planned when there is a corpus to recognise"
        return self.inputs.corpus

    @cached_property
    def kaldi(self) -> tuple[str]:
        """One program stands for the build, so that changing Kaldi redoes what it made."""
        return (find("gmm-est"),)

    @cached_property
    def conditions(self) -> list[Condition]:
        if not self.inputs.corpus:
            return []
        if self.corpus.noisy:
            return [Condition(name) for name in self.corpus.recorded]
        conditions = [Condition(CLEAN)]
        for noise in self.inputs.noises:
            for snr in self.options.snr:
                suffix = f"_{':'.join(f'{end:g}' for end in dict.fromkeys(snr))}dB" * (len(self.options.snr) > 1)
                conditions.append(Condition(noise.name + suffix, noise.name, snr))
        return conditions

    def _shards(self, name: str, conditions: list[Condition]) -> list[Shard]:
        shards = []
        for condition in conditions:
            groups: list[list[str]] = [[]]
            filled = 0
            for speaker, utterances in by_speaker(self.corpus.utterances(name, condition.name)).items():
                if filled and filled + len(utterances) > self.options.shard_size:
                    groups, filled = [*groups, []], 0
                groups[-1].append(speaker)
                filled += len(utterances)
            shards += [Shard(name, condition, number, tuple(group)) for number, group in enumerate(groups, 1)]
        return shards

    @cached_property
    def training_shards(self) -> list[Shard]:
        return self._shards("train", self.conditions[:1])

    @cached_property
    def shards(self) -> list[Shard]:
        return [shard for name in EVALUATED for shard in self._shards(name, self.conditions)]

    @cached_property
    def references(self) -> dict[str, str]:
        """The data directory of dev and test in each condition."""
        return {shard.part: layout.data(shard.part) for shard in self.shards}

    @property
    def scoring(self) -> dict[str, Any]:
        return {"rules": [self.options.normalise, False, sorted(self.corpus.cased)]}

    def contest(self, systems: Iterable[str]) -> dict[str, dict[str, str]]:
        """The inputs of a unit that chooses among these systems or fuses them."""
        return {"members": {name: layout.system(name) for name in systems}, "references": self.references}

    def hmm_speech(self, name: str) -> str:
        """The clean train or test data of the HMMs."""
        return layout.data(f"timit_{name}" if self.inputs.timit else layout.part(name, CLEAN))

    def sample_of(self, shard: Shard) -> list[str]:
        """The utterance to listen to in a test condition, if it is in this shard: one of middling length."""
        if shard.set != "test" or shard.number != 1:
            return []
        utterances = self.corpus.utterances("test", shard.condition.name)
        speaker = shard.speakers[sum(shard.condition.name.encode()) % len(shard.speakers)]
        by_length = sorted((len(each.words), each.id) for each in utterances if each.speaker == speaker)
        return [by_length[len(by_length) // 2][1]]
