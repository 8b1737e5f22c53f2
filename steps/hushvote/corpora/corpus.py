"""What every corpus reader returns. Readers open text only, never audio."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from hushvote.audio.source import Source
from hushvote.errors import Problems
from hushvote.transcripts.normalising import normalised
from hushvote.transcripts.words import composed, fold, is_spoken, spelt

CLEAN = "clean"
MARKS = frozenset({"<S>", "</S>", "<SIL>", "!SIL"})


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str
    words: tuple[str, ...]
    source: Source
    place: str  # file and line, for messages
    sound_place: str = ""  # the same for its sound, if that is named elsewhere


@dataclass
class Corpus:
    name: str
    sets: dict[str, list[Utterance]]  # train, dev and test, or those of them that it has
    lexicon: Path | None = None  # None stands for CMUdict
    lm: Path | None = None  # None: estimated from the training text
    synthetic: bool = False
    takes_noise: bool = True  # false where its noisy conditions are the experiment
    noisy: dict[str, dict[str, list[Utterance]]] = field(default_factory=dict)  # ready mixed, by condition and set
    notices: list[str] = field(default_factory=list)
    cased: frozenset[str] = frozenset()  # words that only their case tells apart; all others are in upper case

    @property
    def recorded(self) -> dict[str, dict[str, list[Utterance]]]:
        """The sets of each condition that the corpus itself has."""
        return {CLEAN: self.sets, **self.noisy}

    def utterances(self, name: str, condition: str) -> list[Utterance]:
        """A set as recorded in this condition, or else the clean one, to which the recipe adds the noise."""
        return self.noisy.get(condition, self.sets).get(name, [])

    def shared_speakers(self, name: str) -> int:
        """How many of this set's speakers, in any condition, are also trained on."""
        own = {each.speaker for sets in self.recorded.values() for each in sets.get(name, ())}
        return len(own & {each.speaker for each in self.sets.get("train", ())})

    def expect(self, name: str, published: int) -> None:
        if len(self.sets[name]) != published:
            self.notices.append(f"{self.name} {name} has {len(self.sets[name])} utterances; the paper has {published}")


def transcript(text: str) -> tuple[str, ...]:
    """The words, without sentence and silence marks."""
    return tuple(word for word in composed(text).split() if fold(word) not in MARKS)


def respelt(utterance: Utterance, cased: frozenset[str], *, drop_punctuation: bool = False) -> Utterance:
    """With its words as the lexicon has them."""
    words = utterance.words
    if drop_punctuation:
        words = tuple(part for word in words for part in (normalised([word], "basic") if is_spoken(word) else [word]))
    return replace(utterance, words=tuple(spelt(word, cased) for word in words))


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
