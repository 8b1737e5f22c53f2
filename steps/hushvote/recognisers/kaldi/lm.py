"""N-gram language models in the ARPA format: read, estimated, and compiled to G.fst."""

import itertools
import math
import re
import subprocess
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hushvote.errors import UserError
from hushvote.files import COMPRESSIONS, UNPACKING_ERRORS, decode, write_lines
from hushvote.recognisers.kaldi.programs import call
from hushvote.transcripts.words import composed, spelt

START, END = "<S>", "</S>"
MOST_NGRAMS = 5_000_000  # more make a graph that does not fit a job
FIRST_COUNT = re.compile(rb"\s*ngram\s+1\s*=\s*\d", re.IGNORECASE)
FIELD = re.compile(r"[^ \t\n]+")  # other spaces may be part of a word
Ngram = tuple[str, ...]
Scores = tuple[float, float | None]  # log10 probability and back-off weight
Ngrams = dict[Ngram, Scores]


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes]]:
    if not path.is_file():
        raise UserError(f"{path}: no such language model")
    if path.suffix.lower() in (".bz2", ".xz"):
        with COMPRESSIONS[path.suffix.lower()](path, "rb") as file:
            yield file
    else:  # gzip also reads WSJ0's `compress`ed files, and passes plain ones on
        with subprocess.Popen(["gzip", "-dcf", "--", path], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as gzip:
            assert gzip.stdout
            yield gzip.stdout


def _lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and fields, from the first count of n-grams on: the prose before it may quote the format."""
    has_begun = False
    try:
        with _unpacked(path) as file:
            for number, line in enumerate(file, 1):
                has_begun = has_begun or bool(FIRST_COUNT.match(line))
                if has_begun:
                    yield f"{path}:{number}", FIELD.findall(composed(decode(line, path, number)))
    except UNPACKING_ERRORS as error:
        raise UserError(f"{path}: {error}") from None


def read_arpa(path: Path, cased: Container[str] = ()) -> Iterator[tuple[Ngram, Scores]]:
    """The n-grams, shortest first, in upper case unless `cased`."""
    order = 0
    for place, fields in _lines(path):
        heading = fields[0].lower() if len(fields) == 1 else ""
        if order and heading == "\\end\\":
            return
        if heading == f"\\{order + 1}-grams:":
            order += 1
        elif order and fields:
            try:
                probability, *backoff = map(float, [fields[0], *fields[order + 1 :]])
                if len(fields) <= order or len(backoff) > 1:
                    raise ValueError
            except ValueError:
                raise UserError(f"{place}: expected a log probability and {order} word(s)") from None
            yield (
                tuple(spelt(word, cased) for word in fields[1 : order + 1]),
                (probability, backoff[0] if backoff else None),
            )
    raise UserError(f"{path}: not a whole ARPA language model (it needs ngram 1=N, \\1-grams: and \\end\\)")


def restrict(ngrams: Iterable[tuple[Ngram, Scores]], usable: Container[str], size: int) -> tuple[list[str], Ngrams]:
    """The `size` likeliest usable words, and the n-grams of those alone. Of repeated n-grams the first counts."""
    kept: Ngrams = {}
    vocabulary = {START, END}
    for order, group in itertools.groupby(ngrams, lambda entry: len(entry[0])):
        entries: Iterable[tuple[Ngram, Scores]] = group
        if order == 1:
            entries = list(entries)
            ranked = sorted((-scores[0], word) for (word,), scores in entries if word in usable)
            vocabulary |= set(list(dict.fromkeys(word for _, word in ranked))[:size])
        for ngram, scores in entries:
            if vocabulary.issuperset(ngram):
                kept.setdefault(ngram, scores)
            if len(kept) > MOST_NGRAMS:
                raise UserError(f"the language model has over {MOST_NGRAMS:,} n-grams of these words; use a pruned one")
    return sorted(vocabulary - {START, END}), kept


def estimate_bigram(sentences: Iterable[Sequence[str]], vocabulary: Container[str]) -> Ngrams:
    """An interpolated Kneser-Ney bigram. Pairs with a word outside the vocabulary are not counted."""
    pairs: Counter[tuple[str, str]] = Counter()
    predecessors: dict[str, set[str]] = {}
    for sentence in sentences:
        for history, word in zip([START, *sentence], [*sentence, END]):
            if word == END or word in vocabulary:
                predecessors.setdefault(word, set()).add(history)
                if history == START or history in vocabulary:
                    pairs[history, word] += 1
    times = Counter(pairs.values())
    discount = min(max(times[1] / max(times[1] + 2 * times[2], 1), 0.3), 0.9)
    seen: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for (history, _), count in pairs.items():
        seen[history] += count
        kinds[history] += 1
    total = sum(map(len, predecessors.values()))
    unigram = {word: len(histories) / total for word, histories in sorted(predecessors.items())}
    spare = {history: discount * kinds[history] / seen[history] for history in seen}

    ngrams: Ngrams = {(START,): (-99.0, math.log10(spare.get(START, 1)))}
    ngrams |= {(word,): (math.log10(share), math.log10(spare.get(word, 1))) for word, share in unigram.items()}
    for (history, word), count in sorted(pairs.items()):
        ngrams[history, word] = math.log10((count - discount) / seen[history] + spare[history] * unigram[word]), None
    return ngrams


def compile_grammar(ngrams: Ngrams, words: Sequence[str], path: Path) -> None:
    """G.fst over word numbers from 1. The next number marks back-off arcs."""
    # Numbers stand in for the words, so that none can be mistaken for one of Kaldi's own symbols.
    symbols = {word: str(number) for number, word in enumerate(words, 1)} | {START: "<s>", END: "</s>"}
    orders: dict[int, list[str]] = {}
    for ngram, (probability, backoff) in ngrams.items():
        line = f"{probability} {' '.join(symbols[word] for word in ngram)} {backoff or ''}"
        orders.setdefault(len(ngram), []).append(line)
    arpa = ["\\data\\", *(f"ngram {order}={len(lines)}" for order, lines in orders.items())]
    for order, lines in orders.items():
        arpa += ["", f"\\{order}-grams:", *lines]
    table = path.with_name("numbers.txt")
    names = ["<eps>", *(symbols[word] for word in words), "#0", "<s>", "</s>"]
    write_lines(table, (f"{name} {number}" for number, name in enumerate(names)))
    text = "\n".join([*arpa, "", "\\end\\", ""])
    call("arpa2fst", "-", path, disambig_symbol="#0", read_symbol_table=table, feed=text.encode())
    table.unlink()
