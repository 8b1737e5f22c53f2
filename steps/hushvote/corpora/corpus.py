"""What every corpus reader returns. Readers open text only, never audio."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from hushvote.audio.source import Source
from hushvote.errors import Problems
from hushvote.files import split_words

CLEAN = "clean"
MARKS = frozenset({"<S>", "</S>", "<SIL>", "!SIL"})


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str
    words: tuple[str, ...]
    source: Source
    place: str  # file and line, for messages


@dataclass
class Corpus:
    name: str
    sets: dict[str, list[Utterance]]  # train, dev and test
    lexicon: Path | None = None  # None stands for CMUdict
    lm: Path | None = None  # None: estimated from the training text
    synthetic: bool = False
    noisy: dict[str, dict[str, list[Utterance]]] = field(default_factory=dict)  # ready mixed, by condition and set
    notices: list[str] = field(default_factory=list)

    @property
    def recorded(self) -> dict[str, dict[str, list[Utterance]]]:
        """The sets of each condition that the corpus itself has."""
        return {CLEAN: self.sets, **self.noisy}

    def utterances(self, name: str, condition: str) -> list[Utterance]:
        """A set as recorded in this condition, or else the clean one, to which the recipe adds the noise."""
        return self.noisy.get(condition, self.sets)[name]

    def expect(self, name: str, published: int) -> None:
        if len(self.sets[name]) != published:
            self.notices.append(f"{self.name} {name} has {len(self.sets[name])} utterances; the paper has {published}")


def transcript(text: str) -> tuple[str, ...]:
    """Words as the recipe keeps them: in upper case, without sentence and silence marks."""
    return tuple(word for word in split_words(text.upper()) if word not in MARKS)


def split_trailing_id(line: str) -> tuple[str, str] | None:
    """The id and the text of a line `text (id)`."""
    match = re.fullmatch(r"(.*)\(\s*(\S+?)\s*\)", line)
    return (match[2], match[1]) if match else None


def in_kaldi_order(utterances: list[Utterance], problems: Problems) -> list[Utterance]:
    """Sorted by id. Where that would not sort the speakers too, as Kaldi needs, ids gain their speaker as a prefix."""
    places: dict[str, str] = {}
    for utterance in utterances:
        if utterance.id in places:
            problems.append(f"{utterance.place}: the id {utterance.id} is already used at {places[utterance.id]}")
        places.setdefault(utterance.id, utterance.place)
    # "!" sorts before every other character, so it serves even speakers such as "a" and "a-b".
    for prefix in ("", "{}-", "{}!"):
        renamed = (replace(each, id=prefix.format(each.speaker) + each.id) if prefix else each for each in utterances)
        ordered = sorted(renamed, key=lambda utterance: utterance.id)
        speakers = [utterance.speaker for utterance in ordered]
        if speakers == sorted(speakers):
            break
    return ordered
