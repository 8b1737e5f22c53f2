"""Aurora4's close-talking sets at 16 kHz, with transcripts and language model from WSJ0."""

import re
from pathlib import Path

from hushvote.audio.source import Source
from hushvote.corpora.corpus import CLEAN, Corpus, Utterance
from hushvote.errors import Problems
from hushvote.files import read_lines, visible_files
from hushvote.transcripts.words import split_trailing_id

CONDITIONS = (CLEAN, "car", "babble", "restaurant", "street", "airport", "train")
LISTS = {"dev": "devtest{:02}_1206_16k.list", "test": "test{:02}_0330_16k.list"}
LANGUAGE_MODELS = ("bcb05cnp.z", "tcb05cnp.z")  # the closed 5k bigram, else the trigram
RESPELT = {"%PERCENT": "PERCENT", ".POINT": "POINT", "--DASH": "-DASH"}  # as in Kaldi's recipe


def normalise(text: str) -> tuple[str, ...]:
    """The words of a line of WSJ0's detailed (.dot) transcription."""
    words = []
    for word in text.upper().replace("\\", "").split():
        if word in ("~", ".") or re.fullmatch(r"\[[/<].*\]|\[.*[/>]\]", word):
            continue
        word = RESPELT.get(word, word)
        words.append("<NOISE>" if re.fullmatch(r"\[.*\]", word) else re.sub(r"^<(.+)>$", r"\1", word))
    return tuple(words)


class _Discs:
    """Finds files on the two corpora whatever the case of their names."""

    def __init__(self, aurora4: Path, wsj0: Path, problems: Problems) -> None:
        self.aurora4, self.wsj0, self.problems = aurora4, wsj0, problems
        self.paths = {str(path.relative_to(aurora4)).lower(): path for path in visible_files(aurora4)}
        self.by_name: dict[str, list[str]] = {}
        for path in self.paths:
            self.by_name.setdefault(path.rpartition("/")[2], []).append(path)
        self.wsj0_files = {path.name.lower(): path for path in visible_files(wsj0)}
        self.dots: dict[Path, dict[str, tuple[str, str]]] = {}

    def audio(self, entry: str) -> Path | None:
        entry = entry.lower().lstrip("./").removesuffix(".wv1") + ".wv1"
        # Some copies put dev's folders under a further one.
        found = [path for path in self.by_name.get(entry.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{entry}")]
        return self.paths[min(found, key=len)] if found else None

    def text(self, name: str) -> tuple[str, str] | None:
        if not (dot := self.wsj0_files.get(f"{name[:6]}00.dot")):
            return None
        if dot not in self.dots:
            lines = ((place, split_trailing_id(line)) for place, line in read_lines(dot))
            self.dots[dot] = {parsed[0].lower(): (parsed[1], place) for place, parsed in lines if parsed}
        return self.dots[dot].get(name)

    def read_list(self, name: str) -> list[Utterance]:
        utterances = []
        with self.problems.collect():
            for place, line in read_lines(self.paths.get(f"lists/{name}", self.aurora4 / "lists" / name)):
                if not (fields := line.partition(";")[0].split()):
                    continue
                key = Path(fields[0]).name[:8].lower()
                if not (path := self.audio(fields[0])):
                    self.problems.append(f"{place}: no audio at {fields[0]}")
                elif not (text := self.text(key)):
                    self.problems.append(f"{place}: {key} has no transcript in a {key[:6]}00.dot below {self.wsj0}")
                else:
                    source = Source(str(path), headerless=True)
                    utterances.append(Utterance(key, key[:3], normalise(text[0]), source, text[1]))
        return utterances


def read(aurora4: Path, wsj0: Path, problems: Problems) -> Corpus:
    discs = _Discs(aurora4, wsj0, problems)
    noisy = {
        condition: {name: discs.read_list(pattern.format(number)) for name, pattern in LISTS.items()}
        for number, condition in enumerate(CONDITIONS, 1)
    }
    sets = {"train": discs.read_list("training_clean_sennh_16k.list"), **noisy.pop(CLEAN)}
    lm = next((discs.wsj0_files[name] for name in LANGUAGE_MODELS if name in discs.wsj0_files), None)
    corpus = Corpus(
        "Aurora4", sets, lm=lm or wsj0 / "doc/lng_modl/base_lm" / LANGUAGE_MODELS[0], noisy=noisy, takes_noise=False
    )
    for name, published in (("train", 7138), ("dev", 1206), ("test", 330)):
        corpus.expect(name, published)
    return corpus
