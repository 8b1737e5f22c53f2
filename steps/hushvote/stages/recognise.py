"""Stage 7's jobs for the recognisers that come ready-made: dev chooses how much of the noisy signal is added back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

lazy import numpy as np

from hushvote.corpora.corpus import CLEAN
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.experiment import layout
from hushvote.experiment.datasets import Reference, References, Shard
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.systems import Decoded
from hushvote.files import read_json, write_json
from hushvote.frontends.cmn import Unchanged
from hushvote.frontends.denoiser import Speaker
from hushvote.jobs.job import Job
from hushvote.recognisers.ready_made import ReadyMade
from hushvote.transcribing.description import Description
from hushvote.transcripts.scoring import Scoring
lazy from hushvote.audio.reading import read
lazy from hushvote.frontends.enhancing import added_back
lazy from hushvote.stages.system_folder import read_reference, read_words, write_system
lazy from hushvote.transcripts.hypotheses import Hypotheses, joined
lazy from hushvote.transcripts.wer import score
lazy from hushvote.transcripts.writing import write_hypotheses


def _words_in(folders: Sequence[Path], name: str) -> Hypotheses:
    return joined((read_words(folder, "words") for folder in folders), name)


@dataclass(frozen=True, kw_only=True)
class Recognise(Job):
    data: Path
    speakers: tuple[str, ...]
    enhanced: Path | None  # None for no denoising
    add_back: float | Path  # the share, or the file in which dev's choice stands
    recogniser: ReadyMade

    def _sound(self) -> Iterator[Speaker]:
        everyone = by_speaker(read_sound_data_dir(self.data))
        noisy = ({each.id: read(each.source) for each in everyone[name]} for name in self.speakers)
        if not self.enhanced:
            yield from noisy
            return
        share = read_json(self.add_back)["add_back"] if isinstance(self.add_back, Path) else self.add_back
        with self.enhanced.open("rb") as stored:
            for speaker in noisy:
                yield {key: added_back(np.load(stored), samples, share) for key, samples in speaker.items()}

    def run(self, out: Path) -> None:
        write_hypotheses(out / "words.ctm", self.recogniser.recognise(self._sound(), out).with_rising_starts())


@dataclass(frozen=True, kw_only=True)
class ChooseAddBack(Job):
    trials: dict[float, dict[str, list[Path]]]  # by share and dev dataset
    references: dict[str, Reference]
    scoring: Scoring

    def run(self, out: Path) -> None:
        def summed_wer(share: float) -> float:
            heard = {dataset: _words_in(folders, dataset) for dataset, folders in self.trials[share].items()}
            return sum(
                score(read_reference(self.references[dataset]), words, self.scoring).wer
                for dataset, words in heard.items()
            )

        write_json(out / "choice.json", {"add_back": min(self.trials, key=summed_wer)})


@dataclass(frozen=True, kw_only=True)
class CollectWords(Job):
    recognised: dict[str, list[Path]]  # by dataset
    trials: dict[float, dict[str, list[Path]]]  # of the others
    add_back: float | Path
    references: References
    description: Description

    def run(self, out: Path) -> None:
        share = read_json(self.add_back)["add_back"] if isinstance(self.add_back, Path) else self.add_back
        folders = self.recognised | self.trials.get(share, {})
        words = {
            dataset: _words_in(folders[dataset], f"the recogniser's {dataset}") for dataset in self.references.both
        }
        for dataset, reference in self.references.both.items():
            self.references.scoring.check([read_reference(reference), words[dataset]])
        write_system(out, words, self.references, {"add_back": share})
        self.description.write(out)


def jobs_of(system: Decoded, recogniser: ReadyMade, experiment: Experiment) -> Iterator[Job]:
    denoiser, references = system.front_end.denoiser, experiment.references
    is_plain = isinstance(denoiser, Unchanged)
    shares = (0.0,) if is_plain or denoiser.add_back else experiment.options.add_back

    def job(shard: Shard, output: Path, add_back: float | Path) -> Recognise:
        return Recognise(
            output=output,
            work=shard.seconds * recogniser.work,
            data=shard.dataset.folder,
            speakers=shard.speakers,
            enhanced=None if is_plain else layout.features(system.front_end.name, shard.name) / "sound.npy",
            add_back=add_back,
            recogniser=recogniser,
        )

    # On clean speech the share makes next to no difference, so it is tried there only if dev has nothing else.
    dev = [shard for shard in experiment.shards if shard.dataset.split == "dev" and len(shares) > 1]
    tried = [shard for shard in dev if shard.dataset.condition.name != CLEAN] or dev
    trials: dict[float, dict[str, list[Path]]] = {}
    for share in shares:
        for shard in tried:
            output = layout.decode(system.name, f"add-back-{share:g}/{shard.name}")
            trials.setdefault(share, {}).setdefault(shard.dataset.name, []).append(output)
            yield job(shard, output, share)
    add_back: float | Path = shares[0]
    if trials:
        add_back = layout.decode(system.name, "add-back") / "choice.json"
        yield ChooseAddBack(
            output=add_back.parent, trials=trials, references=references.dev, scoring=references.scoring
        )
    recognised: dict[str, list[Path]] = {}
    for shard in (shard for shard in experiment.shards if shard not in tried):
        recognised.setdefault(shard.dataset.name, []).append(layout.decode(system.name, shard.name))
        yield job(shard, layout.decode(system.name, shard.name), add_back)
    yield CollectWords(
        output=system.folder,
        recognised=recognised,
        trials=trials,
        add_back=add_back,
        references=references,
        description=Description(experiment.denoising(system.front_end), recogniser),
    )
