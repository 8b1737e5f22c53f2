"""TIMIT, as the HMM paper uses it: dialect region 1 to train on, and the test set. No transcripts are needed."""

from pathlib import Path

from hushvote.audio.source import Source, audio_files
from hushvote.corpora.corpus import Corpus, Utterance
from hushvote.errors import Problems


def read(root: Path, problems: Problems) -> Corpus:
    found: dict[str, dict[str, Utterance]] = {"train": {}, "test": {}}
    for path in audio_files(root):
        part, region, speaker, sentence = ["", "", "", *(name.lower() for name in path.parts)][-4:]
        if part == "test" or (part, region) == ("train", "dr1"):
            name = f"{speaker}-{sentence.partition('.')[0]}"
            found[part].setdefault(name, Utterance(name, speaker, (), Source(str(path)), str(path)))
    for part, where in (("train", "TRAIN/DR1"), ("test", "TEST/DR*")):
        if not found[part]:
            problems.append(f"--timit-dir {root}: no audio in {where}/<speaker>/")
    corpus = Corpus("TIMIT", {part: list(utterances.values()) for part, utterances in found.items()})
    corpus.expect("train", 380)
    return corpus
