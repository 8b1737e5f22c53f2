"""LibriSpeech and Mini LibriSpeech."""

from pathlib import Path

from hushvote.audio.source import Source
from hushvote.corpora.corpus import Corpus, Utterance, transcript
from hushvote.corpora.datadir import read_table
from hushvote.errors import Problems, UserError
from hushvote.files import visible_files

# For each set, the first of these that is there.
PARTS = {
    "train": ("train-clean-100", "train-clean-5", "train-clean-360"),
    "dev": ("dev-clean", "dev-clean-2"),
    "test": ("test-clean",),
}


def matches(root: Path) -> bool:
    return any((root / part).is_dir() for parts in PARTS.values() for part in parts)


def _read_part(folder: Path, problems: Problems) -> list[Utterance]:
    utterances, files = [], visible_files(folder)
    audio = {path.stem: path for path in files if path.suffix in (".flac", ".wav")}
    for listing in (path for path in files if path.name.endswith(".trans.txt")):
        for name, (text, place) in read_table(listing, problems).items():
            if name in audio:
                utterances.append(
                    Utterance(name, name.split("-")[0], transcript(text), Source(str(audio[name])), place)
                )
            else:
                problems.append(f"{place}: {name} has no audio")
    return utterances


def read(root: Path, problems: Problems) -> Corpus:
    corpus = Corpus("LibriSpeech", {})
    for name, parts in PARTS.items():
        if part := next((part for part in parts if (root / part).is_dir()), None):
            corpus.sets[name] = _read_part(root / part, problems)
    if not (present := [name for name in ("dev", "test") if name in corpus.sets]):
        raise UserError(f"{root} has none of {', '.join(PARTS['dev'] + PARTS['test'])}")
    if len(present) == 1:
        both = corpus.sets[present[0]]
        corpus.notices.append(f"{root} has only one of dev and test, so its speakers go to the two by turns")
        held_out = sorted({utterance.speaker for utterance in both})[1::2]
        corpus.sets["dev"] = [utterance for utterance in both if utterance.speaker not in held_out]
        corpus.sets["test"] = [utterance for utterance in both if utterance.speaker in held_out]
    return corpus
