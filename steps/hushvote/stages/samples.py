"""Stage 10's utterances to listen to: each front-end's sound and words, and how each vote decided."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hushvote.audio.source import RATE
from hushvote.corpora.corpus import Utterance
from hushvote.corpora.datadir import read_sound_data_dir
from hushvote.experiment.datasets import Condition
from hushvote.files import read_json, write_json
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.models import ModelFiles
from hushvote.jobs.job import Job
from hushvote.transcripts.scoring import Scoring
lazy from hushvote.arrays import seeded
lazy from hushvote.audio.reading import read
lazy from hushvote.audio.writing import write
lazy from hushvote.frontends.enhancing import enhance_speakers
lazy from hushvote.fusion.voting import Slot
lazy from hushvote.stages.system_folder import read_words
lazy from hushvote.transcribing.votes import explain_vote
lazy from hushvote.transcripts.hypotheses import Hypotheses
lazy from hushvote.transcripts.wer import align

SAMPLES = 3
LONGEST = 10 * RATE  # longer utterances are a last resort, and are cut here, as they would make the page large


@dataclass(frozen=True)
class Listenable:
    """A test dataset, with each single system's front-end as it is set up there."""

    condition: Condition
    data: Path
    clean: Path | None
    front_ends: dict[str, tuple[Denoiser, ModelFiles]]  # by system


@dataclass(frozen=True, kw_only=True)
class GatherSamples(Job):
    datasets: dict[str, Listenable]
    systems: dict[str, Path]  # every system of the run
    singles: list[str]  # to listen to
    votes: list[str]  # to explain
    scoring: Scoring

    def _words(self, system: str, dataset: str) -> dict[str, list[str]]:
        return read_words(self.systems[system], dataset).text

    def _most_disputed(self, dataset: str) -> tuple[float, Utterance]:
        """The utterance on which the single systems differ most, whichever of them is right."""
        texts = [self._words(system, dataset) for system in self.singles]

        def dispute(utterance: Utterance) -> float:
            if Path(utterance.source.path).stat().st_size > 2 * LONGEST:
                return -1
            return len({" ".join(self.scoring.words(text.get(utterance.id, ()))) for text in texts})

        chosen = max(read_sound_data_dir(self.datasets[dataset].data), key=dispute)
        return dispute(chosen), chosen

    def _pairs(self, said: tuple[str, ...], heard: list[str]) -> list[tuple[str, str]]:
        return align(Hypotheses.from_text({"": said}), Hypotheses.from_text({"": heard}), self.scoring)[0].pairs

    def _versions(self, dataset: str, utterance: Utterance, out: Path) -> Iterator[dict[str, Any]]:
        """Front-ends adapt to a speaker, so each is run again on all of this one's utterances."""
        source = self.datasets[dataset]
        if source.clean and source.condition.noise:
            original = next(each for each in read_sound_data_dir(source.clean) if each.id == utterance.id)
            write(out / f"{dataset}.flac", read(original.source)[:LONGEST])
            yield {"system": None, "file": f"{dataset}.flac", "pairs": []}
        speaker = {
            each.id: read(each.source) for each in read_sound_data_dir(source.data) if each.speaker == utterance.speaker
        }
        files: dict[tuple[Denoiser, ModelFiles], str] = {}
        for system in self.singles:
            decoded = system
            while decoded not in source.front_ends:  # a pick
                (decoded,) = read_json(self.systems[decoded] / "choice.json")["members"]
            denoiser, models = source.front_ends[decoded]
            if share := read_json(self.systems[decoded] / "choice.json").get("add_back"):
                denoiser = replace(denoiser, add_back=share)
            front_end = denoiser, models
            if front_end not in files:
                files[front_end] = f"{dataset}-{len(files)}.flac"
                ((enhanced,),) = enhance_speakers([speaker], [denoiser], models.load(), out)
                write(out / files[front_end], enhanced[utterance.id][:LONGEST])
            pairs = self._pairs(utterance.words, self._words(system, dataset).get(utterance.id, []))
            yield {"system": system, "file": files[front_end], "pairs": pairs}

    def _vote(self, system: str, dataset: str, utterance: Utterance) -> dict[str, Any] | None:
        members = read_json(self.systems[system] / "choice.json")["members"]
        if not self.systems.keys() >= set(members):
            return None
        words = [read_words(self.systems[member], dataset) for member in members]
        slots: list[Slot] = explain_vote(self.systems[system], words, utterance.id, self.scoring)
        pairs = self._pairs(utterance.words, self._words(system, dataset).get(utterance.id, []))
        return {"system": system, "members": members, "slots": [vars(slot) for slot in slots], "pairs": pairs}

    def run(self, out: Path) -> None:
        disputed = {dataset: self._most_disputed(dataset) for dataset in self.datasets}
        samples = []
        for dataset in sorted(disputed, key=lambda name: -disputed[name][0])[:SAMPLES]:
            utterance, condition = disputed[dataset][1], self.datasets[dataset].condition
            samples.append(
                {
                    "id": utterance.id,
                    "condition": condition.name,
                    "snr": seeded(utterance.id, condition.noise).uniform(*condition.snr) if condition.snr else None,
                    "reference": utterance.words,
                    "versions": list(self._versions(dataset, utterance, out)),
                    "votes": [vote for system in self.votes if (vote := self._vote(system, dataset, utterance))],
                }
            )
        write_json(out / "samples.json", samples)
