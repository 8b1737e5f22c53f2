"""CMU's AN4."""

from pathlib import Path

from hushvote.audio.source import Source
from hushvote.corpora.corpus import Corpus, Utterance, transcript
from hushvote.errors import Problems
from hushvote.files import read_lines
from hushvote.transcripts.words import split_trailing_id

# AN4 has no dev set, so these training speakers are held out.
DEV_SPEAKERS = frozenset({"fejs", "flmm2", "fsrb", "mcel", "mdmc", "mfaa", "mjhp", "mmdg", "mrcb", "mskh"})


def matches(root: Path) -> bool:
    return (root / "etc/an4_train.fileids").exists()


def _read_part(root: Path, part: str, problems: Problems) -> list[Utterance]:
    stems = {Path(line).name: line for _, line in read_lines(root / f"etc/an4_{part}.fileids")}
    utterances = []
    for place, line in read_lines(root / f"etc/an4_{part}.transcription"):
        if not (parsed := split_trailing_id(line)):
            problems.append(f"{place}: expected the words, then the id in parentheses")
            continue
        name, text = parsed
        stem = stems.get(name, name)
        candidates = (root / f"wav/{stem}{suffix}" for suffix in (".wav", ".flac", ".sph"))
        if path := next(filter(Path.is_file, candidates), None):
            utterances.append(Utterance(name, path.parent.name, transcript(text), Source(str(path)), place))
        else:
            problems.append(f"{place}: {name} has no audio at {root}/wav/{stem}.wav")
    return utterances


def read(root: Path, problems: Problems) -> Corpus:
    training = _read_part(root, "train", problems)
    sets = {
        "train": [utterance for utterance in training if utterance.speaker not in DEV_SPEAKERS],
        "dev": [utterance for utterance in training if utterance.speaker in DEV_SPEAKERS],
        "test": _read_part(root, "test", problems),
    }
    return Corpus("AN4", sets, lexicon=root / "etc/an4.dic")
