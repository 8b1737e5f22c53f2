"""Kaldi's lang directory: word-position-dependent phones, their topology, and the lexicon as a transducer."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from hushvote.corpora.lexicon import Lexicon
from hushvote.files import read_lines, write_lines
from hushvote.recognisers.kaldi.programs import command, run

SILENCE, SPOKEN_NOISE = 1, 2
SILENCE_PHONES = f"{SILENCE}:{SPOKEN_NOISE}"
UNKNOWN = "<UNK>"
POSITIONS = {"B": "begin", "E": "end", "I": "internal", "S": "singleton"}
Entries = list[tuple[int, list[int]]]  # pronunciations: a word's number, and its phones'


def phones_file(lang: Path, name: str) -> Path:
    """In work directories from before release 0.3, these files lie beside the others."""
    return lang / "phones" / name if (lang / "phones").is_dir() else lang / name


def _topology(speech: Sequence[int]) -> list[str]:
    """Three states from left to right. Silence has five, of which the middle three are fully connected."""
    middle = dict.fromkeys((1, 2, 3, 4), 0.25)
    entries = {
        tuple(speech): [{state: 0.75, state + 1: 0.25} for state in range(3)],
        (SILENCE, SPOKEN_NOISE): [dict.fromkeys((0, 1, 2, 3), 0.25), middle, middle, middle, {4: 0.75, 5: 0.25}],
    }
    lines = ["<Topology>"]
    for phones, states in entries.items():
        lines += ["<TopologyEntry>", "<ForPhones>", " ".join(map(str, phones)), "</ForPhones>"]
        for state, moves in enumerate(states):
            arcs = " ".join(f"<Transition> {target} {probability}" for target, probability in moves.items())
            lines.append(f"<State> {state} <PdfClass> {state} {arcs} </State>")
        lines += [f"<State> {len(states)} </State>", "</TopologyEntry>"]
    return [*lines, "</Topology>"]


def _write_symbols(path: Path, symbols: Sequence[str]) -> None:
    write_lines(path, (f"{symbol} {number}" for number, symbol in enumerate(symbols)))


def _write_phones(folder: Path, names: list[str], disambiguation: range) -> None:
    """`names` are by number: no phone, the two silences, each phone in its four positions, then the disambiguators."""
    speech = range(SPOKEN_NOISE + 1, disambiguation.start)
    sets = [
        [SILENCE],
        [SPOKEN_NOISE],
        *(speech[first : first + len(POSITIONS)] for first in range(0, len(speech), len(POSITIONS))),
    ]
    lists = {
        "silence": [SILENCE, SPOKEN_NOISE],
        "context_indep": [SILENCE, SPOKEN_NOISE],
        "optional_silence": [SILENCE],
        "nonsilence": speech,
        "disambig": disambiguation,
    }
    boundaries = [(phone, POSITIONS[names[phone][-1]]) for phone in speech]
    tables: dict[str, Sequence[Sequence[int | str]]] = {
        **{name: [[phone] for phone in phones] for name, phones in lists.items()},
        "sets": sets,
        "roots": [["shared", "split", *phones] for phones in sets],
        "extra_questions": [
            [SILENCE, SPOKEN_NOISE],
            *(speech[first :: len(POSITIONS)] for first in range(len(POSITIONS))),
        ],
        "word_boundary": [(SILENCE, "nonword"), (SPOKEN_NOISE, "singleton"), *boundaries],
    }
    _write_symbols(folder / "phones.txt", names)
    write_lines(folder / "topo", _topology(speech))
    (folder / "phones").mkdir()
    for name, rows in tables.items():
        write_lines(folder / f"phones/{name}.int", (" ".join(map(str, row)) for row in rows))
        named = ([names[cell] if isinstance(cell, int) else cell for cell in row] for row in rows)
        write_lines(folder / f"phones/{name}.txt", map(" ".join, named))
    for name, phones in lists.items():
        write_lines(folder / f"phones/{name}.csl", [":".join(map(str, phones))])


def _marked(phones: Sequence[str]) -> list[str]:
    positions = "S" if len(phones) == 1 else "B" + "I" * (len(phones) - 2) + "E"
    return [f"{phone}_{position}" for phone, position in zip(phones, positions)]


def _compile_lexicon(path: Path, entries: Entries, silence: list[int], loops: list[str], penalty: float) -> None:
    """Any sequence of words, with silence before and after each one half of the time."""
    start, between, before_silence, half = 0, 1, 2, math.log(2)
    arcs = [f"{start} {between} 0 0 {half}", f"{start} {before_silence} 0 0 {half}"]
    free = 3
    for word, phones in [(0, silence), *entries]:
        state = between if word else before_silence
        label, entry_cost = word, penalty if word else 0
        for phone in phones[:-1]:
            arcs.append(f"{state} {free} {phone} {label} {entry_cost}")
            state, label, entry_cost, free = free, 0, 0, free + 1
        endings = [(between, half), (before_silence, half)] if word else [(between, 0)]
        arcs += [f"{state} {target} {phones[-1]} {label} {entry_cost + cost}" for target, cost in endings]
    text = "\n".join([*arcs, *(f"{between} {between} {loop}" for loop in loops), f"{between}\n"])
    run(command("fstcompile"), ["fstarcsort", "--sort_type=olabel", "-", str(path)], feed=text.encode())


def _told_apart(entries: Entries, backoff: int) -> Entries:
    """Position marks keep any pronunciation from being another's prefix, so only homophones need a symbol."""
    totals = Counter(tuple(phones) for _, phones in entries)
    used: Counter[tuple[int, ...]] = Counter()
    marked = []
    for word, phones in entries:
        used[tuple(phones)] += 1
        marked.append((word, [*phones, backoff + used[tuple(phones)]] if totals[tuple(phones)] > 1 else phones))
    return marked


