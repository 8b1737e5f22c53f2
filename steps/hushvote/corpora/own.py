"""A user's corpus: sets named train, dev, test and test_<condition>, or one set that is split by speaker."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from hushvote.corpora.corpus import CLEAN, Corpus, Utterance
from hushvote.corpora.recordings import is_manifest, read_set
from hushvote.errors import Problems, UserError
from hushvote.files import is_visible, plain_name
from hushvote.transcripts.words import composed

SPLITS = {"train": "train", "dev": "dev", "valid": "dev", "validation": "dev", "val": "dev", "test": "test"}
# Around a set's name, as in NeMo's train_manifest.json or lhotse's an4_cuts_train.jsonl.gz.
MANIFEST_WORDS = re.compile(r"^(.*[_-])?(cuts|supervisions|manifest)[_-]|[_.-](cuts|supervisions|manifest)$")
UNSPLIT = "recorded"  # the condition of one set that gets no noise
OF_TRAIN, OF_TEST = 10, 3  # one speaker in so many is held out


def _named_sets(root: Path) -> dict[tuple[str, str], Path]:
    """By split and condition. A manifest stands for the folder of the same name, which then only holds its sound."""
    found: dict[tuple[str, str], tuple[str, Path]] = {}
    paths = [path for path in sorted(root.iterdir()) if is_visible(path.name) and (path.is_dir() or is_manifest(path))]
    for path in sorted(paths, key=lambda path: not (path / "wav.scp").exists() and path.is_dir()):
        name = composed(path.name if path.is_dir() else MANIFEST_WORDS.sub("", plain_name(path).stem))
        first, _, condition = name.partition("_")
        split = SPLITS.get(first.lower())
        if not split or (split == "train" and condition) or condition.endswith("recordings"):
            continue
        if (key := (split, CLEAN if condition.lower() in ("", CLEAN) else condition)) not in found:
            found[key] = name, path
        elif found[key][0] != name and split == first and found[key][0].startswith(split):
            raise UserError(f"{found[key][1]} and {path} would be the same set; keep one")
    return {key: path for key, (_, path) in found.items()}


def _held_out(utterances: Iterable[Utterance], one_in: int) -> set[str]:
    """Speakers, in an order that depends on their names alone."""
    speakers = sorted(
        {each.speaker for each in utterances}, key=lambda name: hashlib.sha256(ascii(name).encode()).digest()
    )
    if len(speakers) < 2:
        raise UserError(
            "the corpus has too few speakers to split dev and test by speaker; give them as sets of their own"
        )
    return set(speakers[: max(round(len(speakers) / one_in), 1)])


def _split_off(corpus: Corpus, source: str, target: str, one_in: int) -> None:
    """The same speakers leave `source` in every condition."""
    having = [sets for sets in (corpus.sets, *corpus.noisy.values()) if source in sets]
    speakers = _held_out((each for sets in having for each in sets[source]), one_in)
    for sets in having:
        whole = sets.pop(source)
        parts = {
            target: [each for each in whole if each.speaker in speakers],
            source: [each for each in whole if each.speaker not in speakers],
        }
        sets |= {name: part for name, part in parts.items() if part}
    corpus.notices.append(
        f"The corpus has no {target} set, so one was split off {source}, with {len(speakers)} of its speakers."
    )


def read(path: Path, problems: Problems, *, needs_training: bool, adds_noise: bool) -> Corpus:
    corpus, named = (
        Corpus(plain_name(path).stem if path.is_file() else path.name, {}),
        _named_sets(path) if path.is_dir() else {},
    )
    for (split, condition), place in named.items():
        with problems.collect():
            (corpus.sets if condition == CLEAN else corpus.noisy.setdefault(condition, {}))[split] = read_set(
                place, problems
            )
    if not named:
        corpus.sets["train" if needs_training else "test"] = read_set(path, problems)
    if problems:
        return corpus

    if not named and needs_training:
        _split_off(corpus, "train", "test", OF_TRAIN)
    every = [corpus.sets, *corpus.noisy.values()]
    if not any("test" in sets for sets in every):
        raise UserError(f"{path} has {', '.join(sorted(place.name for place in named.values()))}, but no test set")
    if "dev" not in corpus.sets and corpus.sets.keys() >= {"train", "test"}:
        _split_off(corpus, "train", "dev", OF_TRAIN)
    elif not any("dev" in sets for sets in every):
        _split_off(corpus, "test", "dev", OF_TEST)
    if not named and not adds_noise:
        corpus.noisy[UNSPLIT] = {split: corpus.sets.pop(split) for split in ("dev", "test")}
    tests = [each for sets in corpus.recorded.values() for each in sets.get("test", ())]
    if len(tests) > 1 and all(each.speaker == each.id for each in tests):
        corpus.notices.append(
            "The corpus names no speakers, so each utterance counts as one. "
            "If they share speakers, the intervals are too narrow."
        )
    return corpus
