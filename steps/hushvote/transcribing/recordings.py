"""Taking a user's recordings through a system, a batch at a time, so that memory is bounded and progress shows."""

import itertools
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from tqdm import tqdm

from hushvote.arrays import Array
from hushvote.audio.pauses import cut_at_pauses
from hushvote.audio.reading import read, stated_seconds
from hushvote.audio.source import RATE
from hushvote.corpora.collection import Collection
from hushvote.corpora.corpus import Utterance
from hushvote.errors import Problems, UserError
from hushvote.frontends.denoiser import Speaker
from hushvote.transcribing.speech import between_pauses
from hushvote.transcripts.hypotheses import Hypotheses, Word

LONGEST_WHOLE, STRETCH = 60, 20  # seconds; a longer recording is cut at its pauses into stretches up to this
LONG_TURN, SPEAKERS_TURN = 180, 1800  # seconds that are adapted to together: of a long recording, and of a speaker
PROGRESS = "{percentage:3.0f}% |{bar:30}| {n:.0f} s of sound, {elapsed} gone, {remaining} left"


class System(ABC):
    batch_seconds: float
    suffers_from_pauses = False  # long ones shift the cepstral mean, and Kaldi's models then lose most words
    expects_speech = False  # as a run does of a data directory's utterances, so that even doubtful words stay

    @abstractmethod
    def __call__(self, speakers: list[Speaker]) -> Hypotheses: ...


@dataclass(frozen=True)
class Stretch:
    recording: str
    start: int  # in samples
    samples: Array

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE


def transcript_ids(collection: Collection) -> dict[str, str]:
    """By the collection's ids: a file's name without its suffix, or as much more of its path as tells it apart."""
    keys = [each.id for each in collection.utterances]
    if collection.is_data_dir:
        return dict(zip(keys, keys))
    forms = [
        ["_".join(str(form).split()) for form in (PurePath(key).stem, PurePath(key).with_suffix(""), key)]
        for key in keys
    ]
    counts = Counter(form for each in forms for form in set(each))
    names = {key: next((form for form in each if counts[form] == 1), "") for key, each in zip(keys, forms)}
    if alike := [key for key, name in names.items() if not name]:
        raise UserError(f"{' and '.join(alike[:2])} would have the same id; rename one")
    return names


def _filled(groups: Iterator[list[Stretch]], seconds: float) -> Iterator[list[list[Stretch]]]:
    """Runs of groups, each of which ends once it lasts this long."""
    run, total = [], 0.0
    for group in groups:
        run.append(group)
        total += sum(each.seconds for each in group)
        if total >= seconds:
            yield run
            run, total = [], 0.0
    if run:
        yield run


def _without_pauses(stretches: list[Stretch]) -> list[Stretch]:
    """Of one recording. If nothing is left, an empty stretch stands for it."""
    parts = [
        Stretch(each.recording, each.start + span.start, each.samples[span])
        for each in stretches
        for span in between_pauses(each.samples)
    ]
    return parts or [Stretch(stretches[0].recording, 0, stretches[0].samples[:0])]


def _turns(speaker: Sequence[Utterance], system: System, problems: Problems) -> Iterator[list[Stretch]]:
    """Stretches that front-ends and recognisers adapt to together. A recording that cannot be read is left out."""
    turn: list[Stretch] = []
    for utterance in speaker:
        with problems.collect():
            samples = read(utterance.source)
            if len(samples) <= LONGEST_WHOLE * RATE:
                whole = [Stretch(utterance.id, 0, samples)]
                turn += _without_pauses(whole) if system.suffers_from_pauses and not system.expects_speech else whole
            else:
                spans = cut_at_pauses(samples, STRETCH)
                stretches = [Stretch(utterance.id, span.start, samples[span]) for span in spans]
                stretches = _without_pauses(stretches) if system.suffers_from_pauses else stretches
                count = int(sum(each.seconds for each in stretches) // LONG_TURN) + 1
                ends = [len(stretches) * index // count for index in range(count + 1)]
                yield from (stretches[first:end] for first, end in itertools.pairwise(ends))
        if sum(each.seconds for each in turn) > SPEAKERS_TURN:
            yield turn
            turn = []
    if turn:
        yield turn


def transcribe(collection: Collection, ids: Mapping[str, str], system: System) -> tuple[Hypotheses, Problems]:
    """The words of every recording that could be read, and what was wrong with the others."""
    problems, words = Problems(), dict[str, list[Word]]()
    turns = (turn for speaker in collection.speakers for turn in _turns(speaker, system, problems))
    total = sum(stated_seconds(each.source) for each in collection.utterances if not each.source.command)
    with tqdm(
        total=total or None, bar_format=PROGRESS, smoothing=0, mininterval=0.5 if sys.stderr.isatty() else 30
    ) as bar:
        for batch in _filled(turns, system.batch_seconds):
            numbers = itertools.count()  # plain keys, as Kaldi and users' commands get them
            keyed = [{f"{next(numbers):06}": stretch for stretch in turn} for turn in batch]
            heard = system([{key: stretch.samples for key, stretch in turn.items()} for turn in keyed])
            for key, stretch in (item for turn in keyed for item in turn.items()):
                moved = [word._replace(start=word.start + stretch.start / RATE) for word in heard.words_of(key)]
                words.setdefault(stretch.recording, []).extend(moved)
                bar.total = bar.total and max(bar.total, bar.n + stretch.seconds)
                bar.update(stretch.seconds)
        bar.update(max(total - bar.n, 0))  # the pauses
    in_order = {ids[each.id]: words[each.id] for each in collection.utterances if each.id in words}
    return Hypotheses.of(in_order).with_rising_starts(), problems