def write_lang(folder: Path, lexicon: Lexicon, words: Sequence[str], penalty: float = 0) -> None:
    """The lexicon over `words`, numbered from 1, each at the cost `penalty`. Unknown words are spoken noise."""
    # Phones come from the whole lexicon, so that their numbers do not depend on the vocabulary.
    bases = sorted({phone for entries in lexicon.values() for entry in entries for phone in entry})
    phones = ["<eps>", "SIL", "SPN", *(f"{base}_{position}" for base in bases for position in POSITIONS)]
    numbers = {name: number for number, name in enumerate(phones)}
    symbols = ["<eps>", *words, "#0", "<s>", "</s>", *([] if UNKNOWN in words else [UNKNOWN])]
    _write_symbols(folder / "words.txt", symbols)
    write_lines(folder / "oov.txt", [UNKNOWN])
    write_lines(folder / "oov.int", [str(symbols.index(UNKNOWN))])

    entries: Entries = [(symbols.index(UNKNOWN), [SPOKEN_NOISE])]
    for number, word in enumerate(words, 1):
        if word != UNKNOWN:
            entries += [(number, [numbers[phone] for phone in _marked(entry)]) for entry in lexicon[word]]
    backoff = len(phones)
    for_silence = backoff + max(Counter(tuple(each) for _, each in entries).values()) + 1
    disambiguation = range(backoff, for_silence + 1)
    _write_phones(folder, phones + [f"#{number}" for number in range(len(disambiguation))], disambiguation)
    _compile_lexicon(folder / "L.fst", entries, [SILENCE], [], penalty)
    loop = f"{backoff} {len(words) + 1}"
    _compile_lexicon(folder / "L_disambig.fst", _told_apart(entries, backoff), [SILENCE, for_silence], [loop], penalty)


def read_words(lang: Path) -> list[str]:
    """The words by number."""
    return [line.split()[0] for _, line in read_lines(lang / "words.txt")]


def as_numbers(text: Iterable[tuple[str, Sequence[str]]], lang: Path) -> bytes:
    """Each utterance's word numbers, as compile-train-graphs takes them."""
    numbers = {word: str(number) for number, word in enumerate(read_words(lang))}
    lines = ([key, *(numbers.get(word) or numbers[UNKNOWN] for word in words)] for key, words in text)
    return "".join(f"{' '.join(line)} \n" for line in lines).encode()
