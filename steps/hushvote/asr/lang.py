"""Kaldi's lang directory: word-position-dependent phones, their topology, and the lexicon as a transducer."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from hushvote.asr.kaldi import command, run
from hushvote.corpora.lexicon import Lexicon
from hushvote.files import read_lines, write_lines

SILENCE, SPOKEN_NOISE = 1, 2
SILENCE_PHONES = f"{SILENCE}:{SPOKEN_NOISE}"
UNKNOWN = "<UNK>"
POSITIONS = {"B": "begin", "E": "end", "I": "internal", "S": "singleton"}


def _topology(speech: Sequence[int]) -> list[str]:
    """Three states from left to right. Silence has five, of which the middle three are fully connected."""
    middle = dict.fromkeys((1, 2, 3, 4), 0.25)
    entries = {
        tuple(speech): [{state: 0.75, state + 1: 0.25} for state in range(3)],
        (SILENCE, SPOKEN_NOISE): [dict.fromkeys((0, 1, 2, 3), 0.25), middle, middle, middle, {4: 0.75, 5: 0.25}],
    }
    lines = ["<Topology>"]
    for phones, states in entries.items():
        lines += ["<TopologyEntry>", f"<ForPhones> {' '.join(map(str, phones))} </ForPhones>"]
        for state, moves in enumerate(states):
            arcs = " ".join(f"<Transition> {target} {probability}" for target, probability in moves.items())
            lines.append(f"<State> {state} <PdfClass> {state} {arcs} </State>")
        lines += [f"<State> {len(states)} </State>", "</TopologyEntry>"]
    return [*lines, "</Topology>"]


def _write_rows(path: Path, rows: Sequence[Sequence[object]]) -> None:
    write_lines(path, (" ".join(map(str, row)) for row in rows))


def _write_phones(folder: Path, lexicon: Lexicon) -> dict[str, int]:
    """The numbers of the phones, from the whole lexicon so that they do not depend on the vocabulary."""
    bases = sorted({phone for entries in lexicon.values() for entry in entries for phone in entry})
    names = ["<eps>", "SIL", "SPN", *(f"{base}_{position}" for base in bases for position in POSITIONS)]
    numbers = {name: number for number, name in enumerate(names)}
    sets = [[SILENCE], [SPOKEN_NOISE], *([numbers[f"{base}_{position}"] for position in POSITIONS] for base in bases)]
    by_position = {position: [numbers[f"{base}_{position}"] for base in bases] for position in POSITIONS}
    boundaries = [(number, POSITIONS[position]) for position, group in by_position.items() for number in group]

    _write_rows(folder / "phones.txt", list(numbers.items()))
    _write_rows(folder / "sets.int", sets)
    _write_rows(folder / "roots.int", [["shared", "split", *phones] for phones in sets])
    _write_rows(folder / "extra_questions.int", [[SILENCE, SPOKEN_NOISE], *by_position.values()])
    _write_rows(folder / "word_boundary.int", [(SILENCE, "nonword"), (SPOKEN_NOISE, "singleton"), *sorted(boundaries)])
    write_lines(folder / "topo", _topology(range(SPOKEN_NOISE + 1, len(names))))
    return numbers


def _marked(phones: Sequence[str]) -> list[str]:
    positions = "S" if len(phones) == 1 else "B" + "I" * (len(phones) - 2) + "E"
    return [f"{phone}_{position}" for phone, position in zip(phones, positions)]


def _compile_lexicon(
    path: Path, entries: list[tuple[int, list[int]]], silence: list[int], loops: list[str], penalty: float = 0
) -> None:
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


def write_lang(folder: Path, lexicon: Lexicon, words: Sequence[str], *, for_decoding: bool, penalty: float = 0) -> None:
    """The lexicon over `words`, numbered from 1, each at the cost `penalty`. Unknown words are spoken noise."""
    numbers = _write_phones(folder, lexicon)
    _write_rows(folder / "words.txt", [(word, number) for number, word in enumerate(["<eps>", *words])])
    entries = [
        (number, phones)
        for number, word in enumerate(words, 1)
        for phones in [[numbers[phone] for phone in _marked(entry)] for entry in lexicon.get(word, [])]
        or [[SPOKEN_NOISE]]
    ]
    if not for_decoding:
        _compile_lexicon(folder / "L.fst", entries, [SILENCE], [])
        return

    # Position marks keep any pronunciation from being another's prefix, so only homophones need telling apart.
    backoff = len(numbers)
    totals = Counter(tuple(phones) for _, phones in entries)
    used: Counter[tuple[int, ...]] = Counter()
    for _, phones in entries:
        if totals[key := tuple(phones)] > 1:
            used[key] += 1
            phones.append(backoff + used[key])
    for_silence = backoff + max(totals.values()) + 1
    _write_rows(folder / "disambig.int", [[symbol] for symbol in range(backoff, for_silence + 1)])
    _compile_lexicon(
        folder / "L_disambig.fst", entries, [SILENCE, for_silence], [f"{backoff} {len(words) + 1}"], penalty
    )


def read_words(lang: Path) -> list[str]:
    """The words by number."""
    return [line.split()[0] for _, line in read_lines(lang / "words.txt")]


def as_numbers(text: Iterable[tuple[str, Sequence[str]]], lang: Path) -> bytes:
    """Each utterance's word numbers, as compile-train-graphs takes them."""
    numbers = {word: str(number) for number, word in enumerate(read_words(lang))}
    lines = ([key, *(numbers.get(word) or numbers[UNKNOWN] for word in words)] for key, words in text)
    return "".join(f"{' '.join(line)} \n" for line in lines).encode()
