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
        elif name != "test":
            raise UserError(f"{root} has none of {', '.join(parts)}")
    if "test" not in corpus.sets:
        corpus.notices.append(f"{root} has no test-clean, so every second dev speaker is used for test")
        dev = corpus.sets["dev"]
        held_out = sorted({utterance.speaker for utterance in dev})[1::2]
        corpus.sets["dev"] = [utterance for utterance in dev if utterance.speaker not in held_out]
        corpus.sets["test"] = [utterance for utterance in dev if utterance.speaker in held_out]
    return corpus
